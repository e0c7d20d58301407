"""The reference answers, one game noun to a module.

>>> from solutions import domino
>>> domino.domino((1, 2))
[1|2]
"""

from solutions import board, domino, domino_player, fives, game, hand, house_pig, pig, pig_strategy

__all__ = [
    "board",
    "domino",
    "domino_player",
    "fives",
    "game",
    "hand",
    "house_pig",
    "pig",
    "pig_strategy",
]
