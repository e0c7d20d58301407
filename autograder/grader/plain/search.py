"""Puts plain tests to the repair search, with the model answer as their reference."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from autograder.grader.plain.cases import PlainCase, varied
from autograder.grader.plain.program import Program
from tabletop.engine.bench import UNCHANGED, Job, Workbench
from tabletop.engine.observation import Observation
from tabletop.repairs.code import Clues
from tabletop.repairs.outcome import Outcome
from tabletop.repairs.versions import Evidence, Version
from tabletop.verdicts.checks import Check, Trial
from tabletop.verdicts.compare import failure_of
from tabletop.verdicts.model import Verdict

_BUDGET = 1_200_000
_MODELS_STEPS = 300_000
_FEWEST_FURTHER = 4
_CLOSE, _EXACT = Trial(tolerance=1e-6), Trial(tolerance=1e-6, exact=True)


class Owed(NamedTuple):
    """What the model answer gives on one topic's `cases` and `further` inputs, and in how long."""

    cases: list[PlainCase]
    further: list[str]
    seen: dict[str, Observation]
    steps: int


class Found(NamedTuple):
    """A verdict on each failing topic of each test cell, and the `edited` cells, by place."""

    verdicts: list[tuple[int, Verdict]]
    edited: dict[int, str]


def owed_by(model: Program, cases: list[PlainCase], bench: Workbench) -> Owed:
    """A scenario is of use if the model gives it plain data, and the same in another order."""
    looks = [*dict.fromkeys(case.looks for case in cases if case.looks)]
    text, further = model.trimmed(model.text), varied(looks)
    asked = [*dict.fromkeys([*(case.stated for case in cases), *looks, *further])]
    (once,), (again,) = (
        bench(Job(text, [UNCHANGED], x, _MODELS_STEPS)) for x in (asked, asked[::-1])
    )
    both = zip(asked, once.observations, reversed(again.observations), strict=False)
    seen = {
        scenario: one._replace(printed="")
        for scenario, one, other in both
        if one == other and not one.error and "{'object'" not in repr(one.value)
    }
    kept = [c._replace(looks=c.looks * (c.looks in seen)) for c in cases if c.stated in seen]
    return Owed(kept, [x for x in further if x in seen], seen, once.steps // len(asked))


def search(program: Program, owed: Sequence[Owed], bench: Workbench, right: list[str]) -> Found:
    """`right` are right answers to borrow from, the model first."""
    owed = [each for each in owed if each.cases]
    seen = {scenario: value for each in owed for scenario, value in each.seen.items()}
    more_steps = 5 * max((each.steps for each in owed), default=0)

    def evidence_for(trials: Sequence[Trial]) -> Evidence:
        ids = [*map(str, range(len(trials)))]
        return Evidence(
            [Check(ids[n], ids[n], trial, needs=ids[:n]) for n, trial in enumerate(trials)],
            lambda scenarios: [seen[each] for each in scenarios],
            lambda job: bench(job._replace(most_steps=job.most_steps + more_steps)),
            _BUDGET,
        )

    first = Version(evidence_for([]), program, program.text)
    first = first.trimmed() if program.is_readable else first
    fails = [_failing(each, first) for each in owed]
    if not any(fails):
        return Found([], {})
    trials = [_trial(each, first) for each in owed]
    has_few_cases = any(
        wrong and len({*trial.visible} & {*each.further}) < _FEWEST_FURTHER
        for trial, each, wrong in zip(trials, owed, fails, strict=True)
    )
    clues = Clues(
        given=program.given,
        # A classmate's answer may pass only because it fits the tests.
        donors=right[:1] if has_few_cases else right,
        is_script=True,
        has_few_cases=has_few_cases,
    )
    evidence = evidence_for(trials)
    verdicts = Version(evidence, program, first.text).verdicts()
    outcome = Outcome(verdicts, evidence, program, clues, lambda verdict, subject: None)
    told = zip(outcome.explained().values(), fails, strict=True)
    return Found(
        [(place, verdict) for verdict, wrong in told for place in {case.place for case in wrong}],
        program.edited(outcome.final) if outcome.final else {},
    )


def _failing(owed: Owed, version: Version) -> list[PlainCase]:
    seen = version.observe([case.stated for case in owed.cases])
    return [case for case, each in zip(owed.cases, seen, strict=True) if each.error]


def _trial(owed: Owed, version: Version) -> Trial:
    """A test that passes a value unlike the model's allows some freedom, which must be kept."""
    stated, wrong = [case.stated for case in owed.cases], _failing(owed, version)
    right = [case.looks for case in owed.cases if case.looks and case not in wrong]
    seen = version.observe(right)
    looks = [case.looks for case in owed.cases if case.looks]
    for rule in ((_EXACT, _CLOSE) if right else (_CLOSE,)) if wrong else ():
        if not any(failure_of(x, rule, owed.seen[x], y) for x, y in zip(right, seen, strict=True)):
            return replace(rule, visible=[*dict.fromkeys([*looks, *stated, *owed.further])])
    return Trial(stated)
