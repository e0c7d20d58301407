"""Judges the notebooks saved in a folder. `verify` runs it as a process of its own."""

import json
import sys
from pathlib import Path
from typing import Any

from traitlets.config import Config

from autograder.course.files import files_under
from autograder.course.folder import Course, find_root
from autograder.course.settings import Mistakes, RunLimits
from autograder.grader.examiner import Examiner
from autograder.grader.reference import References
from autograder.sandbox.runner import Sandbox
from tabletop.display.telling import display_data, headline
from tabletop.lesson.finding import notebooks_with
from tabletop.notebooks import cells_of, id_of, nbgrader_of, program


def reports(name: str, folder: Path) -> dict[str, Any]:
    root = find_root(folder)
    course = Course.open(root) if root else None
    config = course.config if course else Config()
    with Sandbox(RunLimits(config=config), [root] if root else []) as sandbox:
        examiner = Examiner(sandbox, References(root), Mistakes(config=config).carry_forward)
        answers = {
            each: program(cells_of(path), each, examiner.references.exercise(each).uses)
            for each in (*examiner.references.exercise(name).uses, name)
            for path in notebooks_with(each, folder)[:1]
        }
        if name not in answers:
            raise SystemExit(f"no saved notebook in {folder} has the answer cell {name!r}")
        is_graded = course and course.autograded(folder.parent.name, folder.name) == folder
        student = folder.parent.name if is_graded else ""
        verdicts = examiner.examine(answers, [name], _helpers(folder), student).verdicts
    cells = cells_of(notebooks_with(name, folder)[0])
    points = {id_of(cell): nbgrader_of(cell).get("points", 0) for cell in cells}
    return {
        check: {
            "passed": each.passed,
            "partial": each.share * points.get(check, 0),
            "headline": headline(each),
            "display": display_data(each),
        }
        for check, each in verdicts.items()
    }


def _helpers(folder: Path) -> dict[str, bytes]:
    """The files beside the notebooks, but for the kit."""
    paths = {path.relative_to(folder): path for path in files_under(folder)}
    return {
        name.as_posix(): path.read_bytes()
        for name, path in paths.items()
        if name.parts[0] != "tabletop" and name.suffix not in (".ipynb", ".pyc")
    }


if __name__ == "__main__":
    json.dump(reports(sys.argv[1], Path(sys.argv[2])), sys.stdout)
