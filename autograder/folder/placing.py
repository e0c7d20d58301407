"""Keeps the attempt that counts in submitted/, and the others in attempts/."""

import shutil

from autograder.errors import BoneyardError
from autograder.folder.attempts import History
from autograder.folder.course import Course


def put_in_place(course: Course, student: str, assignment: str) -> None:
    """Move the attempt that counts to submitted/. This also finishes a run that was killed."""
    history = History.read(kept := course.attempts(student, assignment))
    wanted, submitted = history.current, course.submitted(student, assignment)
    if not (wanted and history.placed):
        return
    if (kept / wanted.folder).is_dir():
        if submitted.exists():
            shutil.move(submitted, kept / history.placed)
        submitted.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(kept / wanted.folder, submitted)
    if history.placed != wanted.folder:
        history.placed = wanted.folder
        history.write(kept)


def choose_attempt(course: Course, student: str, assignment: str, number: int) -> None:
    put_in_place(course, student, assignment)
    history = History.with_folders(kept := course.attempts(student, assignment))
    if not 1 <= number <= max(1, len(history.attempts)):
        raise BoneyardError(
            f"There is no attempt {number}. Choose from 1 to {max(1, len(history.attempts))}."
        )
    if history.attempts and number != history.number:
        if not (folder := kept / history.attempts[number - 1].folder).is_dir():
            raise BoneyardError(f"The files of attempt {number} are no longer in {folder}.")
        history.choose(number)
        history.write(kept)
        put_in_place(course, student, assignment)
