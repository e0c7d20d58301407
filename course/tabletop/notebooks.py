"""Reads an answer out of a saved notebook, for a later lesson and for the grader alike."""

import ast
import json
import re
import symtable
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

Cell = Mapping[str, Any]
# Gives the text of the file at a relative path, if there is one.
Read = Callable[[str], str | None]

DEMO_TAG = "demo"
# The note that a correction leaves in a student's lesson starts with this.
CORRECTED = "**This lesson has been corrected.**"
# nbgrader does not run a cell that has this tag.
SKIP_TAG = "skip-execution"
_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_DEFINITIONS = (ast.ClassDef, ast.FunctionDef)
# These magics run or save the Python that follows them.
_CELL_MAGIC = re.compile(r"\A(\s*)%%(?=(time|timeit|capture|prun|writefile|file)\b)")
_LINE_MAGIC = re.compile(r"(?m)^([ \t]*(?:[\w, ]+= *)?)%time[ \t]+")
_IMPORT = re.compile(
    r"(?m)^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|.*)|'run', '(\w+)'"
)
_RUN = re.compile(r"""(?m)^%?run[ \t]+(?:-[a-z]+[ \t]+)*("[^"\n]+"|'[^'\n]+'|[\w./\\-]+).*$""")


def cells_of(path: Path) -> list[Cell]:
    """A notebook's cells, or none if the file is not a notebook."""
    return _cells_in(read_text(path) or "")


def read_text(path: Path | str) -> str | None:
    """Of a notebook or a Python file."""
    try:
        return decode_source(Path(path).read_bytes())
    except (OSError, SyntaxError, ValueError):
        return None


def _cells_in(notebook: str) -> list[Cell]:
    try:
        cells = json.loads(notebook)["cells"]
        return [cell for cell in cells if isinstance(cell, dict)]
    except (ValueError, KeyError, TypeError, RecursionError):
        return []


def text_of(cell: Cell) -> str:
    source = cell.get("source") or ""
    return source if type(source) is str else "".join(source)


def nbgrader_of(cell: Cell) -> Mapping[str, Any]:
    return (cell.get("metadata") or {}).get("nbgrader") or {}


def id_of(cell: Cell) -> str:
    """The cell's nbgrader id, or the empty string."""
    return str(nbgrader_of(cell).get("grade_id", ""))


def tags_of(cell: Cell) -> set[str]:
    return {*map(str, (cell.get("metadata") or {}).get("tags") or ())}


def is_provided(cell: Cell) -> bool:
    """Is this a demonstration, a test or a locked cell, and so not the student's own?"""
    marks = nbgrader_of(cell)
    fixed = marks.get("grade") or marks.get("locked") or {DEMO_TAG, SKIP_TAG} & tags_of(cell)
    return bool(fixed) and not marks.get("solution")


def notebook_with(cell_id: str, folder: Path) -> Path | None:
    """The notebook that has this cell. A copy's name is longer, so the original comes first."""
    paths = sorted(folder.glob("*.ipynb"), key=lambda path: (len(path.name), path.name))
    return next((path for path in paths if cell_id in map(id_of, cells_of(path))), None)


def as_python(source: str) -> str:
    """A cell's text with IPython's own syntax turned into Python."""
    if _parse(source) is not None:
        return source
    from IPython.core.inputtransformer2 import TransformerManager

    source = _LINE_MAGIC.sub(r"\1", _CELL_MAGIC.sub(r"\1# ", source))
    if _parse(source) is not None:
        return source
    try:
        python = str(TransformerManager().transform_cell(source))
    except Exception:
        return source
    return source if _parse(python) is None else python


def program(
    cells: Sequence[Cell], name: str, given: Collection[str] = (), read: Read = read_text
) -> tuple[str, ...]:
    """The Python to load for the exercise `name`, cell by cell, in the notebook's order.

    That is all of the student's own code, and from the lesson's cells only the statements
    that it leans on. `given` are names that the loader supplies. A file that is `%run`
    is fetched with `read`, and takes its place as a cell.
    """
    code = list(_with_files_run(cells, read, set()))
    own = {i: as_python(text_of(cell)) for i, cell in enumerate(code) if not is_provided(cell)}
    if any(defines(text, name) and not is_outline(text, name) for text in own.values()):
        own = {i: _without_outline(text, name) for i, text in own.items()}
    bound = set(given)
    wanted: set[str] = set()
    for text in own.values():
        binds, reads = global_names(text)
        bound |= binds
        wanted |= reads
    lessons = {i: text_of(cell) for i, cell in enumerate(code) if i not in own}
    texts = own | _statements_binding(wanted - bound, lessons, bound | {name})
    return tuple(text for _, text in sorted(texts.items()) if text.strip())


def _with_files_run(cells: Sequence[Cell], read: Read, done: set[str]) -> Iterator[Cell]:
    """The code cells, with the first `%run` of each file replaced by that file's code."""
    for cell in (each for each in cells if each.get("cell_type") == "code"):
        text, start = text_of(cell), 0
        for run in _RUN.finditer(text) if "run" in text and _parse(text) is None else ():
            path = run[1].strip("\"'").replace("\\", "/").removeprefix("./")
            path = path if path.endswith((".py", ".ipy", ".ipynb")) else f"{path}.py"
            if path not in done and (content := read(path)) is not None:
                done.add(path)
                script = [{"cell_type": "code", "source": content}]
                theirs = _cells_in(content) if path.endswith(".ipynb") else script
                yield {**cell, "source": text[start : run.start()]}
                for each in _with_files_run(theirs, read, done):
                    yield {**each, "metadata": cell.get("metadata")} if is_provided(cell) else each
                start = run.end()
        yield {**cell, "source": text[start:]}


def parses(source: str) -> bool:
    """Can Python read this cell, once IPython's own syntax is turned into Python?"""
    return _parse(as_python(source)) is not None


def defines(python: str, name: str) -> bool:
    """Has this code a top-level `class` or `def` of that name?"""
    return bool(_definitions(python, name))


@lru_cache(maxsize=256)
def is_outline(python: str, name: str) -> bool:
    """Does this code define `name` with no function written yet?"""
    stubs = (
        _is_stub(node)
        for definition in _definitions(python, name)
        for node in ast.walk(definition)
        if isinstance(node, ast.FunctionDef)
    )
    return next(stubs, False) and all(stubs)


def _without_outline(python: str, name: str) -> str:
    if not is_outline(python, name):
        return python
    lines = python.split("\n")
    for node in _definitions(python, name):
        first = min(each.lineno for each in [node, *node.decorator_list])
        for number in range(first - 1, node.end_lineno or first):
            lines[number] = ""
    return "\n".join(lines)


def _definitions(python: str, name: str) -> list[ast.ClassDef | ast.FunctionDef]:
    body = _parse(python) or []
    return [node for node in body if isinstance(node, _DEFINITIONS) and node.name == name]


def _is_stub(function: ast.FunctionDef) -> bool:
    body = function.body[1:] if ast.get_docstring(function) is not None else function.body
    return bool(body) and all(
        isinstance(node, ast.Raise) and "NotImplementedError" in ast.unparse(node) for node in body
    )


def _statements_binding(
    wanted: set[str], lessons: Mapping[int, str], bound: set[str]
) -> dict[int, str]:
    """The lesson's statements that bind a wanted name, and those that they lean on in turn."""
    wanted = wanted - bound
    chosen: dict[tuple[int, int], str] = {}
    searched: set[str] = set()
    while fresh := wanted - searched:
        searched |= fresh
        for place, statement in _statements_naming(fresh, lessons):
            binds, reads = global_names(statement)
            starred = statement.startswith("from ") and statement.endswith("*")
            if starred or (binds & fresh and not (binds & bound and "import" not in statement)):
                chosen[place] = statement
                wanted |= reads - bound
    texts: dict[int, str] = {}
    for (index, _), statement in sorted(chosen.items()):
        texts[index] = texts.get(index, "") + statement + "\n"
    return texts


def _statements_naming(
    names: set[str], lessons: Mapping[int, str]
) -> Iterator[tuple[tuple[int, int], str]]:
    for index, text in lessons.items():
        for position, statement in enumerate(statements_in(text)):
            if statement.endswith("*") or not names.isdisjoint(global_names(statement)[0]):
                yield (index, position), statement


@lru_cache(maxsize=2000)
def statements_in(text: str) -> tuple[str, ...]:
    """A cell's top-level statements in a standard spelling, or none if Python cannot read it."""
    try:
        return tuple(ast.unparse(node) for node in _parse(as_python(text)) or [])
    except _UNREADABLE:
        return ()


@lru_cache(maxsize=4000)
def global_names(python: str) -> tuple[frozenset[str], frozenset[str]]:
    """The global names that this code binds, and those that it reads."""
    try:
        with warnings.catch_warnings(action="ignore"):
            top = symtable.symtable(python, "<cell>", "exec")
    except _UNREADABLE:
        return frozenset(), frozenset()
    binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    reads, tables = set(), [top]
    while tables:
        table = tables.pop()
        reads |= {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
        tables += table.get_children()
    return frozenset(binds), frozenset(reads)


@lru_cache(maxsize=64)
def _parse(python: str) -> list[ast.stmt] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(python).body
    except _UNREADABLE:
        return None


def files_named_by(
    texts: Iterable[str], paths: Callable[[str], Iterable[str]], read: Callable[[str], str]
) -> list[str]:
    """The files that these texts import or name, and those that they do in turn.

    `paths` gives the files to consider for a text, and `read` a file's own text.
    """
    found: set[str] = set()
    text = "\n".join(texts)
    while fresh := {path for path in paths(text) if is_named(path, text)} - found:
        found |= fresh
        text = "\n".join([text, *map(read, fresh)])
    return sorted(found)


def is_named(path: str, text: str, is_folder: bool = False) -> bool:
    file = PurePosixPath(path)
    module = file.parent.name if file.name == "__init__.py" else file.name.removesuffix(".py")
    if (is_folder or file.suffix == ".py") and module in _imported_in(text):
        return True
    name, plain = re.escape(file.name), f"{text}\n{unquote(text)}"
    # In prose, a bare word such as "board" is no file's name.
    quoted = rf"""["'/]{name}["']"""
    ending = r"[/\\]" if is_folder else r"(?![\w-])" if file.suffix else "(?!)"
    return file.name in plain and bool(re.search(rf"(?<![\w-]){name}{ending}|{quoted}", plain))


@lru_cache(maxsize=4)
def _imported_in(text: str) -> set[str]:
    return {*re.findall(r"\w+", " ".join(map(" ".join, _IMPORT.findall(text))))}
