"""Lays tiles end to end, with the doubles crosswise, and wraps the line like text."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from tabletop.drawing.pictures import named, nothing
from tabletop.drawing.shapes import END, THREAD, TILE, Pair, cross, crosswise_tile, glow, svg, tile

# Room at the sides and between the rows for the thread that joins them.
_MARGIN, _BETWEEN = 10, 12


class _Place(NamedTuple):
    """A tile's left edge and size, and the height of its row's centre line."""

    x: int
    middle: int
    width: int
    height: int

    @property
    def top(self) -> int:
        return self.middle - self.height // 2


def line_svg(pairs: Iterable[Pair], a_row: int = 10, newest: int | None = None) -> str:
    """A line in rows of `a_row` tile lengths, with a cross on each joint that does not match.

    The tile at the index `newest` is picked out.
    """
    tiles = list(pairs)
    if not tiles:
        return nothing("empty board")
    thickness = TILE if any(map(_is_double, tiles)) else END
    places = _places(tiles, a_row * (TILE + 1), thickness)
    body = [_thread(a, b) for a, b in pairwise(places) if a.middle != b.middle]
    for pair, place in zip(tiles, places, strict=True):
        body.append((crosswise_tile if _is_double(pair) else tile)(pair, place.x, place.top))
    if newest is not None:
        place = places[newest]
        body.append(glow(place.x, place.top, place.width, place.height))
    label = f"Line {named(tiles)}"
    for index in bad_joints(tiles):
        before, after = places[index - 1 : index + 1]
        body.append(cross(after.x, after.middle - END // 2))
        if before.middle != after.middle:
            body.append(cross(before.x + before.width, before.middle - END // 2))
        label += f". {named(tiles[index - 1 : index + 1], ' and ')} do not match"
    width = max(place.x + place.width for place in places) + _MARGIN
    return svg(width, places[-1].middle + thickness // 2 + 8, label, "".join(body))


def bad_joints(tiles: Sequence[Pair]) -> list[int]:
    """The index of each tile whose left end differs from the end that it touches."""
    return [index for index, (a, b) in enumerate(pairwise(tiles), start=1) if a[1] != b[0]]


def _is_double(pair: Pair) -> bool:
    return pair[0] == pair[1]


def _places(tiles: list[Pair], room: int, thickness: int) -> list[_Place]:
    places = []
    used, middle = 0, 8 + thickness // 2
    for pair in tiles:
        width, height = (END, TILE) if _is_double(pair) else (TILE, END)
        if used + width > room:
            used, middle = 0, middle + thickness + _BETWEEN
        places.append(_Place(_MARGIN + used, middle, width, height))
        used += width + 1
    return places


def _thread(last: _Place, first: _Place) -> str:
    """Leads from the last tile of a row to the first of the next."""
    start, down = last.x + last.width, (first.middle - last.middle) // 2
    turns = f"c10 0 10 {down} 0 {down}H{first.x}c-10 0-10 {down} 0 {down}"
    return (
        f'<path d="M{start} {last.middle}{turns}" fill="none" '
        f'stroke="{THREAD}" stroke-width="1.5" stroke-dasharray="1 4"/>'
    )
