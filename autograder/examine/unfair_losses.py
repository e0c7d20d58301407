"""Finds marks that may have been lost only because the code ran here, and not for the student."""

import builtins
import re
from collections.abc import Iterator, Mapping, Sequence

from autograder.examine.examiner import Answers, Examination, Examiner
from tabletop.engine.observation import STOPPED, CourseImportError, Observation
from tabletop.notebooks import as_python, defines, global_names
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


def obstacle(seen: Observation) -> str:
    """What this machine lacks or forbids, if that is what an error shows, and what to do."""
    kind = vars(builtins).get(seen.error)
    if not isinstance(kind, type) or seen.raised(CourseImportError):
        return ""
    # No answer comes from Colab's own module. A file that it would have fetched is missed later.
    if "google.colab" in seen.line:
        return ""
    if issubclass(kind, ImportError):
        step = "Install it here, or add the student's file, and grade again"
        return f"needs a module that this machine lacks ({seen.message}). {step}."
    if issubclass(kind, FileNotFoundError):
        return f"needs a file that was not handed in ({seen.message}). Check the marks by hand."
    if issubclass(kind, OSError):
        step = "Check the marks by hand, or see RunLimits.readable and RunLimits.processes"
        return f"does something that grading does not allow ({seen.message}). {step}."
    return ""


def was_cut_short(seen: Observation) -> bool:
    """Was it stopped, or left waiting for someone to type?"""
    return seen.error in (STOPPED, "EOFError")


def shows_a_gap(errors: Sequence[Observation]) -> bool:
    return any(seen.error in _SIGNS_OF_A_GAP for seen in errors)


def lacks_a_name(errors: Sequence[Observation], cells: Sequence[str]) -> bool:
    """Is a name missing that these cells set out to define?"""
    messages = [seen.message for seen in errors if seen.error == "NameError"]
    names = {name for cell in cells for name in global_names(as_python(cell))[0]}
    return any(f"'{name}'" in message for name in names for message in messages)


def unfair_losses(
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
        if why := next(filter(None, map(obstacle, [*skipped, *errors])), ""):
            yield f"{name} lost marks, but its code {why}"
        else:
            is_strategy = isinstance(exercise.checks[0].main, Procedure)
            yield from _gaps(name, cells, skipped, errors, is_strategy)
        for earlier in exercise.uses:
            lacked = (
                s for s in errors if s.error == "AttributeError" and f"'{earlier}'" in s.message
            )
            if earlier not in answers and (seen := next(lacked, None)):
                yield (
                    f"{name} was tried with the model {earlier}, since the student's own was not "
                    f"found, and may rely on their own ({seen.message}). Check the marks by hand."
                )
        defining = [n for n, cell in enumerate(cells) if defines(cell, name)]
        if len({cells[n] for n in defining}) > 1:
            before = {**answers, name: cells[: defining[-1]] + cells[defining[-1] + 1 :]}
            if len(_failed(examiner.examine(before, [name], files, student), name)) < len(failed):
                yield (
                    f"{name} is defined more than once. The marks shown are for the last "
                    "definition, as in Jupyter, but the one before it does better."
                )


def _failed(examined: Examination, name: str) -> list[Verdict]:
    ours = [v for check, v in examined.verdicts.items() if exercise_of(check) == name]
    return [verdict for verdict in ours if not verdict.passed]


def _gaps(
    name: str,
    cells: Sequence[str],
    skipped: Sequence[Observation],
    errors: Sequence[Observation],
    is_strategy: bool,
) -> Iterator[str]:
    """Statements that ran for the student and not here, where that could explain the errors."""
    only = f"{name} may have failed only because"
    # A strategy may read a table that was never filled in, and show no error at all.
    if (shows_a_gap(errors) or is_strategy) and (
        stopped := [s for s in skipped if s.error == STOPPED]
    ):
        yield (
            f"{only} `{stopped[0].line}` was stopped ({stopped[0].message}). "
            "Raise RunLimits.load_seconds if it just needs longer."
        )
    elif lacks_a_name(errors, cells) and (seen := next(filter(was_cut_short, skipped), None)):
        yield f"{only} `{seen.line}` asks for input. Check the marks by hand."
    magics = [magic[1] or "sx" for cell in cells for magic in _MAGIC.finditer(cell)]
    if shows_a_gap(errors) and (unrun := [m for m in magics if not _IDLE_MAGICS.fullmatch(m)]):
        yield (
            f"{only} the grader does not run `%{unrun[0]}`, or lacks the file that it names. "
            "Check the marks by hand."
        )
