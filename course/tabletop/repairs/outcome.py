"""Searches for repairs, and says what they mean for each check's verdict."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from tabletop.repairs.charging import FoundFault, faults_in
from tabletop.repairs.code import Clues
from tabletop.repairs.kinds import Kind
from tabletop.repairs.listing import Listing
from tabletop.repairs.search import readable, repaired, touched
from tabletop.repairs.versions import Evidence, Version, parts_of
from tabletop.verdicts.model import Failure, Remark, Repair, Subject, Verdict

# Names the mistake behind a failed verdict, from what an answer does.
Namer = Callable[[Verdict, Subject], Remark | None]

_LONGEST = 40_000
_OTHERS_RIGHT = "This is what your code does once its other mistakes are put right."


class Outcome:
    """`verdicts` are those that the student's own code got, for the checks to be repaired."""

    def __init__(
        self,
        verdicts: Mapping[str, Verdict],
        evidence: Evidence,
        listing: Listing,
        clues: Clues,
        namer: Namer,
    ) -> None:
        self._before, self._namer = dict(verdicts), namer
        self._at_first = {id_ for id_, verdict in verdicts.items() if verdict.passed}
        self.final: Version | None = None
        self._faults: list[FoundFault] = []
        self._after: dict[str, Verdict] = {}
        for id_, verdict in verdicts.items():
            if verdict.failure:
                evidence.learn_from(id_, verdict.failure)
        start = len(listing.text) < _LONGEST and readable(Version(evidence, listing, listing.text))
        if not start or not (start.changes or self._behaves_as_theirs(start)):
            return
        self._start = start
        final = repaired(
            start, list(verdicts), evidence.clues(replace(clues, defined=listing.defined))
        )
        if final.changes:
            ids = touched(start, final, list(verdicts))
            self.final, self._after = final, final.verdicts(ids, confirmed=True)
            self._faults = faults_in(final, ids, self._at_first, self._section_of)

    @property
    def put_right(self) -> str:
        """The repaired program, if it passes every check."""
        all_pass = all(verdict.passed for verdict in (self._before | self._after).values())
        return self.final.text if self.final and all_pass else ""

    def explained(self) -> dict[str, Verdict]:
        """The same passes and failures as before, with the repairs that were proved."""
        return {id_: self._explained(verdict) for id_, verdict in self._before.items()}

    def carried_forward(self) -> dict[str, Verdict]:
        """Each mistake fails its own check, and the others are judged with it put right."""
        return {id_: self._carried_forward(verdict) for id_, verdict in self._before.items()}

    def _behaves_as_theirs(self, start: Version) -> bool:
        """If leaving out their scratch work changes a verdict, an edit would prove nothing."""
        if start.passing(self._before) != self._at_first:
            start.verdicts([x for x in self._before if x not in self._at_first], confirmed=True)
        return start.passing(self._before) == self._at_first

    def _explained(self, verdict: Verdict) -> Verdict:
        after = self._after.get(verdict.check)
        if verdict.passed or after is None:
            return verdict
        if not after.passed:
            is_its_own = after.status == "failed" and _same(after.failure, verdict.failure)
            if is_its_own and verdict.status == "blocked":
                return self._named(replace(verdict, status="failed", blocked_by=""), self._start)
            return self._unread(verdict)
        faults = [fault for fault in self._faults if verdict.check in fault.mends]
        faults.sort(key=lambda fault: fault.home != verdict.check)
        if not faults or not (repairs := _repairs(faults)):
            return self._unread(verdict)
        if verdict.status == "blocked" and faults[0].home != verdict.check:
            return replace(verdict, repairs=repairs)
        found = replace(verdict, status="failed", blocked_by="", repairs=repairs)
        return self._with_cause(self._unread(found), faults[0])

    def _carried_forward(self, verdict: Verdict) -> Verdict:
        after = self._after.get(verdict.check)
        if after is None or self.final is None:
            return verdict
        if own := [fault for fault in self._faults if fault.home == verdict.check]:
            return self._charged(verdict, after, own)
        if after.failure and not (verdict.passed and self._passes_untouched(after)):
            return self._still_failing(verdict, after, self.final)
        if verdict.passed:
            return verdict
        homes = [self._before[x.home].title for x in self._faults if verdict.check in x.mends]
        if not homes:
            return verdict
        note = f"It passes once the mistake under “{homes[0]}” is put right, so it keeps its marks."
        return replace(after, carried=True, note=note)

    def _passes_untouched(self, after: Verdict) -> bool:
        """Did only our edit make this scenario fail? That is never charged to the student."""
        probes = self._start.evidence.probes(*parts_of(self._start.evidence.checks[after.check]))
        failed = [x for x in probes if after.failure and x.scenario == after.failure.scenario]
        return not self._start.failing(failed)

    def _charged(self, verdict: Verdict, after: Verdict, own: list[FoundFault]) -> Verdict:
        fault, change = own[0], own[0].changes[0]
        found = replace(verdict, status="failed", blocked_by="", mistake=None)
        if change.unreadable:
            found = replace(found, failure=Failure("", "", "", observed=change.unreadable))
        elif len(self._faults) > 1:
            alone = fault.alone or change.before
            failure = alone.verdicts([verdict.check])[verdict.check].failure
            if failure and not _same(failure, verdict.failure):
                found = replace(found, failure=alone.placed(failure), note=_OTHERS_RIGHT)
        return self._with_cause(
            replace(found, repairs=_repairs(own) if after.passed else ()), fault
        )

    def _still_failing(self, verdict: Verdict, after: Verdict, final: Version) -> Verdict:
        assert after.failure
        if after.failure.observed.error == "SyntaxError":
            homes = [x.home for x in self._faults if x.changes[0].edit.kind is Kind.UNREADABLE]
            cause = next((self._before[home].title for home in homes if home), "")
            return replace(after, status="blocked", blocked_by=cause) if cause else verdict
        is_same = _same(after.failure, verdict.failure)
        failure = verdict.failure if is_same else final.placed(after.failure)
        assert failure
        is_unwritten = after.status == "unwritten" and failure.observed.error != "NameError"
        status = after.status if after.status == "blocked" or is_unwritten else "failed"
        note = "" if is_same or status != "failed" else _OTHERS_RIGHT
        found = self._named(replace(after, status=status, failure=failure, note=note), final)
        if found.mistake and not verdict.passed and self._is_our_doing(found, final):
            return replace(verdict, status="failed", blocked_by="", mistake=None)
        return found

    def _is_our_doing(self, found: Verdict, final: Version) -> bool:
        """Does this mistake show only once we have edited their logic?"""
        is_logic_edited = not all(change.edit.kind.is_slip for change in final.changes)
        return is_logic_edited and self._named(found, self._start).mistake != found.mistake

    def _unread(self, verdict: Verdict) -> Verdict:
        """A class that Python could not read is not missing, and its syntax error is the news."""
        change = self.final.changes[0] if self.final else None
        if not (change and change.unreadable) or verdict.status == "blocked":
            return verdict
        failure = Failure("", "", "", observed=change.unreadable)
        return replace(verdict, status="failed", failure=failure, mistake=change.repair.change)

    def _named(self, verdict: Verdict, version: Version) -> Verdict:
        return replace(verdict, mistake=self._namer(verdict, Subject(version.observe)))

    def _with_cause(self, verdict: Verdict, fault: FoundFault) -> Verdict:
        rule = self._rule_for(verdict, fault)
        return replace(
            verdict, mistake=rule or (verdict.repairs or [fault.changes[0].repair])[0].change
        )

    def _rule_for(self, verdict: Verdict, fault: FoundFault) -> Remark | None:
        """A rule's name stands if its sign is there before the repair, and gone after it."""
        change = fault.changes[0]
        if change.unreadable or not self.final:
            return None
        found = self._named(verdict, fault.alone or change.before).mistake
        is_listed = found and found.id.startswith(f"{verdict.check}-")
        if change.edit.kind.is_slip and not is_listed:
            return None
        return found if found != self._named(verdict, self.final).mistake else None

    def _section_of(self, fault: FoundFault) -> str:
        """The part of the lesson that a rule says this mistake is about."""
        change = fault.changes[0]
        if change.unreadable or change.edit.kind.is_slip:
            return ""
        version = fault.alone or change.before
        verdict = version.verdicts(fault.mends[:1])[fault.mends[0]]
        found = self._named(replace(verdict, status="failed"), version).mistake
        return found.section if found else ""


def _repairs(faults: Sequence[FoundFault]) -> tuple[Repair, ...]:
    """Leaving a method out is no repair. The last change to a line shows them all."""
    changes = [change for fault in faults for change in fault.changes]
    found = {x.repair.lines: x.repair for x in changes if x.edit.kind is not Kind.UNREADABLE}
    return tuple(found.values())


def _same(one: Failure | None, other: Failure | None) -> bool:
    def told(failure: Failure) -> tuple[str, ...]:
        return failure.scenario, failure.was, failure.observed.error, failure.observed.message

    return bool(one and other and told(one) == told(other))
