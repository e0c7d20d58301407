"""Makes slips in an IPython shell, and writes down what a student is told of each.

It runs in any Python, the browser's too, so it imports only the kit.
"""

import json
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from time import process_time

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from tabletop.display.telling import as_text, headline
from tabletop.exercises import exercises_with, new_panel, recording, subject_in, visible_verdicts
from tabletop.lesson.checking import NotYet, examined


def told_of(shell, exercise, cells):
    """The line for each check, the first failure in full, and what the panel says."""
    shell.reset()
    sys.modules["__main__"] = shell.user_module
    with redirect_stdout(StringIO()):
        for cell in cells:
            # The report under an answer cell would do all the work twice.
            shell.events.callbacks["post_run_cell"].clear()
            shell.run_cell(cell, store_history=True)
    namespace, checks = shell.user_ns, {each.id: each for each in recording(exercise).checks}
    verdicts = visible_verdicts(exercise, subject_in(namespace, exercise))
    told = [*map(headline, verdicts)]
    for verdict in [each for each in verdicts if not each.passed][:1]:
        try:
            told += as_text(examined(checks[verdict.check], namespace)[0]).splitlines()
        except NotYet as error:
            told.append(str(error))
    if exercise in exercises_with("panel.py"):
        told += new_panel(exercise, namespace, seed=1).trouble
    return told


def replay(cases, results):
    """A line is added to `results` for each case, so that a crash shows which one it was."""
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    for name, (exercise, cells) in json.loads(Path(cases).read_bytes()).items():
        start = process_time()
        told = told_of(shell, exercise, cells)
        with Path(results).open("a", encoding="utf-8") as file:
            print(json.dumps([name, told, process_time() - start]), file=file)
