"""Brings the marks that were given by ticks into line with the rubrics as they now stand."""

from collections.abc import Mapping
from dataclasses import replace

from nbgrader.api import Gradebook

from autograder.folder import rows
from autograder.folder.assignment import Assignment
from autograder.folder.course import Course
from autograder.folder.marking_notes import Given, MarkingNotes
from autograder.folder.questions import Question, questions_of
from autograder.folder.rubrics import Rubric
from autograder.marking.answers import read_answer

# Points' new words, by their old ones.
Reworded = Mapping[str, str]


def follow_rubrics(course: Course, assignment: Assignment, book: Gradebook) -> int:
    """Say how many marks changed. The caller holds the course's lock."""
    questions = questions_of(course, assignment)
    return sum(follow_rubric(course, assignment.name, book, each, None) for each in questions)


def follow_rubric(
    course: Course, assignment: str, book: Gradebook, question: Question, reworded: Reworded | None
) -> int:
    """With no `reworded`, the edit was made in the notebook, and has to be worked out."""
    if not question.rubric.points:
        return 0
    scores, rewritten = [], {}
    grades = rows.cell_rows(book, rows.GRADES, assignment, None, [question.cell])
    for (student, lesson, _), grade in grades.items():
        if lesson != question.lesson.name or grade.manual_score is None:
            continue
        notes = MarkingNotes.read(folder := course.attempts(student, assignment))
        givens = [note.given for note in notes.answers.get(question.key, {}).values()]
        if all(given is None or _followed(given, question, reworded) == given for given in givens):
            continue
        answer = read_answer(course, assignment, student, question)
        if answer and (old := (note := notes.on(question.key, answer.text)).given):
            new = _followed(old, question, reworded)
            # It has the new score already if a run was killed between the two writes below.
            if new != old and grade.manual_score in (old.score, new.score):
                note.given, rewritten[folder] = new, notes
                if grade.manual_score != new.score:
                    scores.append({"row": grade.id, "manual_score": new.score})
    rows.update(book, rows.GRADES, scores)
    book.db.commit()
    for folder, notes in rewritten.items():
        notes.write(folder)
    return len(scores)


def _followed(given: Given, question: Question, reworded: Reworded | None) -> Given:
    """A mark stays as it was given if one of its points is gone, since a new one is a guess."""
    old, new = Rubric(given.rubric), question.rubric
    if given.ticked is None:
        return given
    if reworded is None:
        # A point that is added after one was removed is not that point in new words.
        reworded = {} if given.is_outdated else _one_rewording(old, new)
    ticked = {reworded.get(words, words) for words in given.ticked}
    if old.deducts != new.deducts or not ticked <= set(new.words):
        return replace(given, is_outdated=True)
    in_order = [words for words in new.words if words in ticked]
    score = new.score(ticked, question.out_of)
    return Given(score, given.marker, given.when, new.points, in_order)


def _one_rewording(old: Rubric, new: Rubric) -> Reworded:
    """If one point has new words, and all the others are as they were, it is the same point."""
    differ = {was: now for was, now in zip(old.words, new.words, strict=False) if was != now}
    return differ if len(differ) == 1 and len(old.points) == len(new.points) else {}
