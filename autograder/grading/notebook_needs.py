"""What an instructor's own notebooks need from the sandbox, read from the notebooks themselves."""

import ast
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from traitlets.config import Config

from autograder.folder.assignment import Assignment
from autograder.folder.course import Course
from autograder.rebuild.documents import decoded
from autograder.sandbox.inside.kit import HIDDEN
from autograder.sandbox.limits import RunLimits
from tabletop.notebooks import cells_of, statements_in, text_of

_STOCK_TIMEOUT, _NO_TIMEOUT = 30, 3600
_ROOMY = {"memory_mb": 2048, "file_mb": 1024}
_PROCESSES = 100
_STARTS_A_PROCESS = re.compile(
    r"(?m)^\s*(\w+ *= *)?!(?!=|\s*(\S+ -m )?(pip|conda|mamba)3? )|^%%(bash|sh|script)\b"
    r"|^\s*%(ls|cat|cp|mv|rm|mkdir|sx|system)\b|\b(import|from) subprocess\b|\bos\.system\("
)


def instructors_code(course: Course, assignment: Assignment) -> list[str]:
    """The code of the ordinary notebooks, with their model answers, and of the released modules."""
    lessons = [lesson for lesson in assignment.lessons if not lesson.uses_kit]
    folder = course.source(assignment.name)
    cells = [c for each in lessons for c in (*cells_of(folder / f"{each.name}.ipynb"), *each.cells)]
    modules = [decoded(text) for name, text in assignment.files.items() if name.endswith(".py")]
    return [text_of(cell) for cell in cells if cell.get("cell_type") == "code"] + modules


def cell_seconds(config: Config) -> float:
    """nbgrader's own setting, as it would read it."""
    sections = (config.Autograde.get("Execute"), config.Execute, config.ExecutePreprocessor)
    found = (each["timeout"] for each in sections if isinstance(each, Config) and "timeout" in each)
    timeout = next(found, _STOCK_TIMEOUT)
    return float(timeout if timeout and timeout > 0 else _NO_TIMEOUT)


def ignored_stderr(config: Config) -> str:
    """nbgrader's pattern for text on stderr that fails no test."""
    return (
        str(config.IgnorePattern.get("pattern", "")) if config.IgnorePattern.get("enabled") else ""
    )


def limits_for(config: Config, code: Sequence[str]) -> RunLimits:
    """Roomier than the kit's exercises need, except where the instructor has set a limit."""
    processes = _PROCESSES if any(map(_STARTS_A_PROCESS.search, code)) else 0
    wanted = _ROOMY | {"processes": processes}
    return RunLimits(
        config=config, **{k: v for k, v in wanted.items() if k not in config.RunLimits}
    )


def libraries_in(code: Sequence[str], assignment: Assignment) -> list[str]:
    """What to import once for the whole class. No student has a say in it."""
    local = {PurePosixPath(name).parts[0].removesuffix(".py") for name in assignment.files}
    names = dict.fromkeys(_modules("\n".join(s for text in code for s in statements_in(text))))
    return [name for name in names if name.partition(".")[0] not in {*local, *HIDDEN}]


def _modules(python: str) -> Iterator[str]:
    """Those that it imports, and parts such as `np.testing`, which load on first use."""
    nodes = list(ast.walk(ast.parse(python)))
    imported = {
        a.asname or a.name: a.name for n in nodes if isinstance(n, ast.Import) for a in n.names
    }
    yield from imported.values()
    if "numpy" in imported.values():
        yield "numpy.random"
    if re.search(r"matplotlib|\.(plot|hist)\b", python):
        yield "matplotlib.pyplot"
    for node in nodes:
        match node:
            case ast.ImportFrom(str(module), names, 0):
                yield from (module, *(f"{module}.{each.name}" for each in names))
            case ast.Attribute(ast.Name(name), part) if name in imported:
                yield f"{imported[name]}.{part}"
