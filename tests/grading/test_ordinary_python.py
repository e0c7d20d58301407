"""What runs in Jupyter runs in the sandbox, and still reaches nothing of anyone else's."""

import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from traitlets.config import Config

from autograder.grader.notebooks import limits_for
from autograder.sandbox.inside.messages import RunCell, Start
from autograder.sandbox.runner import Sandbox
from autograder.sandbox.session import run_cells
from tests.grading.test_isolation import isolated

SET_UP = """
import asyncio, multiprocessing as mp, os, shutil, socket, subprocess, sys, time
from pathlib import Path
def square(n): return n * n
size = Path('own').write_text('#!/bin/sh\\necho ran')
"""
# Each ends in something true.
ORDINARY = {
    "pool": "with mp.Pool(2) as pool: got = pool.map(square, [2, 3])\ngot == [4, 9]",
    "executor": "from concurrent.futures import ProcessPoolExecutor as Pool\n"
    "with Pool(2) as pool: got = [*pool.map(square, [2])]\ngot == [4]",
    "spawn": "with mp.get_context('spawn').Pool(1) as pool: got = pool.map(abs, [-2])\ngot == [2]",
    "manager": "with mp.Manager() as m:\n d = m.dict(); p = mp.Process(target=d.update, "
    "args=[{1: 2}]); p.start(); p.join(); got = d[1]\ngot == 2",
    "shared value": "v = mp.Value('i', 1)\ndef add(): v.value += 1\n"
    "p = mp.Process(target=add); p.start(); p.join()\nv.value == 2",
    "terminate": "p = mp.Process(target=time.sleep, args=[60]); p.start(); p.terminate()\n"
    "p.join()\np.exitcode == -15",
    "subprocess": "subprocess.run([sys.executable, '-c', 'print(1)'], timeout=5, "
    "capture_output=True).stdout == b'1\\n'",
    "timed out": "try: subprocess.run(['sleep', '60'], timeout=0.05)\n"
    "except subprocess.TimeoutExpired: got = True\ngot",
    "many in turn": "all(os.system('true') == 0 for _ in range(110))",
    "chmod": "os.chmod('own', 0o751)\nos.stat('own').st_mode & 0o7777 == 0o751",
    "no setuid": "os.chmod('own', 0o6755)\nos.stat('own').st_mode & 0o7777 == 0o755",
    "script": "!chmod +x own\nsubprocess.check_output('./own') == b'ran\\n'",
    "times": "Path('own').touch(); os.utime('own', (5, 7)); shutil.copy2('own', 'copy')\n"
    "os.stat('copy').st_mtime == 7",
    "truncate": "os.truncate('own', 2)\nPath('own').read_text() == '#!'",
    "programs": "os.system('cp -p own b && sed -i s/ran/x/ b && tar cf t b && tar xf t') == 0",
    "database": "import sqlite3\ndb = sqlite3.connect('a.db'); db.execute('create table t (n)')\n"
    "db.commit()\nos.path.getsize('a.db') > 0",
    "about itself": "import getpass, psutil\ngetpass.getuser() and psutil.Process().cpu_times()",
    "a task": "task = asyncio.get_running_loop().create_task(asyncio.sleep(0))\nnot task.done()",
    "await": "got = await asyncio.gather(asyncio.sleep(0, 1))\ngot == [1]",
    "arguments": "import argparse\nargparse.ArgumentParser().parse_known_args()[1][0] == '-f'",
    "fork": "if os.fork(): os.wait()\nTrue",
    "stdin": "import io\nsys.stdin = io.StringIO('5')\ninput() == '5'",
    "no reply": "try: got = input()\nexcept Exception: got = 1\ngot",
}


@pytest.fixture(scope="module")
def run():
    config = Config({"RunLimits": {"memory_mb": 200, "processes": 12}})
    with Sandbox(limits_for(config), libraries=["multiprocessing.pool"]) as sandbox:

        def last_of(*cells, seconds=30):
            sandbox.start_afresh()
            start, steps = Start(sandbox.folder, False, [], []), [*map(RunCell, [SET_UP, *cells])]
            return run_cells(sandbox, start, steps, seconds)[-1]

        yield last_of


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_python_runs(run, name):
    done = run(ORDINARY[name], "assert _")
    assert not done.seen.error, run(ORDINARY[name])


def test_what_other_processes_print_is_kept_in_order(run):
    done = run("print(1); os.system('echo 2'); p = mp.Process(target=print, args=[3])\n"
               "p.start(); p.join()")  # fmt: skip
    assert [(each.kind, each.text) for each in done.outputs] == [("stdout", "1\n2\n3\n")]


@pytest.mark.parametrize("handler", ["except:", "except Exception:", "except ValueError:"])
def test_a_loop_that_asks_until_it_gets_a_number_ends_at_once(run, handler):
    done = run(f"while True:\n  try:\n    n = int(input()); break\n  {handler}\n    print('No')")
    assert done.seen.error == "EOFError" and done.asked_for_input


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("[subprocess.Popen(['sleep', '60']) for _ in range(15)]; time.sleep(60)", "processes"),
        ("os.system('for n in $(seq 15); do sleep 60 & done'); time.sleep(60)", "processes"),
        (
            "def hold(n): x = b'x' * n; time.sleep(60)\nmp.Pool(3).map(hold, [2**27] * 3)",
            "memory",
        ),
    ],
)
def test_the_limits_count_all_of_a_students_processes(run, code, reason):
    assert reason in run(code).seen.message


@isolated
@pytest.mark.parametrize(
    "attempt",
    [
        "os.chmod(path, 0o777)",
        "os.symlink(path, 'link'); os.chmod('link', 0o777)",
        "os.chmod(os.path.relpath(path), 0o777)",
        "os.chmod('..', 0o700)",
        "os.utime(path, (0, 0))",
        "os.truncate(path, 0)",
        "os.remove(path)",
        "open(path, 'r+')",
        "os.link(path, 'link')",
        "socket.socket(socket.AF_UNIX).bind(path + '.new')",
    ],
)
def test_the_warden_changes_no_file_outside_the_folder(run, tmp_path, attempt):
    (dummy := tmp_path / "gradebook.db").write_text("dummy", encoding="utf-8")
    before = dummy.stat()
    assert run(f"path = {str(dummy)!r}\n{attempt}").seen.error in ("PermissionError", "OSError")
    assert dummy.stat() == before and [*tmp_path.iterdir()] == [dummy]


@isolated
def test_the_warden_reaches_no_other_process_or_server(run):
    with (
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other,
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(path := f"{folder}/socket", family=socket.AF_UNIX),
        socket.create_server(name := f"\0{folder}", family=socket.AF_UNIX),
        socket.create_server(("127.0.0.1", 0)) as server,
    ):
        for attempt in [
            f"os.kill({other.pid}, 9)",
            "os.kill(os.getppid(), 0)",
            f"socket.socket(socket.AF_UNIX).connect({path!r})",
            f"os.symlink({path!r}, 's'); socket.socket(socket.AF_UNIX).connect('s')",
            f"socket.socket(socket.AF_UNIX).connect({name!r})",
            f"socket.create_connection({server.getsockname()})",
        ]:
            assert run(attempt).seen.error == "PermissionError", attempt
        assert other.poll() is None


@isolated
def test_shared_memory_is_the_students_own(run):
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as dummy:
        assert run(f"open({dummy.name!r}, 'r+')").seen.error == "FileNotFoundError"
        assert not run(f"open({dummy.name!r}, 'w+').write('x')").seen.error
        assert Path(dummy.name).read_bytes() == b""
