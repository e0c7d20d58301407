"""The shapes that every picture is made of. Lengths are in pixels at full size."""

from collections.abc import Sequence
from html import escape

# Two ends. A student's class may put anything there, so they need not be pips.
Pair = Sequence[object]

END = 32
TILE = 2 * END
IVORY, INK, ALARM, THREAD, GOLD = "#fffdf4", "#22252b", "#c62828", "#868c96", "#ffc933"

# Places on a three-by-three grid, counted along its rows.
_PIPS = ("", "4", "26", "246", "0268", "02468", "012678")
_UPRIGHT_PIPS = (*_PIPS[:6], "023568")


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
