"""Runs one student's code after another, each in fresh processes and a fresh folder."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from autograder.course.settings import RunLimits
from autograder.sandbox import processes
from autograder.sandbox.inside.confinement import can_isolate
from autograder.sandbox.inside.messages import Settings
from autograder.sandbox.processes import ForkServer, OneByOne, Process
from autograder.sandbox.session import Session
from tabletop.engine.loading import Place, Source
from tabletop.engine.observation import Observation


def unprotected(limits: RunLimits) -> str:
    """What to tell an instructor before code runs without isolation, or the empty string."""
    if limits.isolate and can_isolate():
        return ""
    cause = "this system has no Landlock" if limits.isolate else "RunLimits.isolate is False"
    return (
        f"Students' code is NOT isolated, since {cause}. It runs in separate processes with "
        "limits of time and output, but it can read and change your files, the gradebook and "
        "other hand-ins, and can use the network. Grade on Linux 5.13 or later to prevent that."
    )


class Sandbox:
    """Use it in a `with` statement. `private` folders stay closed wherever they are.

    With `libraries` to load ahead, its processes run whole notebooks, and not sessions. They
    look for modules in `library_folders` first.
    """

    def __init__(
        self,
        limits: RunLimits | None = None,
        private: Iterable[Path] = (),
        fork: bool = hasattr(os, "fork"),
        libraries: Sequence[str] | None = None,
        library_folders: Sequence[str] = (),
    ) -> None:
        self.limits = limits = limits or RunLimits()
        self._scratch = TemporaryDirectory(prefix="boneyard-", ignore_cleanup_errors=True)
        self._settings = Settings(
            limits.cpu_seconds,
            limits.load_seconds,
            limits.memory_mb * 2**20,
            limits.output_characters,
            limits.file_mb * 2**20,
            limits.processes,
            not unprotected(limits),
            self._scratch.name,
            processes.readable(limits.processes > 0)
            + [str(Path(p).resolve()) for p in limits.readable],
            processes.private(private),
            user=limits.user,
            filters_calls=limits.isolate and bool(limits.user),
            variables=limits.environment,
            library_folders=[*library_folders],
        )
        self._new_starter = partial(ForkServer if fork else OneByOne, self._settings, libraries)
        self._batches: dict[int, tuple[int, Sequence[str]]] = {}
        self._folder = self._new_folder()
        self.listener = ThreadPoolExecutor(max_workers=1)
        # Remembered for one student, so that an endless loop is waited for only once.
        self.runaways: dict[Source, dict[Place, Observation]] = defaultdict(dict)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if "_starter" in vars(self):
            self._starter.close()
        self.listener.shutdown()
        _remove(self._folder)
        self._scratch.cleanup()

    @cached_property
    def _starter(self) -> ForkServer | OneByOne:
        """On first use, since an ordinary course never uses the sandbox for scenarios."""
        return self._new_starter()

    @property
    def folder(self) -> str:
        return self._folder.name

    def start_afresh(self, files: Mapping[str, bytes] | None = None) -> None:
        """Forget the last student, and give the next a folder that holds only `files`."""
        if not self._starter.alive:
            self._starter.close()
            Path(self._scratch.name).mkdir(mode=0o700, exist_ok=True)
            self._starter, self._batches = self._new_starter(), {}
        self.runaways.clear()
        used, self._folder = self._folder, self._new_folder()
        _remove(used)
        for name, content in (files or {}).items():
            path = Path(self.folder, name)
            # A file and a folder may have been handed in under one name.
            with suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)

    def precompile(self, *batches: Sequence[str]) -> None:
        """Compile these lists of scenarios once, for every later process."""
        for scenarios in batches:
            if scenarios and id(scenarios) not in self._batches:
                self._starter.precompile(scenarios)
                self._batches[id(scenarios)] = len(self._batches), scenarios

    def batch_number(self, scenarios: Sequence[str]) -> int | None:
        return self._batches.get(id(scenarios), (None,))[0]

    def open(self, sources: Sequence[Source], is_edited: bool = False) -> Session:
        """A session, to use in a `with` statement."""
        return Session(self, sources, is_edited)

    def start_process(self) -> Process:
        return self._starter.start()

    def _new_folder(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(dir=self._scratch.name, ignore_cleanup_errors=True)


def _remove(folder: TemporaryDirectory[str]) -> None:
    """In a folder that the student made read-only, Python 3.11 would change a link's target."""
    with suppress(OSError):
        Path(folder.name).chmod(0o700)
        for top, names, _ in os.walk(folder.name):
            for path in (Path(top, name) for name in names):
                if not path.is_symlink():
                    path.chmod(0o700)
        folder.cleanup()
