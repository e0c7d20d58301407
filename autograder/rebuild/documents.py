"""Reads one file as a list of cells, going by its content and not its name."""

import json
import tokenize
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any

from autograder.rebuild.limits import MEGABYTE, InputLimits


class Unreadable(Exception):
    """The message finishes the sentence "<file> cannot be read: ..."."""


@dataclass
class FileCell:
    """A handed-in cell. `grade_id` is nbgrader's id for it, and `cell_id` Jupyter's."""

    kind: str
    text: str
    grade_id: str = ""
    cell_id: str = ""
    attachments: dict[str, Any] = field(default_factory=dict)


@dataclass(eq=False)
class Document:
    name: str
    cells: list[FileCell]
    is_script: bool = False


def decoded(content: bytes) -> str:
    """Text as editors save it: UTF-8, UTF-16 with its mark, or an old Windows code page."""
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return content.decode("utf-16", "replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")


def read_document(name: str, content: bytes, limits: InputLimits) -> Document | None:
    """None for a file that is neither a notebook nor Python, and does not claim to be."""
    suffixes = [suffix.lower() for suffix in PurePosixPath(name).suffixes]
    opening = decoded(content[:2000]).lstrip()
    if opening.startswith("{") and (".ipynb" in suffixes or _has_cells(content)):
        document = Document(name, _cells(decoded(content), limits))
    elif ".py" in suffixes or (".ipynb" in suffixes and _looks_like_python(opening)):
        document = Document(name, [FileCell("code", _clean(_script(content)))], is_script=True)
    elif ".ipynb" in suffixes[-1:]:
        raise Unreadable(_what_it_is(opening))
    else:
        return None
    if sum(len(cell.text) for cell in document.cells) > limits.text_megabytes * MEGABYTE:
        raise Unreadable(
            f"its code and prose are past the limit of {limits.text_megabytes:g} MB "
            "(InputLimits.text_megabytes)"
        )
    return document


def _has_cells(content: bytes) -> bool:
    return b'"cell_type"' in content


def _looks_like_python(opening: str) -> bool:
    return any(line.startswith(("class ", "def ")) for line in opening.splitlines())


def _what_it_is(opening: str) -> str:
    if not opening.strip("\0"):
        return "it is empty"
    kinds = {"%PDF": "a PDF", "<": "a web page"}
    kind = next((kind for start, kind in kinds.items() if opening.startswith(start)), "")
    return f"it is {kind}, and not a notebook" if kind else "it is not a notebook"


def _script(content: bytes) -> str:
    with suppress(SyntaxError, UnicodeDecodeError):
        return content.decode(tokenize.detect_encoding(BytesIO(content).readline)[0])
    return decoded(content)


def _cells(text: str, limits: InputLimits) -> list[FileCell]:
    try:
        notebook = json.loads(text, strict=False)
    except RecursionError:
        raise Unreadable("it is nested too deeply") from None
    except ValueError:
        raise Unreadable("it is cut off or damaged") from None
    sheets = notebook.get("worksheets")  # nbformat 3
    cells = _field(sheets[0] if isinstance(sheets, list) and sheets else notebook, "cells", list)
    if len(cells) > limits.cells:
        raise Unreadable(
            f"its {len(cells):,} cells are past the limit of {limits.cells:,} (InputLimits.cells)"
        )
    read = [_cell(cell) for cell in cells if isinstance(cell, dict)]
    if not any(cell.text.strip() for cell in read):
        raise Unreadable("it is empty")
    return read


def _cell(cell: dict[str, Any]) -> FileCell:
    source = cell.get("source", cell.get("input"))
    lines = source if isinstance(source, list) else [source]
    marks = _field(_field(cell, "metadata", dict), "nbgrader", dict)
    attachments = {
        name: {kind: data for kind, data in bundle.items() if isinstance(data, str)}
        for name, bundle in _field(cell, "attachments", dict).items()
        if isinstance(bundle, dict)
    }
    return FileCell(
        _field(cell, "cell_type", str) or "code",
        _clean("".join(line for line in lines if isinstance(line, str))),
        _field(marks, "grade_id", str),
        _field(cell, "id", str),
        attachments,
    )


def _field(parent: Any, name: str, kind: type) -> Any:
    value = parent.get(name) if isinstance(parent, dict) else None
    return value if isinstance(value, kind) else kind()


def _clean(text: str) -> str:
    """Text that can be stored as UTF-8, with one kind of line ending."""
    return text.encode("utf-8", "replace").decode().replace("\r\n", "\n").replace("\r", "\n")
