"""Computer players, on plain tuples and numbers. Graded code cannot use them.

The names in `__all__` are public; the modules behind them are not.
"""

from tabletop.players.matches import match
from tabletop.players.opponents import heaviest_player, random_player, strong_player
from tabletop.players.pig_exact import turn_scores, win_chance

__all__ = [
    "heaviest_player",
    "match",
    "random_player",
    "strong_player",
    "turn_scores",
    "win_chance",
]
