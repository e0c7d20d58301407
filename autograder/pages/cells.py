"""Notebook cells and their outputs as HTML. Nothing in them is run."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from markupsafe import Markup

from autograder.pages.markdown import markdown, picture
from tabletop.notebooks import Cell, text_of

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[a-zA-Z]")
_LONGEST_OUTPUT = 20_000


def cells_html(cells: Iterable[Cell]) -> Markup:
    return Markup("").join(map(_cell, cells))


def _cell(cell: Cell) -> Markup:
    if cell["cell_type"] == "markdown":
        return markdown(text_of(cell), cell.get("attachments"))
    code = Markup('<pre class="code">{}</pre>').format(text_of(cell))
    return code + Markup("").join(map(_output, cell.get("outputs") or ()))


def _output(output: Mapping[str, Any]) -> Markup:
    data = output.get("data") or {}
    if shown := picture(data, "A picture that the code drew"):
        return shown
    if "text/markdown" in data:
        return markdown("".join(data["text/markdown"]))
    if "ename" in output:
        text = f"{output['ename']}: {output.get('evalue', '')}"
    else:
        text = "".join(output.get("text") or data.get("text/plain") or data.get("text/html") or "")
    if (cut := len(text) - _LONGEST_OUTPUT) > 0:
        half = _LONGEST_OUTPUT // 2
        text = f"{text[:half]}\n[{cut:,} characters are left out here]\n{text[-half:]}"
    return Markup('<pre class="output">{}</pre>').format(_COLOUR_CODE.sub("", text))
