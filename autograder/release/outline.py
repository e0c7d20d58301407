"""Turns a reference into a model answer, of which students get only the outline."""

import ast
from collections.abc import Iterator, Sequence


def with_solution_marks(python: str) -> str:
    """Imports, signatures and docstrings stay outside nbgrader's marks."""
    lines = python.split("\n")
    for first, last in reversed(list(_secrets(ast.parse(python).body))):
        indent = lines[first - 1].removesuffix(lines[first - 1].lstrip())
        lines.insert(last, f"{indent}### END SOLUTION")
        lines.insert(first - 1, f"{indent}### BEGIN SOLUTION")
    return "\n".join(lines).strip("\n")


def _secrets(statements: Sequence[ast.stmt]) -> Iterator[tuple[int, int]]:
    """The first and last line of each part to hide. Private helpers are hidden whole."""
    for node in statements:
        match node:
            case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant(str())):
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
