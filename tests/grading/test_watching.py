"""How a process is started and watched where there is no fork, as on Windows."""

import sys

import pytest

from autograder.course.settings import RunLimits
from autograder.sandbox import processes, supervisor
from autograder.sandbox.inside.messages import RunCell, Start
from autograder.sandbox.runner import Sandbox
from autograder.sandbox.session import run_cells
from tabletop.engine.loading import Source

LIMITS = RunLimits(isolate=False, idle_seconds=0.5, cpu_seconds=0.2)


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(LIMITS, fork=False) as sandbox:
        yield sandbox


def test_the_process_that_is_watched_is_the_one_that_runs_the_code(sandbox, monkeypatch):
    started, start = [], sandbox.start_process
    monkeypatch.setattr(sandbox, "start_process", lambda: started.append(start()) or started[-1])
    with sandbox.open([Source("x", ())]) as session:
        assert session.observe(["import os\nos.getpid()"])[0].value == started[0].pid


def test_on_windows_a_venvs_launcher_is_passed_over(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(sys, "_base_executable", "real.exe")
    assert processes.interpreter() == ("real.exe", {"__PYVENV_LAUNCHER__": sys.executable})


def test_waiting_is_noticed_where_every_process_is_said_to_be_running(sandbox, monkeypatch):
    with sandbox.open([Source("x", ())]) as session:
        monkeypatch.setattr(supervisor, "_STATUS_SHOWS_SLEEP", False)
        monkeypatch.setattr(
            supervisor.psutil.Process, "status", lambda _: supervisor.psutil.STATUS_RUNNING
        )
        (seen,) = session.observe(["import threading\nthreading.Event().wait()"])
    assert seen.message == supervisor.WAITED


def test_a_notebook_outlives_a_cell_that_hangs_or_ends_python():
    codes = ["x = 1", "while True: pass", "import os; os._exit(0)", "x + 1"]
    with Sandbox(LIMITS, fork=False, libraries=[]) as sandbox:
        runs = run_cells(sandbox, Start(sandbox.folder, False, [], []), [*map(RunCell, codes)], 0.5)
    assert [run.seen.error for run in runs] == ["", "Stopped", "Stopped", ""]
    assert runs[-1].outputs[0].data == {"text/plain": "2"}
