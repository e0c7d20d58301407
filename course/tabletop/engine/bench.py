"""Runs many edited copies of one program, quickly, and counts the steps that each takes.

It only says which edits are worth a closer look. A mark rests on loading one in the usual way.
"""

import ast
import linecache
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from types import CodeType
from typing import Any, NamedTuple

from tabletop.engine.frames import STUDENT_FILE
from tabletop.engine.guard import Guard, RanTooLong
from tabletop.engine.loading import LAZY_ANNOTATIONS
from tabletop.engine.observation import OUT_OF_MEMORY, STOPPED, Observation
from tabletop.engine.scenarios import compiled, observe_compiled
from tabletop.engine.scratch import Scratch
from tabletop.engine.state import Snapshot

# A start, an end, and the text that takes their place.
Splice = tuple[int, int, str]
UNCHANGED: Splice = (0, 0, "")
# What a copy is charged, in steps, if only the guard's clock or Python itself could stop it.
RUNAWAY_STEPS = 200_000

_FILE, _TRACED_FILE = f"{STUDENT_FILE}edit>", f"{STUDENT_FILE}traced edit>"
_FEWEST_STEPS = 1_000
_RECURSION_STEPS = _COPY_STEPS = 2_000
_LARGEST = 20_000

COUNTER, TRACER = "_tabletop_step", "_tabletop_at"
_LOOP = re.compile(r"(?m)^[ \t]*(?:while\b|for\b.*:)")
_LOOP_AND_BODY = re.compile(r"(?m)^[ \t]*(?:while|for)\b[^#\n]*:[ \t]*(?:#.*)?\n(?=([ \t]+)[^\s#])")


class Job(NamedTuple):
    """Run `scenarios` on one copy of `text` for each splice. `traced` notes the lines run."""

    text: str
    splices: list[Splice]
    scenarios: list[str]
    most_steps: int
    traced: bool = False


class Tried(NamedTuple):
    """One observation for each scenario, or none if the copy could not be run."""

    observations: list[Observation]
    steps: int = 0
    lines: list[list[int]] = []  # noqa: RUF012


Workbench = Callable[[Job], list[Tried]]


class Bench:
    """`scope` is the globals that each copy starts with. Scenarios may use `names`, or any."""

    def __init__(self, scope: Mapping[str, Any], names: list[str] | None) -> None:
        self._scope, self._names = scope, names
        self._steps = self._most = 0
        self._lines: list[set[int]] = []

    def run(self, job: Job, guard: Guard, before: Callable[[], None] = lambda: None) -> list[Tried]:
        """`before` is called ahead of each piece of the student's code."""
        found = []
        with warnings.catch_warnings(action="ignore"), Scratch() as files:
            for splice in job.splices:
                tried = self._tried(job, splice, guard, before)
                found.append(
                    tried._replace(steps=tried.steps + _COPY_STEPS) if files.discard() else tried
                )
        return found

    def fresh_globals(self) -> dict[str, Any]:
        return dict(self._scope)

    def _tried(self, job: Job, splice: Splice, guard: Guard, before: Callable[[], None]) -> Tried:
        self._steps, self._most, self._lines = 0, job.most_steps, [set()]
        namespace = self.fresh_globals()
        namespace |= {"__name__": "__main__", COUNTER: self._step, TRACER: self._at}
        guard.begin_batch()
        before()
        try:
            guard.run(partial(_define, _compiled(job.text, splice, job.traced), namespace))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            is_uncounted = isinstance(error, RanTooLong) and self._steps <= self._most
            return Tried([], RUNAWAY_STEPS if is_uncounted else self._steps)
        finally:
            guard.output.take()
        names = {name: namespace[name] for name in self._names or namespace if name in namespace}
        allowed, seen = job.most_steps, list[Observation]()

        # A plain test's statements are not meant to start afresh.
        snapshot = Snapshot(names.values() if self._names and job.scenarios[1:] else ())

        def begin() -> None:
            snapshot.restore()
            self._most = self._steps + allowed
            self._lines.append(set())
            before()

        while len(seen) < len(job.scenarios):
            seen += observe_compiled(map(compiled, job.scenarios[len(seen) :]), names, guard, begin)
            if seen[-1].error == STOPPED:
                if self._steps <= self._most and _took_long(seen[-1]):
                    self._steps += RUNAWAY_STEPS
                    seen += seen[-1:] * (len(job.scenarios) - len(seen))
                # A loop that never ends in one scenario seldom ends in the next.
                allowed = max(_FEWEST_STEPS, allowed // 4)
        self._steps += _RECURSION_STEPS * sum(each.error == "RecursionError" for each in seen)
        lines = [*map(sorted, self._lines[1:])] if job.traced else []
        return Tried(seen, self._steps, lines)

    def _at(self, line: int) -> None:
        self._lines[-1].add(line)

    def _step(self) -> None:
        """Called each time round a loop. An edit may make a value double each time."""
        self._steps += 1
        if self._steps % 8 == 0 and any(map(_is_huge, _values_in(sys._getframe(1).f_locals))):
            self._most = 0
        if self._steps > self._most:
            raise RanTooLong


def _took_long(seen: Observation) -> bool:
    return seen.message == OUT_OF_MEMORY or seen.raised(RanTooLong)


def _values_in(variables: Mapping[str, Any]) -> Iterator[Any]:
    yield from variables.values()
    yield from getattr(variables.get("self"), "__dict__", {}).values()


def _is_huge(value: Any) -> bool:
    kind = type(value)
    if kind is int:
        return bool(value.bit_length() > _LARGEST // 10)
    return (kind is list or kind is str or kind is tuple) and len(value) > _LARGEST


def _define(statements: tuple[CodeType, ...], namespace: dict[str, Any]) -> None:
    for code in statements:
        with suppress(Exception):
            exec(code, namespace)


class _Part(NamedTuple):
    """A function or method. An edit from `body` to `end` needs only this compiled again."""

    start: int
    body: int
    end: int
    statement: int
    owner: str
    first_line: int


@lru_cache(maxsize=16)
def _whole(text: str, traced: bool) -> tuple[tuple[CodeType, ...], list[_Part]]:
    nodes = ast.parse(text).body
    starts = [0, 0]
    for line in text.split("\n"):
        starts.append(starts[-1] + len(line) + 1)
    parts = []
    for index, top in enumerate(nodes):
        owner, members = (top.name, top.body) if isinstance(top, ast.ClassDef) else ("", [top])
        for node in (each for each in members if isinstance(each, ast.FunctionDef)):
            first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
            body, end = starts[node.lineno + 1] - 1, starts[(node.end_lineno or 0) + 1]
            parts.append(_Part(starts[first], body, end, index, owner, first))
    file = _TRACED_FILE if traced else _FILE
    modules = (counted(ast.Module([node], []), traced) for node in nodes)
    return tuple(compile(each, file, "exec", _flags(text), True) for each in modules), parts


def _flags(text: str) -> int:
    return LAZY_ANNOTATIONS if "from __future__ import annotations" in text else 0


def _compiled(text: str, splice: Splice, traced: bool) -> tuple[CodeType, ...]:
    start, end, new = splice
    if traced:
        edited = text[:start] + new + text[end:]
        linecache.cache[_TRACED_FILE] = (len(edited), None, edited.splitlines(True), _TRACED_FILE)
        return _whole(edited, True)[0]
    return _whole(text, False)[0] if splice == UNCHANGED else _edited(text, splice)


@lru_cache(maxsize=128)
def _edited(text: str, splice: Splice) -> tuple[CodeType, ...]:
    start, end, new = splice
    statements, parts = _whole(text, False)
    for part in (each for each in parts if each.body <= start and end <= each.end):
        source = text[part.start : start] + new + text[end : part.end]
        if code := _with_part(statements[part.statement], part, source, _flags(text)):
            return (*statements[: part.statement], code, *statements[part.statement + 1 :])
    return _whole.__wrapped__(text[:start] + new + text[end:], False)[0]


def _with_part(statement: CodeType, part: _Part, source: str, flags: int) -> CodeType | None:
    """The statement, with this source for one function. None if more than its body differs."""
    source = f"class {part.owner}:\n{source}" if part.owner else source
    fresh: CodeType = compile(counted_source(source), _FILE, "exec", flags, True)
    if not part.owner:
        return fresh
    (body,), made = _inner(statement)[-1:], _inner(_inner(fresh)[-1])
    old = [each for each in _inner(body) if each.co_firstlineno == part.first_line]
    if len(made) != 1 or len(old) != 1 or made[0].co_freevars != old[0].co_freevars:
        return None
    return _swapped(statement, body, _swapped(body, old[0], made[0]))


def _inner(code: CodeType) -> list[CodeType]:
    return [each for each in code.co_consts if isinstance(each, CodeType)]


def _swapped(code: CodeType, old: CodeType, new: CodeType) -> CodeType:
    return code.replace(co_consts=tuple(new if each is old else each for each in code.co_consts))


def counted_source(source: str) -> str | ast.Module:
    """Text compiles twice as fast as a tree, so plainly laid out loops are done as text."""
    text, count = _LOOP_AND_BODY.subn(rf"\g<0>\1{COUNTER}()\n", source)
    return text if count == len(_LOOP.findall(source)) else counted(ast.parse(source), False)


def counted(module: ast.Module, traced: bool) -> ast.Module:
    """Changes the tree. If `traced`, each function and each statement in one tells its line."""
    _visit(module, traced, inside=False)
    return module


def _visit(node: Any, traced: bool, inside: bool) -> None:
    is_function = isinstance(node, ast.FunctionDef)
    inside = is_function or (inside and not isinstance(node, ast.ClassDef))
    for part in ("body", "orelse", "finalbody", "handlers", "cases"):
        block = getattr(node, part, ())
        for each in block:
            _visit(each, traced, inside)
        if traced and inside and block and isinstance(block[0], ast.stmt):
            block[:] = [x for each in block for x in (_call(TRACER, each, each.lineno), each)]
    if is_function and traced:
        node.body.insert(0, _call(TRACER, node, node.lineno))
    if isinstance(node, ast.For | ast.While):
        node.body.insert(0, _call(COUNTER, node))


def _call(name: str, at: ast.stmt, *arguments: int) -> ast.stmt:
    place: Any = {
        "lineno": at.lineno,
        "col_offset": 0,
        "end_lineno": at.lineno,
        "end_col_offset": 0,
    }
    given: list[ast.expr] = [ast.Constant(each, **place) for each in arguments]
    return ast.Expr(ast.Call(ast.Name(name, ast.Load(), **place), given, [], **place), **place)
