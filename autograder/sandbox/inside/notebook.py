"""A student's process for a whole notebook: confines itself, and runs cells in IPython."""

import math
import os
import random
import signal
import sys
import time
import warnings
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from importlib import import_module
from traceback import walk_tb
from typing import IO

import msgspec

from autograder.sandbox.inside import confinement, rerun
from autograder.sandbox.inside.confinement import confine
from autograder.sandbox.inside.messages import CellRun, RunCell, Settings, Start, receive, send
from autograder.sandbox.inside.shell import ZMQInteractiveShell as Shell
from tabletop.engine.frames import call, is_students
from tabletop.engine.guard import Guard
from tabletop.engine.loading import importable, load
from tabletop.engine.observation import Observation, observed_error

_A_PLOT = """
from matplotlib import pyplot
pyplot.plot([0, 1], label="a")
pyplot.legend()
del pyplot
"""


def warm_up(settings: Settings, libraries: Sequence[str]) -> None:
    """Do once, before forking, what every notebook would: start IPython and import libraries."""
    shell = Shell.make(settings.scratch)
    streams = sys.stdin, sys.stdout, sys.stderr
    shell.capture()
    sys.path[1:1] = settings.library_folders
    for name in libraries:
        # The notebook that needs it will say that it is missing.
        with suppress(Exception, SystemExit):
            import_module(name)
    for code in ("0", "[][0]", _A_PLOT if "matplotlib.pyplot" in sys.modules else ""):
        shell.run_cell(code)
    shell.outputs.clear()
    sys.stdin, sys.stdout, sys.stderr = streams


def serve(requests: IO[bytes], replies: IO[bytes], settings: Settings, rules: int | None) -> None:
    """Run cells until the grader hangs up. The first reply says that all is ready."""
    start = msgspec.json.decode(receive(requests), type=Start)
    shell = Shell.make(settings.scratch)
    confine(settings, rules, start.folder)
    confinement.hide_the_project()
    sys.modules["__main__"] = shell.user_module
    shell.capture()
    shell.become_kernel()
    # So that grading again gives the same marks.
    for generator in filter(None, [random, sys.modules.get("numpy.random")]):
        generator.seed(0)
    with ExitStack() as stack:
        if start.uses_kit:
            _set_up_lesson(start, settings, shell, stack)
        for code in start.start_up:
            shell.run_cell(code)
        cells = _Cells(shell)
        send(replies, CellRun())
        if start.is_rerun:
            rerun.serve(requests, replies, shell, cells.run)
        while True:
            send(replies, cells.run(msgspec.json.decode(receive(requests), type=RunCell)))


def _set_up_lesson(start: Start, settings: Settings, shell: Shell, stack: ExitStack) -> None:
    warnings.simplefilter("ignore")
    with Guard((), settings.load_seconds, math.inf, settings.output_characters) as guard:
        loaded = load(start.earlier, guard, start.skip)
    confinement.offer_earlier(loaded.names)
    shell.user_ns.update(loaded.names)
    stack.enter_context(importable(loaded.modules | {"__main__": shell.user_module}))
    vars(time)["sleep"] = lambda seconds: None


class _Cells:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._test_files: set[str] = set()
        self._is_running = False
        signal.signal(signal.SIGINT, self._interrupt)

    def _interrupt(self, *about: object) -> None:
        if self._is_running:
            raise KeyboardInterrupt

    def run(self, cell: RunCell) -> CellRun:
        shell = self._shell
        shell.outputs.clear()
        shell.hides_tracebacks, shell.refused, shell.unanswered = cell.is_test, "", 0
        files = set(shell.compile._filename_map)
        try:
            self._is_running = True
            result = call(lambda: shell.run_cell(cell.code, store_history=True))
            error = result.error_before_exec or result.error_in_exec
        except BaseException as escaped:
            error = escaped
        finally:
            self._is_running = False
        if shell.outputs.is_forked:
            os._exit(0)
        shell.outputs.catch_up()
        if cell.is_test:
            self._test_files |= shell.compile._filename_map.keys() - files
        seen = Observation() if error is None else self._seen(error)
        return CellRun(shell.outputs.kept, seen, shell.refused, shell.unanswered > 0)

    def _seen(self, error: BaseException) -> Observation:
        seen = observed_error(error)
        frames = (frame for frame, _ in walk_tb(error.__traceback__))
        files = [frame.f_code.co_filename for frame in frames if is_students(frame)]
        if files and files[-1] in self._test_files:
            return seen._replace(line="", line_number=0, function="")
        return seen
