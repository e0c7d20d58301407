"""Lets an edited answer write only to a copy of the working folder, and start no program.

The copy is made at the first write, so code that writes nothing pays nothing.
"""

import os
import shutil
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self

# For each audit event, how many of its first arguments are paths that it changes.
_ONE_PATH = """open os.chdir os.chmod os.chown os.mkdir os.remove os.rmdir os.truncate os.utime
shutil.rmtree sqlite3.connect tempfile.mkstemp tempfile.mkdtemp"""
_CHANGES = dict.fromkeys(_ONE_PATH.split(), 1) | {"os.rename": 2, "os.link": 2, "os.symlink": 2}
_OUTSIDE = """os.exec os.fork os.forkpty os.kill os.killpg os.posix_spawn os.spawn os.startfile
os.system socket.connect socket.sendto subprocess.Popen webbrowser.open"""
_REACHES_OUT = frozenset(_OUTSIDE.split())
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_MOST_FILES, _MOST_BYTES = 500, 20_000_000


class Scratch:
    """Use it in a `with` statement. Threads that were running already are left alone."""

    _active: ClassVar["Scratch | None"] = None

    def __enter__(self) -> Self:
        _listen()
        self._real, self._temporary = Path.cwd(), tempfile.tempdir
        home = Scratch._active._copy.parent if Scratch._active else Path(tempfile.gettempdir())
        self._copy: Path = home.resolve() / f".tabletop-{os.urandom(8).hex()}"
        self._others = {each.ident for each in threading.enumerate()} - {threading.get_ident()}
        self._outer, self._is_made = Scratch._active, False
        Scratch._active, tempfile.tempdir = self, str(self._copy)
        return self

    def __exit__(self, *exception: object) -> None:
        self.discard()
        Scratch._active, tempfile.tempdir = self._outer, self._temporary

    def discard(self) -> bool:
        """Go back to the files as they were. Says whether anything had been written."""
        was_made, self._is_made, Scratch._active = self._is_made, False, None
        if was_made:
            os.chdir(self._real)
            shutil.rmtree(self._copy, ignore_errors=True)
        Scratch._active = self
        return was_made

    def _hear(self, event: str, arguments: Any) -> None:
        if threading.get_ident() in self._others or (
            event == "open" and not arguments[2] & _WRITING
        ):
            return
        if event in _REACHES_OUT:
            raise PermissionError("an edited answer may start no program and use no network")
        paths = (x for x in arguments[: _CHANGES[event]] if not isinstance(x, int))
        for path in (Path(os.fsdecode(x)) for x in paths if x not in (os.devnull, ":memory:")):
            if not path.is_absolute() or path.is_relative_to(self._copy):
                self._make_copy()
            if not path.resolve().is_relative_to(self._copy):
                raise PermissionError(f"an edited answer may not change {path}")

    def _make_copy(self) -> None:
        if self._is_made:
            return
        found = [*islice(self._real.rglob("*"), _MOST_FILES + 1)]
        if len(found) > _MOST_FILES or sum(each.lstat().st_size for each in found) > _MOST_BYTES:
            raise PermissionError("the folder is too large to copy for an edited answer")
        self._is_made = True
        self._copy.mkdir()
        for path in sorted(found):
            twin = self._copy / path.relative_to(self._real)
            with suppress(OSError):
                twin.mkdir() if path.is_dir() else shutil.copyfile(path, twin)
        os.chdir(self._copy)


@cache
def _listen() -> None:
    """A hook can never be taken off, so there is only one."""

    def hook(event: str, arguments: Any) -> None:
        if (event in _CHANGES or event in _REACHES_OUT) and Scratch._active:
            Scratch._active._hear(event, arguments)

    sys.addaudithook(hook)
