"""A failure under diagnosis. A sign is what the answer does, so its style makes no difference."""

from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from tabletop.checks.model import Failure, Remark, Subject, exercise_of
from tabletop.engine.observation import STOPPED, Observation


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


@dataclass(frozen=True)
class Mistake:
    """`checks` are patterns for the ids of the checks whose failure it can explain."""

    id: str
    checks: str
    title: str
    hint: str
    sign: Callable[[Case], object]
    section: str = ""

    @property
    def remark(self) -> Remark:
        return Remark(self.id, self.title, self.hint, self.section)

    def concerns(self, check: str) -> bool:
        return any(fnmatchcase(check, pattern) for pattern in self.checks.split())
