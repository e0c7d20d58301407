"""Loads answers one top-level statement at a time, so an accident costs only that statement."""

import __future__

import ast
import builtins
import linecache
import re
import sys
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from itertools import count, groupby
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from tabletop.engine.frames import STUDENT_FILE
from tabletop.engine.guard import Guard
from tabletop.engine.observation import Observation, observed_error
from tabletop.engine.state import Snapshot
from tabletop.engine.trying_out import tries_out

# A source's name, a cell's index in it, and a statement's index in that.
Place = tuple[str, int, int]

LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_BLOCK_START = re.compile(r"\n(?=[^\s\])}#])(?!(?:else|elif|except|finally)\b)")
_cell_numbers = count(1)


class Source(NamedTuple):
    """The plain Python of one exercise. `names` are what it defines, if not just `name`.

    Unless it `remembers`, as a player may, each scenario starts from it as it was just defined.
    """

    name: str
    cells: tuple[str, ...]
    is_reference: bool = False
    names: tuple[str, ...] = ()
    remembers: bool = False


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
    scope: Mapping[str, Any] | None = None,
) -> Loaded:
    """Load each source in a namespace of its own, with the earlier ones' names in scope.

    `before` is told of each statement, so that a parent process can `skip` one that kills this.
    `scope` holds any other names that the sources start with.
    """
    loaded = Loaded({}, [], {})
    for source in sources:
        # Dataclasses, pickle and typing look a class's module up by its name.
        module = ModuleType(source.name if source.is_reference else "__main__")
        vars(module).update(scope or {})
        loaded.modules[module.__name__] = module
        loader = _Loader(source, vars(module), sources, loaded, guard, before)
        statements = statements_of(source, loaded.problems)
        with importable(loaded.modules):
            loader.load([each for each in statements if each.place not in skip])
        loaded.modules[source.name] = module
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
        self.namespace, self.defines = namespace, source.names or (source.name,)
        namespace.update({"get_ipython": IdleShell} | loaded.names)
        references = {name for s in sources if s.is_reference for name in s.names or (s.name,)}
        self.pinned = references & loaded.names.keys()
        self.kept = {name: value for name, value in loaded.names.items() if callable(value)}
        self.kept |= {name: loaded.names[name] for name in self.pinned}
        self.may_be_data = bool(source.names)
        self.starts_afresh = not (source.is_reference or source.remembers)

    def load(self, statements: list[Statement]) -> None:
        for statement, seen in [*self._run_all(statements)]:
            # A cell that was moved above its imports worked when the student ran it.
            defines = getattr(statement.node, "name", None)
            if seen.error == "NameError" and defines and defines not in self.namespace:
                seen = self._run(statement) or Observation()
            is_lacking = seen.raised(ModuleNotFoundError) or seen.raised(ImportError)
            if seen.error and not (is_lacking and self._is_unused_import(statement, statements)):
                self.loaded.problems.append(Problem(self.name, seen))
        self._unshadow_builtins(statements)
        found = (self.namespace if self.may_be_data else {}) | self.kept
        self.loaded.names.update({name: found[name] for name in self.defines if name in found})

    def _run_all(self, statements: list[Statement]) -> Iterator[tuple[Statement, Observation]]:
        """Gives those that fail. What a student's own tests leave in the answer is undone."""
        names = {*self.defines, *self.loaded.names}
        tests = tries_out([each.node for each in statements], names) if self.starts_afresh else ()
        for are_tests, group in groupby(statements, lambda each: each.node in tests):
            snapshot = Snapshot(map(self.namespace.get, names) if are_tests else ())
            snapshot.restore()
            yield from ((each, seen) for each in group if (seen := self._run(each)))
            snapshot.restore()

    def _run(self, statement: Statement) -> Observation | None:
        seen = self._run_once(statement)
        if seen and seen.error == "NameError" and hasattr(statement.node, "name"):
            # From Python 3.14, an annotation may name a class that is not defined yet.
            code = compile_statement(statement.node, statement.code.co_filename, LAZY_ANNOTATIONS)
            return self._run_once(statement._replace(code=code))
        return seen

    def _run_once(self, statement: Statement) -> Observation | None:
        if self.before:
            self.before(statement)
        try:
            self.guard.run(partial(_execute, statement.code, self.namespace))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return _placed_in(statement, observed_error(error))
        finally:
            self.guard.output.take()
            self._keep_definitions()
        return None

    def _is_unused_import(self, statement: Statement, statements: list[Statement]) -> bool:
        if not isinstance(statement.node, ast.Import | ast.ImportFrom):
            return False
        alias = statement.node.names[0]
        nodes = (node for each in statements for node in ast.walk(each.node))
        used = {"*", *self.defines, *(node.id for node in nodes if isinstance(node, ast.Name))}
        return (alias.asname or alias.name.partition(".")[0]) not in used

    def _keep_definitions(self) -> None:
        """Undo `board = board()`, and keep a reference class that stands in for the student's."""
        for name in {*self.kept, *self.defines}:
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


def _placed_in(statement: Statement, seen: Observation) -> Observation:
    """Name the line that was skipped, and not one in a function that it called."""
    node = statement.node
    if isinstance(node, ast.ClassDef) or seen.function == "<module>":
        return seen
    return seen._replace(line=statement.line, line_number=node.lineno, function="<module>")


def _execute(code: CodeType, namespace: dict[str, Any]) -> None:
    # As in a notebook, a statement may `await`.
    if (awaitable := eval(code, namespace)) is not None:
        import asyncio

        asyncio.run(awaitable)


def statements_of(source: Source, problems: list[Problem]) -> list[Statement]:
    """Every statement that Python can read. The rest are added to `problems`."""
    statements = []
    flags = 0
    for number, cell in enumerate(source.cells):
        read, errors, flags = read_cell(cell, source.name, source.is_reference, flags)
        problems += [Problem(source.name, seen) for seen in errors]
        statements += [Statement((source.name, number, n), *each) for n, each in enumerate(read)]
    return statements


class ReadCell(NamedTuple):
    """Each statement's code, tree and first line; what was unreadable; and the flags after it."""

    statements: list[tuple[CodeType, ast.stmt, str]]
    errors: list[Observation]
    flags: int


@lru_cache(maxsize=64)
def read_cell(cell: str, name: str, is_reference: bool, flags: int) -> ReadCell:
    """`name` is the exercise's, and `flags` are the `__future__` imports of the cells above."""
    file = "<reference>"
    if not is_reference:
        file = f"{STUDENT_FILE}{name} {next(_cell_numbers)}>"
        linecache.cache[file] = (len(cell), None, cell.splitlines(keepends=True), file)
    lines = cell.split("\n")
    statements = []
    errors: list[Observation] = []
    with warnings.catch_warnings(action="ignore"):
        for node in _one_import_each(_parsed(cell, errors)):
            try:
                code = compile_statement(node, file, flags)
            except _UNREADABLE as error:
                errors.append(_unreadable(cell, error))
                continue
            flags |= code.co_flags & LAZY_ANNOTATIONS
            line = "".join(lines[node.lineno - 1 : node.lineno]).strip()[:300]
            statements.append((code, node, line))
    return ReadCell(statements, errors, flags)


def compile_statement(node: ast.stmt, file: str, flags: int) -> CodeType:
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    code: CodeType = compile(ast.Module([node], []), file, "exec", flags, dont_inherit=True)
    return code


def _one_import_each(nodes: list[ast.stmt]) -> Iterator[ast.stmt]:
    """In `import seaborn, random`, a library that is missing here must not cost the other."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([each]), node) for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            parts = (ast.ImportFrom(node.module, [each], node.level) for each in node.names)
            yield from (ast.copy_location(part, node) for part in parts)
        else:
            yield node


def _parsed(cell: str, errors: list[Observation]) -> list[ast.stmt]:
    try:
        return ast.parse(cell).body
    except _UNREADABLE as error:
        errors.append(_unreadable(cell, error))
    # A slip in a scratch line must not cost the class above it.
    statements: list[ast.stmt] = []
    above = 0
    decorators = ""
    for part in _BLOCK_START.split(cell):
        if part.startswith("@"):
            decorators += f"{part}\n"
            continue
        block, decorators = decorators + part, ""
        with suppress(*_UNREADABLE):
            statements += [ast.increment_lineno(node, above) for node in ast.parse(block).body]
        above += block.count("\n") + 1
    return statements


def _unreadable(cell: str, error: Exception) -> Observation:
    number, line = getattr(error, "lineno", None) or 0, ""
    with suppress(IndexError):
        line = cell.splitlines()[number - 1].strip()[:300] if number else ""
    message = getattr(error, "msg", None) or "Python cannot read this cell"
    return Observation(None, "", "SyntaxError", message, 0, line, number)
