"""The visible checks as files in the kit, with what the reference showed for each scenario."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from tabletop.engine.observation import Observation, Observer
from tabletop.verdicts.checks import Check, Procedure, Trial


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
        visible = [_visible_part(check) for check in checks]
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
        return json.dumps(asdict(self), indent=1, ensure_ascii=False) + "\n"

    def reference(self, scenarios: Sequence[str]) -> list[Observation]:
        return [self.expected[scenario] for scenario in scenarios]


def _visible_part(check: Check) -> Check:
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
