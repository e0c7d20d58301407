"""Runs an answer with the student's own earlier classes, or with the reference's in their place."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import cached_property, partial
from itertools import combinations

from autograder.exercises._exercise import Exercise
from autograder.grader.reference import References, reference_source
from autograder.sandbox.runner import Sandbox
from autograder.sandbox.session import Session
from tabletop.engine.observation import STOPPED
from tabletop.verdicts.checks import Procedure, Trial
from tabletop.verdicts.judge import run_part
from tabletop.verdicts.model import Failure, Finding, Subject
from tabletop.verdicts.subjects import HangMemory

# Each exercise's Python, cell by cell, as `tabletop.notebooks.program` gives it.
Answers = Mapping[str, tuple[str, ...]]
# The earlier exercises for which the reference stands in.
StandIns = frozenset[str]


class StandInRuns(ExitStack):
    """One exercise of one student. A trial passes with any mix of own and reference classes.

    `leans_on` gathers the wrong earlier classes whose private fields the answer needs.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        references: References,
        exercise: Exercise,
        answers: Answers,
        is_right: Callable[[str], bool],
        student: str,
    ) -> None:
        super().__init__()
        self._sandbox, self._references, self.exercise = sandbox, references, exercise
        self.answers, self._is_right, self._student = answers, is_right, student
        self.reference = references.reference(exercise.name)
        self.own: StandIns = frozenset(name for name in exercise.uses if not answers.get(name))
        self.leans_on: set[str] = set()
        self._open: dict[tuple[StandIns, str | None], tuple[Session, Subject]] = {}
        self._hung: set[StandIns] = set()
        self._hangs = HangMemory()

    @cached_property
    def fairest(self) -> StandIns:
        """The reference in place of each earlier class that is missing or wrong."""
        written = set(self.exercise.uses) - self.own
        return self.own | {name for name in sorted(written) if not self._is_right(name)}

    def names_from(self, earlier: StandIns) -> list[str]:
        return [name for each in sorted(earlier) for name in self._references.exercise(each).names]

    def run_part(self, part: Trial | Procedure) -> Finding:
        found: dict[StandIns, Finding] = {}
        # Once their own classes have hung, each further try with them would cost seconds.
        choices = (
            sorted(self._choices(), key=self._hung.__contains__) if self._hung else self._choices()
        )
        for stand_ins in choices:
            found[stand_ins] = run_part(part, self.session(stand_ins)[1], self.reference)
            if not (failure := found[stand_ins].failure):
                return found[stand_ins]
            if failure.observed.error == STOPPED:
                self._hung.add(stand_ins)
        own, fair = found[self.own], found[self.fairest]
        leans_on = {
            name
            for name in self.fairest - self.own
            if _needs_private_field(name, own.failure, fair.failure)
        }
        self.leans_on |= leans_on
        return own if leans_on else fair

    def session(self, stand_ins: StandIns, edited: str | None = None) -> tuple[Session, Subject]:
        """`edited` takes the place of the student's answer. One such session is open at a time."""
        if (stand_ins, edited) not in self._open:
            answers, hangs = self.answers, self._hangs
            if edited is not None:
                answers, hangs = {**answers, self.exercise.name: (edited,)}, HangMemory()
                for key in [key for key in self._open if key[1] is not None]:
                    self._open.pop(key)[0].close()
            exercises = [*map(self._references.exercise, self.exercise.uses), self.exercise]
            sources = [*self.exercise.given] + [
                reference_source(x) if x.name in stand_ins else x.source(answers.get(x.name, ()))
                for x in exercises
            ]
            session = self.enter_context(self._sandbox.open(sources, edited is not None))
            subject = Subject(partial(hangs.observe, session.observe), student=self._student)
            self._open[stand_ins, edited] = session, subject
        return self._open[stand_ins, edited]

    def _choices(self) -> Iterator[StandIns]:
        yield self.own
        wrong = sorted(self.fairest - self.own)
        for count in range(len(wrong), 0, -1):
            yield from (self.own.union(names) for names in combinations(wrong, count))
        if len(self.fairest) < len(self.exercise.uses):
            yield frozenset(self.exercise.uses)


def _needs_private_field(name: str, own: Failure | None, fair: Failure | None) -> bool:
    """Did the code fail on the reference `name` for want of something that only its own has?"""
    return bool(
        own
        and fair
        and fair.observed.error in ("AttributeError", "TypeError")
        and f"'{name}'" in fair.observed.message
        and fair.observed.message != own.observed.message
    )
