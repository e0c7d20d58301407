"""Grades one student: a function from their files to a result. It never opens the gradebook."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from autograder.examine.examiner import Answers, Examination, Examiner
from autograder.examine.unfair_losses import unfair_losses
from autograder.files import short_digest
from autograder.folder.assignment import Assignment, Lesson, points_of, role_of
from autograder.folder.course import Course
from autograder.folder.results import Result
from autograder.grading.assert_cells import Marked, mark_test, no_marks
from autograder.grading.autograded import autograded
from autograder.grading.notebook_losses import hindered, notebook_losses
from autograder.grading.notebook_needs import ignored_stderr
from autograder.grading.notebooks import NotebookRunner, Runs, must_run
from autograder.rebuild.hand_in import Rebuilder
from autograder.rebuild.places import same_words
from autograder.rebuild.rebuilt import Rebuilt
from autograder.sandbox.inside.cell_messages import CellRun
from autograder.sandbox.processes import SandboxError
from autograder.sandbox.runner import Sandbox
from tabletop.engine.loading import Problem
from tabletop.notebooks import Cell, id_of, program, text_of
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
        assignment.require_python()
        self._assignment, self._ignored = assignment, ignored_stderr(course.config)
        self._examiner = Examiner.for_course(self.enter_context(Sandbox.for_course(course)), course)
        self._runner = self.enter_context(NotebookRunner(course, assignment, self._examiner))
        tests = (test for lesson in assignment.lessons for test in lesson.tests.values())
        self._exercises = [*dict.fromkeys(exercise_of(c) for test in tests for c in test.checks)]
        exercise = self._examiner.references.exercise
        self._needed = {each for name in self._exercises for each in (name, *exercise(name).uses)}
        self._rebuilder = Rebuilder(course, assignment, self._needed - {*self._exercises})

    def grade(self, student: str, folder: Path) -> Graded:
        lessons = self._assignment.lessons
        try:
            rebuilt = self._rebuilder.rebuild(student, folder)
        except Exception as error:
            blank = {lesson.name: lesson.cells for lesson in lessons}
            rebuilt = Rebuilt(notebooks=blank, attention=[_our_fault(error)])
        result = Result(student, gradable=rebuilt.gradable)
        for lesson in lessons:
            _read_answers(lesson, rebuilt, result)
        runs: dict[str, Runs] = {lesson.name: {} for lesson in lessons}
        if rebuilt.gradable:
            try:
                self._mark(rebuilt, result, runs)
            except (SandboxError, OSError) as error:
                result.gradable = False
                result.attention.append(_our_fault(error))
        verdicts = [verdict for each in result.verdicts.values() for verdict in each.values()]
        result.repairs, attention = rebuilt.told(
            is_unfinished=any(map(_is_unwritten, verdicts)),
            has_lost_marks=not all(verdict.passed for verdict in verdicts),
        )
        result.attention = [*dict.fromkeys(attention + result.attention)]
        notebooks = {
            each.name: autograded(each, rebuilt.notebooks[each.name], result, runs[each.name])
            for each in lessons
        }
        return Graded(result, notebooks)

    def _mark(self, rebuilt: Rebuilt, result: Result, runs: dict[str, Runs]) -> None:
        answers, files, examined = self._answers(rebuilt), rebuilt.companions, Examination()
        if self._exercises:
            examined = self._examiner.examine(answers, self._exercises, files, result.student)
        result.problems, result.advice = list(examined.problems), examined.advice
        result.attention += examined.attention
        present = [each for each in self._assignment.lessons if each.name not in rebuilt.absent]
        if to_run := [each for each in present if each.is_python and must_run(each)]:
            self._runner.start_afresh(rebuilt.notebook_files() | files)
        for lesson in to_run:
            cells = rebuilt.notebooks[lesson.name]
            runs[lesson.name] = self._runner.run(lesson, cells, answers)
            if not lesson.uses_kit:
                result.problems += [Problem(lesson.name, s) for s in hindered(runs[lesson.name])]
        for lesson in self._assignment.lessons:
            self._mark_tests(lesson, rebuilt, examined, runs[lesson.name], result)
            result.attention += _losses(lesson, rebuilt, runs[lesson.name], result)
        if self._exercises:
            result.attention += unfair_losses(
                self._examiner, answers, examined, files, result.student
            )

    def _mark_tests(
        self, lesson: Lesson, rebuilt: Rebuilt, examined: Examination, runs: Runs, result: Result
    ) -> None:
        for n, cell in enumerate(rebuilt.notebooks[lesson.name]):
            if role_of(cell) != "test":
                continue
            name, test = id_of(cell), lesson.tests[id_of(cell)]
            marks = [_mark_of(c, points_of(cell) or 0.0, examined.verdicts) for c in test.checks]
            if test.asserts or not marks:
                marks.append(self._mark_plain(lesson, cell, rebuilt, runs.get(n)))
            score, verdict = min(marks, key=lambda mark: (mark[0] is not None, mark[0] or 0))
            result.scores[lesson.name][name], result.verdicts[lesson.name][name] = score, verdict
            if score is None:
                result.attention.append(f"{name} was not marked. {verdict.note}")

    def _mark_plain(
        self, lesson: Lesson, cell: Cell, rebuilt: Rebuilt, run: CellRun | None
    ) -> Marked:
        if lesson.name in rebuilt.absent:
            return no_marks(cell, "Its notebook was not handed in.")
        return mark_test(lesson, cell, run, self._ignored)

    def _answers(self, rebuilt: Rebuilt) -> Answers:
        exercise = self._examiner.references.exercise
        return {
            name: program(cells, name, exercise(name).uses, rebuilt.read)
            for cells in (*rebuilt.groundwork, *rebuilt.notebooks.values())
            for name in self._needed.intersection(map(id_of, cells))
        }


def _losses(lesson: Lesson, rebuilt: Rebuilt, runs: Runs, result: Result) -> Iterator[str]:
    verdicts = result.verdicts[lesson.name]
    yield from notebook_losses(lesson, rebuilt.notebooks[lesson.name], runs, verdicts)
    errors = [run.seen for run in runs.values()]
    errors += [each.seen for each in result.problems if each.name in rebuilt.answers[lesson.name]]
    has_lost = not all(verdict.passed for verdict in verdicts.values())
    version = rebuilt.later_python.get(lesson.name)
    if version and has_lost and any(seen.error == "SyntaxError" for seen in errors):
        yield (
            f"{lesson.name} was written in Python {version}, and has a line that the older "
            "Python here cannot read. Grade with a newer Python, or check the marks by hand."
        )


def _is_unwritten(verdict: Verdict) -> bool:
    error = verdict.failure.observed.error if verdict.failure else ""
    return verdict.status == "unwritten" or error in ("NotImplementedError", "NameError")


def _mark_of(check: str, points: float, verdicts: dict[str, Verdict]) -> Marked:
    if check not in verdicts:
        return None, Verdict(check, check, "blocked", note=f"There is no check {check!r}.")
    verdict = verdicts[check]
    return points if verdict.passed else points * verdict.share, verdict


def _read_answers(lesson: Lesson, rebuilt: Rebuilt, result: Result) -> None:
    """Note each answer. A written one waits for a person, unless it is untouched."""
    texts = rebuilt.answers.get(lesson.name, {})
    scores: dict[str, float | None] = {}
    for cell in lesson.cells:
        if points_of(cell) is not None:
            text = texts.get(id_of(cell), "")
            untouched = not text.strip() or same_words(text, text_of(cell))
            is_blank = untouched and role_of(cell) == "written"
            is_lacking = role_of(cell) == "task" and lesson.name in rebuilt.absent
            scores[id_of(cell)] = 0.0 if is_blank or is_lacking else None
    result.answers[lesson.name], result.scores[lesson.name] = texts, scores
    result.verdicts[lesson.name] = {}
    result.pictures[lesson.name] = {
        id_of(cell): short_digest([*cell["attachments"].values()])
        for cell in rebuilt.notebooks[lesson.name]
        if id_of(cell) in texts and cell.get("attachments")
    }


def _our_fault(error: Exception) -> str:
    return (
        f"The grader failed ({type(error).__name__}: {error}). This is not the student's fault. "
        "Grade again."
    )
