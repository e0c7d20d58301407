from itertools import pairwise, product

import dominoes
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solutions.board import board
from solutions.domino import domino
from solutions.game import game
from solutions.hand import hand
from tabletop.drawing import pairs_in
from tabletop.players.block import Game

PAIRS = list(product(range(7), repeat=2))


def held(*pairs):
    return hand([domino(pair) for pair in pairs])


def test_a_domino():
    d = domino((1, 3))
    assert (d.left, d.right, repr(d), str(d), repr(d.invert())) == (1, 3, "[1|3]", "[1|3]", "[3|1]")
    assert d == d.invert() and 3 in d and 4 not in d
    assert d != (1, 3) and len({d, d.invert()}) == 1
    for end in ("left", "right"):
        with pytest.raises(AttributeError):
            setattr(d, end, 5)


def test_a_hand():
    tiles = [domino(p) for p in [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)]]
    h = hand(tiles)
    assert repr(h) == "[[0|0],[0|1],[0|2],[1|1],[1|2],[2|2]]" and repr(hand([])) == "[]"
    assert (len(h), h.has_a(1), h.has_a(6), h.points()) == (6, True, False, 12)
    assert domino((2, 1)) in h
    assert repr(h.play(domino((1, 2)))) == "[1|2]" and h.play(domino((0, 5))) is None
    assert repr(h) == "[[0|0],[0|1],[0|2],[1|1],[2|2]]" and len(tiles) == 6


def test_a_board():
    b = board()
    assert (b.empty, b.left, b.right, repr(b)) == (True, None, None, "")
    assert all(
        b.play(domino(p), end) for p, end in [((1, 2), True), ((2, 3), True), ((1, 0), False)]
    )
    assert (b.empty, b.left, b.right, repr(b)) == (False, 0, 3, "[0|1][1|2][2|3]")


def test_the_trace(capsys):
    g = game(
        [
            held((4, 5), (5, 6), (1, 5), (1, 4), (4, 4), (0, 1), (0, 5), (6, 6)),
            held((3, 4), (2, 2), (1, 3), (2, 6), (2, 5), (0, 0), (1, 1), (3, 6)),
        ]
    )
    for pair, onright in [((4, 5), True), ((2, 5), True), ((1, 4), False), ((1, 3), False)]:
        assert g.play(domino(pair), onright)
    printed = capsys.readouterr().out
    assert printed.startswith(
        "board:\nhand 1: [[4|5],[5|6],[1|5],[1|4],[4|4],[0|1],[0|5],[6|6]]\n"
        "hand 2: [[3|4],[2|2],[1|3],[2|6],[2|5],[0|0],[1|1],[3|6]]\n----\n"
        "Player 1 played [4|5] on right\nPlayer 2 goes next\nboard: [4|5]\nhand 1: "
    )
    for line in ("2 played [5|2] on right", "1 played [1|4] on left", "2 played [3|1] on left"):
        assert line in printed
    assert repr(g.board) == "[3|1][1|4][4|5][5|2]"


@pytest.mark.parametrize(
    ("hands", "outcome"),
    [
        ([[(1, 1)], [(5, 6), (1, 4)]], (0, 16)),
        ([[(1, 1), (0, 3)], [(5, 6), (0, 4)]], (0, 12)),
        ([[(1, 1), (6, 6)], [(0, 2)]], (1, 10)),
        ([[(1, 1), (2, 4)], [(0, 6)]], (None, 0)),
        ([[(1, 1)], [(0, 4)], [(6, 6)], [(2, 3)]], (0, 9)),
        ([[(1, 1), (0, 2)], [(0, 4)], [(6, 6)], [(2, 3)]], (1, 5)),
    ],
)
def test_endings(hands, outcome):
    g = game([held(*pairs) for pairs in hands], trace=False)
    g.play(domino((1, 1)), True)
    assert g.over and (g.winner, g.score) == outcome


@given(st.sampled_from([2, 4]), st.integers(0, 10**6), st.randoms(use_true_random=False))
def test_every_game_conserves_tiles_matches_joints_ends_and_agrees_with_the_kit(
    players, seed, chance
):
    g = game(game.deal(players, seed), trace=False)
    plain = Game(tuple(tuple(pairs_in(repr(each))) for each in g.hands))
    dealt = sorted(map(sorted, pairs_in(repr(g.hands))))
    for _ in range(28 * players):
        if g.over:
            break
        d, onright = chance.choice(g.legal_moves() or [(None, None)])
        assert g.play(d, onright) if d else g.pass_turn()
        plain = plain.play(((d.left, d.right), onright) if d else None)
        line = pairs_in(repr(g.board))
        assert all(a[1] == b[0] for a, b in pairwise(line)) and tuple(line) == plain.board
        assert sorted(map(sorted, line + pairs_in(repr(g.hands)))) == dealt
    assert g.over and (plain.over, plain.winner, plain.score) == (True, g.winner, g.score)


def test_tiles_agree_with_the_dominoes_package():
    for p, q in product(PAIRS, PAIRS):
        ours, theirs = domino(p), dominoes.Domino(*p)
        assert (ours == domino(q)) == (theirs == dominoes.Domino(*q))
        assert (q[0] in ours, str(ours.invert())) == (q[0] in theirs, str(theirs.inverted()))


@given(st.lists(st.tuples(st.sampled_from(PAIRS), st.booleans()), max_size=60))
def test_lines_agree_with_the_dominoes_package(moves):
    ours, theirs = board(), dominoes.Board()
    for pair, onright in moves:
        try:
            theirs.add(dominoes.Domino(*pair), not onright)
            fits = True
        except dominoes.EndsMismatchException:
            fits = False
        assert ours.play(domino(pair), onright) == fits and str(ours) == str(theirs)
