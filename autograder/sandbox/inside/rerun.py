"""Runs a notebook again, once its marks are known, to explain its failures and try edits."""

import builtins
import math
import pickle
import sys
import threading
import time
from _thread import interrupt_main
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from types import FrameType
from typing import IO, Any

import msgspec

from autograder.sandbox.inside import witness
from autograder.sandbox.inside.confinement import HIDDEN, kill_after
from autograder.sandbox.inside.messages import CellRun, RunCell, receive, send
from autograder.sandbox.inside.witness import Case, Witness
from tabletop.engine.bench import UNCHANGED, Bench, Job, Tried
from tabletop.engine.guard import Guard
from tabletop.engine.observation import STOPPED, Observation

_SECONDS_A_SCENARIO, _SECONDS_TO_HANG = 0.25, 0.5
# No step is counted inside compiled code, so a search is also left after this much CPU time.
_SECONDS_A_SEARCH = 6
_LARGEST_COPY = 2_000_000


class Watch(msgspec.Struct, tag=True):
    """Run a cell, rewritten unless `theirs` is None. First copy the data called `copied`."""

    cell: RunCell
    place: int
    theirs: list[str] | None
    copied: list[str]
    has_hung: bool


class TryFrom(msgspec.Struct, tag=True):
    """Try edits with the names as they were before the cells at `places`, the first foremost.

    Those that the program `sets` come from the first place alone.
    """

    places: list[int]
    sets: list[str]
    job: Job


class Told(msgspec.Struct):
    seen: Observation = msgspec.field(default_factory=Observation)
    case: Case | None = None
    copies: list[Tried] = []


def serve(
    requests: IO[bytes], replies: IO[bytes], shell: Any, run: Callable[[RunCell], CellRun]
) -> None:
    watching, before, copies = Witness(), dict[int, dict[str, Any]](), dict[int, dict[str, bytes]]()
    vars(builtins)[witness.NAME] = watching
    shell.ast_transformers.append(watching)
    shell.display_formatter.active_types = ["text/plain"]
    benches: dict[tuple[int, ...], _Bench] = {}
    while True:
        request = msgspec.json.decode(receive(requests), type=Watch | TryFrom)
        if isinstance(request, Watch):
            if request.place not in before:
                before[request.place] = dict(shell.user_ns)
                copies[request.place] = _copies(shell.user_ns, request.copied)
            watching.begin(request.theirs)
            interrupting = threading.Timer(_SECONDS_TO_HANG, interrupt_main)
            if request.has_hung:
                interrupting.start()
            seen, result = run(request.cell).seen, shell.last_execution_result
            interrupting.cancel()
            if request.has_hung and seen.error == "KeyboardInterrupt":
                seen = seen._replace(error=STOPPED)
            ending = result and (result.error_before_exec or result.error_in_exec)
            send(replies, Told(seen, watching.case(ending) if request.cell.is_test else None))
            continue
        if (key := tuple(request.places)) not in benches:
            layers = [before[place] for place in key]
            later = {k: v for each in layers[:0:-1] for k, v in each.items()}
            scope = layers[0] | {k: v for k, v in later.items() if k not in request.sets}
            kept = {k: v for k, v in copies[key[0]].items() if scope[k] is layers[0][k]}
            benches[key] = _Bench(shell.user_ns, scope, kept)
        send(replies, Told(copies=benches[key].tried(request.job)))


def _copies(names: dict[str, Any], wanted: Iterable[str]) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for name in (name for name in wanted if name in names):
        value = names[name]
        is_table = type(value).__module__.partition(".")[0] in ("numpy", "pandas")
        with suppress(Exception):
            if type(value) in (list, dict, set) or is_table:
                size = max(getattr(value, "size", 0) * 8, sys.getsizeof(value))
                found |= {name: pickle.dumps(value)} if size < _LARGEST_COPY else {}
    return found


class _Bench(Bench):
    """Works in the notebook's own globals, where the instructor's functions look for the answer."""

    def __init__(self, live: dict[str, Any], scope: dict[str, Any], data: dict[str, bytes]) -> None:
        super().__init__({k: v for k, v in scope.items() if not _is_ipythons(k)}, None)
        self._live, self._data, self._seconds = live, data, 0.0
        self._calls: int | None = None

    def fresh_globals(self) -> dict[str, Any]:
        self._live.clear()
        self._live.update(self._scope)
        for name, pickled in self._data.items():
            with suppress(Exception):
                self._live[name] = pickle.loads(pickled)
        return self._live

    def tried(self, job: Job) -> list[Tried]:
        if self._seconds > _SECONDS_A_SEARCH:
            return []
        began, wind_up = time.process_time(), partial(kill_after, 4 * _SECONDS_A_SCENARIO)
        with Guard((), _SECONDS_A_SCENARIO, math.inf) as guard:
            if self._calls is None:
                alone = job._replace(splices=[UNCHANGED], scenarios=job.scenarios[:1])
                self._calls = _calls_of_libraries(partial(self.run, alone, guard, wind_up))
            copies = self.run(job, guard, wind_up)
        kill_after(0)
        self._seconds += time.process_time() - began
        more = self._calls * (1 + len(job.scenarios)) // 4
        return [each._replace(steps=each.steps + more) for each in copies]


def _calls_of_libraries(work: Callable[[], object]) -> int:
    """The bench counts only the student's own loops, and one line of pandas is worth thousands."""
    calls = 0

    def count(frame: FrameType, event: str, detail: object) -> None:
        nonlocal calls
        calls += event.endswith("call") and _is_a_library(frame)

    sys.setprofile(count)
    try:
        work()
    finally:
        sys.setprofile(None)
    return calls


def _is_a_library(frame: FrameType) -> bool:
    is_ours = str(frame.f_globals.get("__name__")).startswith(HIDDEN)
    return "-packages" in frame.f_code.co_filename and not is_ours


def _is_ipythons(name: str) -> bool:
    return name.lstrip("_i").isdigit()
