"""Works out which picture suits a value, and shows it in a notebook."""

import re
from typing import Any

from tabletop.drawing.pictures import dice_svg, line_svg, tiles_svg

_TILE = re.compile(r"\[\s*(\d{1,4})\s*\|\s*(\d{1,4})\s*\]")


class CannotDraw(TypeError):
    """Shown in one line, with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def draw(thing: object) -> None:
    """Show a tile, a hand or a board, or plain values.

    `draw((1, 3))` is a tile, `draw([(1, 3), (6, 6)])` loose tiles, `draw("[1|3][3|6]")` a
    line, `draw(6)` a die and `draw([6, 5, 1])` three dice.
    """
    from IPython.display import display

    try:
        image, text = picture(thing)
    except NotImplementedError:
        raise CannotDraw("This cannot be drawn yet: a method it needs is not written.") from None
    display({"image/svg+xml": image, "text/plain": text}, raw=True)


def pairs_in(text: str) -> list[tuple[int, int]]:
    """The tiles that a text names: `pairs_in("[0|1][1|2]")` is `[(0, 1), (1, 2)]`."""
    return [(int(left), int(right)) for left, right in _TILE.findall(text)]


def picture(thing: Any) -> tuple[str, str]:
    """A value's SVG, and the same in plain text."""
    if hasattr(thing, "tolist"):
        thing = thing.tolist()
    if isinstance(thing, int):
        thing = [thing]
    if _is_pair(thing) or _is_tile(thing):
        thing = [thing]
    if not isinstance(thing, list | tuple | range):
        return _from_text(thing)
    if thing and all(isinstance(item, int) for item in thing):
        return dice_svg(thing), f"dice: {', '.join(map(str, thing))}"
    pairs = [_ends(item) for item in thing]
    return tiles_svg(pairs), " ".join(f"[{left}|{right}]" for left, right in pairs) or "no tiles"


def _from_text(thing: object) -> tuple[str, str]:
    """Hands and boards keep their tiles to themselves, but their text names them."""
    text = str(thing)
    pairs = pairs_in(text)
    if not pairs and text not in ("", "[]"):
        raise _cannot_draw(thing)
    is_line = hasattr(type(thing), "empty") or text == "" or re.search(r"\]\s*\[", text)
    return (line_svg if is_line else tiles_svg)(pairs), text or "empty board"


def _is_pair(thing: object) -> bool:
    return isinstance(thing, tuple) and len(thing) == 2 and all(isinstance(n, int) for n in thing)


def _is_tile(thing: object) -> bool:
    """A board has a `left` and a `right` too, but tiles can be played on it."""
    return not hasattr(thing, "play") and hasattr(thing, "left") and hasattr(thing, "right")


def _ends(item: Any) -> tuple[object, object]:
    if _is_tile(item):
        if callable(item.left) or callable(item.right):
            raise CannotDraw("This tile cannot be drawn until `left` and `right` are properties.")
        return item.left, item.right
    if isinstance(item, list | tuple) and len(item) == 2:
        return item[0], item[1]
    raise _cannot_draw(item)


def _cannot_draw(thing: object) -> CannotDraw:
    return CannotDraw(
        f"draw() cannot find tiles or dice in this {type(thing).__name__}. It takes a tile, a pair "
        "such as (1, 3), die faces such as [6, 5], or a hand or board whose __repr__ is written."
    )
