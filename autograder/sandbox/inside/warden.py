"""The parent of a student's processes, which makes some system calls on their behalf.

seccomp cannot tell the student's own file or process from anyone else's, so it passes such
calls here. The caller could change a path after it was read. So a call that is allowed by its
path is made here, on the file that was checked, and is never let through.
"""

import ctypes
import errno
import os
import signal
import socket
import struct
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NoReturn

from autograder.sandbox.inside import seccomp
from autograder.sandbox.inside.landlock import checked, libc

_RECEIVE, _SEND, _ADD_FILE = 0xC0502100, 0xC0182101, 0x40182103
_HERE, _NO_FOLLOW = -100, 0x100
_SET_DUMPABLE, ADOPT_ORPHANS = 4, 36
_SHARED_MEMORY = b"/dev/shm/"


def go_under_watch(folder: Path) -> bool:
    """Fork, and return only in the child. False if the system lets no calls be passed on."""
    ours, theirs = socket.socketpair()
    libc().prctl(ADOPT_ORPHANS, ctypes.c_ulong(1))
    with ours, theirs:
        if child := os.fork():
            theirs.close()
            for listener in socket.recv_fds(ours, 1, 1)[1]:
                threading.Thread(target=_Warden(listener, folder.resolve()).serve).start()
            _outlive(child)
        # A change of user has closed this process's memory to its parent.
        libc().prctl(_SET_DUMPABLE, ctypes.c_ulong(1))
        # Only one process can listen, and under WSL or LXD another may be doing so.
        if (listener := seccomp.pass_on()) < 0:
            return False
        socket.send_fds(theirs, [b"."], [listener])
        os.close(listener)
    return True


def _outlive(child: int) -> NoReturn:
    """To the grader, this process stands for the child: in an interrupt, and in how it ends."""
    try:
        signal.signal(signal.SIGINT, _interrupt_all)
        while (ended := os.wait())[0] != child:
            pass
        is_timed_out = os.waitstatus_to_exitcode(ended[1]) == -signal.SIGPROF
        os.killpg(os.getpid(), signal.SIGPROF if is_timed_out else signal.SIGKILL)
    finally:
        os._exit(0)


def _interrupt_all(*about: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.killpg(os.getpid(), signal.SIGINT)
    signal.signal(signal.SIGINT, _interrupt_all)


class _Warden:
    """Each call has a method of its name. It gives the call's result, or None to let it through."""

    def __init__(self, listener: int, folder: Path) -> None:
        self._listener, self._folder = listener, folder
        self._call, self._caller = 0, b""
        # Semaphores are files in /dev/shm, which everyone shares. These stand in for them.
        self._shared: dict[bytes, IO[bytes]] = {}

    def serve(self) -> NoReturn:
        names = seccomp.passed_on()
        while True:
            # It fails if the caller has been interrupted or killed.
            with suppress(OSError):
                asked = ctypes.create_string_buffer(80)
                self._control(_RECEIVE, asked)
                self._call, pid, number, *arguments = struct.unpack("QI4xi12x6q", asked.raw)
                self._caller, error = b"/proc/%d/" % pid, 0
                try:
                    result = getattr(self, names[number])(*arguments)
                except Exception as refusal:
                    result, error = 0, getattr(refusal, "errno", 0) or errno.EPERM
                reply = struct.pack("QqiI", self._call, result or 0, -error, result is None)
                self._control(_SEND, reply)

    def kill(self, pid: int, *rest: int) -> None:
        ours = os.getpid(), threading.get_native_id()
        if (pid := _int(pid)) <= 0 or pid in ours or os.getpgid(pid) != os.getpid():
            raise PermissionError

    tgkill = kill

    def fchmodat(self, base: int, path: int, mode: int, *rest: int) -> int:
        with self._own(base, self._text(path)) as file:
            file.chmod(mode & 0o1777)
        return 0

    def chmod(self, path: int, mode: int, *rest: int) -> int:
        return self.fchmodat(_HERE, path, mode)

    def fchmod(self, file: int, mode: int, *rest: int) -> int:
        return self.fchmodat(file, 0, mode)

    def utimensat(self, base: int, path: int, times: int, flags: int, *rest: int) -> int:
        wanted = self._read(times, 32).ljust(32) if times else None
        with self._own(base, self._text(path), os.O_NOFOLLOW * bool(flags & _NO_FOLLOW)) as file:
            return checked(libc().utimensat(_HERE, bytes(file), wanted, 0))

    def truncate(self, path: int, size: int, *rest: int) -> int:
        with self._own(_HERE, self._text(path)) as file:
            os.truncate(file, size)
        return 0

    def bind(self, file: int, address: int, size: int, *rest: int) -> int:
        """Landlock holds this process to the student's folder too."""
        with socket.socket(socket.AF_UNIX) as made:
            os.chdir(self._caller + b"cwd")
            made.bind(self._socket_path(address, size))
            return self._replace(file, made)

    def connect(self, file: int, address: int, size: int, *rest: int) -> int:
        path = self._socket_path(address, size)
        with socket.socket(socket.AF_UNIX) as made, self._own(_HERE, path) as target:
            made.connect(str(target))
            return self._replace(file, made)

    def open(self, path: int, flags: int, *rest: int) -> int | None:
        if not (name := self._shared_name(path)):
            return None
        if name in self._shared and flags & os.O_EXCL:
            raise OSError(errno.EEXIST, "")
        if name not in self._shared and flags & os.O_CREAT:
            self._shared[name] = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
        return self._give(self._shared_file(name).fileno(), flags)

    def link(self, old: int, new: int, *rest: int) -> int | None:
        if not (name := self._shared_name(new)):
            return None
        if name in self._shared:
            raise OSError(errno.EEXIST, "")
        self._shared[name] = self._shared_file(self._shared_name(old))
        return 0

    def unlink(self, path: int, *rest: int) -> int | None:
        if not (name := self._shared_name(path)):
            return None
        self._shared_file(name)
        del self._shared[name]
        return 0

    def openat(self, base: int, *rest: int) -> int | None:
        return self.open(*rest)

    def linkat(self, base: int, old: int, new_base: int, new: int, *rest: int) -> int | None:
        return self.link(old, new)

    def unlinkat(self, base: int, *rest: int) -> int | None:
        return self.unlink(*rest)

    def _shared_name(self, path: int) -> bytes:
        """Empty for any other path, even one that cannot be read: Landlock judges those."""
        with suppress(OSError):
            if (name := self._text(path)).startswith(_SHARED_MEMORY):
                return name
        return b""

    def _shared_file(self, name: bytes) -> IO[bytes]:
        if name not in self._shared:
            raise OSError(errno.ENOENT, "")
        return self._shared[name]

    @contextmanager
    def _own(self, base: int, path: bytes, flags: int = 0) -> Iterator[Path]:
        """A path that can only lead to this one file, which is in the student's folder."""
        start = self._caller + (b"cwd" if _int(base) == _HERE else b"fd/%d" % _int(base))
        path = os.path.join(start, path.replace(b"/proc/self/", self._caller)) if path else start  # noqa: PTH118
        handle = os.open(path, os.O_PATH | flags)
        try:
            file = Path(f"/proc/self/fd/{handle}")
            if not file.readlink().is_relative_to(self._folder):
                raise PermissionError
            yield file
        finally:
            os.close(handle)

    def _socket_path(self, address: int, size: int) -> bytes:
        """An abstract address starts with a zero, and belongs to no folder."""
        if not (path := self._read(address + 2, min(_int(size) - 2, 108)).partition(b"\0")[0]):
            raise PermissionError
        return path

    def _replace(self, file: int, made: socket.socket) -> int:
        about = Path(os.fsdecode(self._caller), f"fdinfo/{_int(file)}").read_bytes().split()
        flags = int(about[about.index(b"flags:") + 1], 8)
        made.setblocking(not flags & os.O_NONBLOCK)
        self._give(made.fileno(), flags, _int(file))
        return 0

    def _give(self, file: int, flags: int, at: int | None = None) -> int:
        """Open it in the caller's process."""
        given = struct.pack("Q4I", self._call, at is not None, file, at or 0, flags & os.O_CLOEXEC)
        return self._control(_ADD_FILE, given)

    def _text(self, address: int) -> bytes:
        return self._read(address, 4096).partition(b"\0")[0] if address else b""

    def _read(self, address: int, size: int) -> bytes:
        with Path(os.fsdecode(self._caller), "mem").open("rb", buffering=0) as memory:
            return os.pread(memory.fileno(), size, address)

    def _control(self, request: int, detail: object) -> int:
        return checked(libc().ioctl(self._listener, ctypes.c_ulong(request), detail))


def _int(argument: int) -> int:
    """The kernel reads only half of the register."""
    return ctypes.c_int(argument).value
