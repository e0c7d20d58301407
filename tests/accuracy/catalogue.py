"""Reads the catalogues: one folder each, with a TOML file for each exercise.

An answer is whole `code`, or `edits` to the model answer. `fails` is the check that a wrong one
concerns, and `mistakes` are the names that would be right for it. `earlier` gives the student's
own earlier classes, where those are not the model's.
"""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from tabletop.exercises import subject_in, visible_verdicts
from tabletop.notebooks import as_python
from tests.support.answers import MODELS, examine, live


@dataclass
class Answer:
    exercise: str
    name: str
    code: str = ""
    edits: list[list[str]] = field(default_factory=list)
    fails: str = ""
    mistakes: list[str] = field(default_factory=list)
    earlier: dict[str, str] = field(default_factory=dict)

    def __str__(self):
        return f"{self.exercise}: {self.name}"

    def verdicts(self, examiner):
        return examine(examiner, self.exercise, **self.cells()).verdicts

    def passes_visible_checks(self):
        subject = subject_in(live(**self.cells()), self.exercise)
        return all(verdict.passed for verdict in visible_verdicts(self.exercise, subject))

    def cells(self):
        code = self.code or MODELS[self.exercise]
        for old, new in self.edits:
            assert old in code, f"{self} has no {old!r}"
            code = code.replace(old, new)
        return self.earlier | {self.exercise: as_python(code)}


def catalogue(name):
    return [
        Answer(path.stem, **entry)
        for path in sorted((Path(__file__).parent / name).glob("*.toml"))
        for entry in tomllib.loads(path.read_text(encoding="utf-8"))["answer"]
    ]
