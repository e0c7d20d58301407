"""Waits for a student's process, and notices what it cannot notice for itself."""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, NamedTuple

import psutil

from autograder.sandbox.limits import RunLimits
from autograder.sandbox.processes import SandboxError
from tabletop.engine.guard import CALLS_WORTH_OF_TIME, RanTooLong
from tabletop.engine.observation import OUT_OF_MEMORY

WAITED = "it waited for something that never came"
_POLL_SECONDS = 0.1
_BUSY_SHARE = 0.05
_PYTHONS_OWN_MB = 150
# On macOS and Windows, psutil calls a sleeping process running. CPU time alone tells there.
_STATUS_SHOWS_SLEEP = sys.platform == "linux"


class _Sample(NamedTuple):
    """`wall` and `cpu` are the seconds since the wait began."""

    wall: float
    cpu: float
    may_be_asleep: bool
    is_too_large: bool


def reason_to_stop(reply: Future[Any], pid: int, limits: RunLimits, one_step: bool) -> str:
    """Wait for `reply`. Give the reason if the process must be stopped first.

    A process that a busy machine keeps waiting is runnable and not asleep, so it is not idle.
    """
    most_cpu = max(limits.cpu_seconds, limits.load_seconds) * (CALLS_WORTH_OF_TIME + 1)
    if one_step and sys.platform == "win32":
        most_cpu = limits.load_seconds * 2  # Windows has no timer of CPU time to do this.
    busy = _Sample(0, 0, False, False)
    for now in _samples(reply, pid, limits, limits.wall_seconds):
        if not now.may_be_asleep or now.cpu - busy.cpu > _BUSY_SHARE * limits.idle_seconds:
            busy = now
        if now.is_too_large:
            return OUT_OF_MEMORY
        if now.cpu > most_cpu:
            return RanTooLong.reason
        if now.wall - busy.wall > limits.idle_seconds:
            return WAITED
    return ""


def reason_to_interrupt(reply: Future[Any], pid: int, limits: RunLimits, seconds: float) -> str:
    """The same for a notebook's cell, whose working and sleeping together may take `seconds`."""
    spent, last = 0.0, _Sample(0, 0, False, False)
    for now in _samples(reply, pid, limits, max(limits.wall_seconds, seconds * 10)):
        cpu, wall = now.cpu - last.cpu, now.wall - last.wall
        spent += wall if now.may_be_asleep and cpu < _BUSY_SHARE * wall else cpu
        last = now
        if now.is_too_large:
            return OUT_OF_MEMORY
        if spent > seconds:
            return f"it ran for more than {seconds:g} s, so a loop may never end"
    return ""


def _samples(reply: Future[Any], pid: int, limits: RunLimits, wall: float) -> Iterator[_Sample]:
    began, cpu_began = time.monotonic(), None
    while not wait([reply], _POLL_SECONDS).done:
        if (waited := time.monotonic() - began) > wall:
            raise SandboxError(
                f"the code gave no answer in {wall:g} s, though it had CPU time left; "
                "the machine may be overloaded"
            )
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            cpu = sum(process.cpu_times()[:2])
            cpu_began = cpu if cpu_began is None else cpu_began
            asleep = process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)
            too_large = process.memory_info().rss > (limits.memory_mb + _PYTHONS_OWN_MB) * 2**20
            yield _Sample(waited, cpu - cpu_began, asleep or not _STATUS_SHOWS_SLEEP, too_large)
