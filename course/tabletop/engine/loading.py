"""Loads answers one top-level statement at a time, so an accident costs only that statement."""

import __future__

import ast
import builtins
import linecache
import re
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from tabletop.engine.frames import STUDENT_FILE
from tabletop.engine.guard import Guard
from tabletop.engine.observation import Observation, observed_error

_FUTURE = __future__.annotations.compiler_flag
_BLOCK_START = re.compile(r"\n(?=[^\s\])}#])(?!(?:else|elif|except|finally)\b)")
_cell_numbers = count(1)

# A source's name, a cell's index in it, and a statement's index in that.
Place = tuple[str, int, int]


class Source(NamedTuple):
    """The plain Python that defines one exercise's class or function."""

    name: str
    cells: tuple[str, ...]
    is_reference: bool = False


class Problem(NamedTuple):
    """A statement or cell that failed while the exercise `name` was loading."""

    name: str
    seen: Observation


class Loaded(NamedTuple):
    """`names` holds each exercise that ended up defined, and `modules` all that it came with."""

    names: dict[str, Any]
    problems: list[Problem]
    modules: dict[str, ModuleType]


class Statement(NamedTuple):
    """One top-level statement. `line` is its first line of text."""

    place: Place
    code: CodeType
    node: ast.stmt
    line: str


def load(
    sources: Sequence[Source],
    guard: Guard,
    skip: Collection[Place] = (),
    before: Callable[[Statement], None] | None = None,
) -> Loaded:
    """Load each source in a namespace of its own, with the earlier ones' names in scope.

    `before` is told of each statement, so that a parent process can `skip` one that kills this.
    """
    loaded = Loaded({}, [], {})
    for source in sources:
        namespace = {"__name__": source.name if source.is_reference else "__main__"}
        loader = _Loader(source, namespace, sources, loaded, guard, before)
        statements = statements_of(source, loaded.problems)
        with importable(loaded.modules):
            loader.load([each for each in statements if each.place not in skip])
    return loaded


@contextmanager
def importable(modules: Mapping[str, ModuleType]) -> Iterator[None]:
    """Let answers import each other, as .py files do. Python's own modules are never hidden."""
    offered = {name: each for name, each in modules.items() if name not in sys.stdlib_module_names}
    hidden = {name: sys.modules[name] for name in offered if name in sys.modules}
    sys.modules.update(offered)
    try:
        yield
    finally:
        for name in offered:
            sys.modules.pop(name, None)
        sys.modules.update(hidden)


class _Loader:
    def __init__(
        self,
        source: Source,
        namespace: dict[str, Any],
        sources: Sequence[Source],
        loaded: Loaded,
        guard: Guard,
        before: Callable[[Statement], None] | None,
    ) -> None:
        self.name, self.loaded, self.guard, self.before = source.name, loaded, guard, before
        self.namespace = namespace | {"get_ipython": IdleShell} | loaded.names
        self.pinned = {s.name for s in sources if s.is_reference and s.name in loaded.names}
        self.kept = dict(loaded.names)

    def load(self, statements: list[Statement]) -> None:
        failed = [(each, seen) for each in statements if (seen := self._run(each))]
        for statement, seen in failed:
            # A cell that was moved above its imports worked when the student ran it.
            defines = getattr(statement.node, "name", None)
            if seen.error == "NameError" and defines and defines not in self.namespace:
                seen = self._run(statement) or Observation()
            if seen.error:
                self.loaded.problems.append(Problem(self.name, seen))
        self._unshadow_builtins(statements)
        if self.name in self.kept:
            self.loaded.names[self.name] = self.kept[self.name]
        module = self.loaded.modules[self.name] = ModuleType(self.name)
        vars(module).update(self.namespace, __name__=self.name)

    def _run(self, statement: Statement) -> Observation | None:
        if self.before:
            self.before(statement)
        try:
            self.guard.run(partial(exec, statement.code, self.namespace))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return observed_error(error)
        finally:
            self.guard.output.take()
            self._keep_definitions()
        return None

    def _keep_definitions(self) -> None:
        """Undo `board = board()`, and keep a reference class that stands in for the student's."""
        for name in {*self.kept, self.name}:
            value = self.namespace.get(name)
            if callable(value) and name not in self.pinned:
                self.kept[name] = value
            elif name in self.kept and not isinstance(value, ModuleType):
                self.namespace[name] = self.kept[name]

    def _unshadow_builtins(self, statements: list[Statement]) -> None:
        """Undo a scratch `sum = 0` that would break a method which calls `sum`."""
        shadows = {n for n in self.namespace.keys() & vars(builtins) if not n.startswith("__")}
        for name in shadows:
            if not callable(self.namespace[name]) and any(_calls(s.node, name) for s in statements):
                del self.namespace[name]


class IdleShell:
    """What `get_ipython()` gives a loaded answer: its magics and `!` commands do nothing."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *args, **options: None


def _calls(tree: ast.AST, name: str) -> bool:
    called = (node.func for node in ast.walk(tree) if isinstance(node, ast.Call))
    return any(isinstance(function, ast.Name) and function.id == name for function in called)


def statements_of(source: Source, problems: list[Problem]) -> list[Statement]:
    """Every statement that Python can read. The rest are added to `problems`."""
    statements = []
    flags = 0
    for cell_index, cell in enumerate(source.cells):
        file = "<reference>"
        if not source.is_reference:
            file = f"{STUDENT_FILE}{source.name} {next(_cell_numbers)}>"
            linecache.cache[file] = (len(cell), None, cell.splitlines(keepends=True), file)
        lines = cell.splitlines()
        for index, node in enumerate(_parsed(cell, source.name, problems)):
            try:
                code = compile(ast.Module([node], []), file, "exec", flags, dont_inherit=True)
            except (SyntaxError, RecursionError, MemoryError) as error:
                problems.append(_unreadable(source.name, cell, error))
                continue
            flags |= code.co_flags & _FUTURE
            line = "".join(lines[node.lineno - 1 : node.lineno]).strip()[:300]
            statements.append(Statement((source.name, cell_index, index), code, node, line))
    return statements


def _parsed(cell: str, name: str, problems: list[Problem]) -> list[ast.stmt]:
    try:
        return ast.parse(cell).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        problems.append(_unreadable(name, cell, error))
    # A slip in a scratch line must not cost the class above it.
    statements: list[ast.stmt] = []
    above = 0
    decorators = ""
    for part in _BLOCK_START.split(cell):
        if part.startswith("@"):
            decorators += f"{part}\n"
            continue
        block, decorators = decorators + part, ""
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            statements += [ast.increment_lineno(node, above) for node in ast.parse(block).body]
        above += block.count("\n") + 1
    return statements


def _unreadable(name: str, cell: str, error: Exception) -> Problem:
    number, line = getattr(error, "lineno", None) or 0, ""
    with suppress(IndexError):
        line = cell.splitlines()[number - 1].strip()[:300] if number else ""
    message = getattr(error, "msg", None) or "Python cannot read this cell"
    return Problem(name, Observation(None, "", "SyntaxError", message, 0, line, number))
