"""Reads one document as an attempt at one lesson, even where answers are split or misplaced."""

import re
from dataclasses import replace
from functools import cache
from itertools import pairwise

from autograder.course.assignment import Lesson, same_words
from autograder.rebuild.documents import Document, FileCell
from autograder.rebuild.lesson_copy import (
    LessonCopy,
    StudentCell,
    is_as_released,
    is_unchanged,
    places_of,
    stamp_of,
)
from tabletop.notebooks import (
    CORRECTED,
    Cell,
    as_python,
    id_of,
    is_outline,
    nbgrader_of,
    parses,
    statements_in,
    text_of,
)

_SCAFFOLD = re.compile(r"\b(check|verify|earlier)\(|^from autograder ")

FENCE = re.compile(r"(?m)^\s*```\w*\s*$")
_FRAGMENT = re.compile(r"\A\s*?^([ \t]+(def |@)|[ \t]{8}|\t\t)", re.MULTILINE)


def read_as(lesson: Lesson, document: Document) -> LessonCopy:
    places = places_of(lesson, document.cells)
    known = {n: lesson.cells[place] for n, place in enumerate(places) if place is not None}
    # Every lesson has a set-up cell and much the same ending, so those prove nothing.
    telling = {n for n, at in enumerate(places) if at is not None and lesson.roles[at] != "fixed"}
    copy = LessonCopy(document, telling)
    if copy.is_lesson:
        copy.likeness = sum(is_unchanged(document.cells[n], cell) for n, cell in known.items())
        strange = [c for n, c in enumerate(document.cells) if n not in known and c.kind != "code"]
        fixed = len(lesson.with_role("fixed", "test", "task"))
        copy.is_doubtful = len(strange) > 1 and copy.likeness * 3 < fixed
        copy.has_free_cells = not lesson.uses_kit and copy.likeness * 3 >= fixed
    after = -1
    for content, place in zip(document.cells, places, strict=True):
        if place is not None and copy.is_lesson:
            after = place
            _read_known(copy, lesson, content, place)
        elif content.text.strip() and not content.text.startswith(CORRECTED):
            copy.own.append(StudentCell(content, after, is_new=True))
    if copy.is_lesson:
        _compare_with_what_was_given(copy, lesson, [p for p in places if p is not None])
    join_split_cells(copy)
    for cell in lesson.with_role("answer"):
        find_code(copy, cell)
    asked = [n for n, role in enumerate(lesson.roles) if role in ("answer", "written", "task")]
    for place, end in pairwise([*asked, len(lesson.cells) + 1]):
        if lesson.roles[place] == "written":
            find_written(copy, lesson.cells[place], place, end)
    return copy


def _read_known(copy: LessonCopy, lesson: Lesson, content: FileCell, place: int) -> None:
    cell = lesson.cells[place]
    name, kind = lesson.ids[place], cell["cell_type"]
    if nbgrader_of(cell).get("solution"):
        if name in copy.has:
            copy.notes.append(f"The {name} cell was duplicated or split. All of it was kept.")
        elif content.grade_id != name and not copy.document.is_script:
            copy.notes.append(f"The {name} cell had lost its tags.")
        if content.kind != kind:
            copy.notes.append(f"The {name} cell had become {content.kind}. It was changed back.")
            content = replace(content, kind=kind, text=FENCE.sub("", content.text))
        copy.has.add(name)
        copy.own.append(StudentCell(content, place, name))
    elif kind == "code" and not name and copy.has_free_cells:
        copy.own.append(StudentCell(content, place))
    elif is_unchanged(content, cell):
        return
    elif name and is_as_released(content):
        copy.other_tests += [name] if lesson.roles[place] == "test" else []
    elif name and kind == "code":
        copy.notes.append(f"The locked cell {name} was edited. It was restored.")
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


def _compare_with_what_was_given(copy: LessonCopy, lesson: Lesson, places: list[int]) -> None:
    """A cell that the instructor has since added or moved is none of the student's doing."""
    cells = {name: lesson.cells[place] for name, place in lesson.place_of.items()}
    given = [
        name for name in stamp_of(copy.document.metadata).get("cells", "").split() if name in cells
    ]
    theirs = list(dict.fromkeys(filter(None, (lesson.ids[place] for place in places))))
    if lost := [n for n in given if n not in theirs and nbgrader_of(cells[n]).get("locked")]:
        copy.notes.append(f"Locked cells were missing, and were restored: {', '.join(lost)}.")
    if all(theirs != [name for name in order if name in theirs] for order in (given, cells)):
        # The kit's exercises are loaded by name, so their order cannot cost marks.
        told = copy.notes if lesson.uses_kit else copy.doubts
        told.append("Cells had been moved. They were put back in order.")


def sets_out_to_define(text: str, name: str, flags: int = 0) -> bool:
    """Does this code set out to define `name`? It need not be free of syntax errors."""
    return bool((flags or name in text) and _definition(name, flags).search(text))


@cache
def _definition(name: str, flags: int) -> re.Pattern[str]:
    return re.compile(rf"(?m)^ ?(class|def)[ \t]+{re.escape(name)}\b", flags)


def names_to_write(cell: Cell) -> list[str]:
    """The classes and functions that an answer cell asks for."""
    stub = as_python(text_of(cell))
    defined = re.findall(r"(?m)^(?:class|def) +(\w+)", stub)
    outlines = [name for name in defined if is_outline(stub, name)]
    return outlines if outlines and id_of(cell) not in defined else [id_of(cell)]


def join_split_cells(copy: LessonCopy) -> None:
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
                copy.notes.append("A cell was split in two. Its parts were joined.")
            first.content = replace(first.content, text=joined)
            first.answers = next(filter(None, (each.answers for each in run)), "")
            copy.own = [each for each in copy.own if each not in run[1:]]
        code = [each for each in rest if each not in run]


def _continues(run: list[StudentCell], each: StudentCell) -> bool:
    same_id = each.answers == run[0].answers != ""
    indented = each.content.text.lstrip("\n")[:1].isspace()
    if _FRAGMENT.match(each.content.text) or (same_id and indented):
        return True
    return (same_id or indented) and not parses("\n".join(part.content.text for part in run))


def find_code(copy: LessonCopy, cell: Cell) -> None:
    """Where the answer cell does not define the answer, take the last cell that does."""
    name, stub, wanted = id_of(cell), text_of(cell), names_to_write(cell)

    def is_work(text: str) -> bool:
        return any(
            sets_out_to_define(text, each) and not is_outline(as_python(text), each)
            for each in wanted
        ) and not same_words(text, stub)

    if any(is_work(content.text) for content in copy.answer(name)):
        return
    free = [each for each in copy.own if not each.answers and is_work(each.content.text)]
    for each in free:
        if each.content.kind != "code" and parses(text := FENCE.sub("", each.content.text)):
            each.content = FileCell("code", text)
    if found := [each for each in free if each.content.kind == "code"]:
        for each in copy.own:
            each.answers = "" if each.answers == name else each.answers
        copy.own = [e for e in copy.own if e.answers or not same_words(e.content.text, stub)]
        found[-1].answers = name
        if copy.is_lesson:
            copy.notes.append(f"{name} was found in another cell than its own.")


def find_written(copy: LessonCopy, cell: Cell, place: int, end: int) -> None:
    """Where a hand-marked answer's cell is untouched or gone, take what is written beside it.

    `place` is the cell's own in the lesson, and `end` is that of the next answer.
    """
    name, stub, kind = id_of(cell), text_of(cell), cell["cell_type"]
    if any(not same_words(each.text, stub) and each.text.strip() for each in copy.answer(name)):
        return
    free = [each for each in copy.own if not each.answers]
    if kind == "code":
        found = [e for e in free if e.after == place and e.content.kind == "code" and e.is_new]
    else:
        found = [
            each
            for each in free
            if not copy.is_lesson or place - 1 <= each.after < max(place + 1, end - 1)
            if each.content.kind != "code"
            or (copy.is_lesson and each.after <= place and _is_prose(each.content.text))
        ]
    if found := [each for each in found if not same_words(each.content.text, stub)]:
        copy.own = [each for each in copy.own if each.answers != name]
        for each in found:
            each.answers = name
            if each.content.kind != kind:
                each.content = replace(each.content, kind=kind)
        if copy.is_lesson and not copy.document.is_script:
            copy.notes.append(f"The answer to {name} was taken from another cell than its own.")


def _is_prose(text: str) -> bool:
    """Words typed into a code cell, as comments or as they come."""
    return not statements_in(text)
