"""Runs a notebook from the top for the sake of an instructor's plain `assert` cells."""

import ast
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from traceback import walk_tb
from typing import Any

from tabletop.engine.frames import STUDENT_FILE
from tabletop.engine.guard import Guard
from tabletop.engine.loading import IdleShell, Place, Source, Statement, statements_of
from tabletop.engine.observation import Observation, observed_error


def run_notebook(
    notebook: Source,
    tests: Collection[int],
    earlier: Mapping[str, Any],
    guard: Guard,
    skip: Collection[Place],
    before: Callable[[Statement], None],
) -> dict[int, Observation]:
    """What each test cell showed. One that did not run to its end or to an error is left out."""
    namespace = vars(sys.modules["__main__"])
    namespace.update(earlier, get_ipython=IdleShell)
    outcomes = {}
    for index, group in groupby(statements_of(notebook, []), key=lambda each: each.place[1]):
        cell = list(group)
        if index not in tests:
            for statement in (each for each in cell if each.place not in skip):
                before(statement)
                with suppress(Exception, SystemExit):
                    guard.run(partial(exec, statement.code, namespace))
            guard.output.take()
        elif not any(each.place in skip for each in cell):
            quiet = notebook.cells[index].rstrip().endswith(";")
            outcomes[index] = _run_test(cell, namespace, guard, before, quiet)
    return outcomes


def _run_test(
    cell: Sequence[Statement],
    namespace: dict[str, Any],
    guard: Guard,
    before: Callable[[Statement], None],
    quiet: bool,
) -> Observation:
    """The value is the text that Jupyter would show, from which nbgrader reads partial credit."""
    shown = None
    for statement in cell:
        before(statement)
        try:
            shown = guard.run(partial(_execute, statement, namespace, statement is cell[-1]))
        except (Exception, SystemExit) as error:
            # The test's own lines are hidden, so only a function of the student's is named.
            seen = observed_error(error, guard.output.take())
            if not _is_outside(statement.code.co_filename, error):
                seen = seen._replace(line="", line_number=0, function="")
            return seen
    return Observation(None if quiet else shown, guard.output.take())


def _execute(statement: Statement, namespace: dict[str, Any], is_last: bool) -> str | None:
    node, file = statement.node, statement.code.co_filename
    if is_last and isinstance(node, ast.Expr):
        value = eval(compile(ast.Expression(node.value), file, "eval"), namespace)
        return None if value is None else repr(value)[:1000]
    exec(statement.code, namespace)
    return None


def _is_outside(test_file: str, error: BaseException) -> bool:
    files = [frame.f_code.co_filename for frame, _ in walk_tb(error.__traceback__)]
    return [file for file in files if file.startswith(STUDENT_FILE)][-1:] != [test_file]
