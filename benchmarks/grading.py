"""Times `boneyard grade` against stock nbgrader, and checks every mark.

    python -m benchmarks.grading --students 200 --stock 6
    python -m benchmarks.grading --students 200 --stock 6 --right
    python -m benchmarks.grading --students 1 100 1000 --stock 0

A third of the hand-ins are faulty, 5% are damaged and 2% have an accident. No two are alike.
With --right, every answer is right and no file is damaged.
"""

import argparse
import compileall
import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import nbformat
import psutil

from autograder.authoring.creation import create_course
from autograder.authoring.synthetic import FAULTS, Work
from autograder.course.folder import Course
from autograder.ledger.opening import opened
from tests.support.commands import REPOSITORY, SCRIPTS, STOCK
from tests.support.damage import ACCIDENTS, TO_CELLS, TO_FILES
from tests.support.downloads import write_files

ASSIGNMENT = "dominoes"
EXERCISES = ["domino", "hand", "board", "game"]


def hand_in(course: Course, number: int, right: bool = False) -> set[str]:
    """Write one student's files, and give the checks that they must fail."""
    chance, work = Random(number), Work(course, ASSIGNMENT).solved()
    fails: set[str] = set()
    if number % 3 == 0 and not right:
        fault = FAULTS[number // 3 % len(FAULTS)]
        work.replace(*fault[:3])
        fails = set(fault.fails)
    for name in EXERCISES:
        work.replace(name, f"class {name}:", f"class {name}:\n    version = {number}")
    if number % 50 == 49 and not right:
        work.append(
            chance.choice(EXERCISES), list(ACCIDENTS.values())[number // 50 % len(ACCIDENTS)]
        )
    if is_damaged := number % 20 == 18 and not right:
        TO_CELLS[number // 20 % len(TO_CELLS)](work, chance.choice(EXERCISES))
    files = chance.choice(TO_FILES)(work.files()) if is_damaged else work.files()
    write_files(course.submitted(f"s{number:04}", ASSIGNMENT), files)
    return fails


def timed(course: Course, *command: str | Path, **variables: str) -> tuple[float, float]:
    """Seconds, and the peak in MB of the resident memory of all its processes together."""
    program = SCRIPTS / command[0]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # nbgrader starts `alembic` from PATH, and Otter its kernel.
    variables["PATH"] = os.pathsep.join([str(program.parent), str(SCRIPTS), os.environ["PATH"]])
    start, peak = time.perf_counter(), 0
    process = subprocess.Popen(
        [program, *command[1:]], cwd=course.root, env=os.environ | variables, **quiet
    )
    with ThreadPoolExecutor() as waiter:
        ended = waiter.submit(lambda: (process.wait(), time.perf_counter())[1])
        while not wait([ended], 0.1).done:
            with suppress(psutil.Error):
                family = [top := psutil.Process(process.pid), *top.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed")
    return ended.result() - start, peak / 1e6


def compile_the_project() -> None:
    """As pip does for an installed copy, and has done for every peer."""
    for folder in ("autograder", "solutions", "course/tabletop"):
        compileall.compile_dir(REPOSITORY / folder, quiet=2)


def wrong_marks(course: Course, expected: dict[str, set[str]]) -> list[str]:
    with opened(course, ASSIGNMENT) as ledger:
        everyone = {each.student: each for each in ledger.standings(ASSIGNMENT)}
    return [
        student
        for student, fails in expected.items()
        if everyone[student].status != "waiting for manual marks"
        or fails
        != {m.cell.id for m in everyone[student].marks if m.cell.role == "test" and not m.earned}
    ]


def without_hidden_tests(course: Course) -> None:
    """Leaves stock nbgrader only its own work: kernels, cells, the gradebook and pages."""
    for path in course.source(ASSIGNMENT).glob("*.ipynb"):
        notebook = nbformat.read(path, as_version=4)
        for cell in notebook.cells:
            cell.source = cell.source.partition("### BEGIN HIDDEN TESTS")[0]
        nbformat.write(notebook, path)
    timed(course, "nbgrader", "generate_assignment", ASSIGNMENT, "--force", *STOCK)


def stock_seconds(course: Course, students: int, right: bool) -> float:
    for number in range(students):
        hand_in(course, number, right)
    steps = ("autograde", "generate_feedback")
    return sum(timed(course, "nbgrader", step, ASSIGNMENT, *STOCK)[0] for step in steps) / students


def seconds_each(course: Course, students: int, right: bool) -> float:
    expected = {f"s{number:04}": hand_in(course, number, right) for number in range(students)}
    seconds, peak = timed(course, "boneyard", "grade", ASSIGNMENT)
    each = seconds / students
    print(f"{os.cpu_count()} cores, {students} students: {seconds:.1f} s, {each:.3f} s each")
    print(f"peak memory {peak:.0f} MB; wrong marks: {wrong_marks(course, expected) or 'none'}")
    print(f"a second run: {timed(course, 'boneyard', 'grade', ASSIGNMENT)[0]:.1f} s", flush=True)
    return each


def main(sizes: list[int], stock: int, right: bool, bare: bool, scratch: Path) -> None:
    compile_the_project()
    blank = create_course(scratch / "blank")

    def copy(name: str) -> Course:
        return Course(shutil.copytree(blank.root, scratch / name))

    times = {size: seconds_each(copy(str(size)), size, right) for size in sizes}
    peers = {"stock nbgrader": copy("peer")} if stock else {}
    if stock and bare:
        without_hidden_tests(peers.setdefault("the same with no hidden tests", copy("bare")))
    for label, peer in peers.items():
        theirs = stock_seconds(peer, stock, right)
        ratios = ", ".join(f"1/{theirs / each:.0f} at {size}" for size, each in times.items())
        print(f"{label}, {stock} students: {theirs:.1f} s each; ratio {ratios}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, nargs="+", default=[200], help="each class's size")
    parser.add_argument("--stock", type=int, default=6, help="how many stock nbgrader grades")
    parser.add_argument("--right", action="store_true", help="only right answers")
    parser.add_argument("--bare", action="store_true", help="also stock with no hidden tests")
    asked = parser.parse_args()
    with TemporaryDirectory() as folder:
        main(asked.students, asked.stock, asked.right, asked.bare, Path(folder))
