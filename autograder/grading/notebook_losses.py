"""Finds what kept a whole notebook from running here as it ran for the student."""

from collections.abc import Iterator, Sequence

from autograder.examine.unfair_losses import obstacle, shows_a_gap, was_cut_short
from autograder.folder.assignment import Lesson, role_of
from autograder.grading.notebooks import Runs
from tabletop.engine.observation import OUT_OF_MEMORY, Observation
from tabletop.notebooks import Cell, text_of


def hindered(runs: Runs) -> list[Observation]:
    """The errors that come of the grader's machine or limits."""
    return [run.seen for run in runs.values() if obstacle(run.seen) or was_cut_short(run.seen)]


def notebook_losses(lesson: Lesson, cells: Sequence[Cell], runs: Runs) -> Iterator[str]:
    """Only a cell that has marks of its own, or that a task's marker will read, can lose any."""
    given = {text_of(cell) for cell in lesson.cells}
    theirs = {n for n in runs if text_of(cells[n]) not in given}
    marked = {n for n in runs if role_of(cells[n]) == "test"}
    marked |= {n for n in theirs if role_of(cells[n]) == "written" or lesson.with_role("task")}
    if not (failed := [n for n in sorted(marked) if runs[n].seen.error]):
        return
    for n, run in runs.items():
        seen, is_test = run.seen, role_of(cells[n]) == "test"
        later = [runs[each].seen for each in failed if each >= n]
        if not later or not (n in failed or n in theirs or shows_a_gap(later)):
            continue
        if why := obstacle(seen):
            yield f"{lesson.name} may have lost marks, since its code {why}"
        elif seen.message == OUT_OF_MEMORY and not lesson.uses_kit:
            yield f"{lesson.name} ran out of memory. Raise RunLimits.memory_mb if it needs more."
        elif was_cut_short(seen) and not is_test and (shows_a_gap(later) or n in failed):
            line = f"`{seen.line}`" if seen.line else "a cell"
            yield (
                f"{lesson.name} may have lost marks only because {line} was stopped "
                f"({seen.message}). Check the marks by hand."
            )
        elif run.refused and (shows_a_gap(later) or n in failed):
            yield (
                f"{lesson.name} may have lost marks only because `!{run.refused}` was not run. "
                "Set RunLimits.processes to allow it."
            )
