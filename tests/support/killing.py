"""Runs a command in a child process, which dies without warning just before one of its writes."""

import os
import sys
import warnings
from itertools import count
from tempfile import TemporaryFile

import sqlalchemy

from tests.support.commands import boneyard

_KILLED = 9


def killed_at(write, course, *arguments):
    """Was it killed? It is not if it makes fewer writes than that."""
    return _run(course, arguments, lambda number: number == write and os._exit(_KILLED)) == _KILLED


def writes_of(course, *arguments):
    with TemporaryFile(buffering=0) as tally:
        assert _run(course, arguments, lambda _: tally.write(b".")) == 0
        return os.fstat(tally.fileno()).st_size


def _run(course, arguments, before_write):
    root, numbers = str(getattr(course, "root", course)), count(1)

    def audit(event, details):
        is_write = event in ("os.rename", "os.remove", "os.rmdir") or (
            event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        )
        if is_write and str(details[0]).startswith(root) and ".scratch-" not in str(details[0]):
            before_write(next(numbers))

    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child:
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        sys.addaudithook(audit)
        sqlalchemy.event.listen(sqlalchemy.Engine, "commit", lambda _: before_write(next(numbers)))
        boneyard(course, *arguments)
    except BaseException:
        os._exit(1)
    os._exit(0)
