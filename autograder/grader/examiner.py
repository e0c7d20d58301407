"""Runs the hidden checks on one student's answers."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial

from autograder.errors import with_step
from autograder.grader.reference import References
from autograder.grader.stand_ins import Answers as Answers
from autograder.grader.stand_ins import StandInRuns
from autograder.sandbox.processes import SandboxError
from autograder.sandbox.runner import Sandbox
from tabletop.engine.loading import Problem
from tabletop.exercises import guide, mistake_behind
from tabletop.repairs.code import Clues
from tabletop.repairs.listing import Listing
from tabletop.repairs.outcome import Outcome
from tabletop.repairs.versions import Evidence, Part, is_traceable
from tabletop.verdicts.checks import Trial
from tabletop.verdicts.judge import Judge, run_part
from tabletop.verdicts.model import Failure, Finding, Remark, Verdict

_BUDGET = 1_500_000
# Enough for the likely edits, where no mark is at stake and the mistake has a name already.
_BUDGET_FOR_A_LINE = 120_000


@dataclass
class Examination:
    """Verdicts by check id, advice by exercise, and what an instructor should look at.

    `put_right` has each wrong answer that passes every check once it is repaired, as repaired.
    """

    verdicts: dict[str, Verdict] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    advice: dict[str, list[Remark]] = field(default_factory=dict)
    attention: list[str] = field(default_factory=list)
    put_right: dict[str, tuple[str, ...]] = field(default_factory=dict)


class Examiner:
    """Examines any number of students. With no `references`, it has Boneyard's own exercises."""

    def __init__(
        self, sandbox: Sandbox, references: References | None = None, carry_forward: bool = False
    ) -> None:
        self.sandbox = sandbox
        self.references = references or References()
        self.carry_forward = carry_forward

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
        asked = list(names)

        @cache
        def examined(name: str) -> Examination:
            # An answer is judged before its reference has been in a process of the student's.
            for earlier in filter(asked.__contains__, self.references.exercise(name).uses):
                examined(earlier)
            return self._examine_one(name, answers, examined, student)

        whole = Examination()
        for part in map(examined, asked):
            whole.verdicts |= part.verdicts
            whole.problems += part.problems
            whole.advice |= part.advice
            whole.attention += part.attention
        return whole

    def _examine_one(
        self,
        name: str,
        answers: Answers,
        examined: Callable[[str], Examination],
        student: str,
        put_right: frozenset[str] = frozenset(),
    ) -> Examination:
        """`put_right` are the earlier exercises of which `answers` has the repaired text."""
        exercise = self.references.exercise(name)
        for trial in (trial for check in exercise.checks for trial in check.trials):
            self.sandbox.precompile(*trial.batches)

        def is_right(earlier: str) -> bool:
            verdicts = examined(earlier).verdicts.values()
            return earlier in put_right or all(verdict.passed for verdict in verdicts)

        with StandInRuns(
            self.sandbox, self.references, exercise, answers, is_right, student
        ) as runs:
            judge = Judge(exercise.checks, runs.run_part)
            verdicts = [judge.verdict(check.id) for check in exercise.checks]
            repaired = {k: v for each in runs.leans_on for k, v in examined(each).put_right.items()}
            if not (repaired and self.carry_forward):
                return self._explained(runs, verdicts)
        answers = {**answers, **repaired}
        return self._examine_one(name, answers, examined, student, put_right.union(repaired))

    def _explained(self, runs: StandInRuns, found: list[Verdict]) -> Examination:
        name, checks = runs.exercise.name, runs.exercise.checks
        all_pass = all(verdict.passed for verdict in found)
        session, subject = runs.session(runs.own if all_pass else runs.fairest)
        problems = [problem for problem in session.problems if problem.name == name]
        verdicts = {
            each.check: _with_cause(
                replace(each, mistake=mistake_behind(checks, each, subject)), problems
            )
            for each in found
        }
        examined = Examination(verdicts, problems, {name: guide(name).advise(found, subject)})
        examined.attention = [
            with_step(
                f"{name} relies on the insides of the student's own {earlier}, which has a "
                "mistake, so that mistake may have been charged twice.",
                "Check the marks by hand.",
            )
            for earlier in sorted(() if all_pass else runs.leans_on)
        ]
        try:
            # Where a procedure judges, a change of logic may be the very thing that is asked for.
            is_open = not all(isinstance(check.main, Trial) for check in checks)
            outcome, carry = search(runs, verdicts, slips_only=is_open), self.carry_forward
            if is_open and outcome and not outcome.final:
                outcome, carry = search(runs, verdicts), False
            if outcome:
                examined.verdicts = outcome.carried_forward() if carry else outcome.explained()
                examined.put_right = {name: (outcome.put_right,)} if outcome.put_right else {}
        except (SandboxError, OSError):
            raise
        except Exception as error:  # A fault of ours, on code of a shape that no edit foresaw.
            if self.carry_forward:
                examined.attention.append(
                    with_step(
                        f"The search for a repair of {name} failed ({type(error).__name__}: "
                        f"{error}), so one mistake may have cost several checks.",
                        "Check the marks by hand.",
                    )
                )
        return examined


def _with_cause(verdict: Verdict, problems: list[Problem]) -> Verdict:
    """An answer that failed to load was written all the same, and that failure is what to show."""
    undefined = verdict.failure and verdict.failure.observed.error == "NameError"
    if verdict.status != "unwritten" or not undefined or not problems:
        return verdict
    return replace(verdict, status="failed", failure=Failure("", "", "", observed=problems[0].seen))


def search(
    runs: StandInRuns, verdicts: Mapping[str, Verdict], slips_only: bool = False
) -> Outcome | None:
    """None if there is nothing to look for."""
    exercise = runs.exercise
    failing = [each for each in verdicts.values() if not each.passed]
    cells = runs.answers.get(exercise.name)
    if not (cells and any(is_traceable(each.failure) for each in failing)):
        return None
    if all(x.failure and x.failure.observed.is_outline for x in failing):
        return None
    stand_ins = runs.fairest - runs.leans_on
    given = runs.names_from(frozenset(exercise.uses))
    session, _ = runs.session(stand_ins)

    def confirm(text: str, part: Part) -> Finding:
        return run_part(part, runs.session(stand_ins, text)[1], runs.reference)

    is_named = len(failing) == 1 and failing[0].mistake
    evidence = Evidence(
        exercise.checks,
        runs.reference,
        partial(session.try_edits, given, list(exercise.names)),
        _BUDGET_FOR_A_LINE if is_named else _BUDGET,
        confirm,
    )
    listing = Listing(cells, exercise.names, runs.names_from(stand_ins))
    clues = Clues(given=given, slips_only=slips_only)
    return Outcome(verdicts, evidence, listing, clues, partial(mistake_behind, exercise.checks))
