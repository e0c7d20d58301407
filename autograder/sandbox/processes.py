"""Starts students' processes, by the fork server or one by one, with only what they need."""

import os
import signal
import socket
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

from autograder.sandbox.inside.confinement import HIDDEN
from autograder.sandbox.inside.messages import Settings, receive, send
from autograder.sandbox.inside.server import ALONE, ALONE_WITH_NOTEBOOK, COMPILE, END, FORK, WARM_UP

_SYSTEM = [
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/dict",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/etc/os-release",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    # Numerical libraries count the cores in these.
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup/cpu.max",
    "/sys/fs/cgroup/cpu",
]
_PROGRAMS = ["/bin", "/usr/bin", sysconfig.get_path("scripts"), f"{sys.base_prefix}/bin"]
_PROGRAMS += ["/usr/include", "/usr/libexec"]
_NEEDED_TO_START = ("SYSTEMROOT", "LD_LIBRARY_PATH")


class SandboxError(Exception):
    """The grader could not run the code. That is never the student's fault."""


@dataclass
class Process:
    """`batches` is how many compiled batches it was born with. `end` gives its exit code."""

    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    batches: int
    end: Callable[[], int]


def _python(mode: str, settings: Settings, **streams: Any) -> "subprocess.Popen[bytes]":
    python, launched_as = interpreter()
    command = [python, "-P", "-B", "-m", "autograder.sandbox.inside.server", mode]
    # In a session of its own, so that it has no terminal and Ctrl-C does not reach it.
    return subprocess.Popen(
        command,
        env=_starting_variables(settings) | launched_as,
        cwd=settings.scratch,
        start_new_session=True,
        **streams,
    )


def _starting_variables(settings: Settings) -> dict[str, str]:
    """The instructor's PYTHONPATH comes later, or it could replace a module of ours."""
    ours = variables()
    return ours | settings.variables | {"PYTHONPATH": ours["PYTHONPATH"]}


class ForkServer:
    """With `libraries`, its processes run whole notebooks, and have those loaded already."""

    def __init__(self, settings: Settings, libraries: Sequence[str] | None) -> None:
        self._control, theirs = socket.socketpair()
        with theirs:
            self._server = _python(FORK, settings, stdin=theirs, stdout=subprocess.DEVNULL)
        self._stream = self._control.makefile("rwb")
        self._batches = 0
        self._tell(settings)
        if libraries is not None:
            self._tell((WARM_UP, list(libraries)))

    @property
    def alive(self) -> bool:
        return self._server.poll() is None

    def precompile(self, scenarios: Sequence[str]) -> None:
        self._tell((COMPILE, list(scenarios)))
        self._batches += 1

    def start(self) -> Process:
        self._tell((FORK, None))
        try:
            message, (descriptor,), _, _ = socket.recv_fds(self._control, 4, 1)
        except (OSError, ValueError) as error:
            raise SandboxError("the fork server has stopped") from error
        pid = int.from_bytes(message)
        with socket.socket(fileno=descriptor) as line:
            streams = line.makefile("wb"), line.makefile("rb")
        return Process(pid, *streams, self._batches, lambda: self._end(pid))

    def close(self) -> None:
        with suppress(OSError):
            self._stream.close()
        self._control.close()
        self._server.wait()

    def _end(self, pid: int) -> int:
        try:
            self._tell((END, pid))
            return int(receive(self._stream))
        except (OSError, EOFError) as error:
            raise SandboxError("the fork server has stopped") from error

    def _tell(self, message: object) -> None:
        try:
            send(self._stream, message)
        except OSError as error:
            raise SandboxError("the fork server has stopped") from error


class OneByOne:
    """A new Python for each process, where there is no `fork`."""

    alive = True

    def __init__(self, settings: Settings, libraries: Sequence[str] | None) -> None:
        self._settings = settings
        self._mode = ALONE if libraries is None else ALONE_WITH_NOTEBOOK

    def precompile(self, scenarios: Sequence[str]) -> None:
        """Each process compiles for itself."""

    def start(self) -> Process:
        child = _python(self._mode, self._settings, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert child.stdin and child.stdout
        send(child.stdin, self._settings)

        def end() -> int:
            kill_group(child.pid)
            child.kill()
            return child.wait()

        return Process(child.pid, child.stdin, child.stdout, 0, end)

    def close(self) -> None:
        """Nothing outlives its session."""


def kill_group(pid: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def interpreter() -> tuple[str, dict[str, str]]:
    """The Python to start, and the variables that it needs to find its environment.

    On Windows a venv's python.exe only launches the real one, which is the one to watch and kill.
    """
    base = getattr(sys, "_base_executable", sys.executable)
    if sys.platform == "win32" and base != sys.executable:
        return base, {"__PYVENV_LAUNCHER__": sys.executable}
    return sys.executable, {}


def variables() -> dict[str, str]:
    """None of the instructor's, and a fixed hash seed, so that a set's order repeats."""
    paths = [sysconfig.get_path("stdlib"), *_package_folders(), *(p.parent for p in _project())]
    return {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ} | {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.defpath]),
        "PYTHONPATH": os.pathsep.join(map(str, paths)),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "NBGRADER_EXECUTION": "autograde",
        "USER": "student",
        "GIT_CONFIG_NOSYSTEM": "1",
        "PIP_NO_INDEX": "1",
        "MPLBACKEND": "agg",
        "OMP_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }


def readable(with_programs: bool) -> list[str]:
    """Python's libraries, and the system's."""
    python = [sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", *map(str, _package_folders())]
    programs = [*_PROGRAMS, f"{sys.prefix}/pyvenv.cfg"] if with_programs else []
    return [path for path in (*python, *_SYSTEM, *programs) if Path(path).exists()]


def private(others: Iterable[Path]) -> list[str]:
    """What stays closed even inside a readable folder: this project, in any copy, and `others`."""
    stdlib = Path(sysconfig.get_path("stdlib"))
    copies = [
        folder / name
        for folder in (*_package_folders(), stdlib / "site-packages")
        for name in HIDDEN
    ]
    return [str(path.resolve()) for path in (*_project(), *copies, *others)]


def _project() -> list[Path]:
    specs = (find_spec(name) for name in HIDDEN)
    return [Path(spec.origin).parent for spec in specs if spec and spec.origin]


def _package_folders() -> list[Path]:
    return [Path(path) for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
