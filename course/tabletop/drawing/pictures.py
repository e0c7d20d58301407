"""Lays loose tiles and dice out in rows."""

from collections.abc import Iterable, Sequence

from tabletop.drawing.shapes import END, THREAD, TILE, Pair, face, slab, svg, tile, words

_TILES_A_ROW = 7
_DICE_A_ROW = 14
_GAP = 8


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
