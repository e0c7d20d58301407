"""Turns a reference into a model answer, of which students get only the outline."""

import ast
from collections.abc import Iterator, Sequence


def with_solution_marks(python: str) -> str:
    """Imports, signatures, fields and docstrings stay outside nbgrader's marks."""
    lines = python.split("\n")
    regions: list[tuple[int, int]] = []
    for first, last in _secrets(ast.parse(python).body):
        comment = f"{_indent(lines[first - 1])}#"
        while first > 1 and lines[first - 2].startswith(comment):
            first -= 1
        while last < len(lines) and lines[last].startswith(comment):
            last += 1
        if regions and not "".join(lines[regions[-1][1] : first - 1]).strip():
            is_level = _indent(lines[regions[-1][0] - 1]) == _indent(lines[first - 1])
            first = regions.pop()[0] if is_level else first
        regions.append((first, last))
    for first, last in reversed(regions):
        indent = _indent(lines[first - 1])
        lines.insert(last, f"{indent}### END SOLUTION")
        lines.insert(first - 1, f"{indent}### BEGIN SOLUTION")
    return "\n".join(lines).strip("\n")


def _indent(line: str) -> str:
    return line.removesuffix(line.lstrip())


def _secrets(statements: Sequence[ast.stmt]) -> Iterator[tuple[int, int]]:
    """The first and last line of each part to hide. Private helpers are hidden whole."""
    for node in statements:
        match node:
            case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant(str())):
                pass
            case ast.AnnAssign(value=None):
                pass
            case ast.ClassDef() if _has_outline(node):
                yield from _secrets(node.body)
            case ast.FunctionDef() if _has_outline(node):
                if body := node.body[1:] if ast.get_docstring(node) else node.body:
                    yield _first_line(body[0]), node.end_lineno or 0
            case _:
                yield _first_line(node), node.end_lineno or 0


def _has_outline(node: ast.ClassDef | ast.FunctionDef) -> bool:
    is_private = node.name.startswith("_") and not node.name.endswith("__")
    return not is_private and node.body[0].lineno > node.lineno


def _first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
