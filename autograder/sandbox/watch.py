"""Waits for a student's process, and notices what it cannot notice for itself."""

import sys
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any

import psutil

from autograder.sandbox.limits import RunLimits
from autograder.sandbox.processes import SandboxError
from tabletop.engine.guard import CALLS_WORTH_OF_TIME, RanTooLong
from tabletop.engine.observation import OUT_OF_MEMORY

WAITED = "it waited for something that never came"
_POLL_SECONDS = 0.1
_BUSY_SHARE = 0.05
_PYTHONS_OWN_MB = 150


def reason_to_stop(reply: Future[Any], pid: int, limits: RunLimits, one_step: bool) -> str:
    """Wait for `reply`. Give the reason if the process must be stopped first.

    A process that a busy machine keeps waiting is runnable and not asleep, so it is not idle.
    """
    began = idle_since = time.monotonic()
    cpu_began = cpu_then = None
    most_cpu = max(limits.cpu_seconds, limits.load_seconds) * (CALLS_WORTH_OF_TIME + 1)
    if one_step and sys.platform == "win32":
        most_cpu = limits.load_seconds * 2  # Windows has no timer of CPU time to do this.
    while not wait([reply], _POLL_SECONDS).done:
        now = time.monotonic()
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            cpu = sum(process.cpu_times()[:2])
            if cpu_began is None or cpu_then is None:
                cpu_began = cpu_then = cpu
            asleep = process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)
            if not asleep or cpu - cpu_then > _BUSY_SHARE * limits.idle_seconds:
                idle_since, cpu_then = now, cpu
            if process.memory_info().rss > (limits.memory_mb + _PYTHONS_OWN_MB) * 2**20:
                return OUT_OF_MEMORY
            if cpu - cpu_began > most_cpu:
                return RanTooLong.reason
            if now - idle_since > limits.idle_seconds:
                return WAITED
        if now - began > limits.wall_seconds:
            raise SandboxError(
                f"the code gave no answer in {limits.wall_seconds:g} s, though it had CPU time "
                "left; the machine may be overloaded"
            )
    return ""
