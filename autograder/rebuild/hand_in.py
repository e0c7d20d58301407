"""Decides which file holds each answer, and what an instructor must look at."""

import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograder.folder.assignment import Assignment, Lesson, role_of
from autograder.rebuild.archives import InputLimits
from autograder.rebuild.documents import Document
from autograder.rebuild.gathering import Gathered, gather
from autograder.rebuild.layout import Notebook, lay_out
from autograder.rebuild.lesson_copy import (
    LessonCopy,
    StudentCell,
    read_as,
    same_words,
    sets_out_to_define,
)
from tabletop.notebooks import Cell, as_python, id_of, is_outline, statements_in, text_of


@dataclass
class Rebuilt:
    """Every lesson's cells, by its name. A hand-in with none of the work is not `gradable`."""

    notebooks: dict[str, Notebook] = field(default_factory=dict)
    companions: dict[str, bytes] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)
    gradable: bool = False


def rebuild(folder: Path, assignment: Assignment, limits: InputLimits) -> Rebuilt:
    """Only reads the folder."""
    found = gather(folder, limits)
    rebuilt = Rebuilt(companions=found.companions)
    copies = {
        lesson.name: [read_as(lesson, document) for document in found.documents]
        for lesson in assignment.lessons
    }
    claimed = {r.document for each in copies.values() for r in each if r.is_lesson}
    lacking, absent = [], []
    for lesson in assignment.lessons:
        chosen = _choose(lesson, copies[lesson.name], claimed, rebuilt)
        rebuilt.notebooks[lesson.name] = lay_out(lesson, _own_cells(lesson, chosen))
        used = {copy.document.name: copy for copy in chosen.values()}
        for name, copy in used.items():
            if name != f"{lesson.name}.ipynb":
                rebuilt.repairs.append(f"{lesson.name} was read from {name}.")
            rebuilt.repairs += [f"{lesson.name}: {each}" for each in dict.fromkeys(copy.repairs)]
        answers = lesson.with_role("answer")
        if not all(id_of(c) in chosen and _is_work(chosen[id_of(c)], c) for c in answers):
            lacking.append(lesson)
        if not chosen and lesson.with_role("answer", "written"):
            absent.append(lesson.name)
        rebuilt.gradable |= bool(chosen)
    if rebuilt.gradable and absent:
        rebuilt.repairs.append(f"Nothing was handed in for {', '.join(absent)}.")
    _account_for_the_rest(found, assignment, lacking, rebuilt)
    return rebuilt


def lessons_in(path: Path, assignment: Assignment, limits: InputLimits) -> set[str]:
    """The lessons that one file holds a copy of, or answers for."""
    documents = gather(path, limits).documents
    return {
        lesson.name
        for lesson in assignment.lessons
        for copy in (read_as(lesson, document) for document in documents)
        if copy.is_lesson or any(_is_work(copy, cell) for cell in lesson.with_role("answer"))
    }


def _is_work(copy: LessonCopy, cell: Cell) -> bool:
    texts = [content.text for content in copy.answer(id_of(cell)) if content.text.strip()]
    return any(
        not same_words(text, text_of(cell)) and not is_outline(as_python(text), id_of(cell))
        for text in texts
    )


def _choose(
    lesson: Lesson, copies: list[LessonCopy], claimed: set[Document], rebuilt: Rebuilt
) -> dict[str, LessonCopy]:
    """The copy that each answer comes from. A copy pasted into another lesson comes last."""
    chosen: dict[str, LessonCopy] = {}
    for cell in [*lesson.with_role("answer"), *lesson.with_role("written")]:
        name = id_of(cell)
        able = [r for r in copies if r.is_lesson or role_of(cell) == "answer"]
        # Prose in a blank notebook is a written answer only if that notebook has the code too.
        able += [r for r in chosen.values() if r not in able and r.document not in claimed]
        worked = sorted((r for r in able if _is_work(r, cell)), key=lambda r: _rank(r, lesson))
        rivals = [r for r in worked if r.is_lesson] or [
            r for r in worked if r.document not in claimed
        ]
        if len({_essence(copy, cell) for copy in rivals}) > 1:
            files = " and ".join(copy.document.name for copy in rivals)
            rebuilt.attention.append(
                f"{files} hold different answers for {name}. The marks shown are for the first. "
                "Remove the one that should not count, and grade again."
            )
        if best := [*rivals, *worked, *(r for r in able if r.is_lesson)]:
            chosen[name] = best[0]
            rebuilt.repairs += [
                f"{each.document.name} also has {name}. The one in {best[0].document.name} counted."
                for each in worked
                if each not in (*rivals, best[0]) and each.document not in claimed
            ]
    return chosen


def _rank(copy: LessonCopy, lesson: Lesson) -> tuple[bool, int, str]:
    name = copy.document.name
    return PurePosixPath(name).stem != lesson.name, len(name), name


def _essence(copy: LessonCopy, cell: Cell) -> tuple[str, ...]:
    """An answer without its comments and spacing."""
    texts = [content.text for content in copy.answer(id_of(cell))]
    if role_of(cell) == "answer":
        texts += [
            each.content.text
            for each in copy.own
            if not each.answers and sets_out_to_define(each.content.text, id_of(cell))
        ]
    return tuple(part for text in texts for part in statements_in(text) or text.split())


def _own_cells(lesson: Lesson, chosen: dict[str, LessonCopy]) -> list[StudentCell]:
    """The answers, with the other cells of each file that supplied code."""
    code = [chosen[id_of(c)] for c in lesson.with_role("answer") if id_of(c) in chosen]
    copies = {copy.document: copy for copy in chosen.values()}
    return [
        each
        for copy in copies.values()
        for each in copy.own
        if (chosen.get(each.answers) is copy if each.answers else copy in code)
    ]


def _account_for_the_rest(
    found: Gathered, assignment: Assignment, lacking: list[Lesson], rebuilt: Rebuilt
) -> None:
    """Whatever may hold the work that is lacking needs attention. Otherwise it is only noted."""
    unread = [f"{name} cannot be read: {why}." for name, why in found.unreadable.items()]
    (rebuilt.attention if lacking else rebuilt.repairs).extend(unread)
    rebuilt.attention += filter(None, [found.past_limit])
    wanted = [id_of(cell) for lesson in lacking for cell in lesson.with_role("answer")]
    stems = {*(lesson.name.lower() for lesson in lacking), *wanted}
    for name in found.strays:
        if not rebuilt.gradable or base_name(name) in stems:
            rebuilt.attention.append(f"{name} is not a notebook or Python, so it cannot be graded.")
    ours = {id_of(cell) for lesson in assignment.lessons for cell in lesson.with_role("answer")}
    for document in found.documents:
        texts = [content.text for content in document.cells if content.kind == "code"]
        ids = {content.grade_id for content in document.cells}
        for name in wanted:
            exact = any(
                sets_out_to_define(text, name) and not is_outline(text, name) for text in texts
            )
            if not exact and any(_misnames(text, name) for text in texts):
                rebuilt.attention.append(f"{document.name} has {name} with other capitals.")
        if ids & ours or any(sets_out_to_define(text, name) for text in texts for name in ours):
            continue
        other = [
            a
            for n, a in assignment.others.items()
            if n in ids or sets_out_to_define("\n".join(texts), n)
        ]
        what = f"belongs to the assignment {other[0]}" if other else "has none of the exercises"
        if not rebuilt.gradable or base_name(document.name) in stems:
            rebuilt.attention.append(f"{document.name} {what}.")
        elif not document.is_script:
            rebuilt.repairs.append(f"{document.name} {what}, and was left out.")
    if not rebuilt.gradable and not rebuilt.attention:
        rebuilt.attention.append("The hand-in has no notebook or Python file with any work in it.")


def _misnames(text: str, name: str) -> bool:
    return sets_out_to_define(text, name, re.IGNORECASE) and not sets_out_to_define(text, name)


def base_name(name: str) -> str:
    """A file's name without its endings, or the number that a second download gains."""
    return re.sub(r"( ?\(\d+\)|-\d+)$", "", PurePosixPath(name).name.partition(".")[0]).lower()
