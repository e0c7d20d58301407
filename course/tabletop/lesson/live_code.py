"""Finds the text of the answer that Python is running, and notices a last run that did not take."""

import inspect
import linecache
import re
from collections.abc import Collection, Iterator, Sequence
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from tabletop.engine.guard import Guard, Namespace
from tabletop.engine.loading import Source, load
from tabletop.engine.observation import Observation
from tabletop.notebooks import as_python
from tabletop.repairs.syntax import error_in


class LastRun(NamedTuple):
    """A run of an answer cell that left an older answer, or none, in its place.

    Either it gave `error`, or it defined `misnamed`.
    """

    text: str
    error: Observation
    misnamed: str = ""


def cells_behind(names: Sequence[str], namespace: Namespace, given: Collection[str]) -> list[str]:
    """The cells that defined these names, after those of the helpers that they call."""
    files: list[str] = []
    waiting, seen = [namespace.get(name) for name in names], {*names, *given}
    while waiting:
        for function in _functions_of(waiting.pop()):
            files.append(function.__code__.co_filename)
            fresh = [name for name in _names_in(function.__code__) if name not in seen]
            seen.update(fresh)
            waiting += [function.__globals__.get(name) for name in fresh]
    cells = ["".join(linecache.getlines(file)) for file in dict.fromkeys(reversed(files))]
    typed = [as_python(text) for text in _runs_defining(names[0], namespace)[-1:]]
    # IPython drops a cell's opening blank lines, which the editor numbers.
    cells = [next((text for text in typed if text.strip() == x.strip()), x) for x in cells]
    # A class whose methods are all outside it has no code to say where it came from.
    return cells or typed


def failed_run(name: str, namespace: Namespace, given: Collection[str]) -> LastRun | None:
    """What went wrong when `name` was last defined, if anything did."""
    for raw in _runs_defining(name, namespace)[-1:]:
        text, lines = as_python(raw), raw.split("\n")
        if (found := error_in(text))[0]:
            number, message = found
            line = lines[min(number, len(lines)) - 1].strip()[:300]
            return LastRun(text, Observation(None, "", "SyntaxError", message, 0, line, number))
        if not re.search(rf"(?m)^(?:(?:class|def)\s+{name}\b|{name}\s*=)", text):
            written = re.findall(rf"(?im)^(?:class|def)\s+({name})\b", text)
            return LastRun(text, Observation(), written[-1]) if written else None
        live = [cell.strip() for cell in cells_behind([name], namespace, given)]
        if name not in namespace or text.strip() not in live:
            with Guard() as guard:
                problems = load([Source(name, (text,))], guard).problems
            real = [
                x.seen for x in problems if not any(f"'{n}'" in x.seen.message for n in namespace)
            ]
            return LastRun(text, real[0]) if real else None
    return None


def _runs_defining(name: str, namespace: Namespace) -> list[str]:
    """The cells that were run to define this name, since it last came from somewhere else."""
    history = getattr(namespace.get("get_ipython", dict)(), "history_manager", None)
    runs: list[str] = []
    for text in getattr(history, "input_hist_raw", ()):
        if re.search(rf"(?im)^(?:class|def)\s+{name}\b", text):
            runs.append(text)
        elif re.search(rf"(?m)^(?:%run\b|{name}\s*=|from .* import .*(?:\*|\b{name}\b))", text):
            runs.clear()
    return runs


def _functions_of(thing: Any) -> Iterator[FunctionType]:
    """Only the student's own: those that were written in a notebook."""
    members = [thing]
    if isinstance(thing, type):
        members = [each for base in thing.__mro__ for each in vars(base).values()]
    for member in members:
        inner: Any = member.fget if isinstance(member, property) else member
        inner = inner.__func__ if isinstance(inner, staticmethod | classmethod) else inner
        is_theirs = inspect.isfunction(inner) and inner.__globals__.get("__name__") == "__main__"
        if is_theirs and linecache.getlines(inner.__code__.co_filename):
            yield inner


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names_in(inner) if isinstance(inner, CodeType) else ()
