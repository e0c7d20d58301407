"""Releases Boneyard's own lessons into a new folder, without the seconds that importing nbgrader
takes. They use few of its features, and a test compares every cell and row with what it makes."""

import hashlib
import json
import re
from typing import Any

from autograder.files import write_whole
from autograder.folder.course import Course
from autograder.rebuild.stamp import stamp_cell_ids
from autograder.release.gradebooks import add_notebook, is_locked
from autograder.release.handout import handout
from autograder.release.kit import copy_kit, refresh_kit
from autograder.release.shipped import write_notebook
from tabletop.notebooks import id_of, nbgrader_of, text_of

_SOLUTION = re.compile(r"(?ms)^( *)### BEGIN SOLUTION$.*?### END SOLUTION$")
_HIDDEN = re.compile(r"(?ms)\n *### BEGIN HIDDEN TESTS$.*?### END HIDDEN TESTS$")
_CODE_STUB = r"\1# YOUR CODE HERE\n\1raise NotImplementedError()"


def release_as_shipped(course: Course, name: str) -> None:
    """Only for a folder that has just been made, with Boneyard's own settings."""
    refresh_kit(course, name, prove=False)
    gradebook, course_id = course.root / "gradebook.db", course.config.CourseDirectory.course_id
    for path in course.notebooks(name):
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            _clear(cell)
        add_notebook(gradebook, course_id, name, path.stem, notebook)
        for cell in notebook["cells"]:
            _set_text(cell, _HIDDEN.sub("", text_of(cell)))
        write_notebook(course.release(name) / path.name, notebook)
    stamp_cell_ids(course.release(name))
    copy_kit(course, name, course.release(name))
    write_whole(course.handout(name), handout(course.release(name), with_guide=True))


def _clear(cell: dict[str, Any]) -> None:
    is_code, is_answer = cell["cell_type"] == "code", nbgrader_of(cell).get("solution")
    if is_code:
        cell.update(outputs=[], execution_count=None)
    if is_answer:
        cell["metadata"]["deletable"] = False
        _set_text(cell, _SOLUTION.sub(_CODE_STUB, text_of(cell)) if is_code else "YOUR ANSWER HERE")
    elif is_locked(cell):
        cell["metadata"].update(deletable=False, editable=False)
        _set_text(cell, text_of(cell))


def _set_text(cell: dict[str, Any], text: str) -> None:
    cell["source"] = text.splitlines(keepends=True)
    marks = cell["metadata"].get("nbgrader", {})
    if marks.get("solution") or is_locked(cell):
        facts = [text, cell["cell_type"], marks["grade"], marks["solution"], is_locked(cell)]
        facts += [id_of(cell), float(marks["points"]) if marks["grade"] else ""]
        checksum = hashlib.md5("".join(map(str, facts)).encode(), usedforsecurity=False)
        marks.update(checksum=checksum.hexdigest(), cell_type=cell["cell_type"])
