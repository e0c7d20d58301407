"""Reads one document as an attempt at one lesson: which cells are the student's own, and where."""

import re
from dataclasses import replace
from itertools import pairwise

from autograder.folder.assignment import Lesson
from autograder.rebuild.documents import Document, FileCell
from autograder.rebuild.finding import FENCE, find_code, find_written, join_split_cells
from autograder.rebuild.lesson_copy import LessonCopy, StudentCell
from autograder.rebuild.places import is_as_released, is_unchanged, places_of
from autograder.rebuild.stamp import stamped_cell_ids
from tabletop.notebooks import nbgrader_of, statements_in, text_of

_SCAFFOLD = re.compile(r"\b(check|verify|earlier)\(|^from autograder ")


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
        elif content.text.strip():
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
            copy.repairs.append(f"The {name} cell was duplicated or split. All of it was kept.")
        elif content.grade_id != name and not copy.document.is_script:
            copy.repairs.append(f"The {name} cell had lost its tags.")
        if content.kind != kind:
            copy.repairs.append(f"The {name} cell had become {content.kind}. It was changed back.")
            content = replace(content, kind=kind, text=FENCE.sub("", content.text))
        copy.has.add(name)
        copy.own.append(StudentCell(content, place, name))
    elif kind == "code" and not name and copy.has_free_cells:
        copy.own.append(StudentCell(content, place))
    elif is_unchanged(content, cell) or (name and is_as_released(content)):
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


def _compare_with_what_was_given(copy: LessonCopy, lesson: Lesson, places: list[int]) -> None:
    """A cell that the instructor has since added or moved is none of the student's doing."""
    cells = {name: lesson.cells[place] for name, place in lesson.place_of.items()}
    given = [name for name in stamped_cell_ids(copy.document.metadata) if name in cells]
    theirs = list(dict.fromkeys(filter(None, (lesson.ids[place] for place in places))))
    if lost := [n for n in given if n not in theirs and nbgrader_of(cells[n]).get("locked")]:
        copy.repairs.append(f"Locked cells were missing, and were restored: {', '.join(lost)}.")
    if all(theirs != [name for name in order if name in theirs] for order in (given, cells)):
        # The kit's exercises are loaded by name, so their order cannot cost marks.
        told = copy.repairs if lesson.uses_kit else copy.doubts
        told.append("Cells had been moved. They were put back in order.")
