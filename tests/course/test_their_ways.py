"""A course's kernel, libraries and nbgrader settings are used, or refused by name."""

import json
import os
import shutil
import stat
import sys
import zipfile
from unittest.mock import patch

import pytest
from nbformat.v4 import new_code_cell, new_output

from autograder.course.assignment import Assignment, Lesson
from autograder.course.folder import Course, write_marker
from autograder.errors import BoneyardError
from autograder.grader.notebooks import kernel_for
from tabletop.notebooks import cells_of, id_of
from tests.support.commands import (
    STOCK,
    boneyard,
    configure,
    exported,
    hand_in,
    nbgrader,
    open_gradebook,
    release_unproved,
    standing_of,
)
from tests.support.downloads import write_files
from tests.support.numpy_course import answer
from tests.support.ordinary import ANSWER, graded, ordinary_course, write_notebook

RIGHT = "def double(n):\n    return 2 * n"
ASKS = "while True:\n  try:\n    age = int(input('Age? ')); break\n  except: pass"
SET_UP = """import os, sys
sys.path.append(os.path.join('..', '..', '..', 'near'))
import by_kernel, by_path, in_root
assert (os.environ['MODE'], os.getenv('UNIT'), started) == ('strict', 'mm', 'yes')
assert by_kernel.TABLE == '7'"""
PLUGIN = """
from nbgrader.api import Gradebook
from nbgrader.plugins import BasePlugin

class ByName(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        with Gradebook("sqlite:///gradebook.db") as book:
            name = book.find_student(student_id).id
        self.parent.gradebook.find_submission(self.parent.assignment_id, student_id)
        return {"late": 0.5}[name]
"""
SETTINGS = [
    "import os",
    "os.environ['MODE'] = 'strict'",
    "os.environ['LMS_TOKEN'] = 'dummy'",
    "if 'UNIT' not in os.environ: os.environ.update(UNIT='mm')",
    "c.Execute.extra_arguments = ['--IPKernelApp.exec_lines=started = \"yes\"']",
    "c.CourseDirectory.course_id = 'rain101'",
    "c.CourseDirectory.include = ['*.ipynb', '*.csv']",
    "c.CourseDirectory.max_file_size = 5",
    "c.CourseDirectory.student_id_exclude = 'tester,other'",
    "c.CourseDirectory.groupshared = True",
    "c.GenerateFeedback.permissions = 440",
    "c.AssignLatePenalties.plugin_class = 'late_by_name.ByName'",
]


def kernel_files(name, *arguments, python=sys.executable, **variables):
    argv = [python, "-m", "ipykernel_launcher", "-f", "{connection_file}", *arguments]
    spec = {"argv": argv, "display_name": name, "language": "python", "env": variables}
    return {f"kernels/{name}/kernel.json": json.dumps(spec).encode()}


@pytest.fixture(scope="module", autouse=True)
def jupyter(tmp_path_factory):
    """Settings change the variables and the umask of the process that reads them."""
    folder, mask = tmp_path_factory.mktemp("jupyter"), os.umask(0o022)
    with patch.dict(os.environ, JUPYTER_PATH=str(folder), IPYTHONDIR=str(folder)):
        yield folder
    os.umask(mask)


@pytest.fixture(scope="module")
def theirs(tmp_path_factory, jupyter):
    top = tmp_path_factory.mktemp("theirs")
    root = ordinary_course(top / "course", *SETTINGS)
    table = b"import pathlib\nTABLE = pathlib.Path(__file__).with_name('table').read_text()"
    write_files(top, {"lib/by_kernel.py": table, "lib/table": b"7", "course/near/by_path.py": b""})
    write_files(root, {"in_root.py": b"", "late_by_name.py": PLUGIN.encode()})
    write_files(root / "source/ps1", {"a.csv": b"1", "big.csv": bytes(6000), "notes.txt": b"1"})
    write_files(jupyter, kernel_files("rain", PYTHONPATH=f"{top / 'lib'}{os.pathsep}{root}"))
    write_files(jupyter, {"profile_default/startup/mine.py": b""})
    cells = [answer("name = input('Name? ')", "ask", 1), answer("print(name)", "greet", 1)]
    cells += [graded(f"{SET_UP}\nready = True", "set-up"), graded(ANSWER, "double", solution=True)]
    cells += [graded("assert ready and double(2) == 4", "doubling", 2)]
    write_notebook(root / "source/ps1/problem.ipynb", *cells, kernel="rain")
    told = boneyard(root, "adopt") + boneyard(root, "release", "ps1")
    boneyard(root, "due", "ps1", "2026-11-06 12:00", "--zone", "UTC")
    course, saved = Course.open(root), [new_output("stream", text="Age? 19\n")]
    pry = f"open({str(course.settings_file)!r})\n{RIGHT}"
    for student, (day, texts) in {
        "ada": (5, {"ask": ASKS, "greet": "print(age)", "double": RIGHT}),
        "pry": (5, {"double": pry}),
        **{name: (7, {"double": RIGHT}) for name in ("late", "unlisted", "tester")},
    }.items():
        notebook = json.loads((root / "release/ps1/problem.ipynb").read_bytes())
        for cell in (each for each in notebook["cells"] if id_of(each) in texts):
            cell.update(source=texts[id_of(cell)], outputs=saved * (id_of(cell) == "ask"))
        files = {
            "problem.ipynb": json.dumps(notebook),
            "timestamp.txt": f"2026-11-0{day} 09:00",
        }
        hand_in(course, student, {name: text.encode() for name, text in files.items()}, "ps1")
    told += boneyard(root, "grade", "ps1", "--jobs", "1")
    return course, " ".join(told.split()), exported(course, "ps1")


def test_the_kernel_its_libraries_and_the_settings_variables_are_used(theirs):
    course, told, _ = theirs
    assert standing_of(course, "ada", "ps1").so_far == 2
    assert "variables of your settings: MODE, UNIT." in told and "mine.py is not run" in told


@pytest.mark.wide
def test_nbgrader_gives_that_course_the_same_marks(theirs, tmp_path):
    root = shutil.copytree(theirs[0].root, tmp_path / "stock")
    nbgrader(root, "autograde", "ps1", "--force", "--student=late", *STOCK)
    for course in (theirs[0], Course(root)):
        with open_gradebook(course) as book:
            late = book.find_submission("ps1", "late")
            assert (late.code_score, late.late_submission_penalty) == (2, 0.5)


def test_a_library_in_the_course_folder_does_not_open_the_rest_of_it(theirs):
    assert "Permission denied" in theirs[2]["pry"]["notes"]


def test_a_question_that_asks_for_input_holds_nothing_and_shows_what_was_saved(theirs):
    course, told, rows = theirs
    assert rows["ada"]["status"] == "waiting for manual marks" and "input" not in told
    cells = {id_of(c): c for c in cells_of(course.autograded("ada", "ps1") / "problem.ipynb")}
    label, saved = cells["ask"]["outputs"]
    assert "input.\nBelow is the output that the student saved" in label["data"]["text/plain"]
    assert saved["text"] == "Age? 19\n"
    label, error = cells["greet"]["outputs"]
    assert "An earlier cell asks for input.\nThe student saved no" in label["data"]["text/plain"]
    assert error["ename"] == "NameError"


def test_what_the_exchange_would_keep_back_is_not_in_the_zip(theirs):
    course, told, _ = theirs
    with zipfile.ZipFile(course.handout("ps1")) as packed:
        assert sorted(packed.namelist()) == ["ps1/a.csv", "ps1/problem.ipynb"]
    assert "big.csv is not in the students' zip" in told


def test_an_excluded_student_is_named_and_not_graded(theirs):
    course, told, rows = theirs
    assert rows["tester"]["total"] == "" and not course.autograded("tester", "ps1").exists()
    assert "student_id_exclude or student_id: tester" in told


def test_a_late_plugin_may_look_up_the_student_and_its_failure_holds_only_them(theirs):
    course, _, rows = theirs
    assert rows["late"]["total"] == "1.5" and rows["unlisted"]["status"] == "needs attention"
    assert "KeyError('unlisted')" in standing_of(course, "unlisted", "ps1").attention[0]


def test_files_get_the_permissions_that_were_asked_for(theirs):
    def mode(path):
        return stat.S_IMODE(path.stat().st_mode)

    course = theirs[0]
    assert mode(course.feedback("ada", "ps1") / "problem.html") == 0o440
    assert mode(course.autograded("ada", "ps1")) == 0o2775
    written = [course.gradebook, *course.root.glob("store/*/*"), *course.release("ps1").iterdir()]
    assert {*map(mode, written)} == {0o664}


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        (
            "c.Autograde.autograde_preprocessors = ['mine.Run']",
            "mine.Run in c.Autograde.auto",
        ),
        ("c.Autograde.sanitize_preprocessors.append(dict)", "builtins.dict in c.Autograde.sanit"),
        ("c.Autograde.autograde_preprocessors = ['nbgrader.preprocessors.Execute']", "without Ass"),
        ("c.GenerateFeedback.preprocessors = ['mine.Hide']", "mine.Hide in c.GenerateFeedback"),
        ("c.BaseConverter.post_convert_hook = print", "c.Autograde.post_convert_hook"),
        ("c.ExecutePreprocessor.timeout_func = len", "c.Execute.timeout_func"),
        ("c.Autograde.Execute.skip_cells_with_tag = 'slow'", "c.Execute.skip_cells_with_tag"),
        ("c.Autograde.create_student = False", "c.Autograde.create_student"),
        ("c.Execute.timeout = '60'", "c.Execute.timeout cannot be '60'"),
        ("c.IgnorePattern.update(enabled=True, pattern='(')", "c.IgnorePattern.pattern"),
        ("c.CourseDirectory.student_id_exclude = ['a']", "student_id_exclude cannot be"),
        ("c.Autograde.permissions = 999", "c.Autograde.permissions"),
        ("c.RunLimits.memory = 512", "Did you mean memory_mb"),
        ("c.RunLimits.memory_mb = 'lots'", "memory_mb"),
    ],
    ids=lambda value: "" if "=" in value or "(" in value else value,
)
def test_a_setting_that_cannot_be_honoured_is_named_at_adopt(tmp_path, setting, named):
    before = (ordinary_course(tmp_path, setting) / "nbgrader_config.py").read_bytes()
    assert named in " ".join(boneyard(tmp_path, "adopt", fails=True).split())
    assert (tmp_path / "nbgrader_config.py").read_bytes() == before
    assert not (tmp_path / "boneyard.toml").exists()


def kernel_of(root, *settings, name="python3", code="import os"):
    write_marker(ordinary_course(root, *settings))
    cells = [new_code_cell(code), graded("assert 1", "t", 1)]
    lesson = Lesson("problem", cells, {"kernelspec": {"name": name}})
    return kernel_for(Course.open(root), Assignment("ps1", [lesson]))


@pytest.mark.parametrize(
    ("name", "files", "named"),
    [
        ("conda", kernel_files("conda", python="/envs/a/bin/python"), "/envs/a/bin/python"),
        ("cut", {"kernels/cut/kernel.json": b"{"}, "kernel.json is damaged"),
        ("profile", kernel_files("profile", "--ProfileDir.location=x"), "ProfileDir"),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_a_kernel_that_cannot_be_used_is_named(tmp_path, jupyter, name, files, named):
    write_files(jupyter, files)
    with pytest.raises(BoneyardError, match=named):
        kernel_of(tmp_path, name=name)
    assert kernel_of(tmp_path, "c.Execute.kernel_name = 'python3'", name=name) == ({}, [], [], [])


@pytest.mark.parametrize(("name", "is_named"), [("conda-env-rain-py", True), ("python", False)])
def test_a_kernel_that_is_not_installed_gives_way_to_ours(tmp_path, name, is_named):
    path = ordinary_course(tmp_path) / "source/ps1/problem.ipynb"
    path.write_bytes(path.read_bytes().replace(b"python3", name.encode()))
    told = " ".join(boneyard(tmp_path, "adopt").split())
    assert (f"{name!r} is not installed" in told) == is_named and "cannot be graded" not in told


def test_a_kernels_arguments_become_code(tmp_path):
    arguments = ["--HistoryManager.hist_file=:memory:", "--matplotlib=inline", "--ext=autoreload"]
    arguments += ["--InlineBackend.rc={'figure.dpi': 96}", "--InteractiveShellApp.exec_files=a.py"]
    write_files(tmp_path, {"a.py": b"x = 1"})
    assert kernel_of(tmp_path, f"c.Execute.extra_arguments = {arguments}").start_up == [
        "%config InlineBackend.rc = {'figure.dpi': 96}",
        "%matplotlib inline",
        "%load_ext autoreload",
        "x = 1",
    ]


def test_of_the_terminals_path_only_what_the_instructor_imports_is_opened(tmp_path, monkeypatch):
    write_files(tmp_path, {"used/rainlib.py": b"", "unused/diary.py": b""})
    for name in ("used", "unused", "course"):
        monkeypatch.syspath_prepend(tmp_path / name)
    libraries = kernel_of(tmp_path / "course", code="import rainlib, numpy").libraries
    assert libraries == [str(tmp_path / "used"), str(tmp_path / "used/rainlib.py")]
    with pytest.raises(BoneyardError, match="imports source from"):
        kernel_of(tmp_path / "course", code="from source.ps1 import answers")


def test_a_test_that_fails_here_for_the_model_too_is_held(tmp_path, monkeypatch):
    """Nothing is proved when nbgrader releases, and the variable is only the terminal's."""
    monkeypatch.setenv("FACTOR", "2")
    test = "import os\nassert double(2) == 2 * int(os.getenv('FACTOR', 0))"
    boneyard(ordinary_course(tmp_path, test=test), "adopt")
    release_unproved(course := Course.open(tmp_path), "ps1")
    blank = (tmp_path / "release/ps1/problem.ipynb").read_bytes()
    solved = blank.replace(b"raise NotImplementedError()", b"return n + n")
    hand_in(course, "ada", {"problem.ipynb": solved}, "ps1")
    assert "model answer fails doubling" in " ".join(boneyard(course, "grade", "ps1").split())
    configure(course, "c.RunLimits.environment = {'FACTOR': '2'}")
    boneyard(course, "grade", "ps1")
    assert exported(course, "ps1")["ada"]["total"] == "2"
