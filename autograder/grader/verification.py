"""The hidden test of a test cell, as stock `nbgrader autograde` and nbval run it.

The kernel's folder has its own copy of the kit, perhaps from an older release, and the
kernel holds the student's code. So the judging is done by a fresh process that sees neither.
"""

import json
import os
import subprocess
import sys
from functools import lru_cache
from pathlib import Path
from typing import Any


class CheckFailed(AssertionError):
    """Shown as one line, with no frames, so that no test's source reaches the feedback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def verify(check_id: str) -> float | None:
    """Run a hidden check on the notebooks saved in this folder, and raise unless it passes.

    A check that earns a share of its marks returns them, which nbgrader reads as partial credit.

    ### BEGIN HIDDEN TESTS
    verify("domino-equality")
    ### END HIDDEN TESTS
    """
    from IPython.display import display

    folder = Path.cwd()
    saved = tuple((path, path.stat().st_mtime_ns) for path in sorted(folder.glob("*.ipynb")))
    reports = _reports(check_id.partition("-")[0], folder, saved)
    if check_id not in reports:
        raise CheckFailed(f"There is no check {check_id!r}. This is not the student's fault.")
    report = reports[check_id]
    is_grading = os.environ.get("NBGRADER_EXECUTION") == "autograde"
    if not report["passed"] or is_grading:
        display(report["display"], raw=True)
    if report["passed"]:
        return None
    if report["partial"] and is_grading:
        return float(report["partial"])
    raise CheckFailed(report["headline"])


@lru_cache(maxsize=8)
def _reports(exercise: str, folder: Path, saved: object) -> dict[str, Any]:
    """`saved` is there for the cache, so that a notebook saved again is judged again."""
    command = [sys.executable, "-P", "-m", "autograder.grader.saved_work", exercise, str(folder)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode != 0:
        cause = "".join(done.stderr.strip().splitlines()[-1:])
        raise CheckFailed(
            f"The grader itself failed ({cause}). This is not the student's fault: grade again."
        )
    reports: dict[str, Any] = json.loads(done.stdout)
    return reports
