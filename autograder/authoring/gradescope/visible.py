"""Grades with only what the student was given, so that the result tells nothing of the rest."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.course.assignment import Assignment, Lesson, same_words
from autograder.course.folder import Course
from autograder.exercises._exercise import Exercise
from autograder.grader.examiner import Examiner
from autograder.grader.reference import References
from autograder.grader.student import Grader
from tabletop.notebooks import cells_of, id_of, statements_in, text_of
from tabletop.verdicts.checks import Check, Procedure, exercise_of, visible_part


class _VisibleReferences(References):
    def __init__(self, whole: References) -> None:
        super().__init__(whole._root)
        self.whole = whole

    def exercise(self, name: str) -> Exercise:
        if name not in self._exercises:
            whole = self.whole.exercise(name)
            self._exercises[name] = replace(whole, checks=[*map(_visible_part, whole.checks)])
        return self._exercises[name]


class VisibleGrader(Grader):
    """Use it first, so that no code can carry a hidden case into what the student is shown."""

    def __init__(self, course: Course, release: Assignment, others: Sequence[Assignment]) -> None:
        lessons = [_as_given(lesson, release) for lesson in release.lessons]
        super().__init__(course, replace(release, lessons=lessons), others)
        self._release = release
        self.references: _VisibleReferences = _VisibleReferences(self.references)

    def lend_sandboxes(self, grader: Grader) -> None:
        """Those that have been started, which takes longer than most grading does."""
        if ours := vars(self).get("_examiner"):
            grader._examiner = Examiner(ours.sandbox, grader.references, ours.carry_forward)
        if (runner := vars(self).get("_runner")) and "sandbox" in vars(runner):
            grader._runner.sandbox = runner.sandbox

    def shows(self, lesson: str, cell: str) -> bool:
        """Has this test a visible part?"""
        test = _lesson(self.assignment, lesson).tests[cell]
        return bool(test.checks or [*statements_in(test.asserts)])

    def hides(self, lesson: str, cell: str) -> bool:
        """Could anything hidden change this test's mark? One check may depend on another."""
        given, whole = (_lesson(a, lesson).tests[cell] for a in (self.assignment, self._release))
        exercises = map(self.references.whole.exercise, map(exercise_of, whole.checks))
        return (
            given.checks != whole.checks
            or not same_words(given.asserts, whole.asserts)
            or any(_has_hidden(check) for each in exercises for check in each.checks)
        )


def _visible_part(check: Check) -> Check:
    """The students' kit has the course's deck of house rules, and the installed kit has not."""
    shown = visible_part(check)
    if isinstance(main := check.main, Procedure) and (grading := main.hidden.get("grading")):
        only_the_deck = {"grading": grading._replace(more=lambda card, part: ())}
        return replace(shown, main=replace(main, hidden=only_the_deck))
    return shown


def _has_hidden(check: Check) -> bool:
    return any(part.hidden for part in (check.main, *check.trials))


def _lesson(assignment: Assignment, name: str) -> Lesson:
    return next(each for each in assignment.lessons if each.name == name)


def _as_given(lesson: Lesson, release: Assignment) -> Lesson:
    given = {id_of(c): text_of(c) for c in cells_of(release.released[f"{lesson.name}.ipynb"])}
    cells = [dict(cell) for cell in lesson.cells]
    for name, test in lesson.tests.items():
        # With no `verify` beside it, `check` could be a function of the instructor's.
        calls = "".join(f"verify({check!r})\n" for check in test.checks if check in given[name])
        ending = calls and f"\n### BEGIN HIDDEN TESTS\n{calls}### END HIDDEN TESTS"
        cells[lesson.place_of[name]]["source"] = given[name] + ending
    return replace(lesson, cells=cells)
