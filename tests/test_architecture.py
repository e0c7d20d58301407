import ast
import subprocess
import sys
import tomllib

import pytest

import autograder
import tabletop.players
from tests.support.commands import REPOSITORY

STUDENTS_HAVE = {"IPython", "anywidget", "jinja2", "markupsafe", "numpy", "traitlets"}


def imports(folder):
    """Every module that the files of a folder import."""
    paths = (REPOSITORY / folder).rglob("*.py")
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]
    assert nodes
    found = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    found |= {each.name for node in nodes if isinstance(node, ast.Import) for each in node.names}
    return {name for name in found if name.partition(".")[0] not in sys.stdlib_module_names}


def packages(folder):
    return {name.partition(".")[0] for name in imports(folder)}


def test_the_reference_uses_the_standard_library_alone():
    assert packages("solutions") == {"solutions"}


def test_the_kit_uses_only_what_a_student_installs():
    assert packages("course/tabletop") <= {"tabletop"} | STUDENTS_HAVE


def test_a_students_process_holds_only_the_engine():
    allowed = ("tabletop.engine.", "autograder.sandboxed", "msgspec")
    inside = imports("course/tabletop/engine") | imports("autograder/sandboxed")
    assert {name for name in inside if not name.startswith(allowed)} == {"tabletop"}


@pytest.mark.parametrize(
    ("step", "later"),
    [
        ("rebuild", "run judge grading record explain export cli"),
        ("run", "rebuild judge grading record explain export cli"),
        ("judge", "rebuild grading record explain export cli"),
        ("record", "run judge explain export cli"),
        ("explain", "run judge export cli"),
    ],
)
def test_no_step_imports_a_later_one(step, later):
    used = {name.split(".")[1] for name in imports(f"autograder/{step}") if "autograder." in name}
    assert used.isdisjoint(later.split())


def test_the_public_names():
    assert autograder.__all__ == ["Check", "Exercise", "Trial", "verify"]
    kit = ["check", "draw", "earlier", "pack", "panel", "progress", "rehearse", "summary"]
    assert tabletop.__all__ == kit
    opponents = {f"{name}_player" for name in ("random", "heaviest", "strong")}
    assert set(tabletop.players.__all__) == {"match", "turn_scores", "win_chance", *opponents}
    assert all(
        callable(getattr(each, name)) for each in (autograder, tabletop) for name in each.__all__
    )


def test_help_loads_nothing_heavy():
    script = "import sys, autograder.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], encoding="utf-8").split()
    assert {"nbgrader", "numpy", "sqlalchemy", "jinja2", "IPython"}.isdisjoint(loaded)


def test_the_environment_files_agree_with_the_package():
    def text(name):
        return (REPOSITORY / name).read_text(encoding="utf-8").replace("-base", "")

    needed = set(tomllib.loads(text("pyproject.toml"))["project"]["dependencies"]) - {"tzdata"}
    students = set(text("course/handout/requirements.txt").split())
    assert students <= needed <= set(text("environment.yml").split())
    assert students <= set(text("course/handout/environment.yml").split())


@pytest.mark.parametrize("folder", ["benchmarks", "tools"])
def test_the_scripts_import_only_what_exists(folder):
    scripts = [f"{folder}.{path.stem}" for path in (REPOSITORY / folder).glob("*.py")]
    assert scripts
    subprocess.run(
        [sys.executable, "-c", f"import {', '.join(scripts)}"], cwd=REPOSITORY, check=True
    )
