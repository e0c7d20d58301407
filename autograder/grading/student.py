"""Grades one student: a function from their files to a result. It never opens the gradebook."""

from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from autograder.examine.examiner import Answers, Examiner
from autograder.examine.unfair_losses import unfair_losses
from autograder.folder.assignment import Assignment, Lesson, points_of, role_of
from autograder.folder.course import Course
from autograder.folder.results import Result
from autograder.grading.assert_cells import AssertCells
from autograder.grading.autograded import autograded
from autograder.rebuild.archives import InputLimits
from autograder.rebuild.hand_in import Rebuilt, rebuild
from autograder.rebuild.lesson_copy import same_words
from autograder.sandbox.processes import SandboxError
from autograder.sandbox.runner import Sandbox
from tabletop.notebooks import Cell, id_of, nbgrader_of, program, text_of
from tabletop.verdicts.checks import exercise_of
from tabletop.verdicts.model import Verdict


class Graded(NamedTuple):
    """`notebooks` are the files for autograded/, by lesson."""

    result: Result
    notebooks: dict[str, bytes]


class Grader(ExitStack):
    """Use it in a `with` statement, for any number of students."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        super().__init__()
        self._assignment = assignment
        self._limits = InputLimits(config=course.config)
        self._examiner = Examiner.for_course(self.enter_context(Sandbox.for_course(course)), course)
        self._exercises = list(
            dict.fromkeys(
                exercise_of(check)
                for lesson in assignment.lessons
                for test in lesson.tests.values()
                for check in test.checks
            )
        )

    def grade(self, student: str, folder: Path) -> Graded:
        try:
            rebuilt = rebuild(folder, self._assignment, self._limits)
        except Exception as error:
            blank = {lesson.name: lesson.cells for lesson in self._assignment.lessons}
            rebuilt = Rebuilt(blank, attention=[_our_fault(error)])
        result = Result(student, gradable=rebuilt.gradable)
        result.repairs, result.attention = rebuilt.repairs, rebuilt.attention
        for lesson in self._assignment.lessons:
            _read_answers(lesson, rebuilt.notebooks[lesson.name], result)
        if rebuilt.gradable:
            try:
                self._mark(rebuilt, result)
            except (SandboxError, OSError) as error:
                result.gradable = False
                result.attention.append(_our_fault(error))
        notebooks = {
            lesson.name: autograded(lesson, rebuilt.notebooks[lesson.name], result)
            for lesson in self._assignment.lessons
        }
        return Graded(result, notebooks)

    def _mark(self, rebuilt: Rebuilt, result: Result) -> None:
        answers = self._answers(rebuilt)
        files = rebuilt.companions | self._assignment.files
        examined = self._examiner.examine(answers, self._exercises, files)
        result.problems, result.advice = examined.problems, examined.advice
        result.attention += examined.attention
        assert_cells = AssertCells(self._examiner, answers)
        for lesson in self._assignment.lessons:
            asserted = assert_cells.run(lesson, rebuilt.notebooks[lesson.name])
            for cell in lesson.with_role("test"):
                name, points = id_of(cell), points_of(cell) or 0.0
                marks = [
                    self._mark_of(c, points, examined.verdicts) for c in lesson.tests[name].checks
                ]
                marks += [asserted[name]] if lesson.tests[name].asserts or not marks else []
                score, verdict = min(marks, key=lambda mark: (mark[0] is not None, mark[0] or 0))
                result.scores[lesson.name][name] = score
                result.verdicts[lesson.name][name] = verdict
                if score is None:
                    result.attention.append(f"{name} was not marked. {verdict.note}")
        result.attention += unfair_losses(self._examiner, answers, examined, files)

    def _answers(self, rebuilt: Rebuilt) -> Answers:
        references = self._examiner.references
        wanted = {
            each for name in self._exercises for each in (name, *references.exercise(name).uses)
        }
        return {
            name: program(cells, name, references.exercise(name).uses)
            for cells in rebuilt.notebooks.values()
            for name in wanted.intersection(map(id_of, cells))
        }

    def _mark_of(
        self, check: str, points: float, verdicts: dict[str, Verdict]
    ) -> tuple[float | None, Verdict]:
        if check not in verdicts:
            return None, Verdict(check, check, "blocked", note=f"There is no check {check!r}.")
        return points if verdicts[check].passed else 0.0, verdicts[check]


def _read_answers(lesson: Lesson, cells: list[dict[str, object]], result: Result) -> None:
    """Note each answer. A written one waits for a person, unless it is untouched."""
    theirs: dict[str, Cell] = {id_of(cell): cell for cell in cells}
    texts = {name: text_of(c) for name, c in theirs.items() if nbgrader_of(c).get("solution")}
    scores: dict[str, float | None] = {}
    for cell in lesson.cells:
        if points_of(cell) is not None:
            text = texts.get(id_of(cell), "")
            untouched = not text.strip() or same_words(text, text_of(cell))
            scores[id_of(cell)] = 0.0 if untouched and role_of(cell) == "written" else None
    result.answers[lesson.name], result.scores[lesson.name] = texts, scores
    result.verdicts[lesson.name] = {}


def _our_fault(error: Exception) -> str:
    return (
        f"The grader failed ({type(error).__name__}: {error}). This is not the student's fault. "
        "Grade again."
    )
