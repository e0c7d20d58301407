"""Pictures show the right pips, mark bad joints, and keep a student's text as text."""

import re
from itertools import product
from xml.etree import ElementTree

import pytest

from solutions.board import board
from solutions.domino import domino
from solutions.hand import hand
from tabletop.drawing import dice_svg, draw, line_svg, tiles_svg
from tabletop.drawing.plots import plot
from tabletop.drawing.things import CannotDraw, picture


def shapes(image, tag):
    return ElementTree.fromstring(image).findall(f"{{*}}{tag}")


def pips(image):
    return [p.get("d").count("h0") for p in shapes(image, "path") if "h0" in p.get("d")]


def test_every_tile_and_die_has_its_pips():
    for pair in product(range(7), repeat=2):
        assert pips(tiles_svg([pair])) == [n for n in pair if n]
    assert pips(dice_svg([6, 5, 1])) == [6, 5, 1]


def test_only_a_joint_that_does_not_match_is_marked():
    assert shapes(line_svg([(0, 1), (1, 2)]), "circle") == []
    bad = line_svg([(1, 0), (1, 2), (2, 2)])
    assert len(shapes(bad, "circle")) == 1
    assert "1-0 and 1-2 do not match" in bad


def test_a_bad_joint_between_rows_is_marked_on_both():
    assert len(shapes(line_svg([(1, 2), (2, 1)] * 5 + [(2, 3)]), "circle")) == 2


def test_a_full_line_wraps_inside_its_picture():
    image = line_svg([(1, 2), (2, 1)] * 14)
    root, tiles = ElementTree.fromstring(image), shapes(image, "rect")
    assert len({(t.get("x"), t.get("y")) for t in tiles}) == 28
    assert max(int(t.get("x")) + 64 for t in tiles) < int(root.get("width")) < 700
    assert max(int(t.get("y")) + 32 for t in tiles) < int(root.get("height"))


def test_ends_that_are_not_pips_stay_text():
    assert [t.text for t in shapes(tiles_svg([('<b>"', 9)]), "text")] == ['<b>"', "9"]


def test_each_kind_of_value_gets_its_picture():
    line = board()
    assert picture(line)[0] == line_svg([])
    line.play(domino((1, 2)), True)
    assert picture(line) == (line_svg([(1, 2)]), "[1|2]")
    assert picture("[1|2][3|4]")[0] == line_svg([(1, 2), (3, 4)])
    for tiles in (domino((1, 2)), (1, 2), [(1, 2)], [domino((1, 2))], hand([domino((1, 2))])):
        assert picture(tiles)[0] == tiles_svg([(1, 2)])
    assert picture(hand([]))[0] == tiles_svg([])
    assert picture([1, 2])[0] == dice_svg([1, 2])
    assert picture(6)[0] == dice_svg([6])


@pytest.mark.parametrize("thing", [object(), None, {"a": 1}, [(1, 2, 3)]])
def test_anything_else_is_refused_with_what_would_work(thing):
    with pytest.raises(CannotDraw, match="It takes a tile"):
        draw(thing)


def test_a_double_lies_crosswise_on_the_lines_centre():
    plain, double = (
        {name: int(each.get(name)) for name in ("x", "y", "width", "height")}
        for each in shapes(line_svg([(1, 6), (6, 6)]), "rect")
    )
    assert (double["width"], double["height"]) == (plain["height"], plain["width"])
    assert double["y"] + 32 == plain["y"] + 16 and double["x"] == plain["x"] + 65
    assert pips(line_svg([(1, 6), (6, 6)])) == [1, 6, 6, 6]


@pytest.mark.parametrize("ys", [[1, 4, 9], [5, 5, 5], [0, 0, 0], [-1e-9, 0.3, 2e6]])
def test_a_plot_keeps_its_points_inside_and_its_names_as_text(ys, monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda data, raw: shown.append(data))
    plot(range(3), {"<b>": ys}, "n")
    root = ElementTree.fromstring(shown[0]["image/svg+xml"])
    dots = root.find("{*}g[@stroke]/{*}path").get("d")
    points = [(int(x), int(y)) for x, y in re.findall(r"M(\d+) (\d+)", dots)]
    assert len(points) == 3 and all(0 < x < 600 and 0 < y < 310 for x, y in points)
    assert sorted(points, key=lambda point: -point[1]) == points
    assert "<b>" in [each.text for each in root.findall("{*}text")]


@pytest.mark.parametrize(
    ("lines", "told"),
    [([1, 2], "named lines"), ({"a": [1]}, "2 x values, but 1"), ({"a": [1, None]}, "numbers")],
)
def test_a_plot_says_what_is_wrong_with_its_lines(lines, told):
    with pytest.raises(CannotDraw, match=told):
        plot([1, 2], lines)
