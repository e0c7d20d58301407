"""Finds an answer that is split over cells, or is not in its own cell."""

import re
from dataclasses import replace
from functools import cache

from autograder.rebuild.documents import FileCell
from autograder.rebuild.lesson_copy import LessonCopy, StudentCell
from autograder.rebuild.places import same_words
from tabletop.notebooks import Cell, as_python, id_of, is_outline, parses, statements_in, text_of

FENCE = re.compile(r"(?m)^\s*```\w*\s*$")
_FRAGMENT = re.compile(r"\A\s*?^([ \t]+(def |@)|[ \t]{8}|\t\t)", re.MULTILINE)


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
                copy.repairs.append("A cell was split in two. Its parts were joined.")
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
            copy.repairs.append(f"{name} was found in another cell than its own.")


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
            copy.repairs.append(f"The answer to {name} was taken from another cell than its own.")


def _is_prose(text: str) -> bool:
    """Words typed into a code cell, as comments or as they come."""
    return not statements_in(text)
