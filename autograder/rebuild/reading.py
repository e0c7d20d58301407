"""Reads one document as an attempt at one lesson: which cells are the student's own, and where."""

import re
from dataclasses import dataclass, field, replace

from autograder.course.assignment import Lesson, role_of
from autograder.rebuild.documents import Document, Piece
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
class Own:
    """A cell of the student's. `after` indexes the lesson's cell that it is, or that it follows."""

    piece: Piece
    after: int
    answers: str = ""


@dataclass
class Reading:
    """`has` are the ids of the answer cells that the document has, whether worked on or not."""

    document: Document
    own: list[Own] = field(default_factory=list)
    has: set[str] = field(default_factory=set)
    is_lesson: bool = False
    repairs: list[str] = field(default_factory=list)

    def answer(self, name: str) -> list[Piece]:
        return [each.piece for each in self.own if each.answers == name]


def names(text: str, name: str, flags: int = 0) -> bool:
    """Does this code set out to define `name`? It need not be free of syntax errors."""
    return bool(re.search(rf"(?m)^ ?(class|def)[ \t]+{re.escape(name)}\b", text, flags))


def same(one: str, other: str) -> bool:
    return one.split() == other.split()


def read_as(lesson: Lesson, document: Document) -> Reading:
    places = _places(lesson, document.pieces)
    cells = [lesson.cells[place] for place in places if place is not None]
    # Every lesson has a set-up cell and much the same ending, so those prove nothing.
    telling = any(role_of(cell) != "fixed" for cell in cells)
    reading = Reading(document, is_lesson=telling)
    after = -1
    for piece, place in zip(document.pieces, places, strict=True):
        if place is not None and telling:
            after = place
            _read_known(reading, lesson, piece, place)
        elif piece.text.strip():
            reading.own.append(Own(piece, after))
    if telling:
        _note_lost_cells(reading, lesson, set(places))
        known = [place for place in places if place is not None and id_of(lesson.cells[place])]
        if list(dict.fromkeys(known)) != sorted(set(known)):
            reading.repairs.append("Cells had been moved. They were put back in order.")
    _join_split_cells(reading)
    for cell in lesson.with_role("answer"):
        _find_code(reading, id_of(cell), text_of(cell))
    for place, cell in enumerate(lesson.cells):
        if role_of(cell) == "written" and cell["cell_type"] == "markdown":
            _find_prose(reading, id_of(cell), text_of(cell), place)
    return reading


def _places(lesson: Lesson, pieces: list[Piece]) -> list[int | None]:
    """For each piece, the lesson's cell that it is: by nbgrader's id, by its text, by Jupyter's."""
    by_grade = {id_of(cell): n for n, cell in enumerate(lesson.cells) if id_of(cell)}
    by_id = {cell.get("id"): n for n, cell in enumerate(lesson.cells)}
    by_text = {
        text_of(cell).partition("### BEGIN HIDDEN")[0].strip(): n
        for n, cell in enumerate(lesson.cells)
        # An untouched written answer reads alike in every lesson.
        if role_of(cell) != "written"
    }
    return [
        by_grade.get(piece.grade_id, by_text.get(piece.text.strip(), by_id.get(piece.cell_id)))
        for piece in pieces
    ]


def _read_known(reading: Reading, lesson: Lesson, piece: Piece, place: int) -> None:
    cell = lesson.cells[place]
    name, kind = id_of(cell), cell["cell_type"]
    if nbgrader_of(cell).get("solution"):
        if name in reading.has:
            reading.repairs.append(f"The {name} cell was duplicated or split. All of it was kept.")
        elif piece.grade_id != name:
            reading.repairs.append(f"The {name} cell had lost its tags.")
        if piece.kind != kind:
            reading.repairs.append(f"The {name} cell had become {piece.kind}. It was changed back.")
            piece = replace(piece, kind=kind, text=_FENCE.sub("", piece.text))
        reading.has.add(name)
        reading.own.append(Own(piece, place, name))
    elif same(piece.text, text_of(cell).partition("### BEGIN HIDDEN")[0]) or same(
        piece.text, text_of(cell)
    ):
        return
    elif name and kind == "code":
        reading.repairs.append(f"The locked cell {name} was edited. It was restored.")
        if added := _added(piece.text, text_of(cell)):
            reading.own.append(Own(Piece("code", added), place - 1))
    elif kind == "code":
        reading.own.append(Own(replace(piece, kind="code"), place))
    elif text_of(cell).strip() in piece.text:
        # An answer typed under its question, in the question's own cell.
        reading.own.append(Own(replace(piece, text=piece.text.replace(text_of(cell), "")), place))


def _added(text: str, original: str) -> str:
    """The statements that a student typed into a locked cell."""
    known = set(statements_in(original))
    typed = statements_in(text)
    if not typed:
        imports = re.findall(r"(?m)^(?:import|from) .*", text)
        typed = tuple(each for line in imports for each in statements_in(line))
    return "\n".join(s for s in typed if s not in known and not _SCAFFOLD.search(s))


def _note_lost_cells(reading: Reading, lesson: Lesson, places: set[int | None]) -> None:
    lost = [
        id_of(cell)
        for place, cell in enumerate(lesson.cells)
        if place not in places and nbgrader_of(cell).get("locked")
    ]
    if lost:
        reading.repairs.append(f"Locked cells were missing, and were restored: {', '.join(lost)}.")


def _join_split_cells(reading: Reading) -> None:
    """Put a class back together. A cell that can stand alone stays alone, with its own errors."""
    code = [each for each in reading.own if each.piece.kind == "code"]
    while code:
        first, *rest = code
        run = [first]
        for each in rest:
            if _continues(run, each):
                run.append(each)
            elif not any(later.answers == first.answers != "" for later in rest):
                break
        while len(run) > 1 and not parses(joined := "\n".join(e.piece.text for e in run)):
            run.pop()
        if len(run) > 1:
            if any(each.answers != first.answers for each in run) or not first.answers:
                reading.repairs.append("A cell was split in two. Its parts were joined.")
            first.piece = replace(first.piece, text=joined)
            first.answers = next(filter(None, (each.answers for each in run)), "")
            reading.own = [e for e in reading.own if not any(e is part for part in run[1:])]
        code = [each for each in rest if not any(each is part for part in run)]


def _continues(run: list[Own], each: Own) -> bool:
    same_id = each.answers == run[0].answers != ""
    indented = each.piece.text.lstrip("\n")[:1].isspace()
    if _FRAGMENT.match(each.piece.text) or (same_id and indented):
        return True
    return (same_id or indented) and not parses("\n".join(part.piece.text for part in run))


def _find_code(reading: Reading, name: str, stub: str) -> None:
    """Where the answer cell does not define the answer, take the last cell that does."""

    def is_work(text: str) -> bool:
        return names(text, name) and not same(text, stub) and not is_outline(as_python(text), name)

    if any(is_work(piece.text) for piece in reading.answer(name)):
        return
    free = [each for each in reading.own if not each.answers and is_work(each.piece.text)]
    for each in free:
        if each.piece.kind != "code" and parses(text := _FENCE.sub("", each.piece.text)):
            each.piece = Piece("code", text)
    if found := [each for each in free if each.piece.kind == "code"]:
        for each in reading.own:
            each.answers = "" if each.answers == name else each.answers
        reading.own = [each for each in reading.own if not same(each.piece.text, stub)]
        found[-1].answers = name
        if reading.is_lesson:
            reading.repairs.append(f"{name} was found in another cell than its own.")


def _find_prose(reading: Reading, name: str, stub: str, place: int) -> None:
    """Where the written answer's cell is untouched or gone, take the prose beside it."""
    if any(not same(piece.text, stub) and piece.text.strip() for piece in reading.answer(name)):
        return
    found = [
        each
        for each in reading.own
        if not each.answers and not same(each.piece.text, stub)
        if each.after in (place - 1, place) or not reading.is_lesson
        if each.piece.kind != "code" or (reading.is_lesson and _is_prose(each.piece.text))
    ]
    if found:
        reading.own = [each for each in reading.own if each.answers != name]
        for each in found:
            each.answers, each.piece = name, replace(each.piece, kind="markdown")
        reading.repairs.append(f"The answer to {name} was taken from another cell than its own.")


def _is_prose(text: str) -> bool:
    """Words typed into a code cell, as comments or as they come."""
    return not statements_in(text)
