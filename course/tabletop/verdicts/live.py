"""Observes an answer that is live in this process, as in a student's notebook."""

from collections.abc import Iterable, Sequence
from functools import partial

from tabletop.engine.guard import Guard, Namespace
from tabletop.engine.observation import Observation
from tabletop.engine.scenarios import observe
from tabletop.verdicts.model import Subject
from tabletop.verdicts.patience import Patience


def live_subject(wanted: Iterable[str], namespace: Namespace) -> Subject:
    """The `wanted` names that `namespace` holds, to be observed under a guard."""
    names = {name: namespace[name] for name in wanted if name in namespace}

    def observer(scenarios: Sequence[str], seconds: float) -> list[Observation]:
        with Guard([namespace], cpu_seconds=seconds) as guard:
            return observe(scenarios, names, guard)

    return Subject(partial(Patience(anywhere=True).observe, observer))
