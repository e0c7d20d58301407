"""Where the grader is root: makes a student's process another user, who owns only its folder."""

import ctypes
import os
import stat
from pathlib import Path

from autograder.sandbox.inside.landlock import checked, libc
from autograder.sandbox.inside.messages import Settings

_NEW_MOUNTS = 0x20000
_BIND, _RECURSIVE, _PRIVATE = 0x1000, 0x4000, 0x40000


def become_user(settings: Settings, folder: str) -> None:
    user, own = settings.user, Path(folder)
    Path(settings.scratch).chmod(0o711)
    # Only the first time, when none of the student's code can have put a link there.
    if own.stat().st_uid != user:
        for path in (*own.rglob("*"), own):
            os.chown(path, user, user, follow_symlinks=False)
    # A container refuses this. There, the folders' own modes must be right already.
    if libc().unshare(_NEW_MOUNTS) == 0:
        _arrange_folders([*settings.readable, settings.scratch], settings.private)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    # Otherwise an answer would fail for want of a module.
    Path(os.__file__).stat()


def _arrange_folders(readable: list[str], private: list[str]) -> None:
    """For this process alone, empty the private folders, and open a way through closed ones.

    Python may be in a closed one, such as root's home.
    """
    folders = {Path(each).resolve() for each in readable if Path(each).exists()}
    closed = {up for each in folders for up in each.parents if not up.stat().st_mode & stat.S_IXOTH}
    emptied = closed | {*map(Path, private)}
    behind = {each: os.open(each, os.O_PATH) for each in folders if emptied & {*each.parents}}
    _mount("none", Path("/"), "", _RECURSIVE | _PRIVATE)
    mask = os.umask(0o022)
    for path in sorted({*emptied, *behind}):
        if path in behind:
            source = f"/proc/self/fd/{behind[path]}"
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.mkdir() if Path(source).is_dir() else path.touch()
            _mount(source, path, "", _BIND | _RECURSIVE)
            os.close(behind[path])
        elif path.is_dir():
            _mount("none", path, "tmpfs", 0)
    os.umask(mask)


def _mount(source: str, target: Path, kind: str, flags: int) -> None:
    names = map(os.fsencode, (source, str(target), kind))
    checked(libc().mount(*names, ctypes.c_ulong(flags), b"mode=755"))
