"""Proves that no file of a release holds a model answer, a hidden test or a rubric."""

import html
import io
import re
import zipfile
from collections.abc import Iterator

from autograder.course.assignment import Assignment, role_of
from autograder.course.files import decoded
from autograder.course.rubrics import rubric_in
from tabletop.notebooks import Cell, cells_of, id_of, text_of

# What is left of a delimiter that nbgrader did not recognise.
_DELIMITER = re.compile(
    r"(?im)^\s*(?:#+|=+)\s*(?:BEGIN|END)[\s_-]*(?:HID+EN|SOL\w+N|MARK[\s_-]*SCH).{0,20}$"
)
# In signs, without spaces. Any shorter line or part could be anyone's.
_TELLING_LINE, _TELLING_PART = 40, 12


def leaks_in(release: Assignment) -> Iterator[str]:
    """Each names the file, and what to do."""
    handed_out = {e.name: cells_of(release.released[f"{e.name}.ipynb"]) for e in release.lessons}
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
    public = {_signs(line) for cells in handed_out.values() for c in cells for line in _lines(c)}
    secrets = {
        f"{id_of(cell)} in {lesson}": lines
        for lesson in handed_out
        for cell in cells_of(release.private[f"source/{lesson}.ipynb"])
        if role_of(cell) != "fixed"
        if (lines := [each for each in map(_signs, _lines(cell)) if each not in public])
    }
    for name, content in release.files.items():
        texts = [*map(_signs, _readings(content))]
        for secret, lines in secrets.items():
            if any(_gives_away(text, lines) for text in texts):
                yield (
                    f"{name} holds what is hidden of {secret}. Move that file out of source/, or "
                    "add it to c.CourseDirectory.ignore."
                )
                break


def _gives_away(text: str, lines: list[str]) -> bool:
    """One long line does, or else all of them together."""
    if any(line in text for line in lines if len(line) >= _TELLING_LINE):
        return True
    return sum(map(len, lines)) >= _TELLING_PART and all(line in text for line in lines)


def _lines(cell: Cell) -> list[str]:
    return [line for line in text_of(cell).splitlines() if _signs(line)]


def _signs(text: str) -> str:
    """Without what an export adds or changes: spaces, comment signs and escapes."""
    return re.sub(r"\\n|[\s#\\]", "", text)


def _readings(content: bytes) -> Iterator[str]:
    """As text, as a web page, and as each file of a zip."""
    if zipfile.is_zipfile(packed := io.BytesIO(content)):
        with zipfile.ZipFile(packed) as archive:
            yield from (
                text for each in archive.namelist() for text in _readings(archive.read(each))
            )
        return
    yield (text := decoded(content))
    if "</" in text:
        yield html.unescape(re.sub(r"<[^<>]*>", "", text))
