"""The site beside a bare JupyterLite site: python -m benchmarks.site [VISITS]

The bare site has the same Pyodide, only the packages that its kernel needs, no source maps, and
one notebook. Each visit is from a new browser profile, by a link to the notebook. It ends when
the bare site has shown `1 + 1`, or when ours has run lesson 1's first cell, answer and check.
"""

import statistics
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import psutil
from playwright.sync_api import Browser, expect

from autograder.authoring.creation import create_course
from autograder.authoring.site.building import build_site, kernel_extension, run_build
from autograder.authoring.site.fetching import fetch_pyodide
from autograder.authoring.site.runtime import KERNEL_PACKAGES, Runtime
from autograder.course.files import files_under
from tests.support.answers import MODELS
from tests.support.browser import chromium
from tests.support.site import Visitor, published


def build_bare(folder: Path) -> Path:
    runtime = Runtime(fetch_pyodide(), kernel_extension(), folder / "static/pyodide")
    runtime.add(KERNEL_PACKAGES)
    runtime.write()
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1 + 1")])
    notebook.metadata.kernelspec = {"name": "python", "display_name": "Python"}
    (folder / "files").mkdir()
    nbformat.write(notebook, folder / "files" / "bare.ipynb")
    return run_build(folder, [], {})


def browser_seconds() -> dict[int, float]:
    """The processor time that each of the browser's processes has used."""
    used = {}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            used[process.pid] = sum(process.cpu_times()[:2])
    return used


def first_visit(browser: Browser, url: str, path: str) -> tuple[float, float]:
    """The time by the clock, and the processor time, which a busy machine upsets far less."""
    with browser.new_context() as context:
        visitor, before, start = Visitor(context, url), browser_seconds(), time.perf_counter()
        visitor.page.goto(f"{url}lab/index.html?path={path}")
        notebook = visitor.wait_for(path)
        if path == "bare.ipynb":
            notebook.run(0)
            expect(notebook.output(0)).to_contain_text("2")
        else:
            notebook.set_text("domino", MODELS["domino"])
            notebook.run("setup", "domino", "domino-ends")
            expect(notebook.output("domino-ends")).to_contain_text("✓")
        used = sum(seconds - before.get(pid, 0) for pid, seconds in browser_seconds().items())
        return time.perf_counter() - start, used


def report(what: str, bare: float, ours: float, unit: str) -> None:
    print(f"{what:<12} bare {bare:5.1f} {unit}, ours {ours:5.1f} {unit}: {ours / bare:.2f} times")


if __name__ == "__main__":
    visits = int(sys.argv[1]) if sys.argv[1:] else 3
    with TemporaryDirectory() as scratch, chromium() as browser:
        bare, ours = build_bare(Path(scratch, "bare")), Path(scratch, "ours")
        build_site(create_course(Path(scratch, "course"), 0), [], ours)
        sizes = [sum(p.stat().st_size for p in files_under(site)) / 1e6 for site in (bare, ours)]
        report("size", *sizes, "MB")
        with published(bare) as bare_url, published(ours) as our_url:
            links = [(bare_url, "bare.ipynb"), (our_url, "dominoes/01-domino.ipynb")]
            taken = [[first_visit(browser, *link) for link in links] for _ in range(visits)]
        for measure, what in enumerate(("first check", "processor")):
            medians = [statistics.median(pair[site][measure] for pair in taken) for site in (0, 1)]
            report(what, *medians, "s")
