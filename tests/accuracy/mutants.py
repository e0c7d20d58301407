"""Mutates the model answers with Cosmic Ray's operators, and runs the hidden checks on each."""

import re
import tomllib
from functools import partial
from pathlib import Path
from typing import NamedTuple

import parso
from cosmic_ray.ast import ast_nodes
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

from autograder.grader.reference import reference_source
from tabletop.engine.loading import Source
from tabletop.notebooks import parses
from tabletop.verdicts.judge import Judge, run_part
from tabletop.verdicts.model import Subject
from tests.support.answers import MODELS

# The two strategies have no single right answer, so a mutant of one breaks no contract.
MUTATED = ["domino", "hand", "board", "game", "play_pig", "pig"]
# Nobody slips from + to a bit shift, and `is` on small numbers only repeats `==`.
_LEFT_OUT = re.compile(r"Variable|_(Pow|[LR]Shift|Bit\w+)$|Operator_(Eq|NotEq|[LG]tE?)_Is(Not)?$")
EQUIVALENT = tomllib.loads(Path(__file__).with_name("survivors.toml").read_text(encoding="utf-8"))


class Mutant(NamedTuple):
    exercise: str
    code: str
    line: str

    @property
    def reason(self):
        """Why it keeps the contract, if it is listed as doing so."""
        groups = EQUIVALENT.get(self.exercise, [])
        return next((each["reason"] for each in groups if self.line in each["lines"]), "")


def mutants(exercise):
    model = MODELS[exercise] + "\n"
    nodes = list(ast_nodes(parso.parse(model)))
    found = {}
    for name in sorted(name for name in operator_names() if not _LEFT_OUT.search(name)):
        operator = get_operator(name)()
        for n in range(sum(1 for node in nodes for _ in operator.mutation_positions(node))):
            code = mutate_code(model, operator, n)
            if code and code != model and parses(code):
                pairs = zip(model.splitlines(), code.splitlines(), strict=False)
                found[code] = Mutant(exercise, code, next(b for a, b in pairs if a != b).strip())
    return list(found.values())


def is_caught(mutant, examiner):
    """By some check. Stops at the first that fails."""
    references, sandbox = examiner.references, examiner.sandbox
    exercise = references.exercise(mutant.exercise)
    for trial in (trial for check in exercise.checks for trial in check.trials):
        sandbox.precompile(*trial.batches)
    sources = [reference_source(references.exercise(name)) for name in exercise.uses]
    with sandbox.open([*sources, Source(exercise.name, (mutant.code,))]) as session:
        reference = references.reference(exercise.name)
        tried = partial(run_part, subject=Subject(session.observe), reference=reference)
        judge = Judge(exercise.checks, tried)
        return not all(judge.verdict(check.id).passed for check in exercise.checks)
