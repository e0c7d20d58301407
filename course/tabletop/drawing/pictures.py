"""Tiles and dice as shapes, in rows or in a line that wraps. Lengths are pixels at full size."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple

# Two ends. A student's class may put anything there, so they need not be pips.
Pair = Sequence[object]

END = 32
TILE = 2 * END
IVORY, INK, ALARM, THREAD, GOLD = "#fffdf4", "#22252b", "#c62828", "#868c96", "#ffc933"

# Places on a three-by-three grid, counted along its rows.
_PIPS = ("", "4", "26", "246", "0268", "02468", "012678")
_UPRIGHT_PIPS = (*_PIPS[:6], "023568")

_TILES_A_ROW = 7
_DICE_A_ROW = 14
_GAP = 8

# Room at the sides and between the rows for the thread that joins them.
_MARGIN, _BETWEEN = 10, 12


def svg(width: int, height: int, label: str, body: str) -> str:
    """A whole picture, which shrinks to fit a narrow page."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" style="max-width:100%;height:auto" role="img" '
        f'aria-label="{escape(label)}" stroke-linecap="round">{body}</svg>'
    )


def tile(pair: Pair, x: int, y: int) -> str:
    left, right = pair
    divide = f'<path d="M{x + END} {y + 5}v{END - 10}" stroke="{THREAD}"/>'
    return slab(x, y, TILE) + divide + face(left, x, y) + face(right, x + END, y)


def crosswise_tile(pair: Pair, x: int, y: int) -> str:
    top, bottom = pair
    divide = f'<path d="M{x + 5} {y + END}h{END - 10}" stroke="{THREAD}"/>'
    ends = face(top, x, y, _UPRIGHT_PIPS) + face(bottom, x, y + END, _UPRIGHT_PIPS)
    return slab(x, y, END, height=TILE) + divide + ends


def glow(x: int, y: int, width: int, height: int) -> str:
    """A bright edge round the tile that was laid last."""
    return (
        f'<path d="M{x} {y}h{width}v{height}h-{width}z" fill="none" stroke="{GOLD}" '
        'stroke-width="3" stroke-linejoin="round"/>'
    )


def slab(x: int, y: int, width: int, fill: str = IVORY, height: int = END) -> str:
    return (
        f'<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="5" '
        f'fill="{fill}" stroke="{INK}"/>'
    )


def face(value: object, x: int, y: int, pips: Sequence[str] = _PIPS) -> str:
    """One end's pips. A value that no tile has is written out."""
    if type(value) is not int or not 0 <= value <= 6:
        return words(str(value)[:4], x + END // 2, y + 21, INK, "middle")
    dots = "".join(
        f"M{x + 8 + int(place) % 3 * 8} {y + 8 + int(place) // 3 * 8}h0" for place in pips[value]
    )
    return f'<path d="{dots}" stroke="{INK}" stroke-width="6"/>' if dots else ""


def cross(x: int, y: int) -> str:
    """A cross in a disc, centred on a joint that does not match."""
    return (
        f'<circle cx="{x}" cy="{y}" r="7" fill="{ALARM}" stroke="#fff"/>'
        f'<path d="M{x - 3} {y - 3}l6 6m0-6l-6 6" stroke="#fff" stroke-width="2"/>'
    )


def words(text: str, x: int, y: int, colour: str = THREAD, anchor: str = "start") -> str:
    printable = "".join(letter if letter.isprintable() else "?" for letter in text)
    return (
        f'<text x="{x}" y="{y}" fill="{colour}" text-anchor="{anchor}" '
        f'font-family="sans-serif" font-size="13">{escape(printable)}</text>'
    )


def tiles_svg(pairs: Iterable[Pair], a_row: int = _TILES_A_ROW) -> str:
    """Loose tiles, as in a hand: `tiles_svg([(1, 3), (6, 6)])`."""
    tiles = list(pairs)
    label = f"{'Tile' if len(tiles) == 1 else 'Tiles'} {named(tiles)}"
    places = _grid(len(tiles), a_row, TILE)
    body = "".join(tile(pair, *place) for pair, place in zip(tiles, places, strict=True))
    return _framed(places, TILE, label, body) if tiles else nothing("no tiles")


def backs_svg(count: int, a_row: int = _TILES_A_ROW) -> str:
    """Tiles lying face down."""
    places = _grid(count, a_row, TILE)
    body = "".join(slab(*place, TILE, THREAD) for place in places)
    return _framed(places, TILE, f"{count} face down", body) if count else nothing("no tiles")


def dice_svg(faces: Iterable[object]) -> str:
    """Dice, in the order thrown: `dice_svg([6, 5, 1])`."""
    dice = list(faces)
    label = f"{'Die' if len(dice) == 1 else 'Dice'} showing {', '.join(map(str, dice))}"
    places = _grid(len(dice), _DICE_A_ROW, END)
    body = "".join(
        slab(*place, END) + face(die, *place) for die, place in zip(dice, places, strict=True)
    )
    return _framed(places, END, label, body) if dice else nothing("no dice")


def _grid(count: int, a_row: int, width: int) -> list[tuple[int, int]]:
    cells = (divmod(index, a_row) for index in range(count))
    return [(1 + column * (width + _GAP), 1 + row * (END + _GAP)) for row, column in cells]


def _framed(places: list[tuple[int, int]], width: int, label: str, body: str) -> str:
    return svg(max(x for x, _ in places) + width + 1, places[-1][1] + END + 1, label, body)


def nothing(label: str) -> str:
    return svg(100, 24, label.capitalize(), words(f"({label})", 1, 16))


def named(tiles: Sequence[Pair], between: str = ", ") -> str:
    return between.join(f"{left}-{right}" for left, right in tiles)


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
