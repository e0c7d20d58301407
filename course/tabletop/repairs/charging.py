"""Decides which check each mistake belongs to."""

import ast
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tabletop.repairs.code import Text
from tabletop.repairs.kinds import Kind
from tabletop.repairs.versions import Change, Version, texts_in, without
from tabletop.verdicts.checks import Check, Trial

_SPECIAL = {"len": "__len__", "repr": "__repr__ __str__", "str": "__repr__ __str__"}
_SIGNS = {ast.In: "__contains__", ast.NotIn: "__contains__", ast.Eq: "__eq__"}


@dataclass
class FoundFault:
    """One mistake. `mends` are the checks that pass only with its `changes`.

    `alone` is the program with every other mistake put right, where that can be had. `home` is
    the check that pays for it.
    """

    changes: list[Change]
    mends: list[str]
    alone: Version | None
    home: str = ""


def faults_in(
    final: Version, ids: Sequence[str], at_first: set[str], section_of: Callable[[FoundFault], str]
) -> list[FoundFault]:
    """`ids` are the checks that failed at some point, and `at_first` those that passed unedited.

    Each fault is given a check of its own, while they last.
    """
    won = final.passing(ids, confirmed=True)
    faults = []
    for changes in _grouped(final.changes):
        alone = without(final, changes)
        is_readable = not changes[-1].unreadable
        lesser = alone or changes[-1].before
        passed = lesser.passing(ids) if is_readable else at_first
        faults.append(FoundFault(changes, [x for x in ids if x in won and x not in passed], alone))
    taken: set[str] = set()
    for fault in sorted(faults, key=lambda fault: len(fault.mends)):
        if fault.mends:
            fault.home = _paid_by(fault, final, ids, won) or _home(fault, final, taken, section_of)
            taken.add(fault.home)
    return faults


def _grouped(changes: Sequence[Change]) -> list[list[Change]]:
    """Changes to one line are one mistake, and so are those in one method that one check needs."""
    groups: list[list[Change]] = []
    for change in changes:
        group = next((g for g in groups if any(_is_one_mistake(x, change) for x in g)), None)
        if group is None:
            groups.append(group := [])
        group.append(change)
    return groups


def _is_one_mistake(earlier: Change, later: Change) -> bool:
    if earlier.marked & later.marked or earlier.edit.kind is later.edit.kind is Kind.NOT_RAISED:
        return True
    if earlier.unreadable or later.before.changes[-1] is not earlier:
        return False
    is_alike = earlier.edit.kind is later.edit.kind
    in_one_function = _function_of(earlier) == _function_of(later)
    if is_alike and in_one_function and earlier.edit.words == later.edit.words != ():
        return True
    is_near = in_one_function and not earlier.edit.kind.is_slip
    probes = later.before.evidence.trials
    mended = (earlier.before.first_failing(x) and not later.before.first_failing(x) for x in probes)
    return (is_alike or is_near) and not any(mended)


def _paid_by(fault: FoundFault, final: Version, ids: Sequence[str], won: set[str]) -> str:
    """A check that has this mistake to answer for, though it may fail even with the changes."""
    checks, kinds = final.evidence.checks, [change.edit.kind for change in fault.changes]
    if Kind.UNREADABLE in kinds:
        lost = final.verdicts([id_ for id_ in ids if id_ not in won] or ids)
        errors = {id_: v.failure.observed for id_, v in lost.items() if v.failure}
        name = _function_of(fault.changes[0])
        broken = [id_ for id_, seen in errors.items() if seen.error == "SyntaxError"]
        return min(broken, key=lambda x: name not in _looked_at(checks[x]), default="")
    if Kind.TOO_FEW in kinds:
        # If only "yes" rolls, every check fails, but it is the check on replies that is at fault.
        return max(ids, key=lambda x: len(texts_in("\n".join(_shown_by(checks[x])))))
    return ""


def _home(
    fault: FoundFault, final: Version, taken: set[str], section_of: Callable[[FoundFault], str]
) -> str:
    """The first check that runs the faulty line and looks straight at its method."""
    free = [id_ for id_ in fault.mends if id_ not in taken] or fault.mends
    if len(free) == 1 or not isinstance(final.evidence.checks[free[0]].main, Trial):
        return free[0]
    checks, section, name = final.evidence.checks, section_of(fault), _function_of(fault.changes[0])
    lines = {at for change in fault.changes for at in change.marked}
    lines |= {at + 1 for at in lines if re.match(r"\s*(else|@)", final.listing.lines[at].text)}

    def distance(id_: str) -> tuple[bool, ...]:
        check = checks[id_]
        ran = final.lines_run([probe.scenario for probe in final.evidence.probes(check.main)])
        runs_it = any(
            final.origins[n - 1] in lines for each in ran for n in each if n <= len(final.origins)
        )
        return not section or check.section != section, not runs_it, name not in _looked_at(check)

    return min(free, key=distance)


def _function_of(change: Change) -> str:
    """The name, once it is put right, of the method in which a change was made."""
    text = Text(change.before.text)
    is_header = text.line(change.edit.lines[0]).lstrip().startswith("def ")
    if is_header and change.edit.kind in (Kind.MISSPELT, Kind.CAPITAL):
        return change.edit.words[1]
    number = change.edit.lines[0] + text.line(change.edit.lines[0]).lstrip().startswith("@")
    names = re.findall(r"(?m)^\s*def\s+(\w+)", text.text[: text.start_of(number + 1)])
    return str(names[-1]) if names else ""


def _shown_by(check: Check) -> Sequence[str]:
    return check.main.visible if isinstance(check.main, Trial) else ()


def _looked_at(check: Check) -> set[str]:
    """The methods that the last lines of a check's scenarios call."""
    found: set[str] = set()
    for scenario in _shown_by(check):
        for node in ast.walk(ast.parse(scenario).body[-1]):
            if isinstance(node, ast.Attribute):
                found.add(node.attr)
            elif isinstance(node, ast.Name):
                found.update(_SPECIAL.get(node.id, node.id).split())
            elif isinstance(node, ast.Compare):
                found.add(_SIGNS.get(type(node.ops[0]), ""))
    return found
