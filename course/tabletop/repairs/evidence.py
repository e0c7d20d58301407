"""The scenarios on which edits are tried, and the work that may still be spent on them."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tabletop.engine.bench import Job, Tried, Workbench
from tabletop.engine.observation import Observation, Observer
from tabletop.repairs.code import Clues, ordered
from tabletop.verdicts.checks import Check, Trial
from tabletop.verdicts.compare import failure_of
from tabletop.verdicts.model import Failure

# Runs a whole trial, hidden scenarios and all, on a program that is loaded in the usual way.
Confirm = Callable[[str, Trial], Failure | None]

_FEW_HIDDEN = 120
_NOT_RUN = Observation(error="SyntaxError")


class Probe(NamedTuple):
    scenario: str
    trial: Trial
    expected: Observation

    def failure(self, seen: Observation) -> Failure | None:
        if seen == self.expected and not self.trial.exact:
            return None
        return failure_of(self.scenario, self.trial, self.expected, seen)


class Evidence:
    """Starts with the visible scenarios, and gains each hidden one that catches an edit out.

    `left` is the budget, in units of about a microsecond's work. They are counted from the sizes
    of what is compiled and run, and from loops' turns, so they are the same on any machine.
    """

    def __init__(
        self,
        checks: Sequence[Check],
        reference: Observer,
        workbench: Workbench,
        budget: int,
        confirm: Confirm | None = None,
    ) -> None:
        self.checks = {check.id: check for check in checks}
        self.left, self.confirm, self._workbench = float(budget), confirm, workbench
        self.trials = [trial for check in checks for trial in check.trials]
        everything = sum(len(trial.hidden) for trial in self.trials) <= _FEW_HIDDEN
        self._probes: dict[int, list[Probe]] = {}
        for trial in self.trials:
            batches = trial.batches if everything else trial.batches[:1]
            owed = [x for batch in batches for x in zip(batch, reference(batch), strict=True)]
            owed = owed if everything else owed[: len(trial.visible)]
            self._probes[id(trial)] = [Probe(scenario, trial, seen) for scenario, seen in owed]

    def probes(self, *trials: Trial) -> list[Probe]:
        return [probe for trial in trials or self.trials for probe in self._probes[id(trial)]]

    def learn(self, trial: Trial, failure: Failure) -> Probe:
        probe = Probe(failure.scenario, trial, failure.expected)
        if all(each.scenario != probe.scenario for each in self._probes[id(trial)]):
            self._probes[id(trial)].append(probe)
        return probe

    def learn_from(self, check_id: str, failure: Failure) -> None:
        """Gain the hidden scenario on which the student's own code failed this check."""
        for trial in self.checks[check_id].trials:
            if failure.scenario in trial.hidden:
                self.learn(trial, failure)

    def run(self, job: Job, compiled: int = 0) -> list[Tried]:
        """`compiled` is about how many characters each copy needs compiled."""
        found = self._workbench(job)
        each = 40 + compiled + sum(25 + 0.6 * len(scenario) for scenario in job.scenarios)
        self.left -= 300 + sum(each + max(0, tried.steps) * 1.5 for tried in found)
        not_run = [_NOT_RUN] * len(job.scenarios)
        return [
            tried if len(tried.observations) == len(not_run) else Tried(not_run) for tried in found
        ]

    def clues(self, defined: Sequence[str], given: Sequence[str]) -> Clues:
        text = "\n".join(probe.scenario for probe in self.probes())
        called = ordered(re.findall(r"\.([A-Za-z_]\w*)\(", text))
        read = ordered(re.findall(r"\.([A-Za-z_]\w*)\b(?!\()", text))
        return Clues(defined, given, read, called, texts_in(text)[:5])


def texts_in(scenarios: str) -> list[str]:
    """The short texts that scenarios hand to an answer."""
    return ordered(a or b for a, b in re.findall(r"'([^'\n]{0,8})'|\"([^\"\n]{0,8})\"", scenarios))
