"""Judges a student's tests of `fives`: they pass on right versions, and catch faulty ones."""

import ast
import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from tabletop.engine.observation import Observation
from tabletop.exercises.test_fives import builds, probe
from tabletop.verdicts.model import Failure, Finding, Subject

# For each kind of fault, its suspects, each with a hint towards it.
SUSPECTS = {
    "ordinary": {
        "Ash": "Think about which tile `draw` gives.",
        "Birch": "Not every `count` should score.",
    },
    "boundary": {
        "Cedar": "Something happens when the pile gets small.",
        "Elm": "There is one score at which `won` changes.",
    },
    "memory": {
        "Hazel": "One `count` is not enough to show this one up.",
        "Larch": "A call can give the right answer and still do damage. Look again afterwards.",
    },
    "sharing": {
        "Maple": "What happens to the things that you gave it?",
        "Rowan": "It behaves well as long as it is alone.",
    },
}
HINTS = {name: hint for kind in SUSPECTS.values() for name, hint in kind.items()}
_ALWAYS_WRONG = "always_wrong"
_PROBE = f"{inspect.getsource(probe)}\ntheirs = students_globals(globals(), 'test_fives')"


@dataclass
class LineUp:
    """`caught` gives the first test that caught each suspect. A test in `unsound` catches none."""

    tests: list[str] = field(default_factory=list)
    caught: dict[str, str] = field(default_factory=dict)
    unsound: dict[str, Observation] = field(default_factory=dict)
    cut_short: list[str] = field(default_factory=list)

    @property
    def remarks(self) -> list[str]:
        return [
            f"`{name}` is judged here only up to `draw_for`, and whole in grading. "
            "`run_tests()` tries it on the class that you have mended."
            for name in self.cut_short
        ]

    @property
    def first_unsound(self) -> Failure | None:
        for name, seen in self.unsound.items():
            return Failure(f"{name}()", "a pass, on a right fives", "", observed=seen)
        return None


def line_up(subject: Subject, more: str = "", others: Sequence[str] = ()) -> LineUp:
    """`more` is the source of further suspects, which are called `others`."""
    found: LineUp = subject.once("line-up", partial(_hold_line_up, subject, more, others))
    return found


def pass_on_right_versions(subject: Subject, more: str = "", others: Sequence[str] = ()) -> Finding:
    found = line_up(subject, more, others)
    if found.first_unsound:
        return Finding(found.first_unsound)
    if not found.caught:
        was = "a pass, even on a fives that gives only wrong answers" if found.tests else "no test"
        failure = Failure("run_tests()", "a test that asserts something of fives", was)
        return Finding(failure, "\n".join(found.remarks))
    return Finding(note="\n".join(found.remarks))


def catch(
    subject: Subject,
    kind: str,
    more: str = "",
    others: Sequence[str] = (),
    wanted: Sequence[str] = (),
) -> Finding:
    """Each suspect of this kind, and each of the `others` that is `wanted`, earns its share."""
    found, names = line_up(subject, more, others), [*SUSPECTS[kind], *wanted]
    free = [name for name in names if name not in found.caught]
    if not free:
        return Finding()
    if not found.caught and found.first_unsound:
        return Finding(found.first_unsound)
    notes = [f"{name} is still free. {HINTS[name]}" for name in free if name in HINTS]
    if unseen := [name for name in free if name not in HINTS]:
        faults = {name: source for name, source in _descriptions(more).items() if name in unseen}
        notes += [f"A further suspect got away. {fault}" for fault in faults.values()]
    if found.unsound:
        notes.append(
            f"A test that fails on a right `fives` catches nobody: {', '.join(found.unsound)}."
        )
    caught = len(names) - len(free)
    failure = Failure("", f"{len(names)} suspects caught", f"{caught} caught")
    return Finding(failure, note="\n".join(notes + found.remarks), share=caught / len(names))


def _descriptions(source: str) -> dict[str, str]:
    classes = [node for node in ast.parse(source).body if isinstance(node, ast.ClassDef)]
    return {node.name: ast.get_docstring(node) or "" for node in classes}


def _hold_line_up(subject: Subject, more: str, others: Sequence[str]) -> LineUp:
    (listed,) = subject.observe([f"{_PROBE}\ntests_in(theirs)"])
    found = LineUp([str(name) for name in listed.value or ()])
    suspects = [_ALWAYS_WRONG, *HINTS, *others]
    start = f"{inspect.getsource(builds)}\n{more}\n{_PROBE}"
    for name in found.tests:
        (seen,) = subject.observe([f"{start}\ncatches(theirs, {name!r}, globals(), {suspects})"])
        if seen.error:
            found.unsound[name] = seen
        else:
            caught, is_cut_short = seen.value
            found.caught = dict.fromkeys(map(str, caught), name) | found.caught
            found.cut_short += [name] if is_cut_short else []
    return found
