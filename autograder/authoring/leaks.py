"""Proves that a release holds no model answer or hidden test, no output of one, and no rubric."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote

from autograder.authoring.readings import outputs_of, readings
from autograder.course.assignment import Assignment, role_of
from autograder.course.files import decoded
from autograder.course.rubrics import rubric_in
from tabletop.notebooks import Cell, cells_of, id_of, text_of

# What is left of a delimiter that nbgrader did not recognise.
_DELIMITER = re.compile(
    r"(?im)^\s*(?:#+|=+)\s*(?:BEGIN|END)[\s_-]*(?:HID+EN|SOL\w+N|MARK[\s_-]*SCH).{0,20}$"
)
_WRITES = re.compile(r"""\b(to_\w+|\w*(save|dump|write)\w*)\(|[,=(] *["'][wx][bt+]*["']""")
_QUOTED = re.compile(r"""(?m)(?<=["'])[^"'\n]+(?=["'])|(?<=import )\w+|(?<=from )\w+""")
# In signs, without spaces. Any shorter line, part or text could be anyone's.
_TELLING_LINE, _TELLING_PART, _TELLING_TEXT, _TELLING_IN_A_COPY = 40, 12, 24, 3
_MOVE_IT = "Move that file out of source/, or add it to c.CourseDirectory.ignore."


def leaks_in(release: Assignment) -> Iterator[str]:
    """Each names the file, and what to do."""
    handed_out, sources = _notebooks(release)
    for lesson, cells in handed_out.items():
        for place, cell in enumerate(cells, start=1):
            where = f"{lesson}.ipynb, cell {id_of(cell) or place}"
            if found := _DELIMITER.search(text_of(cell)):
                yield (
                    f"{where}: students would see “{found[0].strip()}” and what it is meant to "
                    "hide. Spell it as nbgrader does, in a cell of the right kind."
                )
            elif role_of(cell) in ("answer", "written") and rubric_in(text_of(cell)).points:
                yield f"{where}: students would see the rubric. Move it above END SOLUTION."
    # A notebook with no marks may be a copy of another, with the answers in it.
    marked = [cells for cells in sources.values() if {*map(role_of, cells)} != {"fixed"}]
    copies = {
        f"{name}.ipynb": release.released[f"{name}.ipynb"].read_bytes()
        for name, cells in sources.items()
        if cells not in marked and any(_is_copy(_all_signs(cells), each) for each in marked)
    }
    given = (cells for name, cells in handed_out.items() if f"{name}.ipynb" not in copies)
    public = {_signs(line) for cells in given for cell in cells for line in _lines(cell)}
    secrets = {
        f"{id_of(cell)} in {lesson}": lines
        for lesson, cells in sources.items()
        for cell in cells
        if role_of(cell) != "fixed"
        if (lines := [each for each in _lines(cell) if _signs(each) not in public])
    }
    for name, content in (release.files | copies).items():
        texts, naming = [*map(_signs, readings(content))], _naming(name)
        for secret, lines in secrets.items():
            uses = [*filter(naming.search, lines)]
            if any(_gives_away(text, lines) for text in texts):
                yield f"{name} holds what is hidden of {secret}. {_MOVE_IT}"
                break
            if uses and all(map(_WRITES.search, uses)):
                yield f"{name} is written by what is hidden of {secret}. {_MOVE_IT}"
                break


def leaked_outputs(
    release: Assignment, model: Mapping[str, bytes], blank: Mapping[str, bytes]
) -> Iterator[str]:
    """`model` and `blank` are the graded notebooks, with the model answers and without."""
    handed_out, sources = _notebooks(release)
    given = [cell for cells in handed_out.values() for cell in cells]
    untouched = [cell for notebook in blank.values() for cell in json.loads(notebook)["cells"]]
    public = _all_signs(given) + _signs("".join(o for c in untouched for o in outputs_of(c)))
    secrets: dict[str, tuple[str, str]] = {}
    for lesson, cells in sources.items():
        shown = {id_of(cell): cell for cell in handed_out[lesson]}
        hidden = [c for c in cells if id_of(c) in shown and _lines(c) != _lines(shown[id_of(c)])]
        hidden = [cell for cell in hidden if role_of(cell) != "fixed"]
        for name in (name for name in map(id_of, hidden) if any(outputs_of(shown[name]))):
            yield (
                f"{lesson}.ipynb, cell {name}: students would see the output of what is hidden "
                "there. Clear that output, or let nbgrader's ClearOutput run."
            )
        for cell in (*hidden, *json.loads(model[lesson])["cells"]):
            where = f"{id_of(cell) or 'a cell'} in {lesson}"
            outputs = (each for each in map(_signs, outputs_of(cell)) if each not in public)
            secrets |= dict.fromkeys(outputs, (lesson, where))
    for name in _unasked_for(release, given, [c for cells in sources.values() for c in cells]):
        for text in readings(release.files[name]) if secrets else ():
            signs = _signs(text)
            # In a copy of the notebook, even a short line of its own is that output.
            copied = {n for n, c in sources.items() if n in name or _is_copy(signs, c)}
            lines = {*map(_signs, text.splitlines())} if copied else set()
            found = (
                where
                for output, (lesson, where) in secrets.items()
                if len(output) >= _TELLING_IN_A_COPY
                if output == signs
                or (lesson in copied and output in lines)
                or _holds(signs, output, public)
            )
            if where := next(found, ""):
                yield (
                    f"{name} holds the output that your model answers give for {where}. "
                    f"{_MOVE_IT} If students are meant to have it, name the file in a cell."
                )
                break


def _notebooks(release: Assignment) -> tuple[dict[str, list[Cell]], dict[str, list[Cell]]]:
    """Each lesson as it is handed out, and as it was written."""
    names = [lesson.name for lesson in release.lessons]
    return (
        {name: cells_of(release.released[f"{name}.ipynb"]) for name in names},
        {name: cells_of(release.private[f"source/{name}.ipynb"]) for name in names},
    )


def _unasked_for(release: Assignment, given: list[Cell], sources: list[Cell]) -> Iterator[str]:
    """The other files are shown on purpose, or are data, from which an output may well quote."""
    code = [text_of(cell) for cell in sources if cell["cell_type"] == "code"]
    code += [decoded(content) for name, content in release.files.items() if name.endswith(".py")]
    texts = unquote("\n".join([*code, *map(text_of, given)]))
    quoted = (re.sub(r"\{[^{}]*\}", "*", each) for each in _QUOTED.findall("\n".join(code)))
    words = {word for each in quoted for word in re.split(r"[/\\]", each)}
    patterns = [word for word in words if "*" in word and re.search(r"\.\w", word)]
    for name in release.files:
        path = PurePosixPath(name)
        is_read = words & {*path.parts, path.stem} or any(map(path.match, patterns))
        if not (is_read or _naming(name).search(texts)):
            yield name


def _naming(file: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.-]){re.escape(PurePosixPath(file).name)}(?!\.?\w)")


def _gives_away(text: str, lines: list[str]) -> bool:
    """One long line does, or else all of them together, with their delimiters or without."""
    signs, bare = [*map(_signs, lines)], [_signs(e) for e in lines if not _DELIMITER.match(e)]
    ways = [([line], _TELLING_LINE) for line in signs]
    ways += [(signs, _TELLING_PART), (bare, _TELLING_TEXT)]
    return any(
        sum(map(len, parts)) >= least and all(part in text for part in parts)
        for parts, least in ways
    )


def _holds(text: str, output: str, public: str) -> bool:
    """Most of it will do, since an export may break it over pages."""
    starts = range(0, len(output) - _TELLING_TEXT + 1, max(_TELLING_TEXT, len(output) // 20))
    parts = [output[start : start + _TELLING_TEXT] for start in starts]
    return _has_most(text, [part for part in parts if part not in public])


def _is_copy(text: str, notebook: list[Cell]) -> bool:
    """By its prose, since an export may leave out the code."""
    prose = (c for c in notebook if c["cell_type"] == "markdown" and role_of(c) == "fixed")
    lines = [_signs(line) for cell in [*prose] or notebook for line in _lines(cell)]
    return _has_most(text, [line for line in lines if len(line) >= _TELLING_PART])


def _has_most(text: str, parts: Sequence[str]) -> bool:
    return sum(part in text for part in parts) > len(parts) / 2


def _lines(cell: Cell) -> list[str]:
    return [line for line in text_of(cell).splitlines() if _signs(line)]


def _all_signs(cells: Iterable[Cell]) -> str:
    return _signs("\n".join(map(text_of, cells)))


def _signs(text: str) -> str:
    """Without what an export adds or changes: spaces, comment signs, quotes, escapes, ligatures."""
    return re.sub(r"""\\n|,→|[\s#\\`*'"‘’“”␣↪]""", "", unicodedata.normalize("NFKC", text))
