"""A student's lessons as they will be graded, and what must be said about how they were found."""

import base64
import json
import mimetypes
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from autograder.course.assignment import cell_key, role_of
from autograder.course.files import decoded
from autograder.errors import with_step
from autograder.rebuild.attempt import ReadAttempt
from autograder.rebuild.choosing import LessonWork, Notebook
from autograder.rebuild.documents import Document, python_text
from autograder.rebuild.lesson_copy import stamp_of
from tabletop.notebooks import id_of, nbgrader_of, text_of

_MOST_NAMED = 12

# Whether the lines after each marker are kept: ours, the common base, theirs, and the end.
_KEEPS = {"<<<<<<<": True, "|||||||": False, "=======": False, ">>>>>>>": True}

# Markdown's inline and reference links, and HTML's.
_LINK = re.compile(
    r"!?\[(?P<words>[^\]\n]{0,500})\]\( ?"
    r"(?:<(?P<a>[^>\n]{1,500})>|(?P<b>(?:[^()\n\"]|\(\d+\)){1,500}?))(?: \"[^\"\n]{0,500}\")? ?\)"
    r"|<img\b[^<>]*?\bsrc *= *"
    r"(?:\"(?P<c>[^\"<]+)\"|'(?P<d>[^'<]+)'|(?P<e>[^\s<>]{1,500}))[^<>]{0,500}>"
    r"|^ {0,3}\[(?P<label>[^\]\n]+)\]: *(?P<f>\S+)",
    re.MULTILINE | re.IGNORECASE,
)
_ELSEWHERE = re.compile(r"(?i)(https?|data|attachment|mailto):|#")


@dataclass
class Rebuilt:
    """A hand-in with none of the work is not `gradable`."""

    gradable: bool = False
    # By lesson: its cells, and its answers as they were typed.
    notebooks: dict[str, Notebook] = field(default_factory=dict)
    answers: dict[str, dict[str, str]] = field(default_factory=dict)
    # By lesson and a cell's text: the outputs that the student saved.
    saved: dict[str, dict[str, list[dict[str, Any]]]] = field(default_factory=dict)
    absent: list[str] = field(default_factory=list)
    # The student's copies of other assignments' lessons, which these build on.
    groundwork: list[Notebook] = field(default_factory=list)
    companions: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)
    # These need attention only if a mark is lost.
    doubts: list[str] = field(default_factory=list)
    # These files need attention only if work is missing. Otherwise those `left_out` are noted.
    unexplained: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    lacks_work: bool = False
    # The keys of the tests that read otherwise in the student's copy, and the courses it came from.
    other_tests: list[str] = field(default_factory=list)
    origins: set[str] = field(default_factory=set)
    # By lesson, the version of a later Python than this, which ran it with no syntax error.
    later_python: dict[str, str] = field(default_factory=dict)

    def lay_in(self, work: LessonWork, attempt: ReadAttempt) -> None:
        name = work.lesson.name
        cells = self.notebooks[name] = work.notebook()
        solutions = (cell for cell in cells if nbgrader_of(cell).get("solution"))
        self.answers[name] = {id_of(cell): text_of(cell) for cell in solutions}
        own = (each.content for copy in work.used for each in copy.own)
        self.saved[name] = {cell.text: cell.outputs for cell in own if cell.outputs}
        self.attention += work.attention
        if not work.used:
            self.absent.append(name)
        for copy in work.used:
            file = copy.document.name
            if not copy.is_lesson:
                self.notes.append(f"{name} was read from {file}.")
            if copy.is_doubtful:
                self.doubts.append(f"{file} was graded as {name}, but reads like another notebook.")
            self.notes += [f"{name}: {each}" for each in dict.fromkeys(copy.notes)]
            self.doubts += [f"{name}: {each}" for each in copy.doubts]
            self._note_python(name, copy.document)
            self.other_tests += [cell_key(name, each) for each in copy.other_tests]
            self.origins.add(stamp_of(copy.document.metadata).get("course", ""))
            given = stamp_of(copy.document.metadata).get("cells", "").split()
            if (
                copy.is_lesson
                and given
                and (new := [i for i in map(id_of, work.lacking) if i not in given])
            ):
                cause = f"{file} is of another version, which did not ask for {', '.join(new)}."
                self.attention.append(with_step(cause, "Ask for that work, or use --accept."))
        released = {text_of(cell) for cell in work.lesson.cells}
        for cell in (each for each in cells if text_of(each) not in released):
            if cell["cell_type"] == "markdown":
                self.notes += [
                    f"{name}: the linked picture {path} was not handed in, or is too large to show."
                    for path in embed_pictures(cell, attempt.picture)
                ]
            elif role_of(cell) != "written":
                cell["source"] = self._merged(name, text_of(cell))

    def add_companions(self, attempt: ReadAttempt) -> None:
        """They give way to any that are there already."""
        for path, content in attempt.companions().items():
            if path not in self.companions:
                is_unmerged = path.endswith(".py") and has_merge_markers(python_text(content))
                self.companions[path] = (
                    self._merged(path, python_text(content)).encode() if is_unmerged else content
                )

    def read(self, path: str) -> str | None:
        """The text of a file that code may open."""
        if (content := self.companions.get(path)) is None:
            return None
        return python_text(content) if path.endswith(".py") else decoded(content)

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
        notes, attention = list(self.notes), list(self.attention)
        (attention if has_lost_marks else notes).extend(self.doubts)
        if is_unfinished or self.lacks_work or not self.gradable:
            attention += _shortened(self.unexplained)
        else:
            notes += _shortened(self.left_out)
        if not self.gradable and not attention:
            attention.append("The hand-in has no notebook or Python file with any work in it.")
        return list(dict.fromkeys(notes)), list(dict.fromkeys(attention))

    def _merged(self, where: str, code: str) -> str:
        if not has_merge_markers(code):
            return code
        self.doubts.append(
            f"{where} has the markers of an unfinished merge. The first version was graded."
        )
        return first_side(code)

    def _note_python(self, lesson: str, document: Document) -> None:
        errors = {each["error"] for cell in document.cells for each in cell.outputs}
        was_readable = errors.isdisjoint({"SyntaxError", "IndentationError", "TabError"})
        if was_readable and document.python > sys.version_info[:2]:
            self.later_python[lesson] = ".".join(map(str, document.python))


def _shortened(sentences: list[str]) -> list[str]:
    more = len(sentences) - _MOST_NAMED
    return sentences[:_MOST_NAMED] + ([f"{more} more files were not graded."] if more > 0 else [])


def has_merge_markers(code: str) -> bool:
    return bool(re.search(r"(?m)^(<{7}|>{7})( |$)", code))


def first_side(code: str) -> str:
    """The code with the first version in each conflict."""
    kept, is_kept = [], True
    for line in code.splitlines():
        if (marker := line.partition(" ")[0]) in _KEEPS:
            is_kept = _KEEPS[marker]
        elif is_kept:
            kept.append(line)
    return "\n".join(kept)


def embed_pictures(cell: dict[str, Any], fetch: Callable[[str], bytes | None]) -> list[str]:
    """Turn a Markdown cell's links into attachments. Gives the pictures that were not found."""
    missing = []

    def embedded(link: re.Match[str]) -> str:
        path = unquote(next(filter(None, link.group(*"abcdef")))).replace("\\", "/")
        kind = mimetypes.guess_type(path)[0] or ""
        if _ELSEWHERE.match(path) or not kind.startswith("image/"):
            return link[0]
        if (content := fetch(path.removeprefix("./"))) is None:
            missing.append(path)
            return link[0]
        attachments = cell["attachments"] = dict(cell.get("attachments", {}))
        name = f"linked-{len(attachments) + 1}{mimetypes.guess_extension(kind) or ''}"
        attachments[name] = {kind: base64.b64encode(content).decode()}
        if link["label"]:
            return f"[{link['label']}]: attachment:{name}"
        return f"![{link['words'] or ''}](attachment:{name})"

    cell["source"] = _LINK.sub(embedded, cell["source"])
    return missing
