"""An assignment as it was last released, as plain data that a worker process can be sent."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from autograder.course.files import short_digest
from autograder.course.folder import KIT
from autograder.errors import BoneyardError
from tabletop.notebooks import Cell, as_python, id_of, nbgrader_of, text_of

# An "answer" is code that tests mark. A "written" answer and a "task" are marked by hand.
Role = Literal["answer", "written", "task", "test", "fixed"]
_IMPORTS_OURS = re.compile(r"(?m)^\s*(from|import) +(tabletop|autograder)\b")


def role_of(cell: Cell) -> Role:
    marks = nbgrader_of(cell)
    if marks.get("task"):
        return "task"
    if marks.get("solution"):
        return "written" if marks.get("grade") or cell["cell_type"] != "code" else "answer"
    return "test" if marks.get("grade") else "fixed"


def points_of(cell: Cell) -> float | None:
    """What a cell is worth, or None if it has no mark of its own."""
    marks = nbgrader_of(cell)
    return float(marks["points"]) if marks.get("grade") or marks.get("task") else None


def cell_key(lesson: str, cell: str) -> str:
    return f"{lesson}/{cell}"


def is_data(released: str) -> bool:
    """Is this file of a release neither a notebook nor part of the kit?"""
    return not (released.endswith(".ipynb") or released.startswith(f"{KIT}/"))


def answer_key(cell: Cell) -> str:
    """The same for two cells that hold the same answer. Spacing counts only within code's lines."""
    text = text_of(cell)
    if cell["cell_type"] == "code":
        return short_digest([line.rstrip() for line in text.splitlines() if line.strip()])
    pictures = [*cell.get("attachments", {}).values()]
    return short_digest(text.split()) + (short_digest(pictures) if pictures else "")


def same_words(one: str, other: str) -> bool:
    if one.split(maxsplit=1)[:1] != other.split(maxsplit=1)[:1]:
        return False
    return one == other or one.split() == other.split()


class TestCell(NamedTuple):
    """`checks` are the ids that it verifies. `asserts` is whatever other Python it has."""

    checks: tuple[str, ...]
    asserts: str

    @property
    def is_free(self) -> bool:
        """Does the instructor say that it is meant to give everyone its marks?"""
        return bool(re.search(r"(?i)#.*\bfree marks?\b", self.asserts))


@dataclass(frozen=True)
class Lesson:
    """One notebook's released cells, with the hidden tests back in its test cells.

    `checksums` are nbgrader's, of those cells as they are here, by id.
    """

    name: str
    cells: list[dict[str, Any]]
    metadata: dict[str, Any]
    checksums: dict[str, str] = field(default_factory=dict)

    @cached_property
    def roles(self) -> list[Role]:
        return [*map(role_of, self.cells)]

    @cached_property
    def ids(self) -> list[str]:
        return [*map(id_of, self.cells)]

    @cached_property
    def place_of(self) -> dict[str, int]:
        """Each cell's index, by its nbgrader id."""
        return {name: place for place, name in enumerate(self.ids) if name}

    def with_role(self, *roles: Role) -> list[Cell]:
        return [cell for cell, role in zip(self.cells, self.roles, strict=True) if role in roles]

    @property
    def is_python(self) -> bool:
        return (
            str(self.metadata.get("kernelspec", {}).get("language", "python"))
            .lower()
            .startswith("python")
        )

    @cached_property
    def uses_kit(self) -> bool:
        """False for an ordinary nbgrader notebook, where `check` is the instructor's own name."""
        code = [text_of(cell) for cell in self.cells if cell["cell_type"] == "code"]
        return any(_IMPORTS_OURS.search(text) for text in code)

    @cached_property
    def tests(self) -> dict[str, TestCell]:
        return {
            id_of(cell): _read_test(text_of(cell)) if self.uses_kit else TestCell((), text_of(cell))
            for cell in self.with_role("test")
        }

    @cached_property
    def exercise_of(self) -> dict[str, str]:
        """For each cell id, the answer cell that it starts with, as in `hand-play` or `hand_why`.

        Any other test goes with the last answer above it, and any other question with the lesson.
        """
        answers = [id_of(cell) for cell in self.with_role("answer")]
        found, above = {}, self.name
        for cell in filter(id_of, self.cells):
            name = id_of(cell)
            above = name if name in answers else above
            by_hand = role_of(cell) in ("written", "task")
            joints = "-_" if by_hand else "-"
            named = [each for each in answers if re.match(f"{re.escape(each)}[{joints}]", name)]
            unnamed = self.name if by_hand else above
            found[name] = name if name in answers else max(named, key=len, default=unnamed)
        return found


class MarkedCell(NamedTuple):
    """A cell with a mark or a comment. `answer` is the key of the cell whose text is marked."""

    key: str
    lesson: str
    id: str
    role: Role
    points: float | None
    exercise: str
    answer: str


@dataclass(frozen=True)
class Assignment:
    """One release. `released` are its files in release/, and `handout` is the students' zip.

    `private` has all else that grading reads, as it was then: the source notebooks, the
    instructor's own exercises and the deck, by their usual paths in a course folder.
    `basis` is a digest of all in it that can change a mark.
    """

    name: str
    lessons: list[Lesson]
    released: Mapping[str, Path] = field(default_factory=dict)
    private: Mapping[str, Path] = field(default_factory=dict)
    handout: Path | None = None
    basis: str = ""

    @cached_property
    def files(self) -> dict[str, bytes]:
        """What was released beside the lessons and the kit."""
        return {name: path.read_bytes() for name, path in self.released.items() if is_data(name)}

    @cached_property
    def cells(self) -> dict[str, MarkedCell]:
        """By key, in the lessons' order."""
        found = {}
        for lesson in self.lessons:
            for cell, name, role in zip(lesson.cells, lesson.ids, lesson.roles, strict=True):
                if role != "fixed":
                    key, exercise = cell_key(lesson.name, name), lesson.exercise_of[name]
                    answer = cell_key(lesson.name, exercise) if role == "test" else key
                    found[key] = MarkedCell(
                        key, lesson.name, name, role, points_of(cell), exercise, answer
                    )
        return found

    @cached_property
    def possible(self) -> float:
        return sum(cell.points or 0 for cell in self.cells.values())

    @property
    def checks(self) -> list[str]:
        """The ids of those that its test cells verify."""
        tests = (test for lesson in self.lessons for test in lesson.tests.values())
        return list(dict.fromkeys(check for test in tests for check in test.checks))

    def require_python(self) -> None:
        if others := [each.name for each in self.lessons if each.tests and not each.is_python]:
            raise BoneyardError(
                f"{others[0]} is not a Python notebook, so Boneyard cannot run its tests. Use "
                f"nbgrader's own `generate_assignment` and `autograde` for {self.name}."
            )


def _read_test(text: str) -> TestCell:
    python = as_python(text)
    try:
        statements = ast.parse(python).body
    except SyntaxError:
        return TestCell((), text)
    checks: list[str] = []
    lines = python.split("\n")
    has_asserts = False
    for node in statements:
        match node:
            case ast.Expr(ast.Call(ast.Name("check" | "verify"), [ast.Constant(str(check))])):
                checks.append(check)
            case ast.ImportFrom("autograder"):
                pass
            case ast.ImportFrom("tabletop"):
                continue
            case _:
                has_asserts = True
                continue
        lines[node.lineno - 1 : node.end_lineno] = [""] * ((node.end_lineno or 0) - node.lineno + 1)
    if "verify" not in python and has_asserts:
        # An instructor's own function may be called `check`.
        return TestCell((), text)
    return TestCell(
        tuple(dict.fromkeys(checks)), "\n".join(lines) if has_asserts or not checks else ""
    )
