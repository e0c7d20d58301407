"""Makes format_1.tar.xz and signatures.json, with the code of release 024311a.

The tests do not run this. To add a case, run it with that release's own Python:

    git worktree add ../format-1 024311a
    python -m venv ../format-1/.venv
    ../format-1/.venv/bin/pip install -c ../format-1/constraints.txt -e ../format-1
    ../format-1/.venv/bin/python tests/compatibility/make_format_1.py

Every student is synthetic. The archive holds:

    course/     a graded course folder
    downloads/  what its instructor took in
    lessons/    a student's half-finished lessons, with their own copies of the kit
    expected/   the exports of the course, and of those lessons once handed in
"""

import inspect
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from importlib import import_module
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook

HERE = Path(__file__).parent
RELEASE = "024311a"
ROSTER = ["ada", "ben", "cy", "dee", "eve", "fay", "gus", "hal", "ivy", "a+b"]
SETTINGS = """
c.LatePenalty.share_per_day = 0.1
c.LatePenalty.grace_minutes = 15
c.LatePenalty.cap = 0.5
"""
ON_TIME, EARLIER, LATE = "2026-11-06-20-30-10", "2026-11-05-09-00-00", "2026-11-08-08-01-55"


def boneyard(folder, *arguments):
    subprocess.run([Path(sys.executable).with_name("boneyard"), *arguments], cwd=folder, check=True)


def id_of(cell):
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def add_exercise(course, checkout):
    """Follows that release's docs/adding-an-exercise.md."""
    guide = (checkout / "docs/adding-an-exercise.md").read_text(encoding="utf-8")
    module, answer, *tests = re.findall(r"(?s)```python\n(.*?)```", guide)
    (course / "exercises").mkdir(exist_ok=True)
    (course / "exercises/boneyard.py").write_text(module, encoding="utf-8")
    path = course / "source/dominoes/02-hand.ipynb"
    notebook = nbformat.read(path, 4)
    for name, text in zip(
        ["boneyard", "boneyard-size", "boneyard-draw"], [answer, *tests], strict=True
    ):
        is_test = "-" in name
        marks = {"grade_id": name, "schema_version": 3, "task": False, "solution": not is_test}
        marks |= {"grade": is_test, "locked": is_test} | ({"points": 1} if is_test else {})
        notebook.cells.append(
            nbformat.v4.new_code_cell(text, id=name, metadata={"nbgrader": marks})
        )
    nbformat.write(notebook, path)
    boneyard(course, "release", "dominoes")


def answered(course, lesson, *changes, written=False, blank=None):
    """A lesson with the model's answers in it. Each change is an old text and a new one."""
    (source,) = course.glob(f"source/*/{lesson}-*.ipynb")
    model = {id_of(cell): cell.source for cell in nbformat.read(source, 4).cells}
    notebook = nbformat.read((blank or course / "release") / source.parent.name / source.name, 4)
    made = set()
    for cell in notebook.cells:
        if not cell.metadata.get("nbgrader", {}).get("solution"):
            continue
        if written or cell.cell_type == "code":
            cell.source = re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION *\n?", "", model[id_of(cell)])
        for old, new in changes:
            if old in cell.source:
                cell.source = cell.source.replace(old, new)
                made.add(old)
    assert len(made) == len(changes), changes
    return {source.name: nbformat.writes(notebook)}


def download(path, hand_ins):
    """Not compressed, since the archive compresses better so."""
    with zipfile.ZipFile(path, "w") as packed:
        for prefix, files in hand_ins.items():
            for name, text in files.items():
                packed.writestr(zipfile.ZipInfo(prefix + name, (2026, 11, 9, 0, 0, 0)), text)
    return f"../downloads/{path.name}"


def mark(course, student, notebook, cell, score, comment=None, assignment="dominoes"):
    """As Formgrader does it."""
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "boneyard") as book:
        grade = book.find_grade(cell, notebook, assignment, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            book.find_comment(cell, notebook, assignment, student).manual_comment = comment
        book.db.commit()


def grade_dominoes(course, downloads):
    def from_blackboard(name, *attempts):
        files = {f"Dominoes_{who}_attempt_{when}_": work for who, when, work in attempts}
        boneyard(course, "grade", "dominoes", download(downloads / name, files))

    first = answered(course, "01")
    written = answered(course, "01", written=True)
    everything = (
        written
        | answered(course, "02", (" + tile.right", ""), written=True)
        | answered(course, "03")
        | answered(course, "04")
    )
    swapped = ("self._left, self._right = p", "self._right, self._left = p")
    from_blackboard(
        "blackboard-1.zip",
        ("ada", ON_TIME, everything),
        ("ben", EARLIER, answered(course, "01", ("sorted(", "sum("))),
        ("cy", LATE, first),
        ("dee", LATE, first),
        ("eve", ON_TIME, {"01-domino.ipynb": first["01-domino.ipynb"][:2000]}),
        ("fay", ON_TIME, {"01-domino.ipynb": first["01-domino.ipynb"][:3000]}),
        ("gus", ON_TIME, answered(course, "01", (swapped[0], "left, right = p"))),
        ("hal", EARLIER, written),
        ("a+b", ON_TIME, answered(course, "01", swapped, written=True)),
    )
    mark(course, "ada", "01-domino", "domino_why", 2, "Synthetic comment on tiles")
    mark(course, "ada", "02-hand", "hand_why", 1.5, "Synthetic comment on hands")
    mark(course, "ada", "02-hand", "hand-points", 0.5)
    mark(course, "hal", "01-domino", "domino_why", 1, "Synthetic comment on a first try")
    mark(course, "a%2Bb", "01-domino", "domino_why", 1, "Synthetic comment on a sum")
    rewritten = nbformat.reads(written["01-domino.ipynb"], 4)
    next(c for c in rewritten.cells if id_of(c) == "domino_why").source = "A second thought."
    from_blackboard(
        "blackboard-2.zip",
        ("ben", ON_TIME, first),
        ("hal", ON_TIME, {"01-domino.ipynb": nbformat.writes(rewritten)}),
    )
    boneyard(course, "extend", "dominoes", "dee", "1")
    boneyard(course, "grade", "dominoes", "--accept", "eve")


def grade_pig(course, downloads):
    second = answered(course, "06")
    files = {
        "syntheticada_501_9001_": answered(course, "05", written=True) | second,
        "syntheticcy_LATE_503_9002_": second,
        "syntheticdee_LATE_504_9003_": second,
    }
    boneyard(course, "grade", "pig", download(downloads / "canvas.zip", files))
    mark(course, "ada", "05-pig-loop", "play_pig_why", 1, "Synthetic comment on loops", "pig")
    boneyard(course, "received", "pig", "cy", "2026-11-16 09:30")


def make_course(top, checkout):
    course, downloads = top / "course", top / "downloads"
    downloads.mkdir()
    boneyard(top, "init", "course")
    with (course / "nbgrader_config.py").open("a", encoding="utf-8") as settings:
        settings.write(SETTINGS)
    add_exercise(course, checkout)
    rows = [f"{id_},Synthetic,{id_.title()},{n}\n" for n, id_ in enumerate(ROSTER, start=501)]
    roster = "".join(["id,first_name,last_name,lms_user_id\n", *rows])
    (downloads / "roster.csv").write_text(roster, encoding="utf-8")
    boneyard(course, "roster", "../downloads/roster.csv")
    boneyard(course, "due", "dominoes", "2026-11-06 23:59", "--zone", "America/Chicago")
    boneyard(course, "due", "pig", "2026-11-13 23:59")
    grade_dominoes(course, downloads)
    grade_pig(course, downloads)
    for assignment in ("dominoes", "pig"):
        boneyard(course, "export", assignment)
        shutil.copy(course / f"exports/{assignment}-marks.csv", top / f"expected/{assignment}.csv")


def make_lessons(top):
    """Lessons 1 and 5 are done, lesson 2 lacks two methods, and the rest are untouched."""
    course, lessons = top / "course", top / "lessons"
    boneyard(top, "learn", "lessons", "--no-lab")
    unwritten = [
        (line, "raise NotImplementedError()")
        for line in (
            "return any(num in tile for tile in self._tiles)",
            "return sum(tile.left + tile.right for tile in self._tiles)",
        )
    ]
    for lesson, changes in {"01": [], "02": unwritten, "05": []}.items():
        ((name, text),) = answered(course, lesson, *changes, blank=lessons).items()
        next(lessons.glob(f"*/{name}")).write_text(text, encoding="utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(course, Path(scratch) / "course")
        for assignment in ("dominoes", "pig"):
            boneyard(copy, "grade", assignment, lessons / assignment, "--student", "ivy")
            boneyard(copy, "export", assignment, "-o", top / f"expected/{assignment}-lessons.csv")


def public_objects():
    """By the names that docs/architecture.md makes public."""
    for package in ("autograder", "tabletop", "tabletop.players"):
        module = import_module(package)
        yield from ((f"{package}:{name}", getattr(module, name)) for name in module.__all__)
    for module in (import_module(f"solutions.{n}") for n in import_module("solutions").__all__):
        for name, thing in vars(module).items():
            if name[0] == "_" or getattr(thing, "__module__", "") != module.__name__:
                continue
            yield f"{module.__name__}:{name}", thing
            for member in vars(thing) if inspect.isclass(thing) else ():
                if member[0] != "_":
                    yield f"{module.__name__}:{name}.{member}", getattr(thing, member)


def write_signatures():
    documented = {"autograder:Check": 5, "autograder:Trial": 2}
    found = {}
    for name, thing in public_objects():
        found[name] = None
        if callable(thing):
            parameters = list(inspect.signature(thing).parameters.values())[: documented.get(name)]
            found[name] = [str(each.replace(annotation=each.empty)) for each in parameters]
            assert not any(each.kind is each.KEYWORD_ONLY for each in parameters), name
    lines = ",\n".join(f" {json.dumps(name)}: {json.dumps(each)}" for name, each in found.items())
    (HERE / "signatures.json").write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


def anonymous(entry):
    if "__pycache__" in entry.name:
        return None
    return entry.replace(uid=0, gid=0, uname="", gname="", mtime=int(entry.mtime), deep=False)


def main():
    checkout = Path(import_module("autograder").__file__).parents[1]
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=checkout, encoding="utf-8")
    if not commit.startswith(RELEASE):
        sys.exit(f"Run this with the Python of a checkout of {RELEASE}.")
    write_signatures()
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        (top / "expected").mkdir()
        make_course(top, checkout)
        make_lessons(top)
        with tarfile.open(HERE / "format_1.tar.xz", "w:xz", preset=9) as archive:
            for folder in sorted(top.iterdir()):
                archive.add(folder, folder.name, filter=anonymous)


if __name__ == "__main__":
    main()
