"""The verdicts that checks give."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from tabletop.engine.observation import Observation, Observer


@dataclass(frozen=True)
class Failure:
    """The first scenario that went wrong. `should` and `was` are ready to show.

    `was` is empty when `observed` is an error. `where` places the difference in a game.
    `kind` tells a rule for mistakes what a procedure found. Where a scenario ends in `a, b, c`,
    `parts` has each one's label, what it should be, what it was, and whether those differ.
    """

    scenario: str
    should: str
    was: str
    expected: Observation = field(default_factory=Observation)
    observed: Observation = field(default_factory=Observation)
    where: str = ""
    kind: Literal["", "borrowed", "never rolls", "never holds"] = ""
    parts: tuple[tuple[str, str, str, bool], ...] = ()


@dataclass(frozen=True)
class Finding:
    """A pass if there is no failure. `figure` is a measured chance, and `note` says it in words.

    A failure still earns `share` of the marks. `notice` tells the instructor, and holds no mark.
    """

    failure: Failure | None = None
    note: str = ""
    figure: float | None = None
    share: float = 0.0
    notice: str = ""


@dataclass(frozen=True)
class Remark:
    """A mistake by name, or advice that costs no marks. `section` is a lesson's heading."""

    id: str
    title: str
    hint: str
    section: str = ""


@dataclass(frozen=True)
class Line:
    """One of the student's own lines, numbered within its cell. A repair changes `marked` ones."""

    number: int
    text: str
    marked: bool = False


@dataclass(frozen=True)
class Repair:
    """A small change to the student's code, after which a failed check was seen to pass.

    `change` names the kind of change, and its hint gives no logic away. `lines` are the place,
    with a little of what is round it. `corrected` is those lines after the change, which only
    the feedback page shows. `notebook` is set when they are in an earlier lesson.
    """

    change: Remark
    lines: tuple[Line, ...]
    corrected: tuple[str, ...] = ()
    notebook: str = ""


Status = Literal["passed", "failed", "unwritten", "blocked"]


@dataclass(frozen=True)
class Verdict:
    """How one check went. `blocked_by` is the title of the check to put right first.

    `repairs` together make it pass. A pass that is `carried` was seen only once a mistake had
    been put right which another check has paid for.
    """

    check: str
    title: str
    status: Status
    section: str = ""
    failure: Failure | None = None
    blocked_by: str = ""
    mistake: Remark | None = None
    note: str = ""
    figure: float | None = None
    repairs: tuple[Repair, ...] = ()
    carried: bool = False
    share: float = 0.0
    notice: str = ""

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def proved(self) -> bool:
        """Was a change to `lines` seen to make this check pass?"""
        return bool(self.repairs)

    @property
    def cause(self) -> str | None:
        """The mistake in words, if it is known."""
        named = [self.mistake.title] if self.mistake else []
        hints = [*dict.fromkeys(repair.change.hint for repair in self.repairs)]
        only_the_repairs = self.repairs and self.mistake == self.repairs[0].change
        return " ".join(hints if only_the_repairs else named or hints) or None

    @property
    def lines(self) -> list[str]:
        """The student's own lines that they are sent to: a repair's, or else an error's."""
        marked = [line.text.strip() for each in self.repairs for line in each.lines if line.marked]
        raised = self.failure.observed.line if self.failure and self.status == "failed" else ""
        return marked or ([raised] if raised else [])


@dataclass
class Subject:
    """An answer under examination. `memo` holds work that several checks share."""

    observe: Observer
    memo: dict[str, Any] = field(default_factory=dict)
    student: str = ""

    def once(self, key: str, work: Callable[[], Any]) -> Any:
        if key not in self.memo:
            self.memo[key] = work()
        return self.memo[key]
