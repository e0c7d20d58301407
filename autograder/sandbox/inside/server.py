"""The fork server: a clean, warm Python that never sees a hand-in, and forks one child for each.

It is started with a socket as its standard input. Where there is no `fork`, it is started
once for each child instead, with pipes, and becomes that child.
"""

import gc
import os
import shutil
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import IO, NoReturn

import msgspec

from autograder.sandbox.inside.child import serve
from autograder.sandbox.inside.confinement import shared_rules
from autograder.sandbox.inside.messages import Settings, receive, send
from tabletop.engine.scenarios import Compiled, compiled

COMPILE, WARM_UP, FORK, END = "compile", "warm up", "fork", "end"
ALONE, ALONE_WITH_NOTEBOOK = "alone", "notebook"
# Every child would import these, to confine itself.
_LOADED_AHEAD = ("resource",)
Serve = Callable[[IO[bytes], IO[bytes], Settings, int | None], None]


def fork_on_request() -> None:
    control = socket.socket(fileno=os.dup(0))
    _silence(0)
    stream = control.makefile("rwb")
    settings = msgspec.json.decode(receive(stream), type=Settings)
    rules = shared_rules(settings)
    for name in _LOADED_AHEAD:
        import_module(name)
    gc.set_threshold(50_000)
    batches: list[list[Compiled]] = []
    children: set[int] = set()
    work: Serve = partial(serve, batches=batches)
    try:
        while True:
            order, detail = msgspec.json.decode(receive(stream))
            if order == COMPILE:
                batches.append([*map(compiled, detail)])
            elif order == WARM_UP:
                work = _for_notebooks(settings, detail)
            elif order == END:
                children.discard(detail)
                send(stream, _end(detail))
            else:
                ours, theirs = socket.socketpair()
                # Frozen objects are never scanned, so the child does not copy their pages.
                gc.freeze()
                if (pid := os.fork()) == 0:
                    for inherited in (stream, control, theirs):
                        inherited.close()
                    _become_child(ours, settings, rules, work)
                children.add(pid)
                socket.send_fds(control, [pid.to_bytes(4)], [theirs.fileno()])
                ours.close()
                theirs.close()
    except (EOFError, OSError):
        # The grader has finished, or was killed.
        for pid in children:
            _end(pid)
        shutil.rmtree(settings.scratch, ignore_errors=True)
        os._exit(0)


def be_one_child(mode: str) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _silence(0, 1, 2)
    settings = msgspec.json.decode(receive(requests), type=Settings)
    try:
        work = partial(serve, batches=[]) if mode == ALONE else _for_notebooks(settings, [])
        work(requests, replies, settings, shared_rules(settings))
    finally:
        os._exit(0)


def _for_notebooks(settings: Settings, libraries: list[str]) -> Serve:
    # Only whole notebooks need IPython, which is slow to load.
    from autograder.sandbox.inside import notebook

    notebook.warm_up(settings, libraries)
    return notebook.serve


def _become_child(
    line: socket.socket, settings: Settings, rules: int | None, work: Serve
) -> NoReturn:
    try:
        os.setpgid(0, 0)
        _silence(1, 2)
        work(line.makefile("rb"), line.makefile("wb"), settings, rules)
    finally:
        os._exit(0)


def _end(pid: int) -> int:
    """Kill a child and all that it started, and give its exit code."""
    for kill in (os.kill, os.killpg):
        with suppress(OSError):
            kill(pid, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-pid, 0)
    return code


def _silence(*descriptors: int) -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(null, descriptor)
    os.close(null)


if __name__ == "__main__":
    # Python needed these to start. They are the instructor's, so the student does not get them.
    for name in ("PYTHONPATH", "LD_LIBRARY_PATH", "__PYVENV_LAUNCHER__"):
        os.environ.pop(name, None)
    fork_on_request() if sys.argv[1] == FORK else be_one_child(sys.argv[1])
