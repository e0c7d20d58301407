"""Refuses the system calls that Landlock leaves open: sockets, file modes, other processes."""

import ctypes
import errno
import os
import platform
import struct
from collections.abc import Iterable

from autograder.sandbox.inside.landlock import checked, libc

# For each machine: its column in the tables below, and the kernel's code for it.
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

_Numbers = dict[str, tuple[int, int | None]]
# fmt: off
_REFUSED: _Numbers = {
    "io_uring_setup": (425, 425), "seccomp": (317, 277),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None),
    "ptrace": (101, 117), "process_vm_readv": (310, 270), "process_vm_writev": (311, 271),
    "tkill": (200, 130), "rt_sigqueueinfo": (129, 138), "rt_tgsigqueueinfo": (297, 240),
    "pidfd_open": (434, 434), "setpriority": (141, 140), "sched_setscheduler": (144, 119),
    "setsid": (112, 157), "setpgid": (109, 154), "unshare": (272, 97), "setns": (308, 268),
    "shmget": (29, 194), "shmat": (30, 196), "msgget": (68, 186), "semget": (64, 190),
    "mq_open": (240, 180), "memfd_create": (319, 279),
    "add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219),
}
_ONLY_ITSELF: _Numbers = {"prlimit64": (302, 261), "sched_setaffinity": (203, 122)}
_STARTING: _Numbers = {
    "fork": (57, None), "vfork": (58, None), "execve": (59, 221), "execveat": (322, 281),
}
# These do no harm to the student's own processes and files, which a warden can tell from others.
_SIGNALS: _Numbers = {"kill": (62, 129), "tgkill": (234, 131)}
_CHANGES: _Numbers = {
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "utimensat": (280, 88),
    "truncate": (76, 45), "connect": (42, 203), "bind": (49, 200),
}
_SENDING: _Numbers = {"sendmsg": (46, 211), "sendmmsg": (307, 269)}
# A warden also sees the calls that make and remove a semaphore.
_OPENING: _Numbers = {"open": (2, None), "openat": (257, 56)}
_NAMING: _Numbers = {
    "link": (86, None), "linkat": (265, 37), "unlink": (87, None), "unlinkat": (263, 35),
}
# Programs that copy files try to keep these, and carry on only after the right answer.
_OWNERS: _Numbers = {
    "chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54),
}
_ATTRIBUTES: _Numbers = {
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7), "removexattr": (197, 14),
    "lremovexattr": (198, 15), "fremovexattr": (199, 16),
}
# fmt: on
_CLONE, _SOCKET, _SOCKETPAIR = (56, 220), (41, 198), (53, 199)
_CLONE_THREAD, _AF_UNIX, _SOCK_DGRAM = 0x10000, 1, 2
# From `clone3` on, calls are said not to exist, and the C library falls back on older ones.
_FIRST_UNKNOWN = 435

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_BITS, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_AND = 0x54
_NUMBER, _MACHINE, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_Step = tuple[int, int, int, int]
_ALLOW: _Step = (_RETURN, 0, 0, 0x7FFF0000)
_REFUSE: _Step = (_RETURN, 0, 0, 0x50000 | errno.EPERM)
_UNKNOWN: _Step = (_RETURN, 0, 0, 0x50000 | errno.ENOSYS)
_UNSUPPORTED: _Step = (_RETURN, 0, 0, 0x50000 | errno.EOPNOTSUPP)
_DO_NOTHING: _Step = (_RETURN, 0, 0, 0x50000)
_PASS_ON: _Step = (_RETURN, 0, 0, 0x7FC00000)
_SET_FILTER, _NEW_LISTENER = 1, 8


def restrict(may_start_processes: bool, may_change_own: bool = False) -> None:
    """Install the filter, for this process and all that it starts.

    With `may_change_own`, something else must keep others' files and processes from harm.
    """
    machine = MACHINES[platform.machine()][1]
    steps = [(_LOAD, 0, 0, _MACHINE), (_IF_EQUAL, 1, 0, machine), _REFUSE]
    steps += [(_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, _FIRST_UNKNOWN), _UNKNOWN]
    first = (_LOAD, 0, 0, _FIRST_ARGUMENT)
    steps += _when(_REFUSED.values(), _REFUSE) + _when(_ATTRIBUTES.values(), _UNSUPPORTED)
    steps += _when(_OWNERS.values(), _DO_NOTHING)
    is_itself = first, (_IF_EQUAL, 2, 0, 0), (_IF_EQUAL, 1, 0, os.getpid()), _REFUSE, _ALLOW
    steps += _when(_ONLY_ITSELF.values(), *is_itself)
    # asyncio needs a pair of stream sockets. A datagram pair could send to any address.
    is_stream = (_LOAD, 0, 0, _SECOND_ARGUMENT), (_IF_BITS, 0, 1, _SOCK_DGRAM), _REFUSE, _ALLOW
    steps += _when([_SOCKET, _SOCKETPAIR], first, (_IF_EQUAL, 0, 2, _AF_UNIX), *is_stream)
    # Before Linux 6.2, Landlock lets O_TRUNC empty a file that is not opened for writing.
    writes = (_AND, 0, 0, 3), (_IF_EQUAL, 2, 0, os.O_WRONLY), (_IF_EQUAL, 1, 0, os.O_RDWR)
    steps += _when_opening((_IF_BITS, 0, 4, os.O_TRUNC), *writes, _REFUSE, _ALLOW)
    if not may_change_own:
        steps += _when(_SIGNALS.values(), *is_itself)
        steps += _when((_CHANGES | _SENDING).values(), _REFUSE)
    if not may_start_processes:
        steps += _when(_STARTING.values(), _REFUSE)
        steps += _when([_CLONE], first, (_IF_BITS, 1, 0, _CLONE_THREAD), _REFUSE, _ALLOW)
    checked(_install(steps))


def pass_on() -> int:
    """Send a warden's calls to the file descriptor that this gives, or give -1."""
    steps = [(_LOAD, 0, 0, _NUMBER), *_when((_SIGNALS | _CHANGES | _NAMING).values(), _PASS_ON)]
    steps += _when_opening((_IF_BITS, 0, 1, os.O_RDWR), _PASS_ON, _ALLOW)
    return _install(steps, _NEW_LISTENER)


def passed_on() -> dict[int | None, str]:
    """The names of those calls, by number."""
    calls = _SIGNALS | _CHANGES | _NAMING | _OPENING
    return {numbers[_column()]: name for name, numbers in calls.items()}


def _column() -> int:
    return MACHINES[platform.machine()][0]


def _when(calls: Iterable[tuple[int, int | None]], *then: _Step) -> list[_Step]:
    column = _column()
    numbers = filter(None, (each[column] for each in calls))
    return [step for number in numbers for step in ((_IF_EQUAL, 0, len(then), number), *then)]


def _when_opening(*then: _Step) -> list[_Step]:
    """With the flags loaded."""
    plain = _when([_OPENING["open"]], (_LOAD, 0, 0, _SECOND_ARGUMENT), *then)
    return plain + _when([_OPENING["openat"]], (_LOAD, 0, 0, _SECOND_ARGUMENT + 8), *then)


def _install(steps: list[_Step], flags: int = 0) -> int:
    packed = b"".join(struct.pack("HBBI", *step) for step in (*steps, _ALLOW))
    code = ctypes.create_string_buffer(packed)
    program = struct.pack("HP", len(steps) + 1, ctypes.addressof(code))
    return int(libc().syscall(_REFUSED["seccomp"][_column()], _SET_FILTER, flags, program))
