"""The verdicts that checks give."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from tabletop.engine.observation import Observation, Observer


@dataclass(frozen=True)
class Failure:
    """The first scenario that went wrong. `should` and `was` are ready to show.

    `was` is empty when `observed` is an error. `where` places the difference in a game.
    `kind` tells a rule for mistakes what a procedure found.
    """

    scenario: str
    should: str
    was: str
    expected: Observation = field(default_factory=Observation)
    observed: Observation = field(default_factory=Observation)
    where: str = ""
    kind: Literal["", "borrowed", "never rolls", "never holds"] = ""


@dataclass(frozen=True)
class Finding:
    """A pass if there is no failure. `figure` is a measured chance, and `note` says it in words."""

    failure: Failure | None = None
    note: str = ""
    figure: float | None = None


@dataclass(frozen=True)
class Remark:
    """A mistake by name, or advice that costs no marks. `section` is a lesson's heading."""

    id: str
    title: str
    hint: str
    section: str = ""


Status = Literal["passed", "failed", "unwritten", "blocked"]


@dataclass(frozen=True)
class Verdict:
    """How one check went. `blocked_by` is the title of the check to put right first."""

    check: str
    title: str
    status: Status
    section: str = ""
    failure: Failure | None = None
    blocked_by: str = ""
    mistake: Remark | None = None
    note: str = ""
    figure: float | None = None

    @property
    def passed(self) -> bool:
        return self.status == "passed"


@dataclass
class Subject:
    """An answer under examination. `memo` holds work that several checks share."""

    observe: Observer
    memo: dict[str, Any] = field(default_factory=dict)

    def once(self, key: str, work: Callable[[], Any]) -> Any:
        if key not in self.memo:
            self.memo[key] = work()
        return self.memo[key]
