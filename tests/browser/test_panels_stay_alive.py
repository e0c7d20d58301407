"""A panel works, or says why it does not, whatever happens to the page or to Python."""

import nbformat
import pytest
from playwright.sync_api import expect

from tests.support.answers import MODELS
from tests.support.browser import jupyterlab
from tests.support.panels import fresh_panel, press

pytestmark = [pytest.mark.browser, pytest.mark.long]

RESTARTED = "Python was restarted. Run the cells again."
# anywidget's two seconds are over at once, so the test does not rest on how slow this machine is.
NO_PATIENCE = """() => {
  const timeout = AbortSignal.timeout.bind(AbortSignal);
  AbortSignal.timeout = (ms) => timeout(ms === 2000 ? 0 : ms);
}"""


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("alive")
    texts = ["from tabletop import check, panel", MODELS["domino"], 'panel("domino")']
    for name in ("restarted", "reopened", "slow"):
        notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, texts)])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, folder / f"{name}.ipynb")
    with jupyterlab(folder, browser) as running:
        yield running


def kernel(notebook, action):
    notebook.page.evaluate(f"notebook.panel.sessionContext.{action}.then(() => null)")


def test_a_panel_says_that_python_was_restarted_and_then_runs_again(lab):
    notebook = lab.open("restarted.ipynb")
    for ending in ("restartKernel()", "shutdown()"):
        notebook.run(0, 1)
        panel = fresh_panel(notebook, "domino")
        assert "its ends are 3 and 1" in press(panel, "Turn d")
        expect(notebook.output(2).locator(".by-still")).to_be_hidden()
        kernel(notebook, ending)
        assert press(panel, "Turn d") == RESTARTED
    notebook.page.close()


@pytest.mark.wide
def test_a_reopened_lesson_plays_on_or_else_shows_the_picture(lab):
    notebook = lab.open("reopened.ipynb")
    notebook.run(0, 1)
    press(fresh_panel(notebook, "domino"), "Turn d")
    notebook.save()
    notebook.page.close()
    notebook = lab.open("reopened.ipynb")
    assert "its ends are 1 and 3" in press(notebook.output(2).locator(".by-panel"), "Turn d")
    kernel(notebook, "shutdown()")
    notebook.page.close()
    notebook = lab.open("reopened.ipynb")
    output = notebook.output(2)
    expect(output.get_by_text("model not found")).to_be_attached()
    expect(output.get_by_role("img", name="A picture of the panel")).to_be_visible()
    assert "To play, run" in output.inner_text() and "Error" not in output.inner_text()
    notebook.page.close()


@pytest.mark.wide
def test_run_all_on_a_slow_machine_gives_a_live_panel_and_line_numbers(lab):
    notebook = lab.open("slow.ipynb")
    page = notebook.page
    expect(page.locator(".cm-lineNumbers")).to_have_count(0)
    page.evaluate(NO_PATIENCE)
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 6})
    notebook.command("notebook:run-all-cells")
    assert "its ends are 3 and 1" in press(notebook.output(2).locator(".by-panel"), "Turn d")
    expect(notebook.cell(1).locator(".cm-lineNumbers")).to_be_visible()
    page.close()
