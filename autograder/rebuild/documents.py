"""Reads one file as a list of cells, going by its content and not its name."""

import json
import re
import tokenize
from collections.abc import Sized
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any

from autograder.rebuild.limits import MEGABYTE, InputLimits
from autograder.rebuild.scripts import script_cells

# What an LMS or a browser adds to a name that it has seen before.
COPY_NUMBER = re.compile(r"( ?\(\d+\)|-\d+)$")


class Unreadable(Exception):
    """The message finishes the sentence "<file> cannot be read: ..."."""


@dataclass
class FileCell:
    """A handed-in cell. `grade_id` is nbgrader's id for it, and `cell_id` Jupyter's.

    `marks` is its nbgrader metadata. `saved_errors` name the errors among its saved outputs.
    """

    kind: str
    text: str
    grade_id: str = ""
    cell_id: str = ""
    attachments: dict[str, Any] = field(default_factory=dict)
    marks: dict[str, Any] = field(default_factory=dict)
    saved_errors: tuple[str, ...] = ()


@dataclass(eq=False)
class Document:
    name: str
    cells: list[FileCell]
    is_script: bool = False
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def python(self) -> tuple[int, ...]:
        """The version of Python that last ran it, if it says."""
        version = _field(_field(self.metadata, "language_info", dict), "version", str)
        return tuple(int(part) for part in re.findall(r"[0-9]{1,3}", version)[:2])


def base_name(name: str) -> str:
    """A file's name without its endings, or the number that a second download gains."""
    return COPY_NUMBER.sub("", PurePosixPath(name).name.partition(".")[0]).lower()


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
        document = _notebook(name, decoded(content), limits)
    elif ".py" in suffixes or (".ipynb" in suffixes and _looks_like_python(opening)):
        script = _clean(_script(content))
        _require_short([script], limits)
        _require_few(cells := script_cells(script), limits)
        document = Document(name, [FileCell(*cell) for cell in cells], is_script=True)
    elif ".ipynb" in suffixes[-1:]:
        raise Unreadable(_what_it_is(opening))
    else:
        return None
    return document


def _require_few(cells: Sized, limits: InputLimits) -> None:
    if len(cells) > limits.cells:
        raise Unreadable(
            f"its {len(cells):,} cells are past the limit of {limits.cells:,} (InputLimits.cells)"
        )


def _require_short(texts: list[str], limits: InputLimits) -> None:
    if sum(map(len, texts)) > limits.text_megabytes * MEGABYTE:
        raise Unreadable(
            f"its code and prose are past the limit of {limits.text_megabytes:g} MB "
            "(InputLimits.text_megabytes)"
        )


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


def _notebook(name: str, text: str, limits: InputLimits) -> Document:
    try:
        notebook = json.loads(text, strict=False)
    except RecursionError:
        raise Unreadable("it is nested too deeply") from None
    except ValueError:
        raise Unreadable("it is cut off or damaged") from None
    sheets = notebook.get("worksheets")  # nbformat 3
    cells = _field(sheets[0] if isinstance(sheets, list) and sheets else notebook, "cells", list)
    _require_few(cells, limits)
    read = [_cell(cell) for cell in cells if isinstance(cell, dict)]
    # A new notebook is empty too, and that is no damage.
    if not any(cell.text.strip() for cell in read) and not base_name(name).startswith("untitled"):
        raise Unreadable("it is empty")
    _require_short([cell.text for cell in read], limits)
    return Document(name, read, metadata=_field(notebook, "metadata", dict))


def _cell(cell: dict[str, Any]) -> FileCell:
    marks = _field(_field(cell, "metadata", dict), "nbgrader", dict)
    attachments = {
        name: {kind: _joined(data) for kind, data in bundle.items()}
        for name, bundle in _field(cell, "attachments", dict).items()
        if isinstance(bundle, dict)
    }
    return FileCell(
        _field(cell, "cell_type", str) or "code",
        _joined(cell.get("source", cell.get("input"))),
        _field(marks, "grade_id", str),
        _field(cell, "id", str),
        attachments,
        marks,
        tuple(_field(output, "ename", str) for output in _field(cell, "outputs", list)),
    )


def _joined(text: Any) -> str:
    lines = text if isinstance(text, list) else [text]
    return _clean("".join(line for line in lines if isinstance(line, str)))


def _field(parent: Any, name: str, kind: type) -> Any:
    value = parent.get(name) if isinstance(parent, dict) else None
    return value if isinstance(value, kind) else kind()


def _clean(text: str) -> str:
    """Text that can be stored as UTF-8, with one kind of line ending."""
    return text.encode("utf-8", "replace").decode().replace("\r\n", "\n").replace("\r", "\n")
