"""What one handed-in document holds of one lesson."""

from dataclasses import dataclass, field

from autograder.folder.assignment import role_of
from autograder.rebuild.documents import Document, FileCell
from autograder.rebuild.places import same_words
from tabletop.notebooks import (
    Cell,
    as_python,
    defines,
    id_of,
    is_outline,
    parses,
    statements_in,
    text_of,
)


@dataclass(eq=False)
class StudentCell:
    """A cell of the student's. `after` indexes the lesson's cell that it is, or that it follows."""

    content: FileCell
    after: int
    answers: str = ""
    is_new: bool = False


@dataclass(eq=False)
class LessonCopy:
    document: Document
    # Which of the document's cells show it to be this lesson.
    telling: set[int]
    # How many of its cells read as the lesson's do.
    likeness: int = 0
    # It has the lesson's cell ids, but reads like another notebook.
    is_doubtful: bool = False
    # As in nbgrader, its code cells with no id count as the student left them.
    has_free_cells: bool = False
    own: list[StudentCell] = field(default_factory=list)
    # The ids of the answer cells that it has, whether worked on or not.
    has: set[str] = field(default_factory=set)
    repairs: list[str] = field(default_factory=list)
    # Repairs that may have cost marks.
    doubts: list[str] = field(default_factory=list)

    @property
    def is_lesson(self) -> bool:
        return bool(self.telling)

    def answer(self, name: str) -> list[FileCell]:
        return [each.content for each in self.own if each.answers == name]

    def has_work(self, cell: Cell) -> bool:
        """Is there more in this answer than was handed out? Comments alone are not code."""
        name, stub = id_of(cell), text_of(cell)
        texts = [
            c.text for c in self.answer(name) if c.text.strip() and not same_words(c.text, stub)
        ]
        if role_of(cell) != "answer":
            return bool(texts)
        return any(_is_more(as_python(text), as_python(stub), name) for text in texts)


def _is_more(python: str, stub: str, name: str) -> bool:
    if is_outline(python, name):
        return False
    # The usual case, which is much quicker to see.
    is_filled_in = defines(python, name) and is_outline(stub, name)
    return is_filled_in or essence(python) not in ((), essence(stub))


def essence(code: str) -> tuple[str, ...]:
    """Code without its comments and spacing."""
    return statements_in(code) or (() if parses(code) else tuple(code.split()))
