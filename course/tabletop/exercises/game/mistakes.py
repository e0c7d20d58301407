"""Mistakes in `game`."""

from typing import Any

from tabletop.verdicts.diagnosis import Case, Guide

_OUTCOME = "bool(g.over), g.winner, g.score"
_BLOCKED = [[(1, 1), (0, 3)], [(5, 6), (0, 4)]]
_OPEN = [[(1, 2), (5, 5), (2, 6)], [(2, 3), (4, 4), (1, 6)]]


def _opened(case: Case, hands: list[list[tuple[int, int]]], *lines: str) -> Any:
    """A game in which the first player has laid their first tile."""
    start = f"g = game([hand([domino(p) for p in held]) for held in {hands}], trace=False)"
    return case.value(start, f"g.play(domino({hands[0][0]}), True)", *lines)


def _set_size(case: Case) -> Any:
    return case.value("len(game.full_set())")


GUIDE = Guide()


@GUIDE.mistake("game-set", "The set has each tile both ways round")
def set_has_both_ways(case: Case) -> object:
    """`[1|3]` and `[3|1]` are one tile. Start the inner loop where the outer one stands."""
    return _set_size(case) == 49


@GUIDE.mistake("game-set", "The set lacks its sixes, its blanks or its doubles")
def set_range_short(case: Case) -> object:
    """`range(a, b)` starts at `a` and stops before `b`. Check both limits of both loops."""
    return _set_size(case) == 21


@GUIDE.mistake("game-deal", "The seed does not decide the deal")
def seed_ignored(case: Case) -> object:
    """Shuffle with `random.Random(seed)`. A seed of 0 is a seed like any other."""
    return case.holds("any(str(game.deal(2, n)) != str(game.deal(2, n)) for n in (0, 5))")


@GUIDE.mistake("game-deal", "Every deal is the same")
def deal_not_shuffled(case: Case) -> object:
    """Shuffle the set, with the seed that you are given, before you cut it into hands."""
    return case.holds("len({str(game.deal(2, n)) for n in range(5)}) == 1")


@GUIDE.mistake("game-deal", "A tile is dealt to two players")
def tile_dealt_twice(case: Case) -> object:
    """Shuffle once, and give each player a slice of their own."""
    return case.holds(
        "hands = game.deal(4, 1)",
        "any(sum(d in h for h in hands) > 1 for d in game.full_set())",
    )


@GUIDE.mistake("game-moves", "A tile that fits both ends is listed once")
def one_end_listed(case: Case) -> object:
    """Each end is a move of its own. Try every tile at both ends, even when it fits the first."""

    def moves(held: tuple[int, int]) -> Any:
        hands = [[(1, 2), (2, 3), (5, 5)], [held, (6, 6)]]
        return _opened(case, hands, "g.board.play(domino((2, 3)), True)", "len(g.legal_moves())")

    return [moves(held) for held in ((3, 1), (3, 4), (1, 4), (4, 5))] == [1, 1, 1, 0]


@GUIDE.mistake("game-play", "The turn does not move on")
def turn_not_moved_on(case: Case) -> object:
    """After a tile is laid, `player` goes to the next seat, and back to 0 after the last."""
    return _opened(case, _OPEN, "g.player, str(g.board)") == [0, "[1|2]"]


@GUIDE.mistake("game-play", "The laid tile stays in the hand")
def tile_stays_in_hand(case: Case) -> object:
    """Once the board has taken the tile, play it from the hand too."""
    return _opened(case, _OPEN, "len(g.hands[0]), str(g.board)") == [3, "[1|2]"]


@GUIDE.mistake("game-play", "A tile that does not fit leaves the hand")
def refused_tile_lost(case: Case) -> object:
    """Try the board first, and take the tile from the hand only if it was laid."""
    return _opened(
        case, _OPEN, "g.play(domino((4, 4)), True)", "len(g.hands[1]), str(g.board)"
    ) == [2, "[1|2]"]


@GUIDE.mistake("game-play", "A player can lay a tile that they do not hold")
def unheld_tile_played(case: Case) -> object:
    """Check that the tile is in the current player's hand before you touch the board."""
    return _opened(case, _OPEN, "g.play(domino((2, 6)), True)", "str(g.board)") == "[1|2][2|6]"


@GUIDE.mistake("game-pass", "A player can pass while a tile fits")
def pass_too_freely(case: Case) -> object:
    """Passing is allowed only when `legal_moves()` is empty."""
    return _opened(case, _OPEN, "g.pass_turn()", "g.player") == 0


@GUIDE.mistake("game-blocked", "A blocked game is not over")
def block_not_noticed(case: Case) -> object:
    """The game ends as soon as no hand has either open end. Nobody has to pass first."""
    return _opened(case, _BLOCKED, "bool(g.over)") is False


@GUIDE.mistake("game-blocked game-pass", "The game ends when one player is stuck", "A blocked game")
def block_called_early(case: Case) -> object:
    """It is blocked only when no player at all has a tile that fits."""
    return _opened(case, [[(1, 2), (2, 3)], [(4, 4)]], "bool(g.over)") is True


@GUIDE.mistake("game-blocked", "A blocked game scores all the loser's pips")
def block_scores_all(case: Case) -> object:
    """In a blocked game the winner scores the difference between the two sides."""
    return _opened(case, _BLOCKED, _OUTCOME) == [True, 0, 15]


@GUIDE.mistake("game-blocked", "The heavier hand wins a blocked game")
def heavier_hand_wins(case: Case) -> object:
    """The side with fewer pips wins."""
    return _opened(case, _BLOCKED, "bool(g.over), g.winner") == [True, 1]


@GUIDE.mistake("game-blocked", "Equal hands have a winner")
def draw_has_winner(case: Case) -> object:
    """Equal hands draw: `winner` is `None`, and `score` is 0."""
    return _opened(case, [[(1, 1), (2, 4)], [(0, 6)]], "g.winner") in (0, 1)


@GUIDE.mistake("game-trace", "The trace shows a tile as given, not as it lies")
def trace_shows_tile_as_given(case: Case) -> object:
    """If the board turned the tile to fit, print it turned."""
    return (
        "played" in case.failure.should
        and case.failure.should != case.failure.was
        and sorted(case.failure.should) == sorted(case.failure.was)
    )
