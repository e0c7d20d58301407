"""Fills in the kit's HTML templates. Every value is escaped, so a student's text stays text."""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from tabletop.drawing import dice_svg, line_svg, tiles_svg
from tabletop.drawing.pictures import backs_svg

TEMPLATES = Path(__file__).with_name("templates")
KIT = Path(__file__).parents[1]


def environment(*folders: Path) -> Environment:
    """Templates from `folders` and from the kit, with the pictures and the filters."""
    pages = Environment(
        loader=FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for draw in (backs_svg, dice_svg, line_svg, tiles_svg):
        pages.globals[draw.__name__.removesuffix("_svg")] = _as_markup(draw)
    pages.filters.update(code=_with_code, one_line=_on_one_line)
    return pages


def render(template: str, **values: object) -> str:
    return _kit().get_template(template).render(values)


def show(text: str, template: str, **values: object) -> None:
    """Display a template in the notebook, with `text` for wherever HTML cannot be shown."""
    from IPython.display import display

    display({"text/plain": text, "text/html": styled(render(template, **values))}, raw=True)


def show_list(
    status: str, title: str, items: list[str], notes: list[str], warnings: list[str]
) -> None:
    text = "\n".join([title, *items, *notes, *warnings])
    show(text, "list.html", status=status, title=title, items=items, notes=notes, warnings=warnings)


def styled(body: str) -> str:
    return render("styled.html", body=Markup(body))


@cache
def _kit() -> Environment:
    return environment(KIT)


def _as_markup(draw: Callable[..., str]) -> Callable[..., Markup]:
    def drawn(*arguments: Any) -> Markup:
        return Markup(draw(*arguments))

    return drawn


def _on_one_line(script: str) -> Markup:
    """A script or style is saved with each output that has it, so it is kept short there."""
    lines = (line.strip() for line in script.splitlines())
    return Markup(" ".join(line for line in lines if not line.startswith("//")))


@lru_cache(maxsize=256, typed=True)
def _with_code(text: str) -> Markup:
    """Text in which `backquoted` words are set as code."""
    parts = str(text).split("`")
    if len(parts) % 2 == 0:
        return escape(text)
    code = Markup("<code>{}</code>").format
    return Markup("").join(code(part) if n % 2 else part for n, part in enumerate(parts))
