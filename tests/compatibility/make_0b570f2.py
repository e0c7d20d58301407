"""Makes 0b570f2.tar.xz, with the code of release 0b570f2.

The tests do not run this. To add a case, run it with a Python that has that release's libraries:

    git worktree add ../0b570f2 0b570f2
    python tests/compatibility/make_0b570f2.py ../0b570f2

Every student is synthetic. The archive holds:

    course/     a course folder in the middle of a term
    downloads/  what its instructor took in
    expected/   that release's exports and totals, made from a copy of the folder
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

from nbgrader.api import Gradebook
from openpyxl import load_workbook

ASSIGNMENTS = ["pig", "bank", "lab"]
ROSTER = ["ada", "ben", "cy", "dee", "eve", "fay", "gus", "hal", "ivy", "jo", "kim", "al", "bo"]
SETTINGS = """
# Agreed with the department: a tenth for each day, and the lab counts for 30.
c.LatePenalty.share_per_day = 0.1
c.Totals.weights = {"pig": 60, "bank": 10, "lab": 30}
c.RunLimits.memory_mb = 512
"""
FIRST, SECOND = "2026-11-04-09-00-00", "2026-11-05-09-00-00"
ON_TIME, LATE = "2026-11-06-20-30-10", "2026-11-08-08-01-55"
LOOP, OBJECT = "05-pig-loop", "06-pig-object"
DOUBLE = "def double(n):\n    ### BEGIN SOLUTION\n    return 2 * n\n    ### END SOLUTION"
WHY = """It is two equal whole parts, so nothing is left over.

**Rubric**

- (2) Says that there are two equal parts
- (1) Says that nothing is left over"""
TASK = """Below, show `double` at work.

=== BEGIN MARK SCHEME ===

**Rubric**

- (1) Gives an example
- (3) Explains the example

=== END MARK SCHEME ==="""


def python(folder, code, *arguments):
    checkout = Path(sys.argv[1]).resolve()
    paths = os.pathsep.join([str(checkout), str(checkout / "course")])
    variables = os.environ | {"PYTHONPATH": paths, "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-P", "-c", code, *arguments]
    subprocess.run(command, cwd=folder, env=variables, check=True)


def boneyard(folder, *arguments):
    python(folder, "from autograder.cli import main; main()", *arguments)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def cell(kind, name, text, *roles, **points):
    marks = {role: role in roles for role in ("grade", "solution", "locked", "task")}
    metadata = {"nbgrader": {"grade_id": name, "schema_version": 3, **marks, **points}}
    made = {"cell_type": kind, "id": name, "metadata": metadata if roles else {}, "source": text}
    return made | ({"execution_count": None, "outputs": []} if kind == "code" else {})


def answered(course, lesson, *slips, shown="", **written):
    """A lesson with the model's code. Each slip is an old text and a new one."""
    (source,) = course.glob(f"source/*/{lesson}.ipynb")
    model = {each["id"]: "".join(each["source"]) for each in read(source)["cells"]}
    notebook = read(course / "release" / source.parent.name / source.name)
    for each in notebook["cells"]:
        marks = each["metadata"].get("nbgrader", {})
        if marks.get("solution") and each["cell_type"] == "code":
            each["source"] = re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION *\n?", "", model[each["id"]])
            for old, new in slips:
                assert old in each["source"], old
                each["source"] = each["source"].replace(old, new)
        each["source"] = written.get(marks.get("grade_id"), each["source"])
    if shown:
        notebook["cells"].append(cell("markdown", "shown", shown))
    return {source.name: json.dumps(notebook, indent=1)}


def take_in(course, assignment, name, hand_ins):
    """The zip is not compressed, since the archive compresses better so."""
    with zipfile.ZipFile(course.parent / "downloads" / name, "w") as packed:
        for prefix, files in hand_ins.items():
            for file, text in files.items():
                packed.writestr(zipfile.ZipInfo(prefix + file, (2026, 11, 9, 0, 0, 0)), text)
    boneyard(course, "grade", assignment, f"../downloads/{name}")


@contextmanager
def gradebook(course):
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "boneyard") as book:
        yield book
        book.db.commit()


def mark(course, student, lesson, name, score=None, comment=None, extra_credit=None):
    """As Formgrader does it."""
    place = name, lesson, "pig" if lesson in (LOOP, OBJECT) else lesson, student
    with gradebook(course) as book:
        if score is not None:
            grade = book.find_grade(*place)
            grade.manual_score, grade.extra_credit = score, extra_credit
            grade.needs_manual_grade = False
        if comment:
            book.find_comment(*place).manual_comment = comment


def uncompress(path):
    """The same entries, which the archive can then share with release/."""
    with zipfile.ZipFile(path) as packed:
        entries = [(entry, packed.read(entry)) for entry in packed.infolist()]
    with zipfile.ZipFile(path, "w") as packed:
        for entry, content in entries:
            packed.writestr(entry, content, zipfile.ZIP_STORED)


def set_up(course, downloads):
    boneyard(course.parent, "init", "course")
    with gradebook(course) as book:
        for name in ("dominoes", "strategy", "workshop"):
            shutil.rmtree(course / "source" / name)
            shutil.rmtree(course / "release" / name)
            (course / f"handouts/{name}.zip").unlink()
            book.remove_assignment(name)
    with (course / "nbgrader_config.py").open("a", encoding="utf-8") as settings:
        settings.write(SETTINGS)
    boneyard(course, "new", "bank")
    cells = [
        cell("code", "double", DOUBLE, "solution"),
        cell("code", "double-test", "assert double(3) == 6", "grade", "locked", points=3),
        cell("markdown", "question", "Why is the double of a whole number even?"),
        cell("markdown", "why", WHY, "grade", "solution", points=3),
        cell("markdown", "show", TASK, "task", "locked", points=4),
    ]
    kernel = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}
    lab = {"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 5}
    write(course / "source/lab/lab.ipynb", json.dumps(lab, indent=1))
    boneyard(course, "release", "bank")
    boneyard(course, "release", "lab")
    for handout in course.glob("handouts/*.zip"):
        uncompress(handout)
    rows = [
        f"{id_},Synthetic,{id_.title()},{id_}@example.org,{id_}26,{number}\n"
        for number, id_ in enumerate(ROSTER, start=501)
    ]
    header = "id,first_name,last_name,email,login,lms_user_id\n"
    boneyard(course, "roster", write(downloads / "roster.csv", header + "".join(rows)))
    boneyard(course, "due", "pig", "2026-11-06 23:59", "--zone", "America/Chicago")
    boneyard(course, "due", "lab", "2026-11-13 23:59")


def grade_pig(course, downloads):
    right = answered(course, OBJECT)
    slip = answered(course, OBJECT, (">= self._target", "> self._target"))
    ((name, text),) = right.items()
    whole = answered(course, LOOP, play_pig_why="A test can choose the faces.")
    whole |= answered(course, OBJECT, pig_why="The panel can read the scores.")
    attempts = [
        ("ada", ON_TIME, whole),
        ("ben", FIRST, answered(course, OBJECT, ("face == 1", "face == 2"))),
        ("ben", SECOND, slip),
        ("ben", LATE, right),
        ("fay", LATE, right),
        ("gus", ON_TIME, {name: text[:2000]}),
        ("hal", ON_TIME, {name: text[:3000]}),
        ("ivy", ON_TIME, slip),
    ]
    files = {f"Pig_{who}26_attempt_{when}_": work for who, when, work in attempts}
    take_in(course, "pig", "pig-blackboard.zip", files)
    late = ["syntheticcy_LATE_503_9001_", "syntheticdee_LATE_504_9002_"]
    late += ["syntheticeve_LATE_505_9003_"]
    take_in(course, "pig", "pig-canvas.zip", dict.fromkeys(late, right))
    boneyard(course, "grade", "pig", "--student", "ben", "--attempt", "2")
    boneyard(course, "received", "pig", "cy", "2026-11-09 09:30")
    boneyard(course, "grade", "pig", "--accept", "dee")
    boneyard(course, "extend", "pig", "fay", "1")
    fixed = write(downloads / "pig-gus-fixed.ipynb", text)
    boneyard(course, "grade", "pig", fixed, "--student", "gus")
    boneyard(course, "grade", "pig", "--accept", "hal")
    mark(course, "ada", LOOP, "play_pig_why", 2, "Synthetic comment on loops", extra_credit=0.5)
    mark(course, "ada", OBJECT, "pig_why", 1)
    mark(course, "ivy", OBJECT, "pig-winning", 1.5)


def lab_of(course, who, *slips, why="Two equal parts"):
    return answered(course, "lab", *slips, why=f"{why}, says {who}.", shown=f"Example of {who}.")


def grade_lab(course, downloads):
    first = {f"{who}/": lab_of(course, who) for who in ("ada", "dee")}
    take_in(course, "lab", "lab-1.zip", first)
    boneyard(course, "mark", "lab", "--deal", "ana")
    ticks = {("why", "ada"): "AB", ("show", "ada"): "B", ("why", "dee"): "A", ("show", "dee"): "A"}
    workbook = load_workbook(course / "exports/lab-marking-ana.xlsx")
    for question, answer, _, _, given, comment, *_ in workbook.active.iter_rows(min_row=2):
        who = "ada" if "ada." in answer.value else "dee"
        given.value = ticks.pop((question.value, who))
        comment.value = f"Synthetic comment on {question.value}" if who == "dee" else None
    assert not ticks, ticks
    workbook.save(downloads / "lab-from-ana.xlsx")
    boneyard(course, "mark", "lab", "../downloads/lab-from-ana.xlsx")

    write(course / "submitted/jo/lab/lab.ipynb", lab_of(course, "jo")["lab.ipynb"])
    write(course / "submitted/jo/lab/timestamp.txt", "2026-11-14 18:00:00.000000 UTC")
    second = {f"{who}/": lab_of(course, who) for who in ("al+bo", "ben", "kim")}
    take_in(course, "lab", "lab-2.zip", second)
    draft = write(downloads / "lab-cy-first.ipynb", lab_of(course, "cy")["lab.ipynb"])
    boneyard(course, "grade", "lab", draft, "--student", "cy")
    for who in ("al", "cy", "jo", "kim"):
        mark(course, who, "lab", "why", 2, f"Synthetic comment for {who}")
        mark(course, who, "lab", "show", 3)
    mark(course, "ben", "lab", "why", comment="Synthetic comment with no mark")
    take_in(course, "lab", "lab-3.zip", {"cy/": lab_of(course, "cy", why="A second thought")})
    boneyard(course, "mark", "lab", "--deal", "tom")


def make_course(course, downloads):
    set_up(course, downloads)
    grade_pig(course, downloads)
    take_in(course, "bank", "bank.zip", {"ada/": answered(course, "bank", (" / ", " // "))})
    grade_lab(course, downloads)
    for assignment in ASSIGNMENTS:
        boneyard(course, "export", assignment)
    # After the exports, one mark changes, and so do one student's files.
    mark(course, "ada", OBJECT, "pig_why", 2)
    changed = lab_of(course, "kim", ("2 * n", "3 * n"))
    write(course / "submitted/kim/lab/lab.ipynb", changed["lab.ipynb"])


def write_expected(course, expected):
    """From a copy, since an export is recorded in the folder."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(course, Path(scratch) / "course")
        for assignment in ASSIGNMENTS:
            boneyard(copy, "export", assignment)
            shutil.copy(copy / f"exports/{assignment}-marks.csv", expected / f"{assignment}.csv")
        boneyard(copy, "totals", "-o", expected / "totals.csv")


def anonymous(entry):
    if "__pycache__" in entry.name:
        return None
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main():
    if len(sys.argv) != 2:
        sys.exit("Give the path of a checkout of 0b570f2.")
    is_the_checkouts = (
        "import sys, pathlib, autograder, tabletop\n"
        "for module in autograder, tabletop:\n"
        "    assert pathlib.Path(module.__file__).is_relative_to(sys.argv[1]), module"
    )
    python(".", is_the_checkouts, Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        (top / "downloads").mkdir()
        (top / "expected").mkdir()
        make_course(top / "course", top / "downloads")
        write_expected(top / "course", top / "expected")
        with tarfile.open(Path(__file__).with_name("0b570f2.tar.xz"), "w:xz", preset=9) as archive:
            for folder in sorted(top.iterdir()):
                archive.add(folder, folder.name, filter=anonymous)


if __name__ == "__main__":
    main()
