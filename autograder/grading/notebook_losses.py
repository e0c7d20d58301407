"""Finds what kept a whole notebook from running here as it ran for the student."""

from collections.abc import Iterator, Mapping, Sequence

from autograder.examine.unfair_losses import lacks_a_name, obstacle, shows_a_gap, was_cut_short
from autograder.folder.assignment import Lesson, role_of
from autograder.grading.notebooks import Runs
from autograder.sandbox.inside.cell_messages import CellRun
from tabletop.engine.observation import OUT_OF_MEMORY, STOPPED, Observation
from tabletop.notebooks import Cell, id_of, text_of
from tabletop.verdicts.model import Verdict


def hindered(runs: Runs) -> list[Observation]:
    """The errors that come of the grader's machine or limits."""
    return [run.seen for run in runs.values() if obstacle(run.seen) or was_cut_short(run.seen)]


def notebook_losses(
    lesson: Lesson, cells: Sequence[Cell], runs: Runs, verdicts: Mapping[str, Verdict]
) -> Iterator[str]:
    """Marks are at stake in a test that failed, and in an error that a marker will see."""
    given = {text_of(cell) for cell in lesson.cells}
    theirs = {n for n in runs if text_of(cells[n]) not in given}
    by_hand = {n for n in theirs if role_of(cells[n]) == "written" or lesson.with_role("task")}
    tests = {n: verdicts[name] for n in runs if (name := id_of(cells[n])) in verdicts}
    at_stake = {n for n in by_hand if runs[n].seen.error}
    at_stake |= {n for n, verdict in tests.items() if not verdict.passed}
    for n, run in runs.items():
        later = [runs[each].seen for each in at_stake if each >= n]
        # A cell of the instructor's may show an error on purpose, or only draw with the kit.
        may_be_meant = n not in theirs and (
            lesson.uses_kit or run.seen.error == "FileNotFoundError"
        )
        if not later or (may_be_meant and n not in at_stake and not shows_a_gap(later)):
            continue
        if why := obstacle(run.seen):
            yield f"{lesson.name} may have lost marks, since its code {why}"
        elif run.seen.message == OUT_OF_MEMORY and not lesson.uses_kit:
            yield f"{lesson.name} ran out of memory. Raise RunLimits.memory_mb if it needs more."
        elif n not in tests and (why := _cut_short(run)):
            is_missed = lacks_a_name(later, [text_of(cells[n])])
            is_slow = run.seen.error == STOPPED and (n not in theirs or shows_a_gap(later))
            if is_missed or is_slow or n in at_stake:
                yield f"{lesson.name} may have lost marks only because {why}"


def _cut_short(run: CellRun) -> str:
    if was_cut_short(run.seen):
        line = f"`{run.seen.line}`" if run.seen.line else "a cell"
        return f"{line} was stopped ({run.seen.message}). Check the marks by hand."
    if run.refused and run.seen.error:
        return f"`!{run.refused}` was not run. Set RunLimits.processes to allow it."
    return ""
