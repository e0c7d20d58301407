"""Gives up everything that a student's code does not need, before any of it runs."""

import ctypes
import os
import platform
import shutil
import signal
import struct
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from itertools import filterfalse
from pathlib import Path
from types import ModuleType
from typing import Any

import tabletop
from autograder.sandbox.inside import landlock, seccomp
from autograder.sandbox.inside.landlock import checked, libc
from autograder.sandbox.inside.messages import Settings
from autograder.sandbox.inside.other_user import become_user
from autograder.sandbox.inside.warden import ADOPT_ORPHANS, go_under_watch
from tabletop.engine.observation import CourseImportError
from tabletop.engine.rehearsal import rehearse

_SET_DEATH_SIGNAL, _NO_NEW_PRIVILEGES, _GET_SECCOMP = 1, 38, 21
_CAPABILITIES_VERSION = 0x20080522
_STARTS_A_PROCESS = frozenset(
    {"os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.system", "subprocess.Popen"}
)

HIDDEN = ("autograder", "solutions", "tabletop")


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
    # A warden's children come to the server when it is killed. A container may reap no orphan.
    _prctl(ADOPT_ORPHANS, 1)
    readable, private = ([*map(Path, each)] for each in (settings.readable, settings.private))
    return landlock.shared_ruleset(readable, private, Path(settings.scratch))


def confine(settings: Settings, rules: int | None, folder: str) -> None:
    if sys.platform != "win32":
        _set_resource_limits(settings)
    if settings.user:
        become_user(settings, folder)
    if sys.platform == "linux":
        _prctl(_SET_DEATH_SIGNAL, signal.SIGKILL)
    if rules is not None:
        _isolate(settings, rules, Path(folder))
    elif settings.filters_calls:
        checked(_prctl(_NO_NEW_PRIVILEGES, 1))
        seccomp.restrict(settings.processes > 0, may_change_own=True)
    if not settings.processes:
        if rules is None:
            sys.addaudithook(_refuse_processes)
        # With no warden no file's mode can change, which must not stop a file from being copied.
        vars(shutil).update(copymode=_idle, copystat=_idle)
    # Last, since from here on any import could run one of the student's files.
    os.chdir(folder)
    os.environ.update(settings.variables, HOME=folder, TMPDIR=folder, TEMP=folder)
    os.environ.update(USERPROFILE=folder)
    tempfile.tempdir = None
    # As in Jupyter, the student's own modules come after Python's, and before installed ones.
    sys.path.insert(1 + len(settings.library_folders), folder)
    for relative in filterfalse(os.path.isabs, settings.library_folders):
        sys.path_importer_cache.pop(relative, None)


def _isolate(settings: Settings, rules: int, folder: Path) -> None:
    checked(_prctl(_NO_NEW_PRIVILEGES, 1))
    checked(libc().capset(struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(24)))
    landlock.write_only_in(folder)
    if is_watched := settings.processes > 0 and go_under_watch(folder):
        landlock.show_itself(rules)
    _prctl(_SET_DEATH_SIGNAL, signal.SIGKILL)
    landlock.restrict(rules)
    seccomp.restrict(settings.processes > 0, may_change_own=is_watched)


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


def _refuse_processes(event: str, arguments: object) -> None:
    if event in _STARTS_A_PROCESS:
        raise PermissionError("graded code may start no process")


class _Hider:
    """A student may call a helper of their own `solutions`, so their folder is still searched."""

    def __init__(self) -> None:
        self._folder = str(Path.cwd())

    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in HIDDEN:
            return None
        if spec := PathFinder.find_spec(name, [self._folder] if path is None else path):
            return spec
        raise CourseImportError(f"{name} cannot be used in an answer: write this part yourself")


def hide_the_project() -> None:
    """`check`, `draw` and the like do nothing here, so a student's call to one costs nothing."""
    kit = ModuleType("tabletop")
    vars(kit).update(dict.fromkeys(tabletop.__all__, _idle), rehearse=rehearse, __path__=[])
    for name in [name for name in sys.modules if name.partition(".")[0] in HIDDEN]:
        del sys.modules[name]
    sys.modules.update(tabletop=kit, __main__=ModuleType("__main__"))
    sys.meta_path.insert(0, _Hider())


def offer_earlier(names: Mapping[str, Any]) -> None:
    """Let a notebook's set-up cell fetch the student's earlier classes."""

    def earlier(*wanted: str) -> Any:
        found = tuple(names.get(name) for name in wanted)
        return found[0] if len(found) == 1 else found

    vars(sys.modules["tabletop"])["earlier"] = earlier


def _idle(*arguments: object, **options: object) -> None:
    return None
