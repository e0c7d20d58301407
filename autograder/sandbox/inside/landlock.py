"""Landlock: the kernel's allow-list of the files that a process may open."""

import ctypes
import os
import struct
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PATH_BENEATH = 1
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_READ = _EXECUTE | _READ_FILE | _READ_DIR
# How many rights over files the first versions know. Later ones add none that matter here.
_RIGHTS_KNOWN = {1: 13, 2: 14}
_SIGNALS_AND_ABSTRACT_SOCKETS = 3


@cache
def libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> int:
    """The result of a C call, or its error as an exception."""
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


@cache
def version() -> int:
    """The kernel's version of Landlock, or 0 if it has none."""
    if sys.platform != "linux":
        return 0
    return max(0, int(libc().syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), 1)))


def shared_ruleset(readable: Iterable[Path], private: Sequence[Path], scratch: Path) -> int:
    """The rules that are the same for every student, as a file descriptor."""
    ruleset = _ruleset()
    for root in readable:
        # A library folder that was made inside a private one is still a library folder.
        inside = [path for path in private if path.is_relative_to(root.resolve())]
        for path, rights in _grants(root.resolve(), inside):
            with suppress(OSError):
                _allow(ruleset, path, rights)
    _allow(ruleset, Path(os.devnull), _READ_FILE | _WRITE_FILE)
    _allow(ruleset, scratch, _all_rights())
    return ruleset


def write_only_in(folder: Path) -> None:
    """A layer of its own, since the shared rules leave every student's folder writable."""
    own = _ruleset()
    _allow(own, Path("/"), _READ)
    _allow(own, Path(os.devnull), _READ_FILE | _WRITE_FILE)
    _allow(own, folder, _all_rights())
    restrict(own)


def show_itself(ruleset: int) -> None:
    """Let this process read its own use of memory and time, as psutil does."""
    _allow(ruleset, Path("/proc/self"), _READ)


def restrict(ruleset: int) -> None:
    checked(libc().syscall(_RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


def _grants(path: Path, inside: Sequence[Path]) -> Iterator[tuple[Path, int]]:
    """Landlock cannot forbid, so a folder with something private in it is allowed piecemeal."""
    if path in inside:
        return
    below = [each for each in inside if each.is_relative_to(path) and each.exists()]
    if not below:
        yield path, _READ if path.is_dir() else _READ_FILE | _EXECUTE
        return
    yield path, _READ_DIR
    for child in path.iterdir():
        # A link's target is readable only if another rule allows it.
        if not child.is_symlink():
            yield from _grants(child, below)


def _all_rights() -> int:
    return (1 << _RIGHTS_KNOWN.get(version(), 15)) - 1


def _ruleset() -> int:
    scoped = _SIGNALS_AND_ABSTRACT_SOCKETS if version() >= 6 else 0
    rules = struct.pack("QQQ", _all_rights(), 0, scoped)
    return checked(libc().syscall(_CREATE_RULESET, rules, ctypes.c_size_t(len(rules)), 0))


def _allow(ruleset: int, path: Path, rights: int) -> None:
    handle = os.open(path, os.O_PATH)
    try:
        rule = struct.pack("=Qi", rights, handle)
        checked(libc().syscall(_ADD_RULE, ruleset, _PATH_BENEATH, rule, 0))
    finally:
        os.close(handle)
