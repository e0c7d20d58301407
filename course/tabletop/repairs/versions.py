"""The student's program after some edits, and how it does on the scenarios."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from tabletop.engine.bench import UNCHANGED, Job
from tabletop.engine.observation import Observation
from tabletop.repairs.evidence import Evidence, Probe
from tabletop.repairs.listing import Listing, origins_after
from tabletop.repairs.text import Edit, Text
from tabletop.verdicts.checks import Procedure, Trial
from tabletop.verdicts.judge import Judge
from tabletop.verdicts.model import Failure, Finding, Repair, Verdict

MOST_STEPS = 30_000


@dataclass(frozen=True, eq=False)
class Change:
    """An edit that was made to `before`. `unreadable` is the syntax error that it dealt with."""

    edit: Edit
    before: "Version"
    unreadable: Observation | None = None

    @cached_property
    def repair(self) -> Repair:
        return self.before.listing.repair(self.before.text, self.before.origins, self.edit)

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

    def first_failing(self, trial: Trial, confirmed: bool = False) -> Probe | None:
        """If `confirmed`, the trial must pass as a whole, and in the usual way."""
        found = next(iter(self.failing(self.evidence.probes(trial))), None)
        if found or not (confirmed and self.evidence.confirm) or id(trial) in self._confirmed:
            return found
        if failure := self.evidence.confirm(self.text, trial):
            self._failures[id(trial), failure.scenario] = failure
            return self.evidence.learn(trial, failure)
        self._confirmed.add(id(trial))
        return None

    def verdicts(self, ids: Iterable[str] = (), confirmed: bool = False) -> dict[str, Verdict]:
        def run_part(part: Trial | Procedure) -> Finding:
            assert isinstance(part, Trial)
            probe = self.first_failing(part, confirmed)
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
