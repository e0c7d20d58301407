"""A synthetic class with written answers, and the marking page's server."""

import json
import os
import random
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.authoring.synthetic import Work
from autograder.course.folder import Course, bundled, write_marker
from tests.support.browser import PATIENCE_SECONDS
from tests.support.commands import SCRIPTS, boneyard, hand_in, open_gradebook

_OPENINGS = ["You can test", "It lets me check", "We could try out", "A test can show"]
_CASES = ["a bust on a 1", "a win at exactly 100", "holding on 0", "whose turn is next", "a 6"]
_REASONS = [
    "because `random` would give other faces each time",
    "since otherwise somebody has to type at every run",
    "as **real dice** cannot be told what to throw",
    "which is good",
]


DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501
# Each student's answer to `why`. Ada's and Bo's are identical, and Ed's is untouched.
LAB_CLASS = {
    "ada": "The list is shared.",
    "bo": "The list  is\nshared. ",
    "cy": "=1+1 <script>alert('Cy')</script> naïve\n<table><tr><td>$\\frac12$</table>",
    "di": "See ![my picture](attachment:dot.png)",
    "ed": "YOUR ANSWER HERE",
}


def lab_course(root):
    """An instructor's ordinary nbgrader assignment, `lab`, with a small class that is graded."""
    (root / "source" / "lab").mkdir(parents=True)
    (root / "source" / "lab" / "one.ipynb").write_text(json.dumps(_lab_source()), encoding="utf-8")
    shutil.copy(bundled("nbgrader_config.py"), root)
    write_marker(root)
    boneyard(course := Course.open(root), "release", "lab")
    for student, answer in LAB_CLASS.items():
        hand_in(course, student, lab_work(course, answer, student), "lab")
    hand_in(course, "fay", {"fay's work.pdf": b"%PDF"}, "lab")
    boneyard(course, "grade", "lab", "--jobs", 1)
    return course


def _lab_source():
    """A written answer with a rubric, code with none, and a task."""

    def marked(name, points, task=False):
        kind = {"grade": not task, "solution": not task, "locked": task, "task": task}
        return {"nbgrader": kind | {"grade_id": name, "points": points, "schema_version": 3}}

    model = "One list.\n\n**Rubric**\n\n- (1) Says what\n- (1) Says why"
    task = "Explore it.\n=== BEGIN MARK SCHEME\nAny secret plot.\n=== END MARK SCHEME"
    cells = [
        new_markdown_cell("## Aliases\nWhy do both change?"),
        new_markdown_cell(model, metadata=marked("why", 2)),
        new_markdown_cell("Print a total."),
        new_code_cell("print(3)", metadata=marked("total", 3)),
        new_markdown_cell(task, metadata=marked("explore", 4, task=True)),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def lab_work(course, answer, name):
    """Everyone's code reads the same in `total`, and prints something of their own."""
    work = Work(course, "lab")
    work.cell("why")["source"] = answer
    if "attachment:" in answer:
        work.cell("why")["attachments"] = {"dot.png": {"image/png": DOT}}
    printed = {"output_type": "stream", "name": "stdout", "text": f"{len(name)}\n"}
    work.cell("total").update(source="print(size)", outputs=[printed])
    return work.insert("total", f"size = {len(name)}", 0).insert("explore", "explored = True")


def manual_scores(course, cell="why", assignment="lab"):
    with open_gradebook(course) as book:
        notebooks = (n for each in book.assignment_submissions(assignment) for n in each.notebooks)
        grades = (grade for each in notebooks for grade in each.grades if grade.name == cell)
        return {g.student.id: g.manual_score for g in grades if g.manual_score is not None}


def written_answer(number):
    """Each is different, and ends with its number."""
    choose = random.Random(number).choice
    return f"{choose(_OPENINGS)} {choose(_CASES)}, {choose(_REASONS)}. (Answer {number})"


def graded_class(course, size):
    """Students `s0`, `s1`… hand in `pig`, with right code and an answer to its first question."""
    work = Work(course, "pig").solved(written=False)
    for number in range(size):
        work.cell("play_pig_why")["source"] = written_answer(number)
        hand_in(course, f"s{number}", work, "pig")
    boneyard(course, "grade", "pig")


@dataclass
class Server:
    process: subprocess.Popen
    address: str

    @property
    def port(self):
        return re.search(r":(\d+)/", self.address)[1]


@contextmanager
def marking_server(course, assignment, scratch: Path, *options):
    """`boneyard mark`, as a person runs it. Jupyter keeps its own files in `scratch`."""
    command = [SCRIPTS / "boneyard", "mark", assignment, "--no-browser", "--port=0", *options]
    log = scratch / "marking.log"
    environment = os.environ | {"JUPYTER_RUNTIME_DIR": str(scratch), "PYTHONUNBUFFERED": "1"}
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, cwd=course.root, env=environment, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := re.search(r"(http://.+)\n", log.read_text(encoding="utf-8"))):
            assert process.poll() is None and time.monotonic() < deadline, log.read_bytes()
            time.sleep(0.1)
        yield Server(process, found[1])
    finally:
        process.kill()
        process.wait()


def open_page(browser, server, marker, **context):
    """A browser of this marker's own, with their first answer on screen."""
    page = browser.new_page(**{"viewport": {"width": 1280, "height": 720}} | context)
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    page.goto(server.address)
    page.wait_for_selector("#name-field:focus")
    page.keyboard.type(f"{marker}\n")
    page.wait_for_selector("#card")
    return page
