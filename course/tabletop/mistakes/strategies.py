"""Mistakes in `pig_strategy` and `domino_player`."""

from tabletop.mistakes.case import Case, Mistake

_KITS_OWN = ("optimal", "choose", "legal_moves", "OPPONENTS", "players")


def _borrows(case: Case) -> bool:
    names = (*_KITS_OWN, "random_player", "heaviest_player", "strong_player")
    return (
        "tabletop.players" in case.failure.was
        or case.raised("ImportError", "write this part yourself")
        or any(case.raised("NameError", f"'{name}'") for name in names)
    )


MISTAKES = [
    Mistake(
        "choice-borrowed",
        "pig_strategy-* domino_player-*",
        "The choice is left to the kit",
        "Nothing from `tabletop` is there when an answer is graded. Write the rule yourself.",
        _borrows,
    ),
    Mistake(
        "words-for-truth",
        "pig_strategy-usable",
        "The answer is a word",
        "Any text but an empty one counts as true, `'hold'` included. Return `True` or `False`.",
        lambda case: "never holds" in case.failure.was and isinstance(case.seen.value, str),
    ),
    Mistake(
        "roll-and-hold-swapped",
        "pig_strategy-usable",
        "True and False are the wrong way round",
        "Return `True` to roll again, which is while the turn total is still small.",
        lambda case: (
            "never rolls" in case.failure.was and case.holds("bool(pig_strategy(0, 0, 60))")
        ),
    ),
    Mistake(
        "opening-move-forgotten",
        "domino_player-legal",
        "The empty board is forgotten",
        "On the first move `board` is `[]`, so it has no ends to read. Any tile will do then.",
        lambda case: case.raised("IndexError") and "\n    [],\n" in case.failure.scenario,
    ),
    Mistake(
        "move-without-end",
        "domino_player-legal",
        "A tile is returned without its end",
        "Return a pair: the tile, then `True` for the right end or `False` for the left.",
        lambda case: (
            isinstance(case.seen.value, list)
            and [type(part) for part in case.seen.value] == [int, int]
        ),
    ),
]
