"""Reads one document as an attempt at one lesson: which cells are the student's own, and where."""

import re
from dataclasses import dataclass, field, replace

from autograder.folder.assignment import Lesson, role_of
from autograder.rebuild.documents import Document, FileCell
from tabletop.notebooks import (
    as_python,
    id_of,
    is_outline,
    nbgrader_of,
    parses,
    statements_in,
    text_of,
)

_FENCE = re.compile(r"(?m)^\s*```\w*\s*$")
_FRAGMENT = re.compile(r"\A\s*?^([ \t]+(def |@)|[ \t]{8}|\t\t)", re.MULTILINE)
_SCAFFOLD = re.compile(r"\b(check|verify|earlier)\(|^from autograder ")


@dataclass
class StudentCell:
    """A cell of the student's. `after` indexes the lesson's cell that it is, or that it follows."""

    content: FileCell
    after: int
    answers: str = ""


@dataclass
class LessonCopy:
    """`has` are the ids of the answer cells that the document has, whether worked on or not."""

    document: Document
    own: list[StudentCell] = field(default_factory=list)
    has: set[str] = field(default_factory=set)
    is_lesson: bool = False
    repairs: list[str] = field(default_factory=list)

    def answer(self, name: str) -> list[FileCell]:
        return [each.content for each in self.own if each.answers == name]


def sets_out_to_define(text: str, name: str, flags: int = 0) -> bool:
    """Does this code set out to define `name`? It need not be free of syntax errors."""
    return bool(re.search(rf"(?m)^ ?(class|def)[ \t]+{re.escape(name)}\b", text, flags))


def same_words(one: str, other: str) -> bool:
    return one.split() == other.split()


def read_as(lesson: Lesson, document: Document) -> LessonCopy:
    places = _places(lesson, document.cells)
    cells = [lesson.cells[place] for place in places if place is not None]
    # Every lesson has a set-up cell and much the same ending, so those prove nothing.
    telling = any(role_of(cell) != "fixed" for cell in cells)
    copy = LessonCopy(document, is_lesson=telling)
    after = -1
    for content, place in zip(document.cells, places, strict=True):
        if place is not None and telling:
            after = place
            _read_known(copy, lesson, content, place)
        elif content.text.strip():
            copy.own.append(StudentCell(content, after))
    if telling:
        _note_lost_cells(copy, lesson, set(places))
        known = [place for place in places if place is not None and id_of(lesson.cells[place])]
        if list(dict.fromkeys(known)) != sorted(set(known)):
            copy.repairs.append("Cells had been moved. They were put back in order.")
    _join_split_cells(copy)
    for cell in lesson.with_role("answer"):
        _find_code(copy, id_of(cell), text_of(cell))
    for place, cell in enumerate(lesson.cells):
        if role_of(cell) == "written" and cell["cell_type"] == "markdown":
            _find_prose(copy, id_of(cell), text_of(cell), place)
    return copy


def _places(lesson: Lesson, theirs: list[FileCell]) -> list[int | None]:
    """The lesson's cell that each of theirs is: by nbgrader's id, by its text, or by Jupyter's."""
    by_grade = {id_of(cell): n for n, cell in enumerate(lesson.cells) if id_of(cell)}
    by_id = {cell.get("id"): n for n, cell in enumerate(lesson.cells)}
    by_text = {
        text_of(cell).partition("### BEGIN HIDDEN")[0].strip(): n
        for n, cell in enumerate(lesson.cells)
        # An untouched written answer reads alike in every lesson.
        if role_of(cell) != "written"
    }
    return [
        by_grade.get(
            content.grade_id, by_text.get(content.text.strip(), by_id.get(content.cell_id))
        )
        for content in theirs
    ]


def _read_known(copy: LessonCopy, lesson: Lesson, content: FileCell, place: int) -> None:
    cell = lesson.cells[place]
    name, kind = id_of(cell), cell["cell_type"]
    if nbgrader_of(cell).get("solution"):
        if name in copy.has:
            copy.repairs.append(f"The {name} cell was duplicated or split. All of it was kept.")
        elif content.grade_id != name:
            copy.repairs.append(f"The {name} cell had lost its tags.")
        if content.kind != kind:
            copy.repairs.append(f"The {name} cell had become {content.kind}. It was changed back.")
            content = replace(content, kind=kind, text=_FENCE.sub("", content.text))
        copy.has.add(name)
        copy.own.append(StudentCell(content, place, name))
    elif same_words(content.text, text_of(cell).partition("### BEGIN HIDDEN")[0]) or same_words(
        content.text, text_of(cell)
    ):
        return
    elif name and kind == "code":
        copy.repairs.append(f"The locked cell {name} was edited. It was restored.")
        if added := _added(content.text, text_of(cell)):
            copy.own.append(StudentCell(FileCell("code", added), place - 1))
    elif kind == "code":
        copy.own.append(StudentCell(replace(content, kind="code"), place))
    elif text_of(cell).strip() in content.text:
        # An answer typed under its question, in the question's own cell.
        copy.own.append(
            StudentCell(replace(content, text=content.text.replace(text_of(cell), "")), place)
        )


def _added(text: str, original: str) -> str:
    """The statements that a student typed into a locked cell."""
    known = set(statements_in(original))
    typed = statements_in(text)
    if not typed:
        imports = re.findall(r"(?m)^(?:import|from) .*", text)
        typed = tuple(each for line in imports for each in statements_in(line))
    return "\n".join(s for s in typed if s not in known and not _SCAFFOLD.search(s))


def _note_lost_cells(copy: LessonCopy, lesson: Lesson, places: set[int | None]) -> None:
    lost = [
        id_of(cell)
        for place, cell in enumerate(lesson.cells)
        if place not in places and nbgrader_of(cell).get("locked")
    ]
    if lost:
        copy.repairs.append(f"Locked cells were missing, and were restored: {', '.join(lost)}.")


def _join_split_cells(copy: LessonCopy) -> None:
    """Put a class back together. A cell that can stand alone stays alone, with its own errors."""
    code = [each for each in copy.own if each.content.kind == "code"]
    while code:
        first, *rest = code
        run = [first]
        for each in rest:
            if _continues(run, each):
                run.append(each)
            elif not any(later.answers == first.answers != "" for later in rest):
                break
        while len(run) > 1 and not parses(joined := "\n".join(e.content.text for e in run)):
            run.pop()
        if len(run) > 1:
            if any(each.answers != first.answers for each in run) or not first.answers:
                copy.repairs.append("A cell was split in two. Its parts were joined.")
            first.content = replace(first.content, text=joined)
            first.answers = next(filter(None, (each.answers for each in run)), "")
            copy.own = [e for e in copy.own if not any(e is part for part in run[1:])]
        code = [each for each in rest if not any(each is part for part in run)]


def _continues(run: list[StudentCell], each: StudentCell) -> bool:
    same_id = each.answers == run[0].answers != ""
    indented = each.content.text.lstrip("\n")[:1].isspace()
    if _FRAGMENT.match(each.content.text) or (same_id and indented):
        return True
    return (same_id or indented) and not parses("\n".join(part.content.text for part in run))


def _find_code(copy: LessonCopy, name: str, stub: str) -> None:
    """Where the answer cell does not define the answer, take the last cell that does."""

    def is_work(text: str) -> bool:
        return (
            sets_out_to_define(text, name)
            and not same_words(text, stub)
            and not is_outline(as_python(text), name)
        )

    if any(is_work(content.text) for content in copy.answer(name)):
        return
    free = [each for each in copy.own if not each.answers and is_work(each.content.text)]
    for each in free:
        if each.content.kind != "code" and parses(text := _FENCE.sub("", each.content.text)):
            each.content = FileCell("code", text)
    if found := [each for each in free if each.content.kind == "code"]:
        for each in copy.own:
            each.answers = "" if each.answers == name else each.answers
        copy.own = [each for each in copy.own if not same_words(each.content.text, stub)]
        found[-1].answers = name
        if copy.is_lesson:
            copy.repairs.append(f"{name} was found in another cell than its own.")


def _find_prose(copy: LessonCopy, name: str, stub: str, place: int) -> None:
    """Where the written answer's cell is untouched or gone, take the prose beside it."""
    if any(
        not same_words(content.text, stub) and content.text.strip() for content in copy.answer(name)
    ):
        return
    found = [
        each
        for each in copy.own
        if not each.answers and not same_words(each.content.text, stub)
        if each.after in (place - 1, place) or not copy.is_lesson
        if each.content.kind != "code" or (copy.is_lesson and _is_prose(each.content.text))
    ]
    if found:
        copy.own = [each for each in copy.own if each.answers != name]
        for each in found:
            each.answers, each.content = name, replace(each.content, kind="markdown")
        copy.repairs.append(f"The answer to {name} was taken from another cell than its own.")


def _is_prose(text: str) -> bool:
    """Words typed into a code cell, as comments or as they come."""
    return not statements_in(text)
