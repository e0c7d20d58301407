"""Says which of a hand-in's files were neither used nor known to be harmless."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from autograder.rebuild.choosing import LessonWork
from autograder.rebuild.documents import Document, Unreadable, base_name, read_document
from autograder.rebuild.finding import sets_out_to_define
from autograder.rebuild.gathering import Gathered
from autograder.rebuild.limits import InputLimits
from autograder.rebuild.reading import read_as
from tabletop.notebooks import id_of, is_outline, text_of

# What an LMS adds, and the lists of what to install.
_HOLDS_NO_WORK = ("receipt.txt", "requirements.txt", "environment.yml", "pyvenv.cfg")
_START_PAGE = "start-here"


def unexplained(
    found: Gathered,
    works: Sequence[LessonWork],
    used: Collection[str],
    handed_out: Collection[bytes],
    others: Mapping[str, str],
) -> dict[str, str]:
    """A sentence on each such file, by its name. `others` are other assignments' exercises."""
    told = {name: f"{name} cannot be read: {why}." for name, why in found.unreadable.items()}
    documents = {document.name: document for document in found.documents}
    known = {found.files[name] for name in used}
    for name, content in found.files.items():
        if name in used or content in known or plain_lines(content) in handed_out:
            continue
        if name in documents:
            if _has_more(documents[name], works):
                told[name] = _about(documents[name], works, others)
        elif PurePosixPath(name).name not in _HOLDS_NO_WORK:
            told[name] = f"{name} is not a notebook or Python, so it was not graded."
    return told


def plain_lines(content: bytes) -> bytes:
    """A file's content, whichever system last saved it."""
    return content.replace(b"\r\n", b"\n")


def _has_more(document: Document, works: Sequence[LessonWork]) -> bool:
    """Does it say anything that is not in the lessons, or in the cells that were graded?"""
    copies = [c for work in works for c in work.copies if c.document is document and c.is_lesson]
    cells = [each.content for copy in copies for each in copy.own] if copies else document.cells
    if base_name(document.name) == _START_PAGE:
        cells = [cell for cell in cells if re.search(r"(?m)^(class|def) ", cell.text)]
    graded = [each.content.text for work in works for copy in work.used for each in copy.own]
    given = [text_of(cell) for work in works for cell in work.lesson.cells]
    seen = {tuple(text.split()) for text in ("", *graded, *given)}
    return any(tuple(cell.text.split()) not in seen for cell in cells)


def _about(document: Document, works: Sequence[LessonWork], others: Mapping[str, str]) -> str:
    for work in works:
        copies = [copy for copy in work.copies if copy.document is document]
        for cell in work.lesson.with_role("answer"):
            if any(copy.has_work(cell) for copy in copies):
                counted = work.chosen[id_of(cell)].document.name
                return f"{document.name} also has {id_of(cell)}. The one in {counted} counted."
    code = "\n".join(cell.text for cell in document.cells if cell.kind == "code")
    ids = {cell.grade_id for cell in document.cells}
    ours = {id_of(cell) for work in works for cell in work.lesson.cells}
    for name, other in others.items():
        if name not in ours and (name in ids or sets_out_to_define(code, name)):
            return f"{document.name} belongs to the assignment {other}, and was left out."
    return f"{document.name} has no answer that could be recognised, and was left out."


def clues(found: Gathered, works: Sequence[LessonWork], limits: InputLimits) -> Iterator[str]:
    """Other places where the work that these lessons lack seems to be."""
    for work in works:
        for name in (id_of(cell) for cell in work.lacking):
            for document in found.documents:
                if _has_other_capitals(document, name):
                    yield f"{document.name} has {name} with other capitals."
    for name, content in found.autosaves.items():
        with suppress(Unreadable):
            if saved := read_document(name, content, limits):
                copies = [(work, read_as(work.lesson, saved)) for work in works if work.lacking]
                copies = [(work, copy) for work, copy in copies if copy.is_lesson]
                ids = [id_of(c) for work, copy in copies for c in work.lacking if copy.has_work(c)]
                if ids:
                    yield f"{name} has an answer for {ids[0]}, which the lesson itself lacks."


def _has_other_capitals(document: Document, name: str) -> bool:
    texts = [cell.text for cell in document.cells if cell.kind == "code"]
    exact = [text for text in texts if sets_out_to_define(text, name)]
    return all(is_outline(text, name) for text in exact) and any(
        sets_out_to_define(text, name, re.IGNORECASE) for text in texts if text not in exact
    )
