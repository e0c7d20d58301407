"""Lays tiles and dice out in rows."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from tabletop.drawing.shapes import END, THREAD, TILE, Pair, cross, face, slab, svg, tile, words

_TILES_A_ROW = 7
_LINE_A_ROW = 10
_DICE_A_ROW = 14
_GAP = 8
# A wrapped line has room at its sides and between its rows for the thread that joins them.
_MARGIN, _LINE_PITCH = 10, END + 16


def tiles_svg(pairs: Iterable[Pair]) -> str:
    """Loose tiles, as in a hand: `tiles_svg([(1, 3), (6, 6)])`."""
    tiles = list(pairs)
    label = f"{'Tile' if len(tiles) == 1 else 'Tiles'} {_named(tiles)}"
    places = _grid(len(tiles), _TILES_A_ROW, TILE)
    body = "".join(tile(pair, *place) for pair, place in zip(tiles, places, strict=True))
    return _framed(places, TILE, label, body) if tiles else _nothing("no tiles")


def backs_svg(count: int) -> str:
    """Tiles lying face down."""
    places = _grid(count, _TILES_A_ROW, TILE)
    body = "".join(slab(*place, TILE, THREAD) for place in places)
    return _framed(places, TILE, f"{count} face down", body) if count else _nothing("no tiles")


def dice_svg(faces: Iterable[object]) -> str:
    """Dice, in the order thrown: `dice_svg([6, 5, 1])`."""
    dice = list(faces)
    label = f"{'Die' if len(dice) == 1 else 'Dice'} showing {', '.join(map(str, dice))}"
    places = _grid(len(dice), _DICE_A_ROW, END)
    body = "".join(
        slab(*place, END) + face(die, *place) for die, place in zip(dice, places, strict=True)
    )
    return _framed(places, END, label, body) if dice else _nothing("no dice")


def line_svg(pairs: Iterable[Pair], a_row: int = _LINE_A_ROW) -> str:
    """Tiles end to end, wrapped like text, with a cross on each joint that does not match."""
    tiles = list(pairs)
    if not tiles:
        return _nothing("empty board")
    places = [_place_in_line(index, a_row) for index in range(len(tiles))]
    bad = bad_joints(tiles)
    width = 2 * _MARGIN + min(len(tiles), a_row) * (TILE + 1)
    body = [_thread(y, width) for _, y in places[a_row::a_row]]
    body += [tile(pair, *place) for pair, place in zip(tiles, places, strict=True)]
    for index in bad:
        (before, above), (x, y) = places[index - 1], places[index]
        body += [cross(x, y)] + ([cross(before + TILE, above)] if above != y else [])
    label = f"Line {_named(tiles)}" + "".join(
        f". {_named(tiles[index - 1 : index + 1], ' and ')} do not match" for index in bad
    )
    return svg(width, places[-1][1] + END + 8, label, "".join(body))


def bad_joints(tiles: Sequence[Pair]) -> list[int]:
    """The index of each tile whose left end differs from the end that it touches."""
    return [index for index, (a, b) in enumerate(pairwise(tiles), start=1) if a[1] != b[0]]


def _place_in_line(index: int, a_row: int) -> tuple[int, int]:
    row, column = divmod(index, a_row)
    return _MARGIN + column * (TILE + 1), 8 + row * _LINE_PITCH


def _thread(y: int, width: int) -> str:
    """Leads from the end of one row to the start of the row at `y`."""
    start, across = f"{width - _MARGIN} {y - _LINE_PITCH + END // 2}", width - 2 * _MARGIN
    return (
        f'<path d="M{start}c10 0 10 24 0 24h-{across}c-10 0-10 24 0 24" fill="none" '
        f'stroke="{THREAD}" stroke-width="1.5" stroke-dasharray="1 4"/>'
    )


def _grid(count: int, a_row: int, width: int) -> list[tuple[int, int]]:
    cells = (divmod(index, a_row) for index in range(count))
    return [(1 + column * (width + _GAP), 1 + row * (END + _GAP)) for row, column in cells]


def _framed(places: list[tuple[int, int]], width: int, label: str, body: str) -> str:
    return svg(max(x for x, _ in places) + width + 1, places[-1][1] + END + 1, label, body)


def _nothing(label: str) -> str:
    return svg(100, 24, label.capitalize(), words(f"({label})", 1, 16))


def _named(tiles: Sequence[Pair], between: str = ", ") -> str:
    return between.join(f"{left}-{right}" for left, right in tiles)
