"""What every command inside a course folder starts with."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from autograder.course.folder import FORMAT, Course
from autograder.ledger.copies import commit
from autograder.ledger.database import Ledger, exclusive


def open_course(folder: Path = Path(), is_dry: bool = False) -> Course:
    """A folder of an older format is migrated first, unless this is for a dry run."""
    if (course := Course.open(folder)).marker["format"] < FORMAT and not is_dry:
        from autograder.ledger.migration import migrate

        migrate(course)
    return Course.open(folder)


@contextmanager
def opened(course: Course, *names: str, is_dry: bool = False) -> Iterator[Ledger]:
    """The ledger, with all that others have changed in these assignments, or in all of them.

    A dry run takes no lock, since even that would write in the course folder.
    """
    with nullcontext() if is_dry else exclusive(course):
        if course.marker["format"] < FORMAT:
            from autograder.ledger.migration import as_if_migrated

            ledger = as_if_migrated(course)
        else:
            ledger = Ledger(course, is_dry)
        for name in names:
            if name not in ledger.record.releases:
                course.require(name)
        commit(ledger, _with_those_behind(ledger, names), only=())
        yield ledger


def every_assignment(ledger: Ledger) -> list[str]:
    """One whose source has been deleted is gone too, unless work was handed in for it."""
    return sorted(
        {*ledger.course.assignments(), *filter(ledger.record.with_work, ledger.record.releases)}
    )


def released(ledger: Ledger) -> list[str]:
    return [name for name in every_assignment(ledger) if name in ledger.record.releases]


def _with_those_behind(ledger: Ledger, names: Sequence[str]) -> list[str]:
    """Slip days, and exercises that use earlier ones, reach from one assignment into another."""
    if not names or ledger.rules(names[0]).late.slip_days:
        return every_assignment(ledger)
    works = (work for name in names for work in ledger.record.works[name].values())
    return sorted({*names, *(each for w in works for e in w.examined for each in e.builds_on)})
