"""A failed check with its search, on the site and in JupyterLab: python -m benchmarks.failed_check

Each slip is made in lesson 1's notebook. Its check is timed from Ctrl-Enter to its message.
"""

import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.authoring.creation import create_course
from autograder.authoring.site.building import build_site
from benchmarks.site import browser_seconds
from tests.support.answers import edited
from tests.support.browser import Notebook, chromium, jupyterlab
from tests.support.site import Visitor, published

LESSON, RUNS = "dominoes/01-domino.ipynb", 3
_REPR = 'return f"[{self._left}|{self._right}]"'
# What the slip is, its check, and the edit to the model answer. Some have no repair to be found.
SLIPS = [
    ("print for return", "domino-repr", _REPR, f"print({_REPR.removeprefix('return ')})"),
    ("a text and a number", "domino-repr", _REPR, 'return "[" + self.left + "|" + self.right'),
    ("endless recursion", "domino-repr", _REPR, 'return f"[{self}]"'),
    ("one end only", "domino-contains", " or pips == self._right", ""),
    ("> in the loop", "play_pig-winning", ">= target", "> target"),
    ("> in the class", "pig-winning", ">= self._target", "> self._target"),
]


def one_run(notebook: Notebook) -> tuple[float, float]:
    """The time by the clock, and the processor time, which a busy machine upsets far less."""
    before, start = browser_seconds(), time.perf_counter()
    notebook.run("domino-ends")
    taken = time.perf_counter() - start
    assert "✗" in notebook.errors("domino-ends")[0]
    return taken, sum(used - before.get(pid, 0) for pid, used in browser_seconds().items())


def medians(notebook: Notebook) -> list[list[float]]:
    found = []
    notebook.run("setup")
    for _, check, old, new in SLIPS:
        notebook.set_text("domino", edited(check.partition("-")[0], old, new))
        notebook.set_text("domino-ends", f"from tabletop import check\ncheck({check!r})")
        notebook.run("domino")
        runs = [one_run(notebook) for _ in range(RUNS)]
        found.append([statistics.median(each) for each in zip(*runs, strict=True)])
    notebook.page.context.close()
    return found


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chromium() as browser:
        course, site = create_course(Path(scratch, "course"), 0), Path(scratch, "site")
        build_site(course, [], site)
        with published(site) as url:
            visitor = Visitor(browser.new_context(), url)
            visitor.page.goto(f"{url}lab/index.html?path={LESSON}")
            on_the_site = medians(visitor.wait_for(LESSON))
        with jupyterlab(course.step_folder("release"), browser) as lab:
            in_the_lab = medians(lab.open(LESSON))
    for (slip, *_), ours, peers in zip(SLIPS, on_the_site, in_the_lab, strict=True):
        print(
            f"{slip:<20} JupyterLab {peers[0]:5.2f} s, site {ours[0]:5.2f} s: "
            f"{ours[0] / peers[0]:.1f} times, and {ours[1] / peers[1]:.1f} by the processor"
        )
