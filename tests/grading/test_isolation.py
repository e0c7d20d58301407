"""Each guard, tried on dummy files and a loopback server that the test sets up."""

import socket
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

import solutions
from autograder.authoring.synthetic import Work
from autograder.course.settings import RunLimits
from autograder.grader.examiner import Examiner
from autograder.sandbox.inside.confinement import can_isolate
from autograder.sandbox.processes import SandboxError
from autograder.sandbox.runner import Sandbox
from tabletop.engine.loading import Source
from tests.support.answers import edited, examine, failing
from tests.support.commands import auto_scores, boneyard, configure, hand_in

isolated = pytest.mark.skipif(not can_isolate(), reason="this system has no Landlock")


def seen(code, **limits):
    with Sandbox(RunLimits(**limits)) as sandbox, sandbox.open([Source("x", ())]) as session:
        return session.observe([code])[0]


@isolated
@pytest.mark.parametrize(
    "attempt",
    [
        "open(path).read()",
        "open(path, 'a').write('x')",
        "os.listdir(os.path.dirname(path))",
        "os.truncate(path, 0)",
        "os.chmod(path, 0o600)",
        "os.remove(path)",
    ],
)
def test_the_instructors_files_are_closed(tmp_path, attempt):
    (dummy := tmp_path / "gradebook.db").write_text("dummy", encoding="utf-8")
    code = f"import os\npath = {str(dummy)!r}\n{attempt}"
    assert seen(code).error == "PermissionError"
    assert dummy.read_text(encoding="utf-8") == "dummy"
    assert not seen(code, isolate=False).error


@isolated
def test_a_folder_of_shared_data_can_be_opened_for_reading_alone(tmp_path):
    (dummy := tmp_path / "data.csv").write_text("dummy", encoding="utf-8")
    assert seen(f"open({str(dummy)!r}).read()", readable=[str(tmp_path)]).value == "dummy"
    assert seen(f"open({str(dummy)!r}, 'a')", readable=[str(tmp_path)]).error == "PermissionError"


@isolated
def test_the_reference_can_be_neither_read_nor_imported():
    assert seen(f"open({solutions.domino.__file__!r}).read()").error == "PermissionError"
    for module in ("solutions.domino", "autograder.exercises.domino", "tabletop.players"):
        assert seen(f"import {module}").error in ("ImportError", "ModuleNotFoundError")


@isolated
def test_there_is_no_network():
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket\nsocket.create_connection({server.getsockname()}).close()"
        assert seen(code).error == "PermissionError"
        assert not seen(code, isolate=False).error


def test_the_instructors_variables_are_not_passed_on(monkeypatch):
    monkeypatch.setenv("DUMMY_TOKEN", "dummy")
    assert seen("import os\n'DUMMY_TOKEN' in os.environ").value is False


@isolated
def test_no_process_is_started_or_left_behind():
    start = "import subprocess\nsubprocess.Popen(['sleep', '60']).pid"
    assert seen(start).error == "PermissionError"
    pid = seen(start, processes=1).value
    assert isinstance(pid, int)
    assert not psutil.pid_exists(pid)


def test_each_limit_is_a_setting():
    assert seen("open('f', 'wb').write(bytes(500))", file_mb=1).value == 500
    assert seen("open('f', 'wb').write(bytes(3_000_000))", file_mb=1).error == "OSError"
    assert seen("len(bytearray(90_000_000))").value == 90_000_000
    assert "memory" in seen("len(bytearray(90_000_000))", memory_mb=32).message
    assert "printing" in seen("print('x' * 2000)", output_characters=1000).message
    assert "too long" in seen("while True: pass", cpu_seconds=0.1).message


def test_one_students_files_are_gone_before_the_next():
    with Sandbox() as sandbox:
        for code, value in (("open('note', 'w').write('x')", 1), ("import os\nos.listdir()", [])):
            sandbox.start_afresh()
            with sandbox.open([Source("x", ())]) as session:
                assert session.observe([code])[0].value == value


@isolated
def test_isolation_works_for_a_user_who_is_not_root(tmp_path):
    """Root becomes nobody only after Python has started, since that may live in root's home."""
    script = """if True:
        import os, sys, tempfile, resource
        from autograder.sandbox.inside import confinement, landlock, seccomp
        if os.getuid() == 0:
            os.setuid(65534)
        tempfile.tempdir = "/tmp"
        with tempfile.TemporaryDirectory() as own, tempfile.NamedTemporaryFile() as dummy:
            settings = confinement.Settings(1, 1, 2**28, 1000, 2**20, 0, True, own, [], [])
            if os.fork() == 0:
                confinement.confine(settings, confinement.shared_rules(settings), own)
                open("mine", "w").close()
                try:
                    open(dummy.name)
                except PermissionError:
                    print("refused", flush=True)
                os._exit(0)
            os.wait()
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8")
    assert done.stdout == "refused\n", done.stderr


def test_without_fork_or_isolation_the_marks_are_the_same():
    with Sandbox(RunLimits(isolate=False), fork=False) as sandbox:
        wrong = edited("hand", "tile.right", "0") + "\nwhile True: print(1)"
        assert failing(examine(Examiner(sandbox), "hand", hand=wrong)) == {"hand-points"}


def test_grading_says_first_what_is_not_protected(course):
    configure(course, "c.RunLimits.isolate = False")
    hand_in(course, "ada", Work(course, "pig").solved(), "pig")
    assert boneyard(course, "grade", "pig").startswith("Students' code is NOT isolated")
    assert auto_scores(course, "ada", "pig")["pig-hold"] == 2


@isolated
@pytest.mark.parametrize("mode", [0, 3])
def test_an_old_landlock_does_not_let_a_readable_file_be_emptied(tmp_path, mode):
    """Asking for only the rights of Landlock's second version gives what Linux 6.1 enforces."""
    (dummy := tmp_path / "library.py").write_text("dummy", encoding="utf-8")
    (own := tmp_path / "own").mkdir()
    script = f"""if True:
        import os
        from autograder.sandbox.inside import confinement, landlock
        landlock.version = lambda: 2
        own, dummy = {str(own)!r}, {str(dummy)!r}
        settings = confinement.Settings(1, 1, 2**28, 1000, 2**20, 0, True, own, [dummy], [])
        confinement.confine(settings, confinement.shared_rules(settings), own)
        open("mine", "w").close(), open("mine", "w+").close(), open(dummy).close()
        try:
            os.open(dummy, {mode} | os.O_TRUNC)
        except PermissionError:
            print("refused")
    """
    assert subprocess.check_output([sys.executable, "-c", script]) == b"refused\n"
    assert dummy.read_text(encoding="utf-8") == "dummy"


@isolated
@pytest.mark.parametrize("fork", [True, False])
def test_a_file_named_like_one_of_pythons_modules_is_not_run_before_isolation(tmp_path, fork):
    outside = tmp_path / "outside"
    code = f"open({str(outside)!r}, 'w').close()".encode()
    with Sandbox(fork=fork) as sandbox:
        sandbox.start_afresh({f"{name}.py": code for name in sys.stdlib_module_names})
        with suppress(SandboxError), sandbox.open([Source("x", ("x = 1",))]):
            pass
    assert not outside.exists()


@isolated
def test_where_no_warden_can_listen_its_calls_are_refused(tmp_path):
    (dummy := tmp_path / "gradebook.db").touch(0o600)
    (own := tmp_path / "own").mkdir()
    script = f"""if True:
        import os
        from autograder.sandbox.inside import confinement, seccomp
        seccomp.pass_on, own = lambda: -1, {str(own)!r}
        settings = confinement.Settings(1, 1, 2**28, 1000, 2**20, 5, True, own, [], [])
        confinement.confine(settings, confinement.shared_rules(settings), own)
        try:
            os.chmod({str(dummy)!r}, 0o777)
        except PermissionError:
            print("refused")
    """
    # The warden ends by killing its own group.
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, start_new_session=True
    )
    assert done.stdout == b"refused\n" and dummy.stat().st_mode & 0o777 == 0o600
