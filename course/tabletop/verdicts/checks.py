"""What a check asks of an answer, and the visible checks as they are recorded in the kit."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Self

from tabletop.engine.observation import Observation, Observer

_FEW = 160


def exercise_of(check_id: str) -> str:
    return check_id.partition("-")[0]


@dataclass(frozen=True)
class Trial:
    """Scenarios on which an answer must agree with the reference, shortest first.

    Numbers may differ by the share `tolerance`. With `exact`, types must match too, so that a
    tuple does not pass for a list.

    `compare` names a rule in `tabletop.verdicts.compare`. `when` is the id of the check on
    which a fallback or an extra depends; an extra may name several, with spaces between.
    """

    visible: Sequence[str] = ()
    hidden: Sequence[str] = ()
    compare: str = "equal"
    when: str = ""
    exact: bool = False
    tolerance: float = 1e-9

    def __post_init__(self) -> None:
        for scenarios in (self.visible, self.hidden):
            if isinstance(scenarios, str) or not isinstance(scenarios, Sequence):
                raise TypeError('a Trial takes lists of scenarios, as in Trial(["f(1)", "f(2)"])')
        if not 0 <= self.tolerance < 1:
            raise ValueError("a tolerance is a share from 0 to below 1, such as 0.01 for 1%")

    @cached_property
    def batches(self) -> list[Sequence[str]]:
        """A few hidden scenarios go with the visible ones. Many wait until those have passed."""
        together = len(self.hidden) <= _FEW
        batches = [[*self.visible, *self.hidden]] if together else [self.visible, self.hidden]
        return [each for each in batches if each]

    def without_hidden(self) -> Self:
        return replace(self, hidden=())


@dataclass(frozen=True)
class Procedure:
    """Judging by a function, for work that has no single right answer.

    `target` is `module:function`, in the kit. It is called with a `Subject` and the
    `visible` keyword arguments, which `hidden` overrides in grading, and gives a `Finding`.
    """

    target: str
    visible: Mapping[str, Any] = field(default_factory=dict)
    hidden: Mapping[str, Any] = field(default_factory=dict)

    def without_hidden(self) -> Self:
        return type(self)(self.target, self.visible)


@dataclass(frozen=True)
class Check:
    """One test cell. Its id is `<exercise>-<what it checks>`, and its title a sentence.

    So that one mistake is charged once:
    - `fallbacks` prove the same thing by other methods. One is tried when `main` fails, if
      the `main` of its `when` check fails too (or always, without a `when`).
    - `follow_ups` are pairs: if the first trial passes, the second counts as part of `main`.
    - `extras` must pass as well, but only if their `when` check passes. These form no cycle.
    - `needs` are the checks whose failure is reported as the cause of this one's.

    `section` is the heading of the lesson's section that teaches it. `mistakes` maps a scenario
    that is True of answers with some mistake to what their writers are told.
    """

    id: str
    title: str
    main: Trial | Procedure
    section: str = ""
    needs: Sequence[str] = ()
    fallbacks: Sequence[Trial] = ()
    extras: Sequence[Trial] = ()
    follow_ups: Sequence[tuple[Trial, Trial]] = ()
    mistakes: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.main, Trial | Procedure):
            raise TypeError(
                f"the check {self.id} needs a Trial, as in Trial([...]), after its title"
            )
        if isinstance(self.needs, str) or not isinstance(self.mistakes, Mapping):
            raise TypeError(
                f"in the check {self.id}, `needs` is a list and `mistakes` a dictionary"
            )

    @property
    def exercise(self) -> str:
        return exercise_of(self.id)

    @property
    def trials(self) -> list[Trial]:
        parts = [self.main, *self.fallbacks, *self.extras, *chain(*self.follow_ups)]
        return [part for part in parts if isinstance(part, Trial)]

    def may_use(self, name: str) -> bool:
        """So that one class of an answer can be checked before the next is written."""
        text = "\n".join(scenario for trial in self.trials for scenario in trial.visible)
        return not self.trials or name in re.findall(r"\w+", text)


def may_remember(checks: Sequence[Check]) -> bool:
    """A procedure may play a whole match, so the answer keeps what it learns on the way."""
    return any(isinstance(check.main, Procedure) for check in checks)


@dataclass(frozen=True)
class Recording:
    """One exercise's visible checks. `uses` are the earlier exercises that it is built on.

    `names` are what its scenarios call, which is usually just the exercise's own name.
    """

    uses: Sequence[str]
    checks: Sequence[Check]
    expected: dict[str, Observation]
    names: tuple[str, ...]

    @classmethod
    def make(
        cls,
        names: tuple[str, ...],
        uses: Sequence[str],
        checks: Sequence[Check],
        reference: Observer,
    ) -> Self:
        """Record the visible part of these checks, and nothing of the hidden part."""
        visible = [visible_part(check) for check in checks]
        expected: dict[str, Observation] = {}
        # A trial at a time, as a student runs them, so that `random` gives the same numbers.
        for trial in (trial for check in visible for trial in check.trials):
            expected |= zip(trial.visible, reference(trial.visible), strict=True)
        return cls(uses, visible, expected, names)

    @classmethod
    def read(cls, path: Path) -> Self:
        stored = json.loads(path.read_text(encoding="utf-8"))
        expected = {scenario: Observation(*seen) for scenario, seen in stored["expected"].items()}
        names = tuple(stored.get("names", [path.parent.name]))
        return cls(stored["uses"], [_check(each) for each in stored["checks"]], expected, names)

    def as_json(self) -> str:
        # An observation's last two fields describe only an error.
        short = {text: seen if seen.error else seen[:-2] for text, seen in self.expected.items()}
        return json.dumps(asdict(self) | {"expected": short}, indent=1, ensure_ascii=False) + "\n"

    def reference(self, scenarios: Sequence[str]) -> list[Observation]:
        return [self.expected[scenario] for scenario in scenarios]


def visible_part(check: Check) -> Check:
    return replace(
        check,
        main=check.main.without_hidden(),
        fallbacks=[trial.without_hidden() for trial in check.fallbacks if trial.visible],
        extras=[trial.without_hidden() for trial in check.extras if trial.visible],
        follow_ups=[(a.without_hidden(), b.without_hidden()) for a, b in check.follow_ups],
    )


def _check(stored: dict[str, Any]) -> Check:
    main = stored["main"]
    parts: dict[str, Any] = {
        "main": Procedure(**main) if "target" in main else Trial(**main),
        "fallbacks": [Trial(**trial) for trial in stored["fallbacks"]],
        "extras": [Trial(**trial) for trial in stored["extras"]],
        "follow_ups": [(Trial(**a), Trial(**b)) for a, b in stored["follow_ups"]],
    }
    return Check(**(stored | parts))
