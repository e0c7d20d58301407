"""Observes an answer: live in a notebook, and without waiting twice for code that never ends."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from tabletop.engine.guard import Guard, Namespace, RanTooLong
from tabletop.engine.observation import Observation
from tabletop.engine.scenarios import observe
from tabletop.verdicts.model import Subject

# Observes scenarios, with this share of the usual time for each.
TimedObserver = Callable[[Sequence[str], float], list[Observation]]

_SHORT_SHARE = 0.05


class HangMemory:
    """For one answer. With `anywhere`, any function that has hung is waited for only once."""

    def __init__(self, anywhere: bool = False) -> None:
        self._anywhere = anywhere
        self._hung: set[str] = set()

    def observe(self, observer: TimedObserver, scenarios: Sequence[str]) -> list[Observation]:
        if self._hung:
            seen = observer(scenarios, _SHORT_SHARE)
            if not _timed_out(seen) or (len(seen) == 1 and seen[-1].function in self._hung):
                return seen
        seen = observer(scenarios, 1.0)
        # Only the first scenario counts: a later one may be slow just because it is large.
        function = seen[0].function if _timed_out(seen[:1]) else ""
        if function and (self._anywhere or function.endswith(".__init__")):
            self._hung.add(function)
        return seen


def _timed_out(seen: list[Observation]) -> bool:
    return bool(seen) and seen[-1].message == RanTooLong.reason


def live_subject(wanted: Iterable[str], namespace: Namespace, remembers: bool = True) -> Subject:
    """The `wanted` names that `namespace` holds, to be observed under a guard."""
    names = {name: namespace[name] for name in wanted if name in namespace}

    def observer(scenarios: Sequence[str], seconds: float) -> list[Observation]:
        with Guard([namespace], cpu_seconds=seconds) as guard:
            return observe(scenarios, names, guard, remembers)

    return Subject(partial(HangMemory(anywhere=True).observe, observer))
