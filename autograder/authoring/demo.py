"""What an instructor's week starts from: a course, a roster, a due date and a download."""

import zipfile
from pathlib import Path

from autograder.authoring.creation import create_course
from autograder.authoring.synthetic import FAULTS, Work
from autograder.course.folder import Course
from autograder.intake.decisions import set_due
from autograder.ledger.database import Ledger
from autograder.ledger.facts import Enrolled
from autograder.ledger.opening import open_course
from autograder.ledger.standing import Standing
from autograder.marking.giving import fact_for
from autograder.marking.piles import ClassAnswers, HandMark

ASSIGNMENT = "dominoes"
EXAMPLE = "synth02"
_DOWNLOAD = "synthetic-download.zip"
_STUDENTS = [f"synth{number:02}" for number in range(1, 15)]
_ON_TIME, _EARLIER, _LATE = "2026-11-06-20-30-10", "2026-11-05-09-00-00", "2026-11-08-08-01-55"


def demo_course(folder: Path) -> Course:
    """A new course, or the one that an earlier demonstration left there."""
    if (folder / _DOWNLOAD).exists():
        return open_course(folder)
    root = create_course(folder).root
    with (root / "nbgrader_config.py").open("a", encoding="utf-8") as settings:
        settings.write("\nc.LatePenalty.share_per_day = 0.1\n")
    (root / _DOWNLOAD).touch()
    return Course.open(root)


def download(ledger: Ledger) -> Path:
    """Set the rules, and write a zip in Blackboard's layout. The last student hands in nothing."""
    course = ledger.course
    for student in _STUDENTS:
        names = {"first_name": "Synthetic", "last_name": f"Student {student[-2:]}"}
        ledger.add(Enrolled(names, listed=True, student=student))
    set_due(ledger, ASSIGNMENT, "2026-11-06 23:59", "Europe/London")
    with zipfile.ZipFile(course.root / _DOWNLOAD, "w", zipfile.ZIP_DEFLATED) as packed:
        for student, when, files in _attempts(course):
            for name, content in files.items():
                packed.writestr(f"Dominoes_{student}_attempt_{when}_{name}", content)
    return course.root / _DOWNLOAD


def mark_written_answers(ledger: Ledger) -> None:
    """Stands in for a marker. The third student is left waiting."""
    answers = ClassAnswers(ledger, ASSIGNMENT)
    for question in answers.questions():
        said = "A synthetic comment: clearly put." if question.cell == "domino_why" else ""
        for entry in answers.entries(question):
            if entry.student != _STUDENTS[2] and entry.stage == "waiting":
                mark = HandMark(question.out_of, None, said)
                ledger.add(fact_for(answers, entry, mark, "a synthetic marker"))


def summary(ledger: Ledger, standing: Standing) -> tuple[str, str, str]:
    """A graded student's id, mark, and first cause of lost marks."""
    verdicts = (verdict for _, _, verdict in ledger.result(standing.examined).all_verdicts())
    causes = [each.cause or each.title for each in verdicts if not each.passed]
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
