"""Runs a failed check's lines once more, to give its "Step through" button something to show."""

import builtins

from tabletop.display.tracing import trace_html
from tabletop.engine.guard import Guard, Namespace
from tabletop.engine.observation import STOPPED
from tabletop.engine.rehearsal import rehearse
from tabletop.engine.state import Snapshot
from tabletop.exercises import names_for
from tabletop.lesson.faulty_line import given_to
from tabletop.tracing.opening import opening
from tabletop.tracing.recording import Recorder
from tabletop.verdicts.checks import Check
from tabletop.verdicts.model import Verdict

# These checks make thousands of calls, so a few stand for them.
_WHOLE_MATCHES = ("win_chance(", "match(", "run_tests(")
_SAMPLES = {
    "pig_strategy": "pig_strategy(0, 0, 10)\npig_strategy(30, 80, 22)\npig_strategy(80, 30, 18)",
    "domino_player": "domino_player([(1, 2), (2, 5), (3, 4)], [(2, 3)],\n"
    "    [(1, None, ((2, 3), True))])",
    "test_fives": "test_fives()",
}
_LAST_STATEMENTS = 2


def step_through(check: Check, verdict: Verdict, namespace: Namespace, cell: str = "") -> str:
    """The button and its trace. `cell` is the answer cell's text, if running it is what failed."""
    if not (verdict.status == "failed" or verdict.repairs):
        return ""
    code = cell or (verdict.failure.scenario if verdict.failure else "")
    if not code or code.startswith(_WHOLE_MATCHES):
        code = _SAMPLES.get(check.exercise, "")
    if not code:
        return ""
    recorder = _recorded(check, verdict, code, namespace)
    if recorder.is_cut and (statements := recorder.steps[-1].statement + 1) > _LAST_STATEMENTS:
        recorder = _recorded(check, verdict, code, namespace, statements - _LAST_STATEMENTS)
    return trace_html(recorder.steps, *opening(verdict, recorder.steps, code))


def _recorded(
    check: Check, verdict: Verdict, code: str, namespace: Namespace, enter_from: int = 0
) -> Recorder:
    # An earlier lesson's class is only noise, unless the fault may be there.
    is_suspect = verdict.note or any(repair.notebook for repair in verdict.repairs)
    passed_over = () if is_suspect else given_to(check.exercise)
    # As in the check itself, a shadowed built-in changes nothing.
    shadows = vars(builtins).keys() - {"__name__", *names_for(check.exercise)}
    scope = {name: value for name, value in namespace.items() if name not in shadows}
    scope["rehearse"] = rehearse
    recorder = Recorder(code, scope, passed_over, enter_from)
    never_ends = verdict.failure and verdict.failure.observed.error == STOPPED
    snapshot = Snapshot(map(namespace.get, names_for(check.exercise)))
    try:
        with Guard([namespace], cpu_seconds=0.3 if never_ends else 3) as guard:
            recorder.run(guard)
    finally:
        snapshot.restore()
    return recorder
