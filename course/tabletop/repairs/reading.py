"""Edits a program until Python can read it."""

from contextlib import suppress

from tabletop.engine.observation import Observation
from tabletop.repairs import syntax
from tabletop.repairs.code import UNREADABLE, parsed
from tabletop.repairs.kinds import Kind
from tabletop.repairs.text import Edit, Text
from tabletop.repairs.versions import Change, Version

_MOST_ERRORS = 5
_MOST_READINGS = 8
_MOST_WAYS_ON = 2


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
