"""Splits a cell into the top-level statements that Python can read, and compiles each."""

import __future__

import ast
import linecache
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import count
from types import CodeType
from typing import NamedTuple

from tabletop.engine.frames import STUDENT_FILE
from tabletop.engine.observation import Observation

LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_BLOCK_START = re.compile(r"\n(?=[^\s\])}#])(?!(?:else|elif|except|finally)\b)")
_cell_numbers = count(1)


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
