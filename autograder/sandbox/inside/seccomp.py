"""Refuses the system calls that Landlock leaves open: sockets, file modes, other processes."""

import ctypes
import errno
import os
import platform
import struct

from autograder.sandbox.inside.landlock import checked, libc

# For each machine: its column in the tables below, and the kernel's code for it.
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

_Numbers = dict[str, tuple[int, int | None]]
# fmt: off
_REFUSED: _Numbers = {
    "socket": (41, 198), "connect": (42, 203), "bind": (49, 200), "sendmsg": (46, 211),
    "sendmmsg": (307, 269), "io_uring_setup": (425, 425),
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "chown": (92, None),
    "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54), "truncate": (76, 45),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None), "utimensat": (280, 88),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7), "removexattr": (197, 14),
    "lremovexattr": (198, 15), "fremovexattr": (199, 16),
    "ptrace": (101, 117), "process_vm_readv": (310, 270), "process_vm_writev": (311, 271),
    "tkill": (200, 130), "rt_sigqueueinfo": (129, 138), "rt_tgsigqueueinfo": (297, 240),
    "pidfd_open": (434, 434), "setpriority": (141, 140), "sched_setscheduler": (144, 119),
    "setsid": (112, 157), "setpgid": (109, 154), "unshare": (272, 97), "setns": (308, 268),
    "shmget": (29, 194), "shmat": (30, 196), "msgget": (68, 186), "semget": (64, 190),
    "mq_open": (240, 180), "memfd_create": (319, 279),
    "add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219),
}
_ONLY_ITSELF: _Numbers = {
    "kill": (62, 129), "tgkill": (234, 131), "prlimit64": (302, 261),
    "sched_setaffinity": (203, 122),
}
_STARTING: _Numbers = {
    "fork": (57, None), "vfork": (58, None), "execve": (59, 221), "execveat": (322, 281),
}
# fmt: on
_CLONE, _SOCKETPAIR = (56, 220), (53, 199)
# Each with the place of its flags among the arguments.
_OPENING: dict[tuple[int, int | None], int] = {(2, None): 1, (257, 56): 2}
_CLONE_THREAD, _SOCK_DGRAM = 0x10000, 2
# From `clone3` on, calls are said not to exist, and the C library falls back on older ones.
_FIRST_UNKNOWN = 435

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_BITS, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_AND = 0x54
_NUMBER, _MACHINE, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_Step = tuple[int, int, int, int]
_ALLOW: _Step = (_RETURN, 0, 0, 0x7FFF0000)
_REFUSE: _Step = (_RETURN, 0, 0, 0x50000 | errno.EPERM)
_UNKNOWN: _Step = (_RETURN, 0, 0, 0x50000 | errno.ENOSYS)
_SET_SECCOMP, _FILTER = 22, 2


def restrict(may_start_processes: bool) -> None:
    """Install the filter, for this process and all that it starts."""
    steps = _program(may_start_processes)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    checked(libc().prctl(_SET_SECCOMP, ctypes.c_ulong(_FILTER), program, None, None))


def _program(may_start_processes: bool) -> list[_Step]:
    column, machine = MACHINES[platform.machine()]
    steps = [(_LOAD, 0, 0, _MACHINE), (_IF_EQUAL, 1, 0, machine), _REFUSE]
    steps += [(_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, _FIRST_UNKNOWN), _UNKNOWN]

    def when(number: int | None, *then: _Step) -> None:
        if number is not None:
            steps.extend([(_IF_EQUAL, 0, len(then), number), *then])

    first = (_LOAD, 0, 0, _FIRST_ARGUMENT)
    for numbers in (_REFUSED if may_start_processes else _REFUSED | _STARTING).values():
        when(numbers[column], _REFUSE)
    for numbers in _ONLY_ITSELF.values():
        is_itself = (_IF_EQUAL, 2, 0, 0), (_IF_EQUAL, 1, 0, os.getpid())
        when(numbers[column], first, *is_itself, _REFUSE, _ALLOW)
    # asyncio needs a pair of stream sockets. A datagram pair could send to any address.
    is_datagram = (_LOAD, 0, 0, _SECOND_ARGUMENT), (_IF_BITS, 0, 1, _SOCK_DGRAM)
    when(_SOCKETPAIR[column], *is_datagram, _REFUSE, _ALLOW)
    # Before Linux 6.2, Landlock lets O_TRUNC empty a file that is not opened for writing.
    for numbers, place in _OPENING.items():
        flags = (_LOAD, 0, 0, _FIRST_ARGUMENT + 8 * place), (_IF_BITS, 0, 4, os.O_TRUNC)
        writes = (_AND, 0, 0, 3), (_IF_EQUAL, 2, 0, os.O_WRONLY), (_IF_EQUAL, 1, 0, os.O_RDWR)
        when(numbers[column], *flags, *writes, _REFUSE, _ALLOW)
    if not may_start_processes:
        when(_CLONE[column], first, (_IF_BITS, 1, 0, _CLONE_THREAD), _REFUSE, _ALLOW)
    return [*steps, _ALLOW]
