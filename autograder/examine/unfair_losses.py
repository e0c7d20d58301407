"""Finds lost marks that may not be deserved, for an instructor to look at."""

from collections.abc import Iterator, Mapping

from autograder.examine.examiner import Answers, Examination, Examiner
from tabletop.engine.observation import STOPPED
from tabletop.notebooks import defines
from tabletop.verdicts.checks import Procedure, exercise_of
from tabletop.verdicts.model import Verdict

# What a statement that was stopped half way leaves behind it.
_SIGNS_OF_A_GAP = ("NameError", "KeyError", "IndexError")


def unfair_losses(
    examiner: Examiner, answers: Answers, examined: Examination, files: Mapping[str, bytes]
) -> Iterator[str]:
    for name, cells in answers.items():
        if not (failed := _failed(examined, name)):
            continue
        stopped = [p.seen for p in examined.problems if (p.name, p.seen.error) == (name, STOPPED)]
        if stopped and _may_lack_its_set_up(examiner, name, failed):
            yield (
                f"{name} may have failed only because `{stopped[0].line}` was stopped "
                f"({stopped[0].message}). Raise RunLimits.load_seconds if it just needs longer."
            )
        defining = [n for n, cell in enumerate(cells) if defines(cell, name)]
        if len({cells[n] for n in defining}) > 1:
            earlier = {**answers, name: cells[: defining[-1]] + cells[defining[-1] + 1 :]}
            if len(_failed(examiner.examine(earlier, [name], files), name)) < len(failed):
                yield (
                    f"{name} is defined more than once. The marks shown are for the last "
                    "definition, as in Jupyter, but the one before it does better."
                )


def _failed(examined: Examination, name: str) -> list[Verdict]:
    ours = [v for check, v in examined.verdicts.items() if exercise_of(check) == name]
    return [verdict for verdict in ours if not verdict.passed]


def _may_lack_its_set_up(examiner: Examiner, name: str, failed: list[Verdict]) -> bool:
    """A strategy may read a table that was never filled in, and show no error at all."""
    is_strategy = isinstance(examiner.references.exercise(name).checks[0].main, Procedure)
    errors = [verdict.failure.observed.error for verdict in failed if verdict.failure]
    return is_strategy or any(error in _SIGNS_OF_A_GAP for error in errors)
