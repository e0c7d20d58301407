"""The autograder's zip, in Gradescope's folders. Nothing here has run on Gradescope itself."""

import ctypes
import json
import os
import shutil
import struct
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import solutions
from autograder.authoring.creation import create_course
from autograder.authoring.gradescope.packing import write_autograder
from autograder.authoring.synthetic import FAULTS, Work
from autograder.course.files import by_name, zipped
from autograder.course.folder import Course
from autograder.course.settings import InputLimits
from autograder.ledger.database import Ledger
from autograder.rebuild.documents import Unreadable, read_document
from autograder.rebuild.lesson_copy import is_as_released
from autograder.sandbox.processes import SandboxError
from autograder.sandbox.runner import Sandbox
from tests.support.commands import boneyard, configure, edit_source
from tests.support.downloads import write_files
from tests.support.gradescope import (
    results_in,
    run,
    scores,
    seen_at_once,
    unpacked,
    upload,
    variables,
)
from tests.support.numpy_course import ANSWERS, filled_in, hidden, numpy_course
from tests.support.ordinary import ANSWER, graded, ordinary_course, write_notebook

IS_ROOT = os.geteuid() == 0
RIGHT = "def double(n):\n    return 2 * n"
# It says what it could do, in an error that starts no search for a repair.
SNOOPING = """import fractions, os, socket
def double(n):
    could = []
    for path, mode in {tries!r}:
        try:
            could.append(open(path, mode).name)
        except OSError:
            pass
    try:
        could.append(socket.socket())
    except OSError:
        open("mine.txt", "w").write("x")
    raise NotImplementedError(f"user {{os.getuid()}} could open {{could}}")
"""


@pytest.fixture(scope="module")
def adopted(tmp_path_factory):
    root = tmp_path_factory.mktemp("adopted")
    write_files(root / "library", {"units.py": b"TWO = 2"})
    ordinary_course(
        root,
        "c.Secret.password = 'hunter2'",
        f"c.RunLimits.environment = {{'ZERO': '0', 'PYTHONPATH': {str(root / 'library')!r}}}",
        "c.Execute.extra_arguments = ['--IPKernelApp.exec_lines=import os']",
    )
    write_notebook(
        root / "source/ps1/problem.ipynb",
        graded("import units\nzero = units.TWO * int(os.environ['ZERO'])", "set-up"),
        graded(ANSWER, "double", solution=True),
        graded(f"assert double(2) == 4\n{hidden('assert double(7919) == 15838')}", "mixed", 2),
        graded("assert double(0) == zero", "open", 1),
        graded(hidden("assert double(-1) == -2"), "closed", 4),
        graded("'A model answer.'", "why", 3, solution=True),
    )
    boneyard(root, "adopt")
    told = boneyard(root, "release", "ps1", "--gradescope")
    assert "give the autograder 7 points, and set aside 3" in told
    return Course.open(root)


@pytest.fixture
def root(adopted, tmp_path):
    return unpacked(adopted.root / "handouts/ps1-gradescope.zip", tmp_path / "autograder")


def answered(course, code, **others):
    released = course.release("ps1") / "problem.ipynb"
    return {"problem.ipynb": filled_in(released, {"double": code} | others)}


def results_for(root, files, **metadata):
    """Without the script, which saves starting Python."""
    upload(root, files, **metadata)
    boneyard(root, "run-autograder", root)
    return results_in(root)


def autograder_of(course, name, folder):
    write_autograder(Ledger(course), name)
    return unpacked(course.root / f"handouts/{name}-gradescope.zip", folder / name)


def without_landlock():
    """For this process and all that it starts, its first system call does not exist."""
    steps = [(0x20, 0, 0, 0), (0x15, 0, 1, 444), (6, 0, 0, 0x50000 | 38), (6, 0, 0, 0x7FFF0000)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    assert ctypes.CDLL(None).prctl(22, ctypes.c_ulong(2), program, None, None) == 0


def snooping(root, *more):
    kept = ["release.json", "boneyard/solutions/hand.py", "boneyard/autograder/exercises/hand.py"]
    paths = [*(root / "source" / name for name in kept), next(root.glob("source/store/*")), *more]
    assert all(path.is_file() for path in paths)
    tries = [(str(path), "r") for path in (*paths, root / "submission_metadata.json")]
    tries += [(str(root / name), "a") for name in ("results/results.json", "run_autograder")]
    return SNOOPING.format(tries=tries)


def test_nothing_seen_at_once_tells_how_the_hidden_tests_went(adopted, root):
    right = results_for(root, answered(adopted, RIGHT))
    lucky = results_for(root, answered(adopted, "def double(n):\n    return n * n"))
    assert scores(right) == {"mixed": 2, "open": 1, "closed": 4}
    assert scores(lucky) == {"mixed": 0, "open": 1, "closed": 0}
    assert seen_at_once(lucky) == seen_at_once(right)
    assert scores(seen_at_once(right)) == {"open": 1} and "score" not in right
    assert {test["visibility"] for test in right["tests"]} == {"visible", "after_published"}
    assert not any(b"hunter2" in path.read_bytes() for path in by_name(root).values())


def test_code_cannot_carry_a_hidden_case_out_and_its_text_stays_text(adopted, root):
    code = """asked = []
def double(n):
    asked.append(n)
    if n > 100:
        raise FileNotFoundError(n)
    if n == 0:
        raise ValueError(f"<script>{asked}</script>")
    return 2 * n"""
    shown = json.dumps(seen_at_once(results_for(root, answered(adopted, code))))
    assert "7919" not in shown and "needs a file that was not handed in" in shown
    assert "&lt;script&gt;[2, 0]" in shown and "<script" not in shown


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "no notebook or Python file"),
        ({"<b>.ipynb": b"%PDF-1.4"}, "&lt;b&gt;.ipynb cannot be read: it is a PDF"),
        ("import absent_here\n" + RIGHT, "needs a module that this machine lacks"),
    ],
)
def test_held_work_is_told_what_to_fix_and_earns_nothing_yet(adopted, root, files, cause):
    results = results_for(root, answered(adopted, files) if isinstance(files, str) else files)
    assert cause in results["output"] and "the 0 is not your mark" in results["output"]
    assert results["output_format"] == "html" and "--accept" not in results["output"]
    assert results["score"] == 0 and not any("score" in test for test in results["tests"])


@pytest.mark.wide
def test_a_corrected_test_holds_only_work_that_came_after_it(adopted, tmp_path):
    course = Course.open(shutil.copytree(adopted.root, tmp_path / "course"))
    files, before = answered(course, "def double(n):\n    return n * n"), datetime.now(UTC)
    edit_source(course, "problem", lambda _, find: find("open").update(source="assert double(1)-1"))
    boneyard(course, "release", "ps1")
    root = autograder_of(course, "ps1", tmp_path)
    assert scores(results_for(root, files, created_at=before.isoformat()))["open"] == 0
    assert "another version of open" in results_for(root, files)["output"]


def test_a_fault_of_ours_is_the_autograders(adopted, root, monkeypatch):
    def broken(self):
        raise SandboxError("no process")

    monkeypatch.setattr(Sandbox, "start_process", broken)
    caught = results_for(root, answered(adopted, RIGHT))
    (root / "source/release.json").write_bytes(b"{")
    for results in (caught, run(root)):
        assert "the autograder failed. This is not your fault" in results["output"]
        assert results["extra_data"] == {"status": "autograder failed"} and results["score"] == 0


@pytest.mark.parametrize("first", [None, without_landlock] if IS_ROOT else [None])
def test_the_code_is_kept_from_the_checks_the_reference_and_the_results(adopted, first):
    # Unlike pytest's own folders, this is open to all, as /autograder is.
    with TemporaryDirectory() as folder:
        (root := Path(folder)).chmod(0o755)
        unpacked(adopted.root / "handouts/ps1-gradescope.zip", root)
        upload(root, answered(adopted, snooping(root, Path(solutions.__file__))))
        shown = json.dumps(seen_at_once(run(root, first=first)))
    assert f"user {65534 if IS_ROOT else os.geteuid()} could open []" in shown


def test_a_visible_failure_is_drawn_at_once_and_a_hidden_one_is_not(course, tmp_path):
    work = Work(course, "dominoes").solved().replace(*FAULTS[5][:3])
    work.replace("hand", "def points(self):", "def points(self):\n        assert len(self) < 12")
    root = autograder_of(course, "dominoes", tmp_path)
    results = results_for(root, {"dominoes-hand-in.zip": zipped(work.files())})
    failed = {(t["name"], t["visibility"]): t for t in results["tests"] if t["status"] == "failed"}
    shown = failed.pop(("hand-has_a (visible cases)", "visible"))["output"]
    assert "<svg" in shown and "<mark>" in shown and "Step through" not in shown
    assert "passes when those lines read" not in shown
    assert [*failed] == [("hand-has_a", "after_published"), ("hand-points", "after_published")]


def test_the_leaderboard_has_the_exact_chance(course, tmp_path):
    work = Work(course, "strategy")
    work.cell("pig_strategy")["source"] = "def pig_strategy(a, b, total):\n    return total < 25"
    results = results_for(autograder_of(course, "strategy", tmp_path), work.files())
    (entry,) = results["leaderboard"]
    assert entry["value"] == pytest.approx(0.47893, abs=5e-6)
    assert scores(seen_at_once(results))["pig_strategy-best"] == 0


@pytest.mark.parametrize("ending", [None, -100])
@pytest.mark.parametrize("outputs", [1, 3_000])
def test_a_runaway_print_is_read_in_little_memory(outputs, ending, monkeypatch):
    monkeypatch.setattr("autograder.rebuild.documents._MOST_OUTPUTS", 50)
    printed = {"output_type": "stream", "text": ['a"\n'] * (150_000 // outputs)}
    error = {"output_type": "error", "ename": "KeyboardInterrupt"}
    cell = {"cell_type": "code", "source": 'x = {"text": []}', "outputs": [printed] * outputs}
    cell["outputs"].append(error)
    content = json.dumps({"cells": [cell]}).encode()[:ending]
    tracemalloc.start()
    try:
        (read,) = read_document("a.ipynb", content, InputLimits()).cells
        assert read.text == cell["source"] and read.outputs[-1]["error"] == error["ename"]
        assert not ending
    except Unreadable as why:
        assert ending and "cut off" in str(why)
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 4 * len(content)


def test_the_checksums_that_nbgrader_wrote_are_read_without_it(pristine):
    paths = pristine.release("dominoes").glob("*.ipynb")
    read = (read_document(path.name, path.read_bytes(), InputLimits()) for path in paths)
    cells = [cell for each in read for cell in each.cells if "checksum" in cell.marks]
    assert len(cells) > 30 and all(map(is_as_released, cells))
    assert not any(is_as_released(replace(cell, text=f"{cell.text}#")) for cell in cells)


def test_one_hand_in_loads_nothing_that_it_does_not_need():
    script = "import sys, autograder.cli, autograder.authoring.gradescope.running as r"
    command = [sys.executable, "-c", f"{script}; print(*sys.modules)"]
    loaded = subprocess.check_output(command, encoding="utf-8").split()
    assert {"nbgrader", "nbformat", "numpy", "sqlalchemy", "IPython"}.isdisjoint(loaded)


@pytest.mark.wide
def test_the_demonstrations_class_gets_the_same_marks_as_from_grade(tmp_path):
    boneyard(tmp_path, "demo")
    course = Course.open(tmp_path / "boneyard-demo")
    root, ledger = autograder_of(course, "dominoes", tmp_path), Ledger(course)
    everyone = [each for each in ledger.standings("dominoes") if each.attempt]
    assert len(everyone) == 13
    for each in everyone:
        upload(root, {n: ledger.store.read(file) for n, file in each.attempt.files.items()})
        results = run(root)
        owed = {m.cell.id: m.auto for m in each.marks if m.cell.role == "test"}
        assert scores(results) == ({} if each.attention else owed)
        assert ("score" in results) == bool(each.attention)


@pytest.mark.wide
def test_the_model_answers_pass_every_check_in_a_course_with_its_own_deck(tmp_path):
    course = create_course(tmp_path / "course", seed=5)
    for name in course.assignments():
        results = results_for(
            autograder_of(course, name, tmp_path), Work(course, name).solved().files()
        )
        assert {test["status"] for test in results["tests"]} == {
            "passed"
        } and "score" not in results


@pytest.mark.wide
@pytest.mark.skipif(not IS_ROOT, reason="Gradescope runs it as root")
def test_the_real_setup_in_what_a_container_allows(tmp_path):
    course = Course(numpy_course(tmp_path / "course"))
    configure(course, "c.RunLimits.file_mb = 5")
    boneyard(course, "adopt")
    boneyard(course, "release", "rain", "--gradescope")
    contained = ["setpriv", "--bounding-set=-sys_admin"]
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        root = unpacked(course.root / "handouts/rain-gradescope.zip", Path(folder, "autograder"))
        setup = [*contained, "bash", root / "source/setup.sh"]
        subprocess.run(setup, env=variables(root, os.environ["PATH"]), check=True)
        released = course.release("rain") / "rain.ipynb"
        spy = snooping(root).replace("double", "moving_mean").replace("(n)", "(x, n)")
        upload(root, {"rain.ipynb": filled_in(released, ANSWERS | {"q2": spy})})
        for first in (None, without_landlock):
            results = run(root, *contained, first=first, path=os.defpath)
            assert scores(results) == {"t1": 1, "t2": 2, "t3": 0, "t4": 0, "t5": 1}
            assert "user 65534 could open []" in json.dumps(seen_at_once(results))
