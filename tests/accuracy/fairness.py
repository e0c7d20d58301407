"""Measures the search for repairs and error carried forward, on the answers in slips/.

`fails` has a check for each mistake, `unearned` those that must score 0, `fair` the fair mark,
and `lines` the lines at which a true fix could be made. `fixed` is the answer put right.
"""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from autograder.course.folder import bundled
from tabletop.notebooks import as_python, cells_of, id_of, nbgrader_of
from tests.support.answers import examine

HERE = Path(__file__).parent


@cache
def points():
    cells = [cell for path in bundled("source").glob("*/*.ipynb") for cell in cells_of(path)]
    return {id_of(cell): nbgrader_of(cell).get("points", 0) for cell in cells}


def mark_of(verdicts):
    return sum(points()[check] for check, verdict in verdicts.items() if verdict.passed)


@dataclass
class Marked:
    """One answer of slips/, and what grading made of it."""

    label: str
    entry: dict
    verdicts: dict

    @property
    def repairs(self):
        return list({x: None for verdict in self.verdicts.values() for x in verdict.repairs})

    @property
    def astray(self):
        """Repairs that mark none of the labelled lines."""
        lines = self.entry["lines"]
        return [x for x in self.repairs if not any(y.marked and y.number in lines for y in x.lines)]

    @property
    def has_line(self):
        return len(self.astray) < len(self.repairs)

    @property
    def names(self):
        """Causes that no repair goes with. Only a reader can say whether one is true."""
        failed = [each for each in self.verdicts.values() if each.mistake and not each.proved]
        return [each.mistake.id for each in failed]

    @property
    def is_fair(self):
        return abs(mark_of(self.verdicts) - self.entry["fair"]) <= 1

    @property
    def has_full_marks(self):
        return all(verdict.passed for verdict in self.verdicts.values())

    @property
    def has_unearned_marks(self):
        return any(self.verdicts[check].passed for check in self.entry["unearned"])


def entries():
    for path in sorted((HERE / "slips").glob("*.toml")):
        for entry in tomllib.loads(path.read_text(encoding="utf-8"))["answer"]:
            yield path.stem, entry


def marked(examiner, exercise, entry):
    verdicts = examine(examiner, exercise, **{exercise: as_python(entry["code"])}).verdicts
    return Marked(f"{exercise}: {entry['name']}", entry, verdicts)
