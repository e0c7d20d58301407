"""What an instructor's week starts from: a course, a roster, a due date and a download."""

import zipfile
from pathlib import Path

from nbgrader.api import Gradebook

from autograder.demo.faults import FAULTS
from autograder.demo.work import Work
from autograder.folder import rows
from autograder.folder.assignment import Assignment
from autograder.folder.course import Course
from autograder.folder.dates import set_due
from autograder.folder.results import Standing
from autograder.folder.students import save_roster
from autograder.release.creation import create_course
from tabletop.notebooks import id_of

ASSIGNMENT = "dominoes"
EXAMPLE = "synth02"
_DOWNLOAD = "synthetic-download.zip"
_STUDENTS = [f"synth{number:02}" for number in range(1, 15)]
_ON_TIME, _EARLIER, _LATE = "2026-11-06-20-30-10", "2026-11-05-09-00-00", "2026-11-08-08-01-55"


def demo_course(folder: Path) -> Course:
    """A new course, or the one that an earlier demonstration left there."""
    if (folder / _DOWNLOAD).exists():
        return Course.open(folder)
    root = create_course(folder).root
    with (root / "nbgrader_config.py").open("a", encoding="utf-8") as settings:
        settings.write("\nc.LatePenalty.share_per_day = 0.1\n")
    (root / _DOWNLOAD).touch()
    return Course.open(root)


def download(course: Course, assignment: Assignment, book: Gradebook) -> Path:
    """Set the rules, and write a zip in Blackboard's layout. The last student hands in nothing."""
    people = [
        {"id": s, "first_name": "Synthetic", "last_name": f"Student {s[-2:]}"} for s in _STUDENTS
    ]
    save_roster(book, people)
    set_due(course, book, assignment.name, "2026-11-06 23:59", "Europe/London")
    with zipfile.ZipFile(course.root / _DOWNLOAD, "w", zipfile.ZIP_DEFLATED) as packed:
        for student, when, files in _attempts(course):
            for name, content in files.items():
                packed.writestr(f"Dominoes_{student}_attempt_{when}_{name}", content)
    return course.root / _DOWNLOAD


def mark_written_answers(assignment: Assignment, book: Gradebook) -> None:
    """Stands in for a marker. The third student is left waiting."""
    points = {id_of(cell): most for _, cell, most in assignment.marked_cells()}
    written = {id_of(cell) for lesson in assignment.lessons for cell in lesson.with_role("written")}
    marked = [s for s in _STUDENTS[:-2] if s != _STUDENTS[2]]
    grades = rows.cell_rows(book, rows.GRADES, assignment.name, marked, written).values()
    scores = ({"row": row.id, "manual_score": points[row.cell]} for row in grades)
    rows.update(book, rows.GRADES, scores, needs_manual_grade=False)
    comments = rows.cell_rows(book, rows.COMMENTS, assignment.name, marked, ["domino_why"]).values()
    said = "A synthetic comment: clearly put."
    rows.update(book, rows.COMMENTS, ({"row": row.id} for row in comments), manual_comment=said)
    book.db.commit()


def summary(standing: Standing) -> tuple[str, str, str]:
    """A graded student's id, mark, and first cause of lost marks."""
    lessons = standing.result.verdicts.values() if standing.result else ()
    causes = [v.cause or v.title for each in lessons for v in each.values() if not v.passed]
    causes += standing.notes if standing.penalty else ()
    return standing.student, f"{standing.total:g} / {standing.possible:g}", "".join(causes[:1])


def _attempts(course: Course) -> list[tuple[str, str, dict[str, bytes]]]:
    works = [Work(course, ASSIGNMENT).solved() for _ in _STUDENTS[:-1]]
    for student, faults in enumerate([(0, 1), (0,), (1, 3), (0, 5), (2,), (4, 6)], start=1):
        for fault in faults:
            works[student].replace(*FAULTS[fault][:3])
    works[7].append("board", "name = input('Who is playing? ')")
    works[8].duplicate("hand")
    files = [work.files() for work in works]
    files[9]["02-hand (1).ipynb"] = files[9].pop("02-hand.ipynb")
    files[12] = {"01-domino.ipynb": files[12]["01-domino.ipynb"][:3000]}
    times = [_LATE if number == 10 else _ON_TIME for number in range(len(files))]
    first_try = _STUDENTS[11], _EARLIER, Work(course, ASSIGNMENT).files()
    return [first_try, *zip(_STUDENTS, times, files, strict=False)]
