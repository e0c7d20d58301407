"""Grades one student: a function from their files to a result. It never opens the ledger."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from autograder.course.assignment import (
    Assignment,
    Lesson,
    answer_key,
    cell_key,
    points_of,
    role_of,
    same_words,
)
from autograder.course.folder import Course
from autograder.course.settings import Mistakes, RunLimits, ignored_stderr
from autograder.course.stock_settings import require_usable
from autograder.errors import with_step
from autograder.grader.examiner import Answers, Examination, Examiner
from autograder.grader.losses import hindered, losses_in_exercises, losses_in_notebook
from autograder.grader.notebooks import NotebookRunner, Runs, must_run
from autograder.grader.plain.help import PlainHelp
from autograder.grader.plain.reruns import Run
from autograder.grader.reference import References
from autograder.grader.saved_outputs import for_the_marker
from autograder.grader.test_cells import Marked, autograded, mark_test, no_marks
from autograder.ledger.results import Result
from autograder.ledger.store import copy_files
from autograder.rebuild.hand_in import HandInFiles, Rebuilder
from autograder.rebuild.lesson_copy import stamp_of
from autograder.rebuild.rebuilt import Rebuilt
from autograder.sandbox.inside.messages import CellRun
from autograder.sandbox.processes import SandboxError
from autograder.sandbox.runner import Sandbox
from tabletop.engine.loading import Problem
from tabletop.notebooks import Cell, cells_of, id_of, program, text_of
from tabletop.verdicts.checks import Procedure, exercise_of
from tabletop.verdicts.model import Verdict


class Graded(NamedTuple):
    """`notebooks` are for autograded/, by lesson, and `answers` has each one's key, by cell key.

    It `wants_donors` if a plain test failed for which no line was found.
    """

    result: Result
    notebooks: dict[str, bytes]
    answers: dict[str, str]
    changed_tests: list[str]
    is_foreign: bool
    wants_donors: bool = False


class Grader(ExitStack):
    """Use it in a `with` statement, for any number of students.

    Of the course folder it reads only the settings. The exercises are those of the release, and
    so are those of the `others` that it may build on.
    """

    def __init__(
        self, course: Course, assignment: Assignment, others: Sequence[Assignment] = ()
    ) -> None:
        super().__init__()
        assignment.require_python()
        require_usable(course)
        self.course, self.assignment, self.others = course, assignment, others
        frozen = Path(self.enter_context(TemporaryDirectory(prefix="boneyard-release-")))
        copy_files(assignment.private, frozen)
        self.references, self._private = References(frozen), [course.root, frozen]
        self._exercises = [*dict.fromkeys(map(exercise_of, assignment.checks))]
        exercise = self.references.exercise
        self._needed = {each for name in self._exercises for each in (name, *exercise(name).uses)}
        earlier = self._needed - {*self._exercises}
        self._rebuilder = Rebuilder(course.config, assignment, others, earlier)
        self.builds_on = self._rebuilder.builds_on
        self._helps: dict[str, PlainHelp] = {}

    @cached_property
    def _examiner(self) -> Examiner:
        config = self.course.config
        sandbox = self.enter_context(Sandbox(RunLimits(config=config), self._private))
        return Examiner(sandbox, self.references, Mistakes(config=config).carry_forward)

    @cached_property
    def _runner(self) -> NotebookRunner:
        runner = NotebookRunner(self.course, self.assignment, self._examiner, self._private)
        return self.enter_context(runner)

    def grade(self, hand_in: HandInFiles) -> Graded:
        lessons = self.assignment.lessons
        try:
            rebuilt = self._rebuilder.rebuild(hand_in)
        except Exception as error:
            blank = {lesson.name: lesson.cells for lesson in lessons}
            rebuilt = Rebuilt(notebooks=blank, attention=[_our_fault(error)])
        result, answers = Result(rebuilt.gradable), dict[str, str]()
        for lesson in lessons:
            answers |= _read_answers(lesson, rebuilt, result)
        runs: dict[str, Runs] = {lesson.name: {} for lesson in lessons}
        if rebuilt.gradable:
            try:
                self._mark(hand_in.student, rebuilt, result, runs)
            except (SandboxError, OSError) as error:
                result.gradable = False
                result.attention.append(_our_fault(error))
        failed = {
            cell_key(lesson, name): verdict
            for lesson, verdicts in result.verdicts.items()
            for name, verdict in verdicts.items()
            if not verdict.passed
        }
        result.seen_failures = [key for key in failed if self._is_visible(key, failed[key])]
        result.notes, attention = rebuilt.told(
            any(map(_is_unwritten, failed.values())), bool(failed)
        )
        result.attention = [*dict.fromkeys(attention + result.attention)]
        unplaced = [*self._explain(hand_in, rebuilt, result, runs)] if result.gradable else []
        notebooks = {}
        for each in lessons:
            cells, saved = rebuilt.notebooks[each.name], rebuilt.saved.get(each.name, {})
            shown = for_the_marker(each, cells, runs[each.name], saved)
            notebooks[each.name] = autograded(each, cells, result, shown)
        changed = [key for key in failed if key in rebuilt.other_tests]
        ours = {"", stamp_of(lessons[0].metadata).get("course")}
        is_foreign = not rebuilt.origins <= ours
        return Graded(result, notebooks, answers, changed, is_foreign, bool(unplaced))

    def _explain(
        self, hand_in: HandInFiles, rebuilt: Rebuilt, result: Result, runs: dict[str, Runs]
    ) -> Iterator[str]:
        """Add the case and the line to each failed plain test. Gives those that got no line."""
        for lesson in (each for each in self.assignment.lessons if runs[each.name]):
            cells, verdicts = rebuilt.notebooks[lesson.name], result.verdicts[lesson.name]
            failed = {
                name: verdict
                for name, verdict in verdicts.items()
                if result.scores[lesson.name][name] is not None and not verdict.passed
                if verdict.check not in lesson.tests[name].checks
            }
            if not failed:
                continue
            files = rebuilt.notebook_files() | rebuilt.companions
            run = Run(cells, runs[lesson.name], files, self._answers(rebuilt))
            try:
                if lesson.name not in self._helps:
                    self._helps[lesson.name] = PlainHelp(self._runner, self.assignment, lesson)
                donors = hand_in.donors.get(lesson.name, ())
                mark = partial(self._mark_plain, lesson, rebuilt=rebuilt)
                found = self._helps[lesson.name].explained(run, failed, mark, donors)
            except Exception as error:  # No mark rests on it, so none is held.
                notice = f"A failure in {lesson.name} could not be explained ({error!r})."
                verdicts |= {name: replace(v, notice=notice) for name, v in failed.items()}
                continue
            for name, (verdict, is_visible, was_searched) in found.items():
                verdicts[name] = verdict
                result.seen_failures += [cell_key(lesson.name, name)] * is_visible
                yield from [name] * (was_searched and not verdict.proved)

    def _is_visible(self, key: str, verdict: Verdict) -> bool:
        """Could the student have seen this failure for themselves?"""
        failure = verdict.failure
        if verdict.status == "unwritten" or key in self._wholly_visible:
            return True
        if verdict.check not in self.assignment.checks:
            return False
        checks = self.references.exercise(exercise_of(verdict.check)).checks
        main = next((each.main for each in checks if each.id == verdict.check), None)
        if not (failure and (failure.scenario or failure.should)):
            return True
        if isinstance(main, Procedure):
            return not main.hidden
        return any(failure.scenario in trial.visible for each in checks for trial in each.trials)

    @cached_property
    def _wholly_visible(self) -> set[str]:
        """The keys of the plain tests that have no hidden part."""
        return {
            cell_key(lesson.name, name)
            for lesson in self.assignment.lessons
            for cell in cells_of(self.assignment.released[f"{lesson.name}.ipynb"])
            if (name := id_of(cell)) in lesson.tests and not lesson.tests[name].checks
            if same_words(text_of(cell), text_of(lesson.cells[lesson.place_of[name]]))
        }

    def _mark(self, student: str, rebuilt: Rebuilt, result: Result, runs: dict[str, Runs]) -> None:
        answers, files, examined = self._answers(rebuilt), rebuilt.companions, Examination()
        if self._exercises:
            examined = self._examiner.examine(answers, self._exercises, files, student)
        result.problems, result.advice = list(examined.problems), examined.advice
        result.attention += examined.attention
        present = [each for each in self.assignment.lessons if each.name not in rebuilt.absent]
        if to_run := [each for each in present if each.is_python and must_run(each)]:
            self._runner.start_afresh(rebuilt.notebook_files() | files)
        for lesson in to_run:
            cells = rebuilt.notebooks[lesson.name]
            runs[lesson.name] = self._runner.run(lesson, cells, answers)
            if not lesson.uses_kit:
                result.problems += [Problem(lesson.name, s) for s in hindered(runs[lesson.name])]
        for lesson in self.assignment.lessons:
            self._mark_tests(lesson, rebuilt, examined, runs[lesson.name], result)
            result.attention += _losses(lesson, rebuilt, runs[lesson.name], result)
        for lesson in to_run if student else ():
            cells = rebuilt.notebooks[lesson.name]
            result.attention += self._runner.failed_by_the_model(lesson, cells, runs[lesson.name])
        if self._exercises:
            result.attention += losses_in_exercises(
                self._examiner, answers, examined, files, student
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
        return mark_test(lesson, cell, run, ignored_stderr(self.course.config))

    def _answers(self, rebuilt: Rebuilt) -> Answers:
        exercise = self.references.exercise
        return {
            name: program(cells, name, exercise(name).uses, rebuilt.read)
            for cells in (*rebuilt.groundwork, *rebuilt.notebooks.values())
            for name in self._needed.intersection(map(id_of, cells))
        }


def _losses(lesson: Lesson, rebuilt: Rebuilt, runs: Runs, result: Result) -> Iterator[str]:
    verdicts = result.verdicts[lesson.name]
    yield from losses_in_notebook(lesson, rebuilt.notebooks[lesson.name], runs, verdicts)
    errors = [run.seen for run in runs.values()]
    errors += [each.seen for each in result.problems if each.name in rebuilt.answers[lesson.name]]
    has_lost = not all(verdict.passed for verdict in verdicts.values())
    version = rebuilt.later_python.get(lesson.name)
    if version and has_lost and any(seen.error == "SyntaxError" for seen in errors):
        yield with_step(
            f"{lesson.name} was written in Python {version}, and has a line that the older "
            "Python here cannot read.",
            "Grade with a newer Python, or check the marks by hand.",
        )


def _is_unwritten(verdict: Verdict) -> bool:
    error = verdict.failure.observed.error if verdict.failure else ""
    return verdict.status == "unwritten" or error in ("NotImplementedError", "NameError")


def _mark_of(check: str, points: float, verdicts: dict[str, Verdict]) -> Marked:
    if check not in verdicts:
        return None, Verdict(check, check, "blocked", note=f"There is no check {check!r}.")
    verdict = verdicts[check]
    return points if verdict.passed else points * verdict.share, verdict


def _read_answers(lesson: Lesson, rebuilt: Rebuilt, result: Result) -> dict[str, str]:
    """Note the answers, and give their keys. A written one waits, unless it is untouched."""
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
    return {
        cell_key(lesson.name, name): answer_key({**cell, "source": texts[name]})
        for cell in rebuilt.notebooks[lesson.name]
        if (name := id_of(cell)) in texts
    }


def _our_fault(error: Exception) -> str:
    cause = f"The grader failed ({type(error).__name__}: {error})."
    return with_step(f"{cause} This is not the student's fault.", "Grade again.")
