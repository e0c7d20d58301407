"""Judges one exercise in a folder of saved notebooks, and prints the reports as JSON."""

import json
import sys
from pathlib import Path
from typing import Any

from autograder.examine.examiner import Examiner
from autograder.folder.course import Course, find_root
from autograder.sandbox.runner import Sandbox
from tabletop.display.telling import display_data, headline
from tabletop.notebooks import cells_of, notebook_with, program


def reports(name: str, folder: Path) -> dict[str, Any]:
    root = find_root(folder)
    course = Course.open(root) if root else None
    with Sandbox.for_course(course) as sandbox:
        examiner = Examiner.for_course(sandbox, course)
        answers = {
            each: program(cells_of(path), each, examiner.references.exercise(each).uses)
            for each in (*examiner.references.exercise(name).uses, name)
            if (path := notebook_with(each, folder))
        }
        if name not in answers:
            raise SystemExit(f"no saved notebook in {folder} has the answer cell {name!r}")
        verdicts = examiner.examine(answers, [name]).verdicts
    return {
        check: {"passed": each.passed, "headline": headline(each), "display": display_data(each)}
        for check, each in verdicts.items()
    }


if __name__ == "__main__":
    json.dump(reports(sys.argv[1], Path(sys.argv[2])), sys.stdout)
