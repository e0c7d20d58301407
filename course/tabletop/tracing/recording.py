"""Runs some lines, and notes a step each time that one of the student's own has run."""

import ast
import inspect
import linecache
import sys
from collections.abc import Collection
from functools import lru_cache, partial
from itertools import count
from types import FrameType
from typing import Any, NamedTuple

from tabletop.engine.frames import Escape
from tabletop.engine.guard import Capture, Guard, Namespace, Stopped
from tabletop.tracing.boxes import (
    Box,
    Named,
    Picture,
    is_by_student,
    is_definition,
    shared_by,
    text_of,
)

MOST_STEPS = 300
_MOST_CALLS = 20
# Python reports far more than become steps, as in `while True: pass`.
_MOST_EVENTS = 20_000
_MOST_PRINTED = 300
_IN_A_HEADING = (ast.expr, ast.withitem, ast.keyword)
_NOTHING = object()
_numbers = count(1)


class Step(NamedTuple):
    """How things stood after an `event`: "start", "call", "line", "return", "error" or "cut".

    `calls` has, from the outside in, each one's file and its statement's first and last line.
    `roots` are the boxes that no arrow leads to, and `changed` those that are new or different.
    `statement` counts the outermost ones.
    """

    event: str
    said: str
    calls: list[tuple[str, int, int]]
    roots: list[int]
    changed: dict[int, Box]
    printed: str
    statement: int
    function: str

    @property
    def lines(self) -> list[str]:
        file, first, last = self.calls[-1]
        return [line.strip() for line in linecache.getlines(file)[first - 1 : last]]


class Recorder:
    """`steps` are those of `code`, run in `scope`.

    It does not go into the classes that are `passed_over`, nor into any call that is made before
    the statement at `enter_from`.
    """

    def __init__(
        self, code: str, scope: Namespace, passed_over: Collection[str] = (), enter_from: int = 0
    ) -> None:
        self.steps: list[Step] = []
        self.file = f"<your lines {next(_numbers)}>"
        linecache.cache[self.file] = (len(code), None, code.splitlines(keepends=True), self.file)
        self._code, self._scope = code, scope
        self._passed_over, self._enter_from = passed_over, enter_from
        self._picture, self._boxes = Picture(), dict[int, Box]()
        # Each call under way, with the line that it is on.
        self._calls: dict[FrameType, int] = {}
        # The names that the lines so far have used, with the globals that they are in.
        self._globals: dict[int, tuple[Namespace, dict[str, None]]] = {id(scope): (scope, {})}
        self._raised: BaseException | None = None
        self._unwinding = self.is_cut = False
        self._statement = self._events = 0

    def run(self, guard: Guard) -> None:
        try:
            tree = ast.parse(self._code)
            compile(tree, self.file, "exec", dont_inherit=True)
        except (SyntaxError, ValueError) as error:
            line = getattr(error, "lineno", None) or 1
            said = f"Python cannot read line {line}, so nothing has run: {error.args[0]}."
            return self._note("error", said, line=line)
        self._globals[id(self._scope)][1].update(dict.fromkeys(_only_read(tree)))
        self._note("start", "Nothing has run yet.")
        ending = "the lines ran to their end."
        try:
            guard.run(partial(self._run_statements, tree.body))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            ending = _told(error)
            if isinstance(error, Stopped) and not self.is_cut:
                self._cut_at_a_loop()
        if self.is_cut:
            self._calls.clear()
            self._note("cut", f"The trace is cut here, since it is too long. Later, {ending}")

    def _run_statements(self, statements: list[ast.stmt]) -> None:
        for self._statement, node in enumerate(statements):
            if isinstance(node, ast.Expr):
                code = compile(ast.Expression(node.value), self.file, "eval", dont_inherit=True)
            else:
                code = compile(ast.Module([node], []), self.file, "exec", dont_inherit=True)
            sys.settrace(None if self.is_cut else self._enter)
            eval(code, self._scope)  # type: ignore[arg-type]

    def _enter(self, frame: FrameType, event: str, arg: object) -> Any:
        code = frame.f_code
        if code.co_filename == self.file and code.co_name == "<module>":
            self._calls[frame] = 0
            return self._follow
        # Comprehensions and class bodies are left out, as each is part of one statement.
        if (
            self.is_cut
            or code.co_name.startswith("<")
            or _is_class_body(frame)
            or self._statement < self._enter_from
            or code.co_qualname.partition(".")[0] in self._passed_over
            or not (is_by_student(frame.f_globals) and linecache.getlines(code.co_filename))
        ):
            return None
        self._calls[frame] = frame.f_lineno
        self._note("call", f"`{_name(frame)}` is called.{self._who_is_self(frame)}")
        self._calls[frame] = 0
        return self._follow

    def _follow(self, frame: FrameType, event: str, arg: Any) -> Any:
        if frame not in self._calls:
            return None  # A generator that an earlier trace began.
        self._events += 1
        if self._events == _MOST_EVENTS and not self.is_cut:
            self._cut_at_a_loop()
        if self.is_cut:
            sys.settrace(None)
            return None
        line = self._calls[frame]
        if event == "line":
            self._unwinding = False
            first = _statement_at(frame.f_code.co_filename, frame.f_lineno).first
            if line and first != line:
                self._note("line", f"Line {line} has run.")
            self._calls[frame] = first
        elif event == "exception" and not issubclass(arg[0], StopIteration | GeneratorExit):
            if arg[1] is not self._raised and not issubclass(arg[0], Escape):
                if (inner := arg[2].tb_next) and _is_class_body(inner.tb_frame):
                    line = self._calls[frame] = inner.tb_lineno
                self._note("error", f"At line {line}, {_told(arg[1])}")
            self._raised, self._unwinding = arg[1], True
        elif event == "return":
            if not self._unwinding:
                self._note_return(frame, line, arg)
            if not (self._unwinding and isinstance(self._raised, Stopped)):
                del self._calls[frame]
        return self._follow

    def _cut_at_a_loop(self) -> None:
        self._note("line", "This line goes on and on.")
        self.is_cut = True

    def _note_return(self, frame: FrameType, line: int, value: object) -> None:
        name, text = frame.f_code.co_name, text_of(value)
        what = f"`{text}`" if text else f"the {type(value).__name__} marked “result”"
        if name == "<module>":
            gives, shown = ("", _NOTHING) if value is None else (f", and gives {what}", value)
            self._note("line", f"Line {line} has run{gives}.", shown)
        elif name == "__init__" and value is None:
            self._note("return", f"Line {line} has run, and `__init__` has finished.")
        else:
            verb = "yields" if frame.f_code.co_flags & inspect.CO_GENERATOR else "returns"
            self._note("return", f"Line {line} has run, and `{name}` {verb} {what}.", value)

    def _who_is_self(self, frame: FrameType) -> str:
        scope, names = self._globals[id(self._scope)]
        mine = frame.f_locals.get("self", _NOTHING)
        same = [name for name in names if scope.get(name, None) is mine]
        return f" `self` is the same object as `{same[0]}`." if same else ""

    def _note(self, event: str, said: str, result: object = _NOTHING, line: int = 0) -> None:
        calls = [(self.file, line, line)]
        for frame, line in self._calls.items():
            statement = _statement_at(frame.f_code.co_filename, line)
            calls.append((frame.f_code.co_filename, statement.first, statement.last))
        if self._calls and event != "call":
            code, scope = frame.f_code, frame.f_globals
            own = {*code.co_varnames, *code.co_cellvars, *code.co_freevars}
            used = self._globals.setdefault(id(scope), (scope, {}))[1]
            used.update(dict.fromkeys(name for name in statement.names if name not in own))
        scopes, loose = self._in_view(result)
        before, self._boxes = self._boxes, self._picture.take(scopes, loose)
        roots = [self._picture.number(each) for each in [*(x[0] for x in scopes), *loose]]
        changed = {n: box for n, box in self._boxes.items() if box != before.get(n)}
        printed = sys.stdout.take()[:_MOST_PRINTED] if isinstance(sys.stdout, Capture) else ""
        function = frame.f_code.co_name if self._calls else ""
        calls = calls[1:] or calls
        self.steps += [Step(event, said, calls, roots, changed, printed, self._statement, function)]
        self.is_cut |= len(self.steps) >= MOST_STEPS or len(self._calls) > _MOST_CALLS

    def _in_view(self, result: object) -> tuple[list[tuple[object, str, Named]], list[object]]:
        """The names in use, by scope, and any classes and functions that keep something."""
        scopes: list[tuple[object, str, Any]] = []
        loose: dict[int, object] = {}
        for scope, names in self._globals.values():
            named = [(name, scope[name]) for name in names if name in scope]
            loose |= {id(x): x for _, x in named if is_definition(x) and any(shared_by(x))}
            data = [(name, value) for name, value in named if not is_definition(value)]
            if scope is self._scope:
                scopes.append((names, "Names", outermost := data))
            elif data:
                scopes.append((names, "Global names", data))
        for frame in self._calls:
            if frame.f_code.co_name != "<module>":
                named = [each for each in frame.f_locals.items() if each[0] != "__class__"]
                scopes.append((frame, f"in {_name(frame)}", named))
        if result is not _NOTHING:
            (scopes[-1][2] if len(self._calls) > 1 else outermost).append(("(result)", result))
        return scopes, list(loose.values())


class _Statement(NamedTuple):
    first: int
    last: int
    names: tuple[str, ...] = ()


def _statement_at(file: str, line: int) -> _Statement:
    return _statements(tuple(linecache.getlines(file))).get(line, _Statement(line, line))


@lru_cache(maxsize=16)
def _statements(source: tuple[str, ...]) -> dict[int, _Statement]:
    """The statement on each line. For one that has a block, that is only its heading."""
    found: dict[int, _Statement] = {}
    try:
        tree = ast.parse("".join(source))
    except SyntaxError:  # A saved answer is loaded in spite of a broken line beside it.
        return found
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt):
            parts = [x for x in ast.iter_child_nodes(node) if isinstance(x, _IN_A_HEADING)]
            heading = [x for part in parts for x in ast.walk(part) if isinstance(x, ast.expr)]
            names = [x.id for x in heading if isinstance(x, ast.Name)]
            names += found[node.lineno].names if node.lineno in found else ()
            lines = [node.lineno, *(n for x in heading for n in (x.lineno, x.end_lineno) if n)]
            last = max(lines) if hasattr(node, "body") else node.end_lineno or node.lineno
            defined = [node.name] if isinstance(node, ast.ClassDef | ast.FunctionDef) else []
            statement = _Statement(node.lineno, last, (*names, *defined))
            found |= dict.fromkeys(range(min(lines), last + 1), statement)
    return found


def _only_read(tree: ast.Module) -> list[str]:
    """These names are shown from the start. Any other may hold what an earlier run left."""
    outside = [x for x in tree.body if not isinstance(x, ast.ClassDef | ast.FunctionDef)]
    names = [x for each in outside for x in ast.walk(each) if isinstance(x, ast.Name)]
    set_here = {x.id for x in names if isinstance(x.ctx, ast.Store)}
    set_here |= {getattr(each, "name", "") for each in tree.body}
    return [x.id for x in names if x.id not in set_here]


def _is_class_body(frame: FrameType) -> bool:
    return not frame.f_code.co_flags & inspect.CO_OPTIMIZED and frame.f_code.co_name != "<module>"


def _name(frame: FrameType) -> str:
    return frame.f_code.co_qualname.rpartition("<locals>.")[2]


def _told(error: BaseException) -> str:
    """`str(error)` could call the student's `__repr__`."""
    if isinstance(error, Stopped):
        return f"Python was stopped: {error}."
    words = " ".join(x if type(x) is str else text_of(x) or "…" for x in error.args)[:300]
    return f"Python raised `{type(error).__name__}`{': ' * bool(words)}{words}."
