"""Reads one file, a notebook or a script, as a list of cells. Its content says which it is."""

import json
import re
from collections.abc import Iterator, Sized
from dataclasses import dataclass, field
from importlib.util import decode_source
from itertools import count, islice
from pathlib import PurePosixPath
from typing import Any

from autograder.course.settings import MEGABYTE, InputLimits
from tabletop.notebooks import SKIP_TAG, parses

# What an LMS or a browser adds to a name that it has seen before.
COPY_NUMBER = re.compile(r"( ?\(\d+\)|-\d+)$")

_IS_JUPYTEXTS = re.compile(r"(?m)^# +jupytext:|^# \+ .*nbgrader=|^# ?%%(?!\w)")
# nbconvert marks only where each code cell starts.
_EXPORTED_CELL = re.compile(r"(?m)^# In ?\[[ \d]*\]:.*$")
# Comments or a string that stand alone, outside any block.
_PROSE = re.compile(r'(?:\A\n*|(?<=\n\n))((?:#.*\n)+|"""(?:(?!""")[\s\S])*"""\n)(?=\n+[^\s]|\s*\Z)')
_WORDS_IN_AN_ANSWER, _MOST_PARAGRAPHS = 12, 200
# A text that a cell printed or showed, in JSON that may be cut off.
_STRING = rb'"(?:[^"\\]++|\\.?)*+(?:"|\Z)'
_SAVED_TEXT = re.compile(
    rb'("text(?:/\w+)?"\s*:)\s*(?:%b|\[(?:[\s,]*+%b)*+[\s,]*+(?:\]|\Z))' % (_STRING, _STRING)
)
_MOST_OUTPUTS = 5_000


class Unreadable(Exception):
    """The message finishes the sentence "<file> cannot be read: ..."."""


@dataclass
class FileCell:
    """A handed-in cell. `grade_id` is nbgrader's id for it, and `cell_id` Jupyter's.

    `marks` is its nbgrader metadata. `outputs` are those that the student saved.
    """

    kind: str
    text: str
    grade_id: str = ""
    cell_id: str = ""
    attachments: dict[str, Any] = field(default_factory=dict)
    marks: dict[str, Any] = field(default_factory=dict)
    outputs: list[dict[str, Any]] = field(default_factory=list)
    is_skipped: bool = False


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


def python_text(content: bytes) -> str:
    try:
        return decode_source(content)
    except (SyntaxError, ValueError):
        raise Unreadable("Python cannot read its encoding. Save it as UTF-8") from None


def read_document(name: str, content: bytes, limits: InputLimits) -> Document | None:
    """None for a file that is neither a notebook nor Python, and does not claim to be."""
    suffixes = [suffix.lower() for suffix in PurePosixPath(name).suffixes]
    claims_to_be_one = ".ipynb" in suffixes
    if ".py" not in suffixes and not claims_to_be_one and not _has_cells(content):
        return None
    # The marks that matter are ASCII, which UTF-16 only pads.
    opening = content[:2000].replace(b"\0", b"").decode("ascii", "ignore").lstrip()
    if opening.startswith("{") and (claims_to_be_one or _has_cells(content)):
        document = _notebook(name, content, limits)
    elif ".py" in suffixes or (claims_to_be_one and _looks_like_python(opening)):
        script = _clean(python_text(content))
        _require_short([script], limits)
        _require_few(cells := script_cells(script), limits)
        document = Document(name, cells, is_script=True)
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
    if not opening:
        return "it is empty"
    kinds = {"%PDF": "a PDF", "<": "a web page"}
    kind = next((kind for start, kind in kinds.items() if opening.startswith(start)), "")
    return f"it is {kind}, and not a notebook" if kind else "it is not a notebook"


def _notebook(name: str, content: bytes, limits: InputLimits) -> Document:
    try:
        notebook = _parsed(content)
    except RecursionError:
        raise Unreadable("it is nested too deeply") from None
    except ValueError:
        raise Unreadable("it is cut off or damaged") from None
    sheets = _field(notebook, "worksheets", list)  # nbformat 3
    cells = _field(sheets[0] if sheets else notebook, "cells", list)
    _require_few(cells, limits)
    read = [_cell(cell) for cell in cells if isinstance(cell, dict)]
    # A new notebook is empty too, and that is no damage.
    if not any(cell.text.strip() for cell in read) and not base_name(name).startswith("untitled"):
        raise Unreadable("it is empty")
    _require_short([cell.text for cell in read], limits)
    return Document(name, read, metadata=_field(notebook, "metadata", dict))


def _parsed(content: bytes) -> Any:
    """Without what a runaway `print` left, which would take ten times its size in memory."""
    outputs = count()

    def shortened(text: re.Match[bytes]) -> bytes:
        is_long = text.end() - text.start() > MEGABYTE
        return text[1] + b'"[This output is too long to keep.]"' if is_long else text[0]

    def kept(part: dict[str, Any]) -> dict[str, Any] | None:
        if "output_type" not in part or "ename" in part:
            return part
        return part | {"text": _joined(part.get("text"))} if next(outputs) < _MOST_OUTPUTS else None

    if len(content) < MEGABYTE:
        return json.loads(content, strict=False)
    return json.loads(_SAVED_TEXT.sub(shortened, content), strict=False, object_hook=kept)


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
        [_output(each) for each in _field(cell, "outputs", list) if each],
        SKIP_TAG in _field(_field(cell, "metadata", dict), "tags", list),
    )


def _output(saved: Any) -> dict[str, Any]:
    """Its `text`, its `data` by kind, and the name of its `error`."""
    error, data = _clean(_field(saved, "ename", str)), _field(saved, "data", dict)
    text = _joined(saved.get("evalue" if error else "text")) if isinstance(saved, dict) else ""
    return {"text": text, "data": {_clean(k): _joined(v) for k, v in data.items()}, "error": error}


def _joined(text: Any) -> str:
    lines = text if isinstance(text, list) else [text]
    return _clean("".join(line for line in lines if isinstance(line, str)))


def _field(parent: Any, name: str, kind: type) -> Any:
    value = parent.get(name) if isinstance(parent, dict) else None
    return value if isinstance(value, kind) else kind()


def _clean(text: str) -> str:
    """Text that can be stored as UTF-8, with one kind of line ending."""
    return text.encode("utf-8", "replace").decode().replace("\r\n", "\n").replace("\r", "\n")


def script_cells(script: str) -> list[FileCell]:
    """A Python file may be a notebook that was saved as a script."""
    if _EXPORTED_CELL.search(script):
        return [
            c for part in _EXPORTED_CELL.split(script) for c in _code_and_prose(part.strip("\n"))
        ]
    if not _IS_JUPYTEXTS.search(script):
        return [FileCell("code", script), *_written_answers(script)]
    import jupytext  # It takes seconds to load.

    try:
        cells = jupytext.reads(script, "py").cells
    except Exception as error:  # It lets out whatever its YAML and JSON readers raise.
        raise Unreadable("its Jupytext header or cell marks are damaged") from error
    # Jupytext makes up an id for each cell.
    return [_cell({**cell, "id": ""}) for cell in cells]


def _code_and_prose(text: str) -> Iterator[FileCell]:
    text, start = f"{text}\n", 0
    for prose in islice(_PROSE.finditer(text), _MOST_PARAGRAPHS):
        if parses(code := text[start : prose.start()]):
            if code.strip():
                yield FileCell("code", code.strip("\n"))
            yield FileCell("markdown", _uncommented(prose[1]))
            start = prose.end()
    if text[start:].strip():
        yield FileCell("code", text[start:].strip("\n"))


def _written_answers(script: str) -> Iterator[FileCell]:
    """Paragraphs in a plain script that may be written answers, for a person to judge."""
    for prose in _PROSE.finditer(f"{script}\n"):
        text = _uncommented(prose[1])
        is_title = prose.start() == 0 and "\n" not in text
        is_long = len(text.split()) >= _WORDS_IN_AN_ANSWER and not is_title
        if (is_long or re.search(r"(?i)\b(answer|question)\b.{0,40}:", text)) and not parses(text):
            yield FileCell("markdown", text)


def _uncommented(text: str) -> str:
    text = text.strip()
    if text.startswith('"""'):
        return text.strip('"').strip()
    return re.sub(r"(?m)^# ?", "", text).strip()
