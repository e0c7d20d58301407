"""What a student's process is started with: its variables, and the folders that it may read."""

import os
import sys
import sysconfig
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from autograder.sandbox.inside.kit import HIDDEN

_SYSTEM = [
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/dev/urandom",
    "/dev/zero",
    # Numerical libraries count the cores in these.
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup/cpu.max",
    "/sys/fs/cgroup/cpu",
]
_PROGRAMS = ["/bin", "/usr/bin", sysconfig.get_path("scripts"), f"{sys.base_prefix}/bin"]
_NEEDED_TO_START = ("SYSTEMROOT", "LD_LIBRARY_PATH")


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
