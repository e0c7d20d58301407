"""Marks an instructor's own `assert` cells by nbgrader's rules, partial credit included."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.examine.examiner import Answers, Examiner
from autograder.examine.reference import reference_source
from autograder.folder.assignment import Lesson, points_of, role_of
from tabletop.engine.loading import Source
from tabletop.engine.observation import CourseImportError, Observation
from tabletop.notebooks import Cell, as_python, id_of, text_of
from tabletop.verdicts.model import Failure, Verdict

_NOTEBOOK = "notebook"
Marked = tuple[float | None, Verdict]


class AssertCells:
    def __init__(self, examiner: Examiner, answers: Answers) -> None:
        self._examiner, self._answers = examiner, answers

    def run(self, lesson: Lesson, cells: Sequence[Cell]) -> dict[str, Marked]:
        """A score of None means that the test could not be run, and its verdict says why."""
        wanted = {name for name, test in lesson.tests.items() if test.asserts or not test.checks}
        if not wanted:
            return {}
        code = [cell for cell in cells if cell["cell_type"] == "code"]
        tests = {n: c for n, c in enumerate(code) if id_of(c) in wanted}
        texts = [
            lesson.tests[id_of(cell)].asserts
            if role_of(cell) == "test"
            else as_python(text_of(cell))
            for cell in code
        ]
        sources = [*self._earlier(lesson), Source(_NOTEBOOK, tuple(texts))]
        with self._examiner.sandbox.open(sources, list(tests)) as session:
            return {id_of(c): _marked(c, texts[n], session.tests.get(n)) for n, c in tests.items()}

    def _earlier(self, lesson: Lesson) -> list[Source]:
        references = self._examiner.references
        here = [name for name in map(id_of, lesson.cells) if name in self._answers]
        names = dict.fromkeys(each for name in here for each in references.exercise(name).uses)
        return [
            Source(name, self._answers[name])
            if name in self._answers
            else reference_source(references.exercise(name))
            for name in names
            if name not in here
        ]


def _marked(cell: Cell, python: str, seen: Observation | None) -> Marked:
    from nbgrader.utils import get_partial_grade

    name, points = id_of(cell), points_of(cell) or 0.0
    verdict = Verdict(name, f"The test {name}", "passed")
    if seen is None or "get_ipython()" in python:
        return None, _not_run(verdict, "It is empty, uses a magic, or is not valid Python.")
    if seen.error == "PermissionError" and not seen.line:
        return None, _not_run(verdict, f"It needs more than isolation allows ({seen.message}).")
    if seen.raised(CourseImportError) and not seen.line:
        return None, _not_run(verdict, "It imports this project, which graded code cannot.")
    if seen.error:
        return 0.0, replace(verdict, status="failed", failure=Failure("", "", "", observed=seen))
    if seen.value is None:
        return points, verdict
    try:
        earned = float(get_partial_grade({"data": {"text/plain": seen.value}}, points))
    except (ValueError, KeyError):
        return None, _not_run(verdict, f"It gave {seen.value}, which is more than its marks.")
    if earned == points:
        return points, verdict
    return earned, replace(verdict, status="failed", note=f"It earned {earned:g} of {points:g}.")


def _not_run(verdict: Verdict, why: str) -> Verdict:
    return replace(verdict, status="blocked", note=why)
