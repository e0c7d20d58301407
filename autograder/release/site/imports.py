"""Finds the libraries that notebooks and Python files import."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

from autograder.files import files_under
from tabletop.notebooks import cells_of, statements_in, text_of


def libraries_in(folder: Path) -> dict[Path, set[str]]:
    """For each file, the top-level modules that it imports and that are not in the folder."""
    paths = [path for path in files_under(folder) if path.suffix in (".py", ".ipynb")]
    own = {
        part.removesuffix(".py")
        for path in paths
        if path.suffix == ".py"
        for part in path.relative_to(folder).parts
    }
    return {path: set(_imported_by(path)) - own - sys.stdlib_module_names for path in paths}


def _imported_by(path: Path) -> Iterator[str]:
    if path.suffix == ".py":
        texts = [path.read_text(encoding="utf-8-sig", errors="replace")]
    else:
        texts = [text_of(cell) for cell in cells_of(path) if cell.get("cell_type") == "code"]
    statements = (each for text in texts for each in statements_in(text) if "import" in each)
    for node in (node for each in statements for node in ast.walk(ast.parse(each))):
        if isinstance(node, ast.Import):
            yield from (each.name.partition(".")[0] for each in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
