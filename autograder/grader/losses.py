"""Finds marks that may have been lost only because the code ran here, and not for the student."""

import builtins
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from autograder.course.assignment import Lesson
from autograder.errors import with_step
from autograder.exercises import house_pig
from autograder.grader.examiner import Answers, Examination, Examiner
from autograder.grader.notebooks import Runs
from autograder.sandbox.supervisor import TOO_MANY_PROCESSES
from tabletop.engine.observation import OUT_OF_MEMORY, STOPPED, CourseImportError, Observation
from tabletop.notebooks import Cell, as_python, defines, global_names, id_of, text_of
from tabletop.verdicts.checks import Procedure, exercise_of
from tabletop.verdicts.model import Verdict

# What a statement that did not run to its end leaves behind it.
_SIGNS_OF_A_GAP = ("NameError", "KeyError", "IndexError")
_MAGIC = re.compile(r"get_ipython\(\)\.(?:run_(?:line|cell)_magic\('(\w+)|(getoutput))")
# These bind no name, so nothing is lost when the loader passes over them.
_IDLE_MAGICS = re.compile(
    r"auto(reload|save)|clear|conda|config|debug|history|(re)?load(_ext)?|ls|matplotlib|pdb|"
    r"pinfo2?|pip|precision|pwd|reset|time(it)?|whos?|xmode"
)
_BY_HAND = "Check the marks by hand."


class Incident(NamedTuple):
    """An error in some `code`, and the errors after it, which cost marks.

    A stop that `may_cost_silently` needs no later error to show for it. `refused` is a command.
    """

    seen: Observation
    code: Sequence[str]
    later: Sequence[Observation]
    may_cost_silently: bool = False
    refused: str = ""


def _unfair_loss(name: str, incident: Incident) -> str:
    """Why a person should look at the marks of `name`, if this incident could explain them."""
    seen, only = incident.seen, f"{name} may have lost marks only because"
    line = f"`{seen.line}`" if seen.line else "a cell"
    if why := _obstacle(seen):
        return f"{name} may have lost marks, since its code {why}"
    is_missed = incident.may_cost_silently or _lacks_a_name(incident.later, incident.code)
    if seen.error == STOPPED and (is_missed or _shows_a_gap(incident.later)):
        step = (
            f"Raise RunLimits.load_seconds or Execute.timeout if it just needs longer. {_BY_HAND}"
        )
        return with_step(f"{only} {line} was stopped ({seen.message}).", step)
    if seen.error == "EOFError" and is_missed:
        return with_step(f"{only} {line} asks for input.", _BY_HAND)
    if incident.refused and seen.error and is_missed:
        return with_step(f"{only} `!{incident.refused}` cannot be run in grading.", _BY_HAND)
    return ""


def _obstacle(seen: Observation) -> str:
    """What this machine lacks or forbids, if that is what an error shows, and what to do."""
    if seen.message == TOO_MANY_PROCESSES:
        return with_step("starts too many processes.", "Raise RunLimits.processes to allow it.")
    # The program may have failed for want of the network, or of a file outside the folder.
    if seen.error_class == "CalledProcessError" and seen.line:
        return with_step(f"runs a program that fails here ({seen.message}).", _BY_HAND)
    kind = vars(builtins).get(seen.error)
    # No answer comes from Colab's own module. A file that it would have fetched is missed later.
    if not isinstance(kind, type) or seen.raised(CourseImportError) or "google.colab" in seen.line:
        return ""
    if issubclass(kind, ImportError):
        step = "Install it here, or add the student's file, and grade again."
        return with_step(f"needs a module that this machine lacks ({seen.message}).", step)
    if issubclass(kind, FileNotFoundError):
        return with_step(f"needs a file that was not handed in ({seen.message}).", _BY_HAND)
    if issubclass(kind, OSError):
        step = "Check the marks by hand, or see RunLimits.readable and RunLimits.processes."
        return with_step(f"does something that grading does not allow ({seen.message}).", step)
    return ""


def _shows_a_gap(errors: Sequence[Observation]) -> bool:
    return any(seen.error in _SIGNS_OF_A_GAP for seen in errors)


def _lacks_a_name(errors: Sequence[Observation], cells: Sequence[str]) -> bool:
    """Is a name missing that these cells set out to define?"""
    messages = [seen.message for seen in errors if seen.error == "NameError"]
    names = {name for cell in cells for name in global_names(as_python(cell))[0]}
    return any(f"'{name}'" in message for name in names for message in messages)


def _failed(examined: Examination, name: str) -> list[Verdict]:
    ours = [v for check, v in examined.verdicts.items() if exercise_of(check) == name]
    return [verdict for verdict in ours if not verdict.passed]


def hindered(runs: Runs) -> list[Observation]:
    """The errors that come of the grader's machine or limits."""
    return [run.seen for run in runs.values() if _obstacle(run.seen) or run.seen.error == STOPPED]


def losses_in_notebook(
    lesson: Lesson, cells: Sequence[Cell], runs: Runs, verdicts: Mapping[str, Verdict]
) -> Iterator[str]:
    """Only a failed test's are at stake. A marker is shown the output that the student saved."""
    given = {text_of(cell) for cell in lesson.cells}
    theirs = {n for n in runs if text_of(cells[n]) not in given}
    tests = {n: verdicts[name] for n in runs if (name := id_of(cells[n])) in verdicts}
    at_stake = {n for n, verdict in tests.items() if not verdict.passed}
    for n, run in runs.items():
        seen, later = run.seen, [runs[each].seen for each in at_stake if each >= n]
        # A cell of the instructor's may show an error on purpose, or only draw with the kit.
        may_be_meant = n not in theirs and (lesson.uses_kit or seen.error == "FileNotFoundError")
        if not later or (may_be_meant and n not in at_stake and not _shows_a_gap(later)):
            continue
        if seen.message == OUT_OF_MEMORY and not lesson.uses_kit:
            step = "Raise RunLimits.memory_mb if it needs more."
            yield with_step(f"{lesson.name} ran out of memory.", step)
        # A test that hangs has found a fault, and is not the cause of one.
        elif n not in tests or _obstacle(seen):
            is_silent = n in at_stake or (seen.error == STOPPED and n not in theirs)
            incident = Incident(seen, [text_of(cells[n])], later, is_silent, run.refused)
            yield from filter(None, [_unfair_loss(lesson.name, incident)])


def losses_in_exercises(
    examiner: Examiner,
    answers: Answers,
    examined: Examination,
    files: Mapping[str, bytes],
    student: str,
) -> Iterator[str]:
    for name, cells in answers.items():
        if not (failed := _failed(examined, name)):
            continue
        exercise = examiner.references.exercise(name)
        errors = [verdict.failure.observed for verdict in failed if verdict.failure]
        skipped = [problem.seen for problem in examined.problems if problem.name == name]
        # A strategy may read a table that was never filled in, and show no error at all.
        is_strategy = isinstance(exercise.checks[0].main, Procedure)
        incidents = [
            Incident(seen, cells, errors, is_strategy and seen.error == STOPPED)
            for seen in (*filter(_obstacle, [*skipped, *errors]), *skipped)
        ]
        yield from [*filter(None, (_unfair_loss(name, each) for each in incidents))][:1]
        magics = [magic[1] or "sx" for cell in cells for magic in _MAGIC.finditer(cell)]
        if _shows_a_gap(errors) and (unrun := [m for m in magics if not _IDLE_MAGICS.fullmatch(m)]):
            yield with_step(
                f"{name} may have lost marks only because the grader does not run `%{unrun[0]}`, "
                "or lacks the file that it names.",
                _BY_HAND,
            )
        for earlier in exercise.uses:
            lacked = (
                s for s in errors if s.error == "AttributeError" and f"'{earlier}'" in s.message
            )
            if earlier not in answers and (seen := next(lacked, None)):
                yield with_step(
                    f"{name} was tried with the model {earlier}, since the student's own was not "
                    f"found, and may rely on their own ({seen.message}).",
                    _BY_HAND,
                )

        defining = [n for n, cell in enumerate(cells) if defines(cell, name)]
        if len({cells[n] for n in defining}) > 1:
            before = {**answers, name: cells[: defining[-1]] + cells[defining[-1] + 1 :]}
            if len(_failed(examiner.examine(before, [name], files, student), name)) < len(failed):
                yield (
                    f"{name} is defined more than once. The marks shown are for the last "
                    "definition, as in Jupyter, but the one before it does better."
                )
        if name == house_pig.NAME and examiner.references.has_own_deck:
            public = Examiner(examiner.sandbox).examine(answers, [name], files, student)
            if len(_failed(public, name)) < len(failed):
                yield with_step(
                    f"{name} follows a card of the public deck, and not one of this course's.",
                    "It was begun with `boneyard learn`, or copied from the public answer. Ask for "
                    "it on the course's own card, mark its tests by hand, or use --accept.",
                )
