"""Repairs one failing check after another, until none is left or the budget is spent."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tabletop.engine.observation import Observation
from tabletop.repairs import syntax
from tabletop.repairs.code import UNREADABLE, Clues, Code, Edit, Text, parsed
from tabletop.repairs.goal import Goal
from tabletop.repairs.kinds import Kind
from tabletop.repairs.versions import Change, Part, Probe, Version, parts_of, without
from tabletop.verdicts.model import Verdict

_MOST_CHANGES = 8

_MOST_ERRORS = 5
_MOST_READINGS = 8
_MOST_WAYS_ON = 2


def repaired(start: Version, targets: Sequence[str], clues: Clues) -> Version:
    """`start`, with what changes were found for the checks `targets`. Each of them is needed."""
    version, evidence = start, start.evidence
    attempts: Counter[str] = Counter()
    given_up: set[str] = set()
    while len(version.changes) < _MOST_CHANGES:
        verdicts = version.verdicts(targets)
        if version.changes and not _open(version, verdicts, given_up, clues):
            verdicts = version.verdicts(touched(start, version, targets), confirmed=True)
        if evidence.left < 0 or not (waiting := _open(version, verdicts, given_up, clues)):
            break
        target = min(waiting, key=lambda id_: attempts[id_])
        floor = evidence.left * 0.35 if len(waiting) > 1 else 0
        goals = (Goal(version, x, clues, floor) for x in _trials(version, verdicts, target))
        if found := next(filter(None, (goal.reached() for goal in goals)), None):
            version, given_up = found, {id_ for id_ in given_up if attempts[id_] > 1}
        else:
            attempts[target] += 1
            given_up.add(target)
    return _pared(version, touched(start, version, targets))


def touched(start: Version, version: Version, targets: Sequence[str]) -> list[str]:
    """The checks that failed at some point. The others passed before, and are left alone."""
    if any(change.unreadable for change in version.changes):
        return list(targets)
    versions = [start, *(change.before for change in version.changes), version]
    always = set.intersection(*(each.passing(targets) for each in versions))
    return [id_ for id_ in targets if id_ not in always]


def _open(
    version: Version, verdicts: dict[str, Verdict], given_up: set[str], clues: Clues
) -> list[str]:
    """The failing checks in which a repair could be honest.

    Where a scenario runs through a method that is unwritten, or that failed an earlier check and
    could not be repaired, an edit could only go round that method, and would blame a right line.
    """
    failing = {id_: v for id_, v in verdicts.items() if v.failure and id_ not in given_up}
    failing = {id_: v for id_, v in failing.items() if not _is_unreadable(v)}
    if not failing:
        return []
    functions = Code(version.text, clues).functions
    unwritten = {each.node.lineno for each in functions if each.is_unwritten and not clues.donors}
    heads = {each.node.lineno for each in functions if each.name != "__init__"}

    def ran(verdict: Verdict) -> frozenset[int]:
        return version.lines_run([verdict.failure.scenario])[0] if verdict.failure else frozenset()

    def is_in_the_way(root: Verdict, verdict: Verdict) -> bool:
        if root.title != verdict.blocked_by or root.check in failing:
            return False
        errors = {each.failure.observed.message for each in (root, verdict) if each.failure}
        return (len(errors) == 1 and errors != {""}) or bool(ran(root) & ran(verdict) & heads)

    return [
        id_
        for id_, verdict in failing.items()
        if not ran(verdict) & unwritten
        if not any(is_in_the_way(root, verdict) for root in verdicts.values())
    ]


def _is_unreadable(verdict: Verdict) -> bool:
    return bool(verdict.failure and verdict.failure.observed.error == "SyntaxError")


def _trials(version: Version, verdicts: dict[str, Verdict], target: str) -> Iterator[Part]:
    """The trial that failed; then its stand-ins, if another check's fault may be in its way."""
    check, failure = version.evidence.checks[target], verdicts[target].failure
    probes: list[Probe | None] = [version.first_failing(trial) for trial in parts_of(check)]
    yield next(probe.trial for probe in probes if probe and version.failure(probe) is failure)
    if any(each.status == "failed" for id_, each in verdicts.items() if id_ != target):
        yield from (trial for trial in check.fallbacks if version.first_failing(trial))


def _pared(version: Version, ids: Sequence[str]) -> Version:
    """Without the changes that no check needs in order to pass."""
    for change in reversed(version.changes):
        lesser = without(version, [change])
        won = version.passing(ids, confirmed=True)
        if lesser and all(won <= lesser.passing(ids, confirmed) for confirmed in (False, True)):
            version = lesser
    return version


def readable(version: Version, errors: int = 0) -> Version | None:
    """The reading that does best. A method that no edit makes readable is left out."""
    if not (at := syntax.error_line(version.text)):
        return version.trimmed()
    if errors == _MOST_ERRORS:
        return None
    text, evidence = Text(version.text), version.evidence
    readings: list[Version] = []
    ways_on: list[Edit] = []
    tried = {text.text}
    for edit in sorted(syntax.edits(text, at), key=lambda edit: edit.cost):
        if len(readings) == _MOST_READINGS or evidence.left < 0:
            break
        if (edited := edit.applied_to(text.text)) in tried:
            continue
        tried.add(edited)
        evidence.left -= len(edited) / 4
        if not (now := syntax.error_line(edited)):
            readings.append(_after(version, edit, at).trimmed())
            if edit.kind is Kind.COLON or not _faults(readings[-1]):
                return readings[-1]
        elif now > max(at, text.number_at(edit.splice[1])) or (now != at and _parses(edited)):
            ways_on.append(edit)
    for edit in ways_on[: 1 if ways_on[:1] and ways_on[0].cost == 1 else _MOST_WAYS_ON]:
        if found := readable(_after(version, edit, at), errors + 1):
            readings.append(found)
    kinds = [[change.edit.kind for change in x.changes[len(version.changes) :]] for x in readings]
    if all(Kind.UNREADABLE in each for each in kinds) and (gone := syntax.leaving_out(text, at)):
        readings += filter(None, [readable(_after(version, gone, at), errors + 1)])
    return min(readings, key=lambda each: (_faults(each), len(each.changes)), default=None)


def _after(version: Version, edit: Edit, at: int) -> Version:
    line = version.listing.lines[version.origins[at - 1]]
    message = syntax.error_in(version.text)[1]
    seen = Observation(None, "", "SyntaxError", message, 0, line.text.strip()[:300], line.number)
    return version.then(edit, Change(edit, version, seen))


def _faults(version: Version) -> int:
    return len(version.failing(version.evidence.probes()))


def _parses(text: str) -> bool:
    """Some errors, such as a `return` outside a function, are found only once all else is read."""
    with suppress(*UNREADABLE):
        return bool(parsed(text))
    return False
