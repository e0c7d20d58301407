"""Mistakes in `game`."""

from typing import Any

from tabletop.exercises.domino.mistakes import PAIR_BRACKETS
from tabletop.verdicts.diagnosis import Case, Guide, Mistake

_OUTCOME = "bool(g.over), g.winner, g.score"
_BLOCKED = [[(1, 1), (0, 3)], [(5, 6), (0, 4)]]
_OPEN = [[(1, 2), (5, 5), (2, 6)], [(2, 3), (4, 4), (1, 6)]]


def _opened(case: Case, hands: list[list[tuple[int, int]]], *lines: str) -> Any:
    """A game in which the first player has laid their first tile."""
    start = f"g = game([hand([domino(p) for p in held]) for held in {hands}], trace=False)"
    return case.value(start, f"g.play(domino({hands[0][0]}), True)", *lines)


def _set_size(case: Case) -> Any:
    return case.value("len(game.full_set())")


MISTAKES = [
    PAIR_BRACKETS,
    Mistake(
        "set-has-both-ways",
        "game-set",
        "The set has each tile both ways round",
        "`[1|3]` and `[3|1]` are one tile. Start the inner loop where the outer one stands.",
        lambda case: _set_size(case) == 49,
    ),
    Mistake(
        "set-range-short",
        "game-set",
        "The set lacks its sixes, its blanks or its doubles",
        "`range(a, b)` starts at `a` and stops before `b`. Check both limits of both loops.",
        lambda case: _set_size(case) == 21,
    ),
    Mistake(
        "seed-ignored",
        "game-deal",
        "The seed does not decide the deal",
        "Shuffle with `random.Random(seed)`. A seed of 0 is a seed like any other.",
        lambda case: case.holds(
            "any(str(game.deal(2, n)) != str(game.deal(2, n)) for n in (0, 5))"
        ),
    ),
    Mistake(
        "deal-not-shuffled",
        "game-deal",
        "Every deal is the same",
        "Shuffle the set, with the seed that you are given, before you cut it into hands.",
        lambda case: case.holds("len({str(game.deal(2, n)) for n in range(5)}) == 1"),
    ),
    Mistake(
        "tile-dealt-twice",
        "game-deal",
        "A tile is dealt to two players",
        "Shuffle once, and give each player a slice of their own.",
        lambda case: case.holds(
            "hands = game.deal(4, 1)",
            "any(sum(d in h for h in hands) > 1 for d in game.full_set())",
        ),
    ),
    Mistake(
        "one-end-listed",
        "game-moves",
        "A tile that fits both ends is listed once",
        "Each end is a move of its own. Use two `if`s, and not `elif`.",
        lambda case: (
            _opened(
                case,
                [[(1, 2), (2, 3), (5, 5)], [(3, 1), (6, 6)]],
                "g.board.play(domino((2, 3)), True)",
                "len(g.legal_moves())",
            )
            == 1
        ),
    ),
    Mistake(
        "turn-not-moved-on",
        "game-play",
        "The turn does not move on",
        "After a tile is laid, `player` goes to the next seat, and back to 0 after the last.",
        lambda case: _opened(case, _OPEN, "g.player, str(g.board)") == [0, "[1|2]"],
    ),
    Mistake(
        "tile-stays-in-hand",
        "game-play",
        "The laid tile stays in the hand",
        "Once the board has taken the tile, play it from the hand too.",
        lambda case: _opened(case, _OPEN, "len(g.hands[0]), str(g.board)") == [3, "[1|2]"],
    ),
    Mistake(
        "refused-tile-lost",
        "game-play",
        "A tile that does not fit leaves the hand",
        "Try the board first, and take the tile from the hand only if it was laid.",
        lambda case: (
            _opened(case, _OPEN, "g.play(domino((4, 4)), True)", "len(g.hands[1]), str(g.board)")
            == [2, "[1|2]"]
        ),
    ),
    Mistake(
        "unheld-tile-played",
        "game-play",
        "A player can lay a tile that they do not hold",
        "Check that the tile is in the current player's hand before you touch the board.",
        lambda case: (
            _opened(case, _OPEN, "g.play(domino((2, 6)), True)", "str(g.board)") == "[1|2][2|6]"
        ),
    ),
    Mistake(
        "pass-too-freely",
        "game-pass",
        "A player can pass while a tile fits",
        "Passing is allowed only when `legal_moves()` is empty.",
        lambda case: _opened(case, _OPEN, "g.pass_turn()", "g.player") == 0,
    ),
    Mistake(
        "block-not-noticed",
        "game-blocked",
        "A blocked game is not over",
        "The game ends as soon as no hand has either open end. Nobody has to pass first.",
        lambda case: _opened(case, _BLOCKED, "bool(g.over)") is False,
    ),
    Mistake(
        "block-called-early",
        "game-blocked game-pass",
        "The game ends when one player is stuck",
        "It is blocked only when no player at all has a tile that fits.",
        lambda case: _opened(case, [[(1, 2), (2, 3)], [(4, 4)]], "bool(g.over)") is True,
        "A blocked game",
    ),
    Mistake(
        "block-scores-all",
        "game-blocked",
        "A blocked game scores all the loser's pips",
        "In a blocked game the winner scores the difference between the two sides.",
        lambda case: _opened(case, _BLOCKED, _OUTCOME) == [True, 0, 15],
    ),
    Mistake(
        "heavier-hand-wins",
        "game-blocked",
        "The heavier hand wins a blocked game",
        "The side with fewer pips wins.",
        lambda case: _opened(case, _BLOCKED, "bool(g.over), g.winner") == [True, 1],
    ),
    Mistake(
        "draw-has-winner",
        "game-blocked",
        "Equal hands have a winner",
        "Equal hands draw: `winner` is `None`, and `score` is 0.",
        lambda case: _opened(case, [[(1, 1), (2, 4)], [(0, 6)]], "g.winner") in (0, 1),
    ),
    Mistake(
        "trace-shows-tile-as-given",
        "game-trace",
        "The trace shows a tile as given, not as it lies",
        "If the board turned the tile to fit, print it turned.",
        lambda case: (
            "played" in case.failure.should
            and case.failure.should != case.failure.was
            and sorted(case.failure.should) == sorted(case.failure.was)
        ),
    ),
]
GUIDE = Guide(
    MISTAKES,
    "game([hand([domino((1, 3))]), hand([domino((3, 4))])], trace=False)",
    {
        "game-set": "full_set",
        "game-deal": "deal",
        "game-moves": "legal_moves",
        "game-pass": "pass_turn",
        "game-out": "@over @winner @score",
        "game-blocked": "@over @winner @score",
    },
)
