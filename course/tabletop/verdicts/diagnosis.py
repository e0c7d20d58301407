"""Names the mistake behind a failure. A sign is what the answer does, whatever its style."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from tabletop.engine.guard import PrintedTooMuch, RanTooLong
from tabletop.engine.observation import STOPPED, Observation
from tabletop.verdicts.checks import Check, exercise_of
from tabletop.verdicts.model import Failure, Remark, Subject, Verdict


class NoEvidence(Exception):
    """A probe raised or had to be stopped, so it shows nothing either way."""


def probed(subject: Subject, scenario: str) -> Observation:
    """Run one more scenario, once. After a hang there are no more, since each would cost time."""
    if subject.memo.get("hangs"):
        raise NoEvidence
    seen: Observation = subject.once(scenario, lambda: subject.observe([scenario])[0])
    subject.memo["hangs"] = seen.error == STOPPED
    return seen


@dataclass(frozen=True)
class Case:
    check: str
    failure: Failure
    subject: Subject
    guide: "Guide"

    @property
    def exercise(self) -> str:
        return exercise_of(self.check)

    @property
    def seen(self) -> Observation:
        return self.failure.observed

    def raised(self, error: str, *words: str) -> bool:
        """Was the failure this error, with these words in its message?"""
        return self.seen.error == error and all(word in self.seen.message for word in words)

    def probe(self, *lines: str) -> Observation:
        if self.seen.error == STOPPED:
            raise NoEvidence
        return probed(self.subject, "\n".join(lines))

    def value(self, *lines: str) -> Any:
        """The value of the last line, as plain data."""
        if (seen := self.probe(*lines)).error:
            raise NoEvidence
        return seen.value

    def holds(self, *lines: str) -> bool:
        return self.value(*lines) is True


Sign = Callable[[Case], object]


@dataclass(frozen=True)
class Mistake:
    """`checks` are patterns for the ids of the checks whose failure it can explain."""

    remark: Remark
    checks: str
    sign: Sign

    def concerns(self, check: str) -> bool:
        return any(fnmatchcase(check, pattern) for pattern in self.checks.split())


class Advice(NamedTuple):
    """Given when `check` passes, and `scenario` is true. It never costs a mark."""

    check: str
    scenario: str
    remark: Remark
    or_raises: bool = False


@dataclass(frozen=True)
class Guide:
    """What is known of one exercise's mistakes. The first whose sign is seen is named."""

    advice: Sequence[Advice] = ()
    mistakes: list[Mistake] = field(default_factory=list)

    def mistake(self, checks: str, title: str, section: str = "") -> Callable[[Sign], Mistake]:
        """Decorates a sign. Its name is the mistake's id, and its docstring the student's hint."""
        return lambda sign: self._add(Remark(_id(sign), title, "", section), checks, sign)

    def as_in(self, other: "Guide", checks: str) -> Callable[[Sign], Mistake]:
        """Decorates a sign of the mistake that has the same name in `other`."""
        remarks = {each.remark.id: each.remark for each in other.mistakes}
        return lambda sign: self._add(remarks[_id(sign)], checks, sign)

    def _add(self, remark: Remark, checks: str, sign: Sign) -> Mistake:
        self.mistakes.append(
            Mistake(replace(remark, hint=sign.__doc__ or remark.hint), checks, sign)
        )
        return self.mistakes[-1]

    def advise(self, verdicts: Sequence[Verdict], subject: Subject) -> list[Remark]:
        passed = {verdict.check for verdict in verdicts if verdict.passed}
        remarks = []
        for check, scenario, remark, or_raises in self.advice:
            with suppress(NoEvidence):
                seen = probed(subject, scenario) if check in passed else Observation()
                if seen.value or (or_raises and seen.error):
                    remarks.append(remark)
        return remarks


def _id(sign: Sign) -> str:
    return sign.__name__.replace("_", "-")


def named(
    verdict: Verdict, subject: Subject, guide: Guide, mistakes: Sequence[Mistake]
) -> Remark | None:
    """The first of these mistakes whose sign is seen."""
    if verdict.failure:
        case = Case(verdict.check, verdict.failure, subject, guide)
        for mistake in mistakes:
            with suppress(NoEvidence):
                if mistake.concerns(verdict.check) and mistake.sign(case):
                    return mistake.remark
    return None


def own_mistake(check: Check, subject: Subject) -> Remark | None:
    """The first whose scenario is true. Its first sentence is the title, and the rest the hint."""
    for number, (sign, words) in enumerate(check.mistakes.items(), 1):
        with suppress(NoEvidence):
            if probed(subject, sign).value is True:
                title, *hint = re.split(r"\.(?:\s+|$)", words.strip(), maxsplit=1)
                return Remark(f"{check.id}-{number}", title, "".join(hint))
    return None


PYTHON_SLIPS = Guide()


@PYTHON_SLIPS.mistake("domino-* hand-* board-* game-* pig-*", "A loop never ends")
def endless_loop(case: Case) -> object:
    """Look at what should end the loop. Does something inside it change that, every time round?"""
    reasons = RanTooLong.reason, PrintedTooMuch.reason
    return case.seen.error == STOPPED and case.seen.message in reasons


@PYTHON_SLIPS.mistake("domino_player-* pig_strategy-*", "The answer is printed, not returned")
def print_for_return(case: Case) -> object:
    """`print` shows a value to a person. Only `return` hands it to the code that asked."""
    return case.seen.printed.strip() and case.seen.value is None and not case.seen.error


@PYTHON_SLIPS.mistake("*-repr", "There is a `__str__` but no `__repr__`")
def str_without_repr(case: Case) -> object:
    """A notebook and a list both use `__repr__`. Write that one: `str` and `print` use it too."""
    return case.holds(
        f"own = vars({case.exercise})",
        "'__str__' in own and not any('repr' in name for name in own)",
    )
