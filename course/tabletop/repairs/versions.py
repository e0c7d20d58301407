"""The student's program after some edits, and the scenarios and budget with which it is tried."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from tabletop.engine.bench import UNCHANGED, Job, Tried, Workbench
from tabletop.engine.observation import Observation, Observer
from tabletop.repairs.code import Clues, Edit, Text, ordered
from tabletop.repairs.kinds import Kind
from tabletop.repairs.listing import Listing, origins_after
from tabletop.verdicts.checks import Check, Procedure, Trial
from tabletop.verdicts.compare import failure_of
from tabletop.verdicts.judge import Judge
from tabletop.verdicts.model import Failure, Finding, Repair, Verdict

Part = Trial | Procedure
# Runs a whole trial, hidden scenarios and all, on a program that is loaded in the usual way.
Confirm = Callable[[str, Part], Finding]

_FEW_HIDDEN = 120
_NOT_RUN, _NOTHING = Observation(error="SyntaxError"), Observation()
_COST_OF_A_PROCEDURE = 25_000

MOST_STEPS = 30_000


class Probe(NamedTuple):
    """A procedure's are the scenarios on which it has found fault. Where it does not say what
    it `expected`, anything will do but an error or the value that it `refused`.
    """

    scenario: str
    trial: Part
    expected: Observation
    refused: Observation | None = None

    def failure(self, seen: Observation) -> Failure | None:
        if self.refused:
            is_wrong = seen.error or (seen.value == self.refused.value and not self.refused.error)
            return Failure(self.scenario, "", "", observed=seen) if is_wrong else None
        rule = self.trial if isinstance(self.trial, Trial) else Trial()
        if seen == self.expected and not rule.exact:
            return None
        return failure_of(self.scenario, rule, self.expected, seen)


def parts_of(check: Check) -> list[Part]:
    return [check.main, *(trial for trial in check.trials if trial is not check.main)]


def is_traceable(failure: Failure | None) -> bool:
    """Did one run of the answer show it? A low score over many games has no line to blame."""
    return bool(failure and (failure.expected, failure.observed) != (_NOTHING, _NOTHING))


class Evidence:
    """Starts with the visible scenarios, and gains each hidden one that catches an edit out.

    `left` is the budget, in units of about a microsecond's work. They are counted from the sizes
    of what is compiled and run, and from loops' turns, so they are the same on any machine.
    """

    def __init__(
        self,
        checks: Sequence[Check],
        reference: Observer,
        workbench: Workbench,
        budget: int,
        confirm: Confirm = lambda text, part: Finding(),
    ) -> None:
        self.checks = {check.id: check for check in checks}
        self.left, self.confirm, self._workbench = float(budget), confirm, workbench
        self.trials = [trial for check in checks for trial in check.trials]
        everything = sum(len(trial.hidden) for trial in self.trials) <= _FEW_HIDDEN
        self._probes: dict[int, list[Probe]] = {id(check.main): [] for check in checks}
        self._findings: dict[tuple[str, int], Finding] = {}
        for trial in self.trials:
            batches = trial.batches if everything else trial.batches[:1]
            owed = [x for batch in batches for x in zip(batch, reference(batch), strict=True)]
            owed = owed if everything else owed[: len(trial.visible)]
            self._probes[id(trial)] = [Probe(scenario, trial, seen) for scenario, seen in owed]

    def probes(self, *parts: Part) -> list[Probe]:
        return [probe for key in [*map(id, parts)] or self._probes for probe in self._probes[key]]

    def learn(self, part: Part, failure: Failure) -> Probe:
        is_open = isinstance(part, Procedure) and failure.expected == _NOTHING
        probe = Probe(
            failure.scenario, part, failure.expected, failure.observed if is_open else None
        )
        known = self._probes[id(part)]
        is_new = all(each.scenario != probe.scenario for each in known)
        if is_new and (isinstance(part, Trial) or (failure.scenario and is_traceable(failure))):
            known.append(probe)
        return probe

    def learn_from(self, check_id: str, failure: Failure) -> None:
        """Gain the hidden scenario on which the student's own code failed this check."""
        for part in parts_of(self.checks[check_id]):
            if isinstance(part, Procedure) or failure.scenario in part.hidden:
                self.learn(part, failure)

    def finding(self, text: str, procedure: Procedure) -> Finding:
        """A procedure has no quick form, so it is always run in the usual way."""
        if (key := (text, id(procedure))) not in self._findings:
            self.left -= _COST_OF_A_PROCEDURE
            self._findings[key] = self.confirm(text, procedure)
        return self._findings[key]

    def run(self, job: Job, compiled: int = 0) -> list[Tried]:
        """`compiled` is about how many characters each copy needs compiled."""
        found = self._workbench(job)
        each = 40 + compiled + sum(25 + 0.6 * len(scenario) for scenario in job.scenarios)
        self.left -= 300 + sum(each + max(0, tried.steps) * 1.5 for tried in found)
        not_run = [_NOT_RUN] * len(job.scenarios)
        return [
            tried if len(tried.observations) == len(not_run) else Tried(not_run) for tried in found
        ]

    def clues(self, known: Clues) -> Clues:
        text = "\n".join(probe.scenario for probe in self.probes())
        called = ordered(re.findall(r"\.([A-Za-z_]\w*)\(", text))
        read = ordered(re.findall(r"\.([A-Za-z_]\w*)\b(?!\()", text))
        return replace(known, read=read, called=called, texts=texts_in(text)[:5])


def texts_in(scenarios: str) -> list[str]:
    """The short texts that scenarios hand to an answer."""
    return ordered(a or b for a, b in re.findall(r"'([^'\n]{0,8})'|\"([^\"\n]{0,8})\"", scenarios))


@dataclass(frozen=True, eq=False)
class Change:
    """An edit that was made to `before`. `unreadable` is the syntax error that it dealt with."""

    edit: Edit
    before: "Version"
    unreadable: Observation | None = None

    @cached_property
    def repair(self) -> Repair:
        found = self.before.listing.repair(self.before.text, self.before.origins, self.edit)
        if not any(change.edit.is_borrowed for change in (self, *self.before.changes)):
            return found
        # Another's code is never shown, nor quoted in a hint.
        is_theirs = all(word in self.before.listing.text for word in self.edit.words)
        return Repair(found.change if is_theirs else Kind.STATEMENT.remark(), found.lines)

    @property
    def marked(self) -> set[int]:
        return {self.before.origins[number - 1] for number in self.edit.lines}


class Version:
    """`origins` has, for each line of `text`, its place in the listing. Nothing is run twice."""

    def __init__(
        self,
        evidence: Evidence,
        listing: Listing,
        text: str,
        origins: Sequence[int] = (),
        changes: tuple[Change, ...] = (),
    ) -> None:
        self.evidence, self.listing, self.text, self.changes = evidence, listing, text, changes
        self.origins = origins or range(len(listing.lines))
        self._made_from = text, UNCHANGED
        self._seen: dict[str, Observation] = {}
        self._ran: dict[str, frozenset[int]] = {}
        self._confirmed: set[int] = set()
        self._failures: dict[tuple[int, str], Failure | None] = {}

    def then(self, edit: Edit, change: Change | None = None) -> "Version":
        """`change` is given where the edit is one that was first made to another version."""
        origins = origins_after(edit, Text(self.text), self.origins)
        changes = (*self.changes, change or Change(edit, self))
        made = Version(self.evidence, self.listing, edit.applied_to(self.text), origins, changes)
        made._made_from = self.text, edit.splice
        return made

    def allows(self, edit: Edit) -> bool:
        """Only the student's own lines are edited, and borrowing does not undo another edit."""
        made = (x.marked for x in self.changes if x.edit.is_borrowed or edit.is_borrowed)
        return self.listing.fixed.union(*made).isdisjoint(self.origins[n - 1] for n in edit.lines)

    def trimmed(self) -> Self:
        text = self.listing.trimmed(self.text)
        return type(self)(self.evidence, self.listing, text, self.origins, self.changes)

    def observe(self, scenarios: Sequence[str]) -> list[Observation]:
        if new := [each for each in dict.fromkeys(scenarios) if each not in self._seen]:
            text, splice = self._made_from
            size = 0 if self._seen else len(text) // 2
            (tried,) = self.evidence.run(Job(text, [splice], new, MOST_STEPS), size)
            self._seen.update(zip(new, tried.observations, strict=True))
        return [self._seen[each] for each in scenarios]

    def lines_run(self, scenarios: Sequence[str]) -> list[frozenset[int]]:
        if new := [each for each in dict.fromkeys(scenarios) if each not in self._ran]:
            job = Job(self.text, [UNCHANGED], new, MOST_STEPS, traced=True)
            (tried,) = self.evidence.run(job, 0 if self._ran else 2 * len(self.text))
            self._ran.update(dict.fromkeys(new, frozenset()))
            self._ran.update(zip(new, map(frozenset, tried.lines), strict=False))
        return [self._ran[each] for each in scenarios]

    def failing(self, probes: Sequence[Probe]) -> list[Probe]:
        self.observe([probe.scenario for probe in probes])
        return [probe for probe in probes if self.failure(probe)]

    def failure(self, probe: Probe) -> Failure | None:
        if (key := (id(probe.trial), probe.scenario)) not in self._failures:
            self._failures[key] = probe.failure(self.observe([probe.scenario])[0])
        return self._failures[key]

    def first_failing(self, part: Part, confirmed: bool = False) -> Probe | None:
        """If `confirmed`, a trial must pass as a whole, and in the usual way."""
        if isinstance(part, Procedure):
            failure = self.evidence.finding(self.text, part).failure
        else:
            found = next(iter(self.failing(self.evidence.probes(part))), None)
            if found or not confirmed or id(part) in self._confirmed:
                return found
            failure = self.evidence.confirm(self.text, part).failure
        if failure:
            self._failures[id(part), failure.scenario] = failure
            return self.evidence.learn(part, failure)
        self._confirmed.add(id(part))
        return None

    def verdicts(self, ids: Iterable[str] = (), confirmed: bool = False) -> dict[str, Verdict]:
        def run_part(part: Part) -> Finding:
            probe = self.first_failing(part, confirmed)
            if isinstance(part, Procedure):
                # No edited answer has a place on a leaderboard.
                return replace(self.evidence.finding(self.text, part), figure=None)
            return Finding(probe and self.failure(probe))

        judge = Judge(self.evidence.checks.values(), run_part)
        return {id_: judge.verdict(id_) for id_ in ids or self.evidence.checks}

    def passing(self, ids: Iterable[str] = (), confirmed: bool = False) -> set[str]:
        return {id_ for id_, verdict in self.verdicts(ids, confirmed).items() if verdict.passed}

    def placed(self, failure: Failure) -> Failure:
        """With an error's line as the student wrote and numbered it."""
        if not failure.observed.error:
            return failure
        job = Job(self.text, [UNCHANGED], [failure.scenario], MOST_STEPS, traced=True)
        seen = self.evidence.run(job)[0].observations[0]
        if seen.error != failure.observed.error or not 0 < seen.line_number <= len(self.origins):
            return replace(failure, observed=failure.observed._replace(line="", line_number=0))
        line = self.listing.lines[self.origins[seen.line_number - 1]]
        seen = seen._replace(line=line.text.strip()[:300], line_number=line.number)
        return replace(failure, observed=seen)


def without(final: Version, dropped: Sequence[Change]) -> Version | None:
    """The version with all the changes but these, or None if they cannot be told apart."""
    if any(change.unreadable for change in dropped):
        return None
    edited = [change for change in final.changes if not change.unreadable]
    version = edited[0].before
    while version.changes and not version.changes[-1].unreadable:
        version = version.changes[-1].before
    for change in (each for each in edited if each not in dropped):
        start, end, new = change.edit.splice
        # An edit is made again where the lines that it changed are found, if they are as they were.
        before = Text(change.before.text)
        first, last = before.number_at(start), before.number_at(end)
        lines = before.text[before.start_of(first) : before.end_of(last)]
        here = Text(version.text)
        places = [
            n for n, at in enumerate(version.origins, 1) if at == change.before.origins[first - 1]
        ]
        number = next((n for n in places if here.text.startswith(lines, here.start_of(n))), 0)
        if not number:
            return None
        shift = here.start_of(number) - before.start_of(first)
        edit = change.edit._replace(splice=(start + shift, end + shift, new), lines=(number,))
        version = version.then(edit, change)
    return version
