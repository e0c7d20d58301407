"""Times `export`, `totals` and `history` on a whole term, beside stock `nbgrader export`.

    python -m benchmarks.term --students 1000 --assignments 10

Each assignment is `pig` under another name. One synthetic student is really graded and marked,
and the others have copies of that student's facts. Stock nbgrader exports one assignment.
"""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from autograder.authoring.shipped import copy_in
from autograder.authoring.synthetic import Work
from autograder.course.folder import Course, bundled, write_marker
from autograder.reports.feedback import bring_all_up_to_date
from benchmarks.grading import timed
from tests.support.commands import boneyard, hand_in, ledger_of, mark_by_hand, release_unproved


def whole_term(root: Path, students: int, assignments: int) -> Course:
    shutil.copy(bundled("nbgrader_config.py"), root)
    write_marker(root)
    copy_in(course := Course.open(root), ["pig"])
    for name in ["pig", *(f"pig{number}" for number in range(2, assignments + 1))]:
        if name != "pig":
            shutil.copytree(course.source("pig"), course.source(name))
        release_unproved(course, name)
        hand_in(course, "s0000", Work(course, name).solved().replace("pig", ">=", ">"), name)
        boneyard(course, "grade", name)
        for lesson, cell in [("05-pig-loop", "play_pig_why"), ("06-pig-object", "pig_why")]:
            mark_by_hand(course, "s0000", lesson, cell, 1.5, "A synthetic comment.", name)
    with ledger_of(course) as ledger:
        theirs = [fact for fact in ledger.record.facts if fact.student == "s0000"]
        for number in range(1, students):
            for fact in theirs:
                ledger.add(replace(fact, student=f"s{number:04}"))
        bring_all_up_to_date(ledger)
    return course


def main(students: int, assignments: int, scratch: Path) -> None:
    course = whole_term(scratch, students, assignments)
    peer, _ = timed(course, "nbgrader", "export", "--assignment=pig")
    print(f"{students} students, {assignments} assignments; stock nbgrader export: {peer:.1f} s")
    for command in (["export", "pig"], ["totals"], ["history", "s0001"], ["status"]):
        seconds, peak = timed(course, "boneyard", *command)
        print(f"{command[0]}: {seconds:.1f} s, {seconds / peer:.2f} of stock's time, {peak:.0f} MB")
    totals = course.exported("totals.csv").read_text(encoding="utf-8").splitlines()[1:]
    assert len(totals) == students and len({row.partition(",")[2] for row in totals}) == 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--assignments", type=int, default=10)
    asked = parser.parse_args()
    with TemporaryDirectory() as folder:
        main(asked.students, asked.assignments, Path(folder))
