"""A student's lessons as they will be graded, and what must be said about how they were found."""

import json
import sys
from dataclasses import dataclass, field

from autograder.folder.assignment import role_of
from autograder.rebuild.attempt import ReadAttempt
from autograder.rebuild.choosing import LessonWork
from autograder.rebuild.conflicts import first_side, has_merge_markers
from autograder.rebuild.documents import Document, decoded
from autograder.rebuild.layout import Notebook
from autograder.rebuild.pictures import embed_pictures
from tabletop.notebooks import id_of, nbgrader_of, text_of

_MOST_NAMED = 12


@dataclass
class Rebuilt:
    """A hand-in with none of the work is not `gradable`."""

    gradable: bool = False
    # By lesson: its cells, and its answers as they were typed.
    notebooks: dict[str, Notebook] = field(default_factory=dict)
    answers: dict[str, dict[str, str]] = field(default_factory=dict)
    absent: list[str] = field(default_factory=list)
    # The student's copies of other assignments' lessons, which these build on.
    groundwork: list[Notebook] = field(default_factory=list)
    companions: dict[str, bytes] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)
    # These need attention only if a mark is lost.
    doubts: list[str] = field(default_factory=list)
    # These files need attention only if work is missing. Otherwise those `left_out` are noted.
    unexplained: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    lacks_work: bool = False
    # By lesson, the version of a later Python than this, which ran it with no syntax error.
    later_python: dict[str, str] = field(default_factory=dict)

    def lay_in(self, work: LessonWork, attempt: ReadAttempt) -> None:
        name = work.lesson.name
        cells = self.notebooks[name] = work.notebook()
        solutions = (cell for cell in cells if nbgrader_of(cell).get("solution"))
        self.answers[name] = {id_of(cell): text_of(cell) for cell in solutions}
        self.attention += work.attention
        if not work.used:
            self.absent.append(name)
        for copy in work.used:
            file = copy.document.name
            if not copy.is_lesson:
                self.repairs.append(f"{name} was read from {file}.")
            if copy.is_doubtful:
                self.doubts.append(f"{file} was graded as {name}, but reads like another notebook.")
            self.repairs += [f"{name}: {each}" for each in dict.fromkeys(copy.repairs)]
            self.doubts += [f"{name}: {each}" for each in copy.doubts]
            self._note_python(name, copy.document)
        given = {text_of(cell) for cell in work.lesson.cells}
        for cell in (each for each in cells if text_of(each) not in given):
            if cell["cell_type"] == "markdown":
                self.repairs += [
                    f"{name}: the linked picture {path} was not handed in, or is too large to show."
                    for path in embed_pictures(cell, attempt.picture)
                ]
            elif role_of(cell) != "written":
                cell["source"] = self._merged(name, text_of(cell))

    def add_companions(self, attempt: ReadAttempt) -> None:
        """They give way to any that are there already."""
        for path, content in attempt.companions().items():
            if path not in self.companions:
                is_unmerged = path.endswith(".py") and has_merge_markers(decoded(content))
                self.companions[path] = (
                    self._merged(path, decoded(content)).encode() if is_unmerged else content
                )

    def read(self, path: str) -> str | None:
        """The text of a file that code may open."""
        return decoded(self.companions[path]) if path in self.companions else None

    def notebook_files(self) -> dict[str, bytes]:
        """The lessons as files, if any code reads or runs a notebook."""
        code = (c for cells in self.notebooks.values() for c in cells if c["cell_type"] == "code")
        if not any("ipynb" in text_of(cell) for cell in code):
            return {}
        frame = {"metadata": {}, "nbformat": 4, "nbformat_minor": 5}
        return {
            f"{name}.ipynb": json.dumps({"cells": cells} | frame).encode()
            for name, cells in self.notebooks.items()
        }

    def told(self, is_unfinished: bool, has_lost_marks: bool) -> tuple[list[str], list[str]]:
        """The notes, and the reasons for attention, once the answers have been tried."""
        repairs, attention = list(self.repairs), list(self.attention)
        (attention if has_lost_marks else repairs).extend(self.doubts)
        if is_unfinished or self.lacks_work or not self.gradable:
            attention += _shortened(self.unexplained)
        else:
            repairs += _shortened(self.left_out)
        if not self.gradable and not attention:
            attention.append("The hand-in has no notebook or Python file with any work in it.")
        return list(dict.fromkeys(repairs)), list(dict.fromkeys(attention))

    def _merged(self, where: str, code: str) -> str:
        if not has_merge_markers(code):
            return code
        self.doubts.append(
            f"{where} has the markers of an unfinished merge. The first version was graded."
        )
        return first_side(code)

    def _note_python(self, lesson: str, document: Document) -> None:
        errors = {error for cell in document.cells for error in cell.saved_errors}
        was_readable = errors.isdisjoint({"SyntaxError", "IndentationError", "TabError"})
        if was_readable and document.python > sys.version_info[:2]:
            self.later_python[lesson] = ".".join(map(str, document.python))


def _shortened(sentences: list[str]) -> list[str]:
    more = len(sentences) - _MOST_NAMED
    return sentences[:_MOST_NAMED] + ([f"{more} more files were not graded."] if more > 0 else [])
