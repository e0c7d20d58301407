"""Looks for the likeliest edit, or run of edits, that makes one trial pass."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tabletop.engine.bench import Job
from tabletop.engine.observation import STOPPED, Observation
from tabletop.repairs import blocks, conditions, donors, members, names, statements, values
from tabletop.repairs.code import Clues, Code, Edit, Splice, last_line, ordered
from tabletop.repairs.kinds import Kind
from tabletop.repairs.versions import MOST_STEPS, Part, Probe, Version

# These slips raise a TypeError. Where there was none, such an edit could pass only by luck.
_SHOW_AS_ERRORS = (Kind.SPARE_CALL, Kind.SQUARE, Kind.ONE_PAIR, Kind.SPARE_SELF)
# With these, any few cases can be made to pass.
_FIT_ANYTHING = (Kind.CONSTANT, Kind.OFF_BY_ONE, Kind.VALUE, Kind.NO_ENDING, Kind.EMPTY_CASE)
_PLAIN = (Kind.EMPTY_CASE, Kind.NO_ENDING, Kind.COMPARISON, Kind.IN_LOOP, Kind.UNWRITTEN)
_ADDITIONS = (Kind.EMPTY_CASE, Kind.NO_ENDING, Kind.MISSING_STEP)

# Each round tries edits up to a cost: singly, and then in runs. A run starts from so many leads
# at each depth, of at least this worth.
_ROUNDS = [(2.0, (3, 2, 1), 2), (4.8, (2, 1), 2), (9.0, (10, 2), 0)]
_COST_OF_A_LATER_EDIT = 6.0
_FOR_THE_LAST_ROUND = 200_000
_BATCH = 24
_FIRST_STEPS = 1_500
_WITNESSES = 3
_SAMPLE = 14
_MOST_MEASURED = 32
_MOST_CAUGHT_OUT = 5
# Having found an edit that leaves other faults, look this much further for a better one.
_FURTHER_COST, _FURTHER_EDITS, _MOST_RIVALS = 2.5, 300, 6

# The most that an edit costs if it mends a plain slip.
PLAIN_SLIP = 2.0


def edits_of(code: Code) -> list[Edit]:
    """Where two edits give the same text, the likelier one names the change."""
    families = [each.edits for each in (members, names, conditions, values, statements, blocks)]
    edits = (x for family in (*families, blocks.additions, donors.edits) for x in family(code))
    found: dict[Splice, Edit] = {}
    for edit in sorted(edits, key=lambda x: x.cost):
        start, end, new = edit.splice
        is_idle = edit.kind in _SHOW_AS_ERRORS and code.clues.error != "TypeError"
        is_idle |= edit.kind in _FIT_ANYTHING and code.clues.has_few_cases
        is_idle |= code.clues.slips_only and not edit.kind.is_slip
        if code.text[start:end] != new and not is_idle:
            found.setdefault(edit.splice, edit)
    return list(found.values())


class Goal:
    """Gives up when the budget is down to `floor`. No edit may break a check that passes."""

    def __init__(self, start: Version, trial: Part, clues: Clues, floor: float) -> None:
        self._start, self._trial, self._clues, self._floor = start, trial, clues, floor
        self._evidence = evidence = start.evidence
        mains = [check.main for check in evidence.checks.values()]
        self._kept = [main for main in mains if not start.first_failing(main)]
        # The scenarios that last caught an edit out are the likeliest to catch the next.
        self._witnesses: list[Probe] = []
        self._options: dict[tuple[str, bool], list[Edit]] = {}
        self._sizes: dict[str, int] = {}
        self._after: dict[tuple[str, Edit], Version] = {}
        self._seen: dict[tuple[str, Edit, str], Observation] = {}

    def reached(self) -> Version | None:
        rounds = (self._reach(self._start, *each) for each in _ROUNDS)
        if (found := next(filter(None, rounds), None)) or not self._clues.donors:
            return found
        # The longest borrowings are the likeliest to blame a right line, so they come last.
        self._evidence.left = max(self._evidence.left, self._floor + _FOR_THE_LAST_ROUND)
        return self._reach(self._start, math.inf, (), 0)

    @property
    def _probes(self) -> list[Probe]:
        return self._evidence.probes(self._trial)

    def _reach(
        self, version: Version, ceiling: float, widths: Sequence[int], worth: float
    ) -> Version | None:
        if self._evidence.left < self._floor or not (first := version.first_failing(self._trial)):
            return None
        if all(probe.scenario != first.scenario for probe in self._probes):
            return None
        borrows = bool(self._clues.donors) and ceiling >= donors.COST and self._is_plain(version)
        every = self._edits(version, first, borrows)
        edits = [edit for edit in every if edit.cost <= ceiling]
        if borrows:
            every = edits = [
                x for x in every if x.cost <= ceiling or (x.is_borrowed and len(x.lines) < 3)
            ]
        for _ in range(_MOST_CAUGHT_OUT):
            if not (best := self._best(self._passing(version, first, every), len(edits))):
                break
            if not (caught := best.first_failing(self._trial, confirmed=True)):
                return best
            self._caught_by(caught)
        later = min(ceiling, _COST_OF_A_LATER_EDIT)
        for lead in self._leads(version, first, edits, worth)[: widths[0]] if widths else ():
            if found := self._reach(self._then(version, lead), later, widths[1:], worth):
                return found
        return None

    def _is_plain(self, version: Version) -> bool:
        """Lines borrowed on top of a long shot would make another answer of it."""
        made = (change.edit for change in version.changes[len(self._start.changes) :])
        return all(x.kind.is_slip or x.kind in _PLAIN for x in made)

    def _edits(self, version: Version, first: Probe, borrows: bool) -> list[Edit]:
        """Edits of the lines that the failing scenario ran. Those that passes run cost more."""
        if (key := (version.text, borrows)) not in self._options:
            failure = version.failure(first)
            assert failure
            failing = version.failing(self._probes)
            passing = [each for each in self._probes if each not in failing][:4]
            passing += [each for trial in self._kept for each in self._evidence.probes(trial)[-2:]]
            ran, *others = version.lines_run([each.scenario for each in [first, *passing[:12]]])
            cleared = Counter(line for lines in others for line in lines)
            clues = replace(
                self._clues,
                should=failure.should,
                was=failure.was,
                error=failure.observed.error,
                owed_errors=ordered(
                    filter(None, [first.expected.error_class, first.expected.error])
                ),
                donors=self._clues.donors if borrows else (),
            )
            code = Code(version.text, clues, ran)
            found = [*filter(version.allows, edits_of(code))]
            if self._clues.donors and any(
                x.is_unwritten and code.has_run(x.node) for x in code.functions
            ):
                # Any other edit could only go round the function that is not written.
                found = [edit for edit in found if edit.kind is Kind.UNWRITTEN]
            again = [change.edit.kind for change in version.changes]

            def weighed(edit: Edit) -> Edit:
                passes = max(cleared[n] for n in edit.lines[: None if edit.is_borrowed else 1])
                doubt = (passes / max(1, len(others))) ** 0.5
                cost = edit.cost + (2 * doubt if edit.cost > PLAIN_SLIP else 0)
                # A student who has made a slip once may well have made it twice.
                return edit._replace(cost=cost / 2 if edit.kind in again else cost)

            edits = sorted(found, key=lambda edit: cleared[edit.lines[0]])
            edits = sorted(map(weighed, edits), key=lambda edit: edit.cost)
            self._evidence.left -= 15 * len(edits) + 3 * len(version.text)
            self._options[key], self._sizes[version.text] = edits, _usual_size(code)
        return self._options[key]

    def _observe(
        self, version: Version, edits: list[Edit], probes: list[Probe]
    ) -> list[list[Observation]]:
        text, scenarios = version.text, [probe.scenario for probe in probes]
        if new := [x for x in edits if any((text, x, s) not in self._seen for s in scenarios)]:
            is_first = len(probes) == 1
            steps, size = (_FIRST_STEPS, self._sizes[text]) if is_first else (MOST_STEPS // 6, 0)
            job = Job(text, [edit.splice for edit in new], scenarios, steps)
            for edit, tried in zip(new, self._evidence.run(job, size), strict=True):
                keys = ((text, edit, scenario) for scenario in scenarios)
                self._seen.update(zip(keys, tried.observations, strict=True))
        return [[self._seen[text, edit, each] for each in scenarios] for edit in edits]

    def _passing(
        self, version: Version, first: Probe, edits: list[Edit]
    ) -> Iterator[tuple[Edit, Version | None]]:
        """Each edit in turn, with its version if that passes the trial and breaks nothing."""
        for start in range(0, len(edits), _BATCH):
            if self._evidence.left < self._floor:
                return
            batch = edits[start : start + _BATCH]
            for edit, (seen,) in zip(batch, self._observe(version, batch, [first]), strict=True):
                is_worth_a_look = not differ(first, seen) and self._evidence.left > self._floor
                yield edit, self._looked_at(version, edit) if is_worth_a_look else None

    def _looked_at(self, version: Version, edit: Edit) -> Version | None:
        witnesses = self._witnesses[:_WITNESSES]
        for probes in filter(None, (witnesses, self._probes)):
            (seen,) = self._observe(version, [edit], [*probes, probes[0]][: max(2, len(probes))])
            if caught := next(
                (p for p, s in zip(probes, seen, strict=False) if differ(p, s)), None
            ):
                return self._caught_by(caught)
        edited = self._then(version, edit)
        for trial in [self._trial, *self._kept]:
            if caught := edited.first_failing(trial):
                return self._caught_by(caught)
        if self._clues.donors and self._goes_round(edited):
            return None
        if all(change.edit.kind.is_slip for change in edited.changes[len(self._start.changes) :]):
            return edited
        # A change of logic that spoils any scenario is more likely to hide the fault than mend it.
        for trial in self._evidence.trials:
            for probe in edited.failing(self._evidence.probes(trial)):
                if not self._start.failure(probe):
                    return self._caught_by(probe)
        return edited

    def _goes_round(self, edited: Version) -> bool:
        """New lines that leave some of the student's unused have not found the fault in those."""
        changes = edited.changes[len(self._start.changes) :]
        if not any(x.edit.is_borrowed or x.edit.kind in _ADDITIONS for x in changes):
            return False
        scenarios = [probe.scenario for probe in self._probes[: 2 * _SAMPLE]]
        before, after = (
            {each.origins[n - 1] for lines in each.lines_run(scenarios) for n in lines}
            for each in (self._start, edited)
        )
        return bool(before.difference(after, *(change.marked for change in changes)))

    def _caught_by(self, probe: Probe) -> Version | None:
        self._witnesses = [probe, *(each for each in self._witnesses if each is not probe)]
        return None

    def _then(self, version: Version, edit: Edit) -> Version:
        if (version.text, edit) not in self._after:
            self._after[version.text, edit] = version.then(edit)
        return self._after[version.text, edit]

    def _best(self, tried: Iterator[tuple[Edit, Version | None]], most: int) -> Version | None:
        """Of the first few that pass, the one that leaves least wrong. One must be in `most`."""
        rivals: list[tuple[int, Version]] = []
        last_cost, last_count = float("inf"), most - 1
        for count, (edit, version) in enumerate(tried):
            if count > last_count or len(rivals) == _MOST_RIVALS:
                break
            if version and edit.cost <= last_cost:
                wrong = version.failing(self._evidence.probes())
                seen = version.observe([probe.scenario for probe in wrong])
                if all(each.error == "NotImplementedError" for each in seen):
                    return version
                if not rivals:
                    last_cost, last_count = edit.cost + _FURTHER_COST, count + _FURTHER_EDITS
                rivals.append((len(wrong), version))
        return min(rivals, key=lambda rival: rival[0])[1] if rivals else None

    def _leads(self, version: Version, first: Probe, edits: list[Edit], least: float) -> list[Edit]:
        """The edits that get somewhere: more scenarios pass, or an error gives way."""
        (now,) = version.observe([first.scenario])
        sample = [*self._probes[:_SAMPLE], *self._probes[_SAMPLE:][-3:]]
        wrong = version.failing(sample)
        leads: dict[str, tuple[float, Edit]] = {}
        measured = 0
        for edit in edits:
            seen = self._seen.get((version.text, edit, first.scenario))
            if seen is None or seen.error in ("SyntaxError", STOPPED) or alike(seen, now):
                continue
            outcome = repr((seen.value, seen.error, seen.message, seen.function))
            worth = worth_of_a_step(first, now, seen, edit) if differ(first, seen) else 2
            if worth == 2 and not (now.error and differ(first, seen)):
                if (measured := measured + 1) > _MOST_MEASURED or self._evidence.left < self._floor:
                    continue
                (every,) = self._observe(version, [edit], sample)
                still = [p for p, s in zip(sample, every, strict=True) if differ(p, s)]
                is_harmless = all(probe in wrong for probe in still)
                outcome += repr([probe.scenario for probe in still])
                worth = max(0, 2 * is_harmless + 3 * (len(wrong) - len(still)) / max(1, len(wrong)))
            if worth >= least and edit.cost - worth < leads.get(outcome, (9,))[0]:
                leads[outcome] = edit.cost - worth, edit
        return [edit for _, edit in sorted(leads.values(), key=lambda lead: lead[0])]


def _usual_size(code: Code) -> int:
    """How many characters an edit needs compiled. A long function has more edits than a short."""
    sizes = [code.end_of(last_line(f.node)) - code.start_of(f.node.lineno) for f in code.in_play]
    return sum(size * size for size in sizes) // max(1, 2 * sum(sizes))


def worth_of_a_step(probe: Probe, now: Observation, seen: Observation, edit: Edit) -> float:
    """For an edit after which the scenario still fails, but in another way."""
    if now.error:
        return 2 if edit.kind.is_slip and edit.cost <= PLAIN_SLIP else 1 if edit.cost < 4 else 0
    if seen.error:
        return -1
    before, after = (_wrong_parts(probe, each) for each in (now, seen))
    is_news = now.value is None and edit.kind.is_slip
    return 2 if is_news or (after and after < before) else 0


def _wrong_parts(probe: Probe, seen: Observation) -> set[int]:
    owed = probe.expected.value
    if not (
        isinstance(owed, list) and isinstance(seen.value, list) and len(owed) == len(seen.value)
    ):
        return set()
    return {n for n, part in enumerate(owed) if part != seen.value[n]}


def differ(probe: Probe, seen: Observation) -> bool:
    return bool(seen.error and not probe.expected.error) or probe.failure(seen) is not None


def alike(one: Observation, other: Observation) -> bool:
    return one[:5] == other[:5] and one.function == other.function
