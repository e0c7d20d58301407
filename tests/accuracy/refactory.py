"""Grades Refactory's real students' programs as plain `assert` cells.

Unpack its data.zip, and run `python -m tests.accuracy.refactory data [--details]`.
"""

import statistics
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from nbformat.v4 import new_code_cell

from autograder.course.files import by_name
from autograder.course.folder import Course
from autograder.grader.student import Grader
from autograder.ledger.database import Ledger
from autograder.rebuild.hand_in import HandInFiles
from tests.support.commands import boneyard
from tests.support.downloads import write_files
from tests.support.numpy_course import filled_in
from tests.support.ordinary import graded, ordinary_course, write_notebook


def cpu_seconds():
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(each.cpu_times()[:4]) for each in processes)


class Timed(Grader):
    seconds = 0.0

    def _explain(self, *arguments):
        before = cpu_seconds()
        found = list(super()._explain(*arguments))
        self.seconds += cpu_seconds() - before
        return found


def texts(folder, pattern):
    return {path.name: path.read_text(encoding="utf-8") for path in sorted(folder.glob(pattern))}


def released(question, root):
    ordinary_course(root, "c.Execute.timeout = 1")
    calls, results = (texts(question, f"ans/{kind}_*").values() for kind in ("input", "output"))
    tests = [f"assert {a.strip()} == {b.strip()}" for a, b in zip(calls, results, strict=True)]
    (model,) = texts(question, "code/reference/*.py").values()
    write_notebook(
        root / "source/ps1/problem.ipynb",
        *map(new_code_cell, texts(question, "code/global.py").values()),
        graded(f"### BEGIN SOLUTION\n{model}\n### END SOLUTION", "answer", solution=True),
        graded("\n".join(tests), "tests", 1),
    )
    boneyard(root, "adopt")
    boneyard(root, "release", "ps1")
    return Course.open(root)


def measured(question, root):
    """For each wrong program: its name, its text, its verdict, and the CPU time of the help."""
    course = released(question, root)
    donors = {"problem": [{"answer": x} for x in texts(question, "code/correct/*.py").values()]}
    with Timed(course, Ledger(course).release("ps1")) as grader:
        for name, code in texts(question, "code/wrong/*.py").items():
            notebook = filled_in(root / "release/ps1/problem.ipynb", {"answer": code})
            files = by_name(write_files(root / name, {"problem.ipynb": notebook}))
            grader.seconds, hand_in = 0.0, HandInFiles(name, [files])
            if (found := grader.grade(hand_in)).wants_donors:
                found = grader.grade(replace(hand_in, donors=donors))
            yield name, code, found.result.verdicts["problem"]["tests"], grader.seconds


def show(name, code, verdict, seconds):
    marked = {line.number for each in verdict.repairs for line in each.lines if line.marked}
    print(f"=== {name} ({seconds:.2f} s) {verdict.cause or 'NO LINE'} {verdict.notice}")
    for number, line in enumerate(code.split("\n"), 1):
        print(f"{'→' if number in marked else ' '} {line}", end="\n") if line.strip() else None


def main(data, details=False):
    rows = []
    for question in sorted(Path(data).glob("question_*")):
        with TemporaryDirectory() as root:
            found = [row for row in measured(question, Path(root)) if not row[2].passed]
        for row in found if details else ():
            show(*row)
        print(f"{question.name}: {sum(row[2].proved for row in found)} of {len(found)}")
        rows += found
    proved, seconds = sum(row[2].proved for row in rows), [row[3] for row in rows]
    print(f"A proved line: {proved} of {len(rows)} ({proved / len(rows):.0%})")
    print(f"CPU added: median {statistics.median(seconds):.2f} s, most {max(seconds):.2f} s")


if __name__ == "__main__":
    main(sys.argv[1], "--details" in sys.argv)
