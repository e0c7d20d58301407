"""Gives up everything that a student's code does not need, before any of it runs."""

import ctypes
import os
import platform
import signal
import struct
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

from autograder.sandbox.inside import landlock, seccomp
from autograder.sandbox.inside.landlock import checked, libc
from autograder.sandbox.inside.messages import Settings

_SET_DEATH_SIGNAL, _NO_NEW_PRIVILEGES, _GET_SECCOMP = 1, 38, 21
_CAPABILITIES_VERSION = 0x20080522
_STARTS_A_PROCESS = frozenset(
    {"os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.system", "subprocess.Popen"}
)


def can_isolate() -> bool:
    return (
        landlock.version() > 0
        and platform.machine() in seccomp.MACHINES
        and struct.calcsize("P") == 8
        and _prctl(_GET_SECCOMP, 0) >= 0
    )


def shared_rules(settings: Settings) -> int | None:
    """The part of isolation that a fork server can prepare once."""
    if not settings.isolate:
        return None
    readable, private = ([*map(Path, each)] for each in (settings.readable, settings.private))
    return landlock.shared_ruleset(readable, private, Path(settings.scratch))


def confine(settings: Settings, rules: int | None, folder: str) -> None:
    if sys.platform != "win32":
        _set_resource_limits(settings)
    if sys.platform == "linux":
        _prctl(_SET_DEATH_SIGNAL, signal.SIGKILL)
    if rules is not None:
        checked(_prctl(_NO_NEW_PRIVILEGES, 1))
        checked(libc().capset(struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(24)))
        landlock.restrict(rules, Path(folder))
        seccomp.restrict(may_start_processes=settings.processes > 0)
    if rules is None or settings.processes:
        _count_processes(settings.processes)
    # Last, since from here on any import could run one of the student's files.
    os.chdir(folder)
    os.environ.update(HOME=folder, TMPDIR=folder, TEMP=folder, USERPROFILE=folder)
    # As in Jupyter, the student's own modules come after Python's, and before installed ones.
    sys.path.insert(1, folder)


def kill_after(cpu_seconds: float) -> None:
    """Have the kernel end a loop inside C code, which no exception can reach."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)


def _prctl(option: int, value: int) -> int:
    return int(libc().prctl(option, ctypes.c_ulong(value), None, None, None))


def _set_resource_limits(settings: Settings) -> None:
    import resource

    for kind, most in [
        (resource.RLIMIT_DATA, _data_in_use() + settings.memory_bytes),
        (resource.RLIMIT_FSIZE, settings.file_bytes),
        (resource.RLIMIT_CORE, 0),
    ]:
        # Refused only where a lower limit holds already.
        with suppress(ValueError, OSError):
            resource.setrlimit(kind, (most, most))


def _data_in_use() -> int:
    try:
        return int(Path("/proc/self/statm").read_bytes().split()[5]) * os.sysconf("SC_PAGESIZE")
    except OSError:
        return 2**40


def _count_processes(most: int) -> None:
    started = count(1)

    def hook(event: str, arguments: object) -> None:
        if event in _STARTS_A_PROCESS and next(started) > most:
            raise PermissionError(f"graded code may start no more than {most} processes")

    sys.addaudithook(hook)
