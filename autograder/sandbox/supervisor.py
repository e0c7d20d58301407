"""Asks a student's process for one thing at a time, and notices when it hangs or dies."""

import math
import sys
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, wait
from contextlib import suppress
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
import psutil

from autograder.course.settings import RunLimits
from autograder.sandbox.inside.messages import receive, send
from autograder.sandbox.processes import Process, SandboxError, kill_group
from tabletop.engine.guard import RanTooLong
from tabletop.engine.observation import OUT_OF_MEMORY

R = TypeVar("R")

WAITED = "it waited for something that never came"
CRASHED = "it ended the Python that was running it"
TOO_MANY_PROCESSES = "it had more processes running than RunLimits.processes allows"

_POLL_SECONDS = 0.1
# CPU time comes in ticks of a tenth of a poll, and code that only polls may earn one.
_BUSY_SHARE = 0.15
_PYTHONS_OWN_MB = 150
# The student's Python, and its warden.
_OUR_PROCESSES = 2
_AT_REST = psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE
# On macOS and Windows, psutil calls a sleeping process running. CPU time alone tells there.
_STATUS_SHOWS_SLEEP = sys.platform == "linux"


class Allowance(NamedTuple):
    """Seconds of `cpu` time, of being `idle` at a stretch, and of both `together`."""

    cpu: float = math.inf
    idle: float = math.inf
    together: float = math.inf


class Supervisor(Generic[R]):
    """`is_reply` is shown each message, and tells a reply from word of how the work is going."""

    def __init__(
        self,
        process: Process,
        listener: Executor,
        limits: RunLimits,
        decoder: msgspec.json.Decoder[R],
        is_reply: Callable[[R], bool] = lambda message: True,
    ) -> None:
        self.process, self._listener, self._limits = process, listener, limits
        self._decoder, self._is_reply = decoder, is_reply
        self._pending: Future[R | None] = Future()

    @property
    def reply(self) -> R | None:
        """To the last request. None if it has not come, or the process has gone."""
        return self._pending.result() if self._pending.done() else None

    def ask(self, request: object, allowance: Allowance) -> str:
        """Send it and wait, as `reason_to_stop` does."""
        self._pending = self._listener.submit(self._exchange, request)
        return self.reason_to_stop(allowance)

    def reason_to_stop(self, allowance: Allowance) -> str:
        """Wait for the reply. Give the reason if the process must be stopped first.

        A process that a busy machine keeps waiting is runnable and not asleep, so it is not idle.
        """
        limits, began = self._limits, time.monotonic()
        is_limited = math.isfinite(allowance.together)
        patience = max(limits.wall_seconds, 10 * allowance.together if is_limited else 0)
        last: tuple[float, float] | None = None
        working = sleeping = idle = 0.0
        while not wait([self._pending], _POLL_SECONDS).done:
            if (now := time.monotonic()) - began > patience:
                raise SandboxError(
                    f"the code gave no answer in {patience:g} s, though it had CPU time left; "
                    "the machine may be overloaded"
                )
            with suppress(psutil.Error):
                family = [psutil.Process(self.process.pid)]
                family += family[0].children(recursive=True) if limits.processes else []
                if len(family) > limits.processes + _OUR_PROCESSES:
                    # They may be doubling, so they get no time to tidy up.
                    kill_group(self.process.pid)
                    return TOO_MANY_PROCESSES
                cpu = sum(sum(each.cpu_times()[:4]) for each in family)
                elapsed, used = (now - last[0], cpu - last[1]) if last else (now - began, 0.0)
                asleep = all(each.status() in _AT_REST for each in family)
                is_idle = (asleep or not _STATUS_SHOWS_SLEEP) and used < _BUSY_SHARE * elapsed
                # Work on several cores at once takes no longer than the clock shows.
                last, working = (now, cpu), working + max(0, min(used, elapsed))
                sleeping, idle = sleeping + is_idle * elapsed, is_idle * (idle + elapsed)
                if _hold_more_than((limits.memory_mb + _PYTHONS_OWN_MB) * 2**20, family):
                    return OUT_OF_MEMORY
            if working > allowance.cpu:
                return RanTooLong.reason
            if idle > allowance.idle:
                return WAITED
            if working + sleeping > allowance.together:
                return f"it ran for more than {allowance.together:g} s, so a loop may never end"
        return ""

    def end(self) -> int:
        """Kill the process, and give its exit code."""
        try:
            return self.process.end()
        finally:
            for stream in (self.process.requests, self.process.replies):
                with suppress(OSError):
                    stream.close()

    def _exchange(self, request: Any) -> R | None:
        """Runs in a thread, so that a process which neither reads nor writes blocks nothing."""
        with suppress(OSError, EOFError, ValueError, RecursionError, msgspec.DecodeError):
            send(self.process.requests, request)
            while not self._is_reply(reply := self._decoder.decode(receive(self.process.replies))):
                pass
            return reply
        return None


def _hold_more_than(most: int, family: list[psutil.Process]) -> bool:
    """Forked processes share most of their pages. Telling which is slow, so it comes last."""
    held = [each.memory_info().rss for each in family]
    if max(held) > most or sum(held) <= most:
        return bool(max(held) > most)
    return bool(sum(each.memory_full_info().uss for each in family[1:]) > most)
