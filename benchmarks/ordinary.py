"""Times `boneyard grade` against stock nbgrader on a plain NumPy course, and compares the marks.

    python -m benchmarks.ordinary --students 200 --stock 12 --otter OTTER/bin

A third of the hand-ins are faulty, and no two are alike. Both sides also write feedback.
With --otter, the bin folder of an environment that has otter-grader, ipykernel and numpy, it also
times `otter run` on the same questions, and one hand-in through each side's `run_autograder`.
"""

import argparse
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.course.folder import Course
from benchmarks.grading import compile_the_project, timed
from benchmarks.otter import against_otter
from tests.support.downloads import write_files
from tests.support.numpy_course import ANSWERS, SLIPS, filled_in, numpy_course, stored_scores

# A class repeats its marks after this many students.
KINDS = 3 * len(SLIPS)


def hand_in(root: Path, students: int) -> None:
    for number in range(students):
        answers = {name: f"{code}  # {number}" for name, code in ANSWERS.items()}
        if number % 3 == 0:
            name, right, wrong = SLIPS[number // 3 % len(SLIPS)]
            answers[name] = answers[name].replace(right, wrong)
        notebook = filled_in(root / "release/rain/rain.ipynb", answers | {"why": f"Day {number}."})
        write_files(root / f"submitted/s{number:04}/rain", {"rain.ipynb": notebook})


def main(students: int, stock: int, otter: Path | None, scratch: Path) -> None:
    compile_the_project()
    ours = Course(numpy_course(scratch / "ours"))
    timed(ours, "nbgrader", "generate_assignment", "rain")
    peer = Course(shutil.copytree(ours.root, scratch / "peer"))
    hand_in(ours.root, students)
    hand_in(peer.root, stock)
    timed(ours, "boneyard", "adopt")
    seconds, peak = timed(ours, "boneyard", "grade", "rain")
    each = seconds / students
    print(f"{os.cpu_count()} cores, {students} students: {seconds:.1f} s, {each:.3f} s each")
    steps = ("autograde", "generate_feedback")
    theirs = sum(timed(peer, "nbgrader", step, "rain")[0] for step in steps) / stock
    print(f"stock nbgrader, {stock} students: {theirs:.2f} s each; ratio 1/{theirs / each:.0f}")
    marks, expected = stored_scores(ours.root), stored_scores(peer.root)
    differ = [n for n in range(students) if marks[f"s{n:04}"] != expected[f"s{n % KINDS:04}"]]
    print(f"peak memory {peak:.0f} MB; marks that differ from stock's: {differ or 'none'}")
    if otter:
        against_otter(otter.absolute(), ours, KINDS, each, scratch)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--stock", type=int, default=12, help="how many stock nbgrader grades")
    parser.add_argument("--otter", type=Path, help="the bin folder of Otter's environment")
    asked = parser.parse_args()
    with TemporaryDirectory() as folder:
        main(asked.students, max(asked.stock, KINDS), asked.otter, Path(folder))
