"""A short way to see that an answer is right, by not repeating the set-up that scenarios share.

A scenario is a set-up and then a look, which is its last statement. A tour does each set-up
once, takes every look that leaves the objects as they were, and goes on to a set-up that
continues this one. It never fails an answer: if it finds any difference, the scenarios are
run one by one, and they decide.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from autograder.examine.survey import Look, SetUp, Stop, plain, survey
from tabletop.engine.guard import Guard
from tabletop.engine.observation import Observation, Observer
from tabletop.verdicts.checks import Check, Trial
from tabletop.verdicts.judge import run_part
from tabletop.verdicts.model import Subject

# A leg is one long scenario. As one function, it touches few of the pages that a fork shares.
_LEG = """import hashlib, marshal, pickle
def _leg(_note, _plain, _state):
    {steps}
_seen = []
_leg(_seen.append, marshal.dumps, pickle.dumps)
hashlib.sha256(b"".join(_seen)).hexdigest()"""
# This many steps take a small part of a scenario's time limit.
_STEPS_IN_A_LEG = 500
# At about this many stops, the looks must leave the student's own objects unchanged too.
_PROBES = 24


class _Step(NamedTuple):
    statement: str
    notes: bytes = b""


class Tour(NamedTuple):
    """All that a right answer is put through: some scenarios `alone`, and the rest in `legs`."""

    alone: list[Trial]
    legs: list[str]
    expected: list[Observation]

    @property
    def batches(self) -> list[Sequence[str]]:
        return [*(batch for trial in self.alone for batch in trial.batches), self.legs]

    def is_passed(self, answer: Observer, reference: Observer) -> bool:
        if any(run_part(trial, Subject(answer), reference).failure for trial in self.alone):
            return False
        return [seen._replace(printed="") for seen in answer(self.legs)] == self.expected


def tour_of(checks: Sequence[Check], names: Mapping[str, Any], guard: Guard) -> Tour:
    """`names` are the reference's. Visible scenarios stay alone, as students have run them."""
    trials = [
        trial
        for check in checks
        for trial in (check.main, *check.extras, *chain(*check.follow_ups))
        if isinstance(trial, Trial)
    ]
    stops = survey([s for trial in trials if trial.is_by_value for s in trial.hidden], names, guard)
    joined = {look.scenario for stop in stops.values() for look in (*stop.looks, *stop.moves)}
    by_rule: dict[tuple[str, bool, float], list[str]] = defaultdict(list)
    for trial in trials:
        left = [each for each in trial.hidden if not (each in joined and trial.is_by_value)]
        by_rule[trial.compare, trial.exact, trial.tolerance] += [*trial.visible, *left]
    alone = [
        Trial([*dict.fromkeys(scenarios)], compare=compare, exact=exact, tolerance=tolerance)
        for (compare, exact, tolerance), scenarios in by_rule.items()
    ]
    legs = list(_legs(stops))
    return Tour(alone, [*map(_text_of, legs)], [*map(_expected_of, legs)])


def _text_of(leg: list[_Step]) -> str:
    return _LEG.format(steps="\n".join(step.statement for step in leg).replace("\n", "\n    "))


def _expected_of(leg: list[_Step]) -> Observation:
    """From what each scenario gave alone, so a tour can ask for nothing else."""
    return Observation(hashlib.sha256(b"".join(step.notes for step in leg)).hexdigest())


def _legs(stops: Mapping[SetUp, Stop]) -> Iterator[list[_Step]]:
    leg: list[_Step] = []
    for walk in _walks(stops):
        leg += walk
        if len(leg) >= _STEPS_IN_A_LEG:
            yield leg
            leg = []
    if leg:
        yield leg


def _walks(stops: Mapping[SetUp, Stop]) -> Iterator[list[_Step]]:
    """Runs of steps, each of which starts from nothing."""
    # In this order, a set-up comes just before those that continue it.
    looked_at = sorted(each for each, stop in stops.items() if each and stop.looks)
    probed = set(looked_at[:: max(1, len(looked_at) // _PROBES)])
    walk: list[_Step] = []
    done: SetUp = ()
    for set_up in looked_at:
        if set_up[: len(done)] != done:
            yield walk
            walk, done = [], ()
        looks = [*map(_noted, stops[set_up].looks)]
        if set_up in probed:
            state = f"_state([{', '.join(stops[set_up].variables)}])"
            unchanged = Look("", f"_before == {state}", plain(True))
            looks = [_Step(f"_before = {state}"), *looks, _noted(unchanged)]
        walk += [*map(_Step, set_up[len(done) :]), *looks]
        done = set_up
    yield walk
    for set_up, stop in stops.items():
        unshared = stop.moves if set_up else stop.looks + stop.moves
        yield from ([*map(_Step, set_up), _noted(each)] for each in unshared)


def _noted(look: Look) -> _Step:
    return _Step(f"_note(_plain(({look.statement}), 2))", look.value)
