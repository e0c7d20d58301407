import ast
import subprocess
import sys
import tomllib
from graphlib import CycleError, TopologicalSorter
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import autograder
import tabletop.players
from tests.support.commands import REPOSITORY, boneyard
from tests.support.downloads import write_files

STUDENTS_HAVE = {"IPython", "anywidget", "ipywidgets", "jinja2", "markupsafe", "numpy", "traitlets"}
IN_THE_BROWSER = {"js", "pyodide", "pyodide_kernel", "piplite", "micropip"}
RUN_AS_PROGRAMS = {"ipykernel", "jupyterlab", "jupyterlite-core"}

# Each uses only those before it.
LAYERS = {
    "autograder": "errors course lms ledger rebuild intake sandbox exercises reports grader "
    "marking authoring stock takeover cli",
    "tabletop": "turns engine notebooks drawing players verdicts repairs tracing display panels "
    "exercises lesson workshop",
}
FOLDERS = {"autograder": "autograder", "solutions": "solutions", "tabletop": "course/tabletop"}


def imported_by(path):
    """Every name that a file imports, at any depth, but not for its type annotations alone."""
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            node.body = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{each.name}" for each in node.names)


def import_graph(folders):
    """For each module in these packages, the modules of theirs that it imports."""
    files = {
        ".".join([package, *path.relative_to(folder).with_suffix("").parts]).removesuffix(
            ".__init__"
        ): path
        for package, folder in folders.items()
        for path in folder.rglob("*.py")
    }
    return {
        module: {
            name if name in files else name.rpartition(".")[0] for name in imported_by(path)
        }.intersection(files)
        for module, path in files.items()
    }


GRAPH = import_graph({package: REPOSITORY / folder for package, folder in FOLDERS.items()})


def imports(folder):
    found = {name for path in (REPOSITORY / folder).rglob("*.py") for name in imported_by(path)}
    assert found
    return {name for name in found if name.partition(".")[0] not in sys.stdlib_module_names}


def packages(folder):
    return {name.partition(".")[0] for name in imports(folder)}


def test_the_reference_uses_the_standard_library_alone():
    assert packages("solutions") == {"solutions"}


def test_the_kit_uses_only_what_a_student_installs():
    assert packages("course/tabletop") <= {"tabletop"} | STUDENTS_HAVE


def test_a_students_process_holds_only_the_engine():
    allowed = ("tabletop.engine.", "autograder.sandbox.inside", "msgspec", "IPython", "traitlets")
    inside = imports("course/tabletop/engine") | imports("autograder/sandbox/inside")
    assert {name for name in inside if not name.startswith(allowed)} == {"tabletop"}


def test_no_modules_import_each_other_in_a_circle():
    assert len(list(TopologicalSorter(GRAPH).static_order())) == len(GRAPH) > 100


def test_a_circle_would_be_seen_even_inside_a_function(tmp_path):
    files = {"a.py": b"from p.b.c import x", "b/c.py": b"def x():\n    from p import a"}
    with pytest.raises(CycleError):
        TopologicalSorter(import_graph({"p": write_files(tmp_path, files)})).prepare()


@pytest.mark.parametrize("package", LAYERS)
def test_each_package_uses_only_those_before_it(package):
    def layer(module):
        return LAYERS[package].split().index(module.split(".")[1])

    inner = [module for module in GRAPH if module.startswith(f"{package}.")]
    edges = [(module, used) for module in inner for used in GRAPH[module] if used in inner]
    assert edges and [(a, b) for a, b in edges if layer(b) > layer(a)] == []


def test_what_is_imported_is_declared_and_what_is_declared_is_used():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needs = project["dependencies"] + project["optional-dependencies"]["site"]
    declared = {canonicalize_name(Requirement(each).name) for each in needs}
    modules = (packages("autograder") | packages("course/tabletop")) - {*FOLDERS, *IN_THE_BROWSER}
    owners = packages_distributions()
    imported = {canonicalize_name(name) for module in modules for name in owners[module]}
    assert declared ^ imported == RUN_AS_PROGRAMS | {"tzdata"}


def test_importing_it_changes_no_other_program():
    script = (
        "import sys, nbgrader.converters as c, glob; was = dict(vars(c.BaseConverter)); "
        "import autograder.cli, autograder.takeover, autograder.stock; "
        "import autograder.authoring.release; "
        "assert dict(vars(c.BaseConverter)) == was and c.base.glob is glob; "
        "assert None not in sys.modules.values()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_help_is_grouped_and_gives_a_flag_no_value(tmp_path):
    assert "Hand it back" in boneyard(tmp_path, "--help")
    for command in ([], ["grade"], ["learn"], ["student", "remove"], ["play"]):
        assert "bool" not in boneyard(tmp_path, *command, "--help").lower()


def test_the_public_names():
    assert autograder.__all__ == ["Check", "Exercise", "Trial", "verify"]
    kit = ["check", "draw", "earlier", "pack", "panel", "plot", "progress", "rehearse", "summary"]
    assert tabletop.__all__ == [*kit, "watch"]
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
        return (
            (REPOSITORY / name)
            .read_text(encoding="utf-8")
            .replace("jupyter_", "jupyter-")
            .replace("python-", "")
        )

    needed = set(tomllib.loads(text("pyproject.toml"))["project"]["dependencies"])
    students = set(text("course/handout/requirements.txt").split())
    assert students <= needed <= set(text("environment.yml").split())
    assert students <= set(text("course/handout/environment.yml").split())


def test_the_scripts_import_only_what_exists():
    paths = [*REPOSITORY.glob("benchmarks/*.py"), *REPOSITORY.glob("tools/*.py")]
    scripts = [f"{path.parent.name}.{path.stem}" for path in paths]
    assert scripts
    subprocess.run(
        [sys.executable, "-c", f"import {', '.join(scripts)}"], cwd=REPOSITORY, check=True
    )
