"""Runs the hidden checks on one student's answers."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Self

from autograder.examine.reference import References, reference_source
from autograder.examine.settings import Mistakes
from autograder.exercises._exercise import Exercise
from autograder.folder.course import Course
from autograder.sandbox.runner import Sandbox
from autograder.sandbox.session import Session
from tabletop.engine.loading import Problem
from tabletop.engine.observation import STOPPED
from tabletop.exercises import diagnosed, guide
from tabletop.verdicts.checks import Procedure, Trial
from tabletop.verdicts.judge import Judge, run_part
from tabletop.verdicts.model import Failure, Finding, Remark, Subject, Verdict

# Each exercise's Python, cell by cell, as `tabletop.notebooks.program` gives it.
Answers = Mapping[str, tuple[str, ...]]
# The earlier exercises for which the reference stands in.
Mix = frozenset[str]


@dataclass
class Examination:
    """Verdicts by check id, advice by exercise, and what an instructor should look at."""

    verdicts: dict[str, Verdict] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    advice: dict[str, list[Remark]] = field(default_factory=dict)
    attention: list[str] = field(default_factory=list)


class Examiner:
    """Examines any number of students. `root` is the course folder, for added exercises."""

    def __init__(
        self, sandbox: Sandbox, root: Path | None = None, carry_forward: bool = False
    ) -> None:
        self.sandbox = sandbox
        self.references = References(root)
        self.carry_forward = carry_forward

    @classmethod
    def for_course(cls, sandbox: Sandbox, course: Course | None) -> Self:
        if course is None:
            return cls(sandbox)
        return cls(sandbox, course.root, Mistakes(config=course.config).carry_forward)

    def examine(
        self,
        answers: Answers,
        names: Iterable[str],
        files: Mapping[str, bytes] | None = None,
        student: str = "",
    ) -> Examination:
        """Every check of the exercises `names`. An exercise not in `answers` is unwritten.

        `files` are put in the folder that the answers run in.
        """
        self.sandbox.start_afresh(files)
        done: dict[str, Examination] = {}

        def examined(name: str) -> Examination:
            if name not in done:
                with _ExerciseRun(
                    self, self.references.exercise(name), answers, examined, student
                ) as run:
                    done[name] = run.examine()
            return done[name]

        whole = Examination()
        for part in map(examined, names):
            whole.verdicts |= part.verdicts
            whole.problems += part.problems
            whole.advice |= part.advice
            whole.attention += part.attention
        return whole


class _ExerciseRun(ExitStack):
    """One exercise of one student. A trial passes with any mix of own and reference classes."""

    def __init__(
        self,
        examiner: Examiner,
        exercise: Exercise,
        answers: Answers,
        examined: Callable[[str], Examination],
        student: str,
    ) -> None:
        super().__init__()
        self._student = student
        self._examiner, self._exercise = examiner, exercise
        self._answers, self._examined = answers, examined
        self._own: Mix = frozenset(name for name in exercise.uses if not answers.get(name))
        self._open: dict[Mix, tuple[Session, Subject]] = {}
        self._leans_on: set[str] = set()
        self._hung: set[Mix] = set()

    def examine(self) -> Examination:
        name = self._exercise.name
        for check in self._exercise.checks:
            for trial in check.trials:
                self._examiner.sandbox.precompile(*trial.batches)
        judge = Judge(self._exercise.checks, self._run_part)
        verdicts = [judge.verdict(check.id) for check in self._exercise.checks]
        failing = [verdict for verdict in verdicts if not verdict.passed]
        session, subject = self._session_with(self._fairest if failing else self._own)
        problems = [problem for problem in session.problems if problem.name == name]
        return Examination(
            {
                check.id: _with_cause(diagnosed(each, check, subject), problems)
                for check, each in zip(self._exercise.checks, verdicts, strict=True)
            },
            problems,
            {name: guide(name).advise(verdicts, subject)},
            [
                f"{name} relies on the insides of the student's own {earlier}, which has "
                "a mistake, so that mistake may have been charged twice. Check the marks by hand."
                for earlier in sorted(self._leans_on if failing else ())
            ],
        )

    @cached_property
    def _fairest(self) -> Mix:
        """The reference in place of each earlier class that is missing or wrong."""
        return self._own | {
            name
            for name in set(self._exercise.uses) - self._own
            if not all(verdict.passed for verdict in self._examined(name).verdicts.values())
        }

    def _mixes(self) -> Iterator[Mix]:
        yield self._own
        wrong = sorted(self._fairest - self._own)
        for count in range(len(wrong), 0, -1):
            yield from (self._own.union(names) for names in combinations(wrong, count))
        if len(self._fairest) < len(self._exercise.uses):
            yield frozenset(self._exercise.uses)

    def _run_part(self, part: Trial | Procedure) -> Finding:
        reference = self._examiner.references.reference(self._exercise.name)
        found: dict[Mix, Finding] = {}
        # Once their own classes have hung, each further try with them would cost seconds.
        for mix in sorted(self._mixes(), key=lambda mix: mix in self._hung):
            found[mix] = run_part(part, self._session_with(mix)[1], reference)
            if not (failure := found[mix].failure):
                return found[mix]
            if failure.observed.error == STOPPED:
                self._hung.add(mix)
        own, fair = found[self._own], found[self._fairest]
        leans_on = {
            name
            for name in self._fairest - self._own
            if _needs_private_field(name, own.failure, fair.failure)
        }
        self._leans_on |= leans_on
        return own if leans_on else fair

    def _session_with(self, mix: Mix) -> tuple[Session, Subject]:
        if mix not in self._open:
            sources = [
                reference_source(self._examiner.references.exercise(name))
                if name in mix
                else self._examiner.references.exercise(name).source(self._answers.get(name, ()))
                for name in (*self._exercise.uses, self._exercise.name)
            ]
            session = self.enter_context(self._examiner.sandbox.open(sources))
            self._open[mix] = session, Subject(session.observe, student=self._student)
        return self._open[mix]


def _with_cause(verdict: Verdict, problems: list[Problem]) -> Verdict:
    """An answer that failed to load was written all the same, and that failure is what to show."""
    undefined = verdict.failure and verdict.failure.observed.error == "NameError"
    if verdict.status != "unwritten" or not undefined or not problems:
        return verdict
    return replace(verdict, status="failed", failure=Failure("", "", "", observed=problems[0].seen))


def _needs_private_field(name: str, own: Failure | None, fair: Failure | None) -> bool:
    """Did the code fail on the reference `name` for want of something that only its own has?"""
    return bool(
        own
        and fair
        and fair.observed.error in ("AttributeError", "TypeError")
        and f"'{name}'" in fair.observed.message
        and fair.observed.message != own.observed.message
    )
