"""Runs a handout as a student would: in a kernel, top to bottom, with the model answers in it."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from nbconvert.preprocessors import ExecutePreprocessor
from nbformat import read, write
from traitlets.config import Config

from autograder.course.assignment import Assignment, Lesson, role_of
from autograder.course.folder import Course
from autograder.course.settings import cell_seconds
from autograder.ledger.store import copy_files
from tabletop.notebooks import cells_of, id_of, text_of


def failures_in_order(course: Course, assignment: Assignment, lesson: Lesson) -> Iterator[str]:
    """The first test cell that would fail for a student whose answers are all right."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder, file = Path(scratch, assignment.name), f"{lesson.name}.ipynb"
        copy_files(assignment.released, folder)
        # Earlier lessons are looked for here, and in the folders beside this one.
        for name in course.assignments():
            paths = [*course.notebooks(name), *course.source(name).glob("*.py")]
            copy_files({path.name: path for path in paths}, Path(scratch, name))
        models = {id_of(cell): text_of(cell) for cell in cells_of(folder / file)}
        # Another program may take a port between its choice and its use.
        sockets = {"transport": "ipc", "ip": str(Path(scratch, ".kernel"))}
        kernel = ExecutePreprocessor(
            config=Config(KernelManager={} if os.name == "nt" else sockets),
            kernel_name="python3",
            allow_errors=True,
            timeout=int(cell_seconds(course.config)),
            interrupt_on_timeout=True,
        )
        kernel.nb = notebook = read(assignment.released[file], as_version=4)
        for cell in (each for each in notebook.cells if role_of(each) in ("answer", "written")):
            cell.source = models[id_of(cell)]
        write(notebook, folder / file)
        while role_of(notebook.cells[-1]) != "test":
            notebook.cells.pop()
        validating = os.environ | {"NBGRADER_EXECUTION": "validate"}
        try:
            kernel.execute(cwd=folder, env=validating, stderr=subprocess.DEVNULL)
        except RuntimeError as error:
            yield f"{lesson.name}: it could not be run from the top ({error}). Try it in Jupyter."
            return
    above = ""
    for place, cell in enumerate(notebook.cells, 1):
        for raised in (x for x in cell.get("outputs", ()) if x.output_type == "error"):
            told = f"cell {id_of(cell) or place}: {raised.ename}: {raised.evalue}"
            if role_of(cell) == "test":
                yield (
                    f"{lesson.name}: run from the top, it fails even with the model answers in it. "
                    f"Put what each cell needs above it.\n{above}{told.replace('NotYet: ', '')}"
                )
                return
            above = above or f"{told}\n"
