"""Visits a built site in Chromium, as a student does.

with published(folder) as url:
    student = Visitor(browser.new_context(), url)
    student.page.goto(url)
    lesson = student.open("dominoes/01-domino.ipynb")
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from urllib.parse import quote

from playwright.sync_api import BrowserContext, Request

from autograder.authoring.site.building import preview_server
from tests.support.browser import HELPERS, PATIENCE_SECONDS, Notebook

# With no graphics card, drawing the spinners takes as much of the processor as Python does.
NO_ANIMATION = """const still = new CSSStyleSheet();
still.replaceSync("* { animation-iteration-count: 1 !important; }");
document.adoptedStyleSheets = [still];"""


@contextmanager
def published(site: Path) -> Iterator[str]:
    """The address of the site, which is under a sub-path, as on GitHub Pages."""
    with preview_server(site.parent, 0) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{quote(site.name)}/"
        finally:
            server.shutdown()


class Visitor:
    """One student's browser. `outside` lists what it asked of any other host, in vain."""

    def __init__(self, context: BrowserContext, url: str) -> None:
        self.context, self.url, self.outside = context, url, []
        # Starting Python in a browser takes far more work than starting JupyterLab.
        context.set_default_timeout(4 * PATIENCE_SECONDS * 1000)
        context.add_init_script(path=HELPERS)
        context.add_init_script(NO_ANIMATION)
        context.on("request", self._note)
        self.page = context.new_page()

    def open(self, path: str, python: bool = True, **options: object) -> Notebook:
        """Open a notebook, as from the list of files. Without `python`, it opens far sooner."""
        self.page.wait_for_function("window.jupyterapp?.restored.then(() => true)")
        if not python:
            options["kernelPreference"] = {"shouldStart": False, "autoStartDefault": True}
        Notebook(self.page).command("docmanager:open", path=path, **options)
        if python:
            return self.wait_for(path)
        self.page.evaluate("notebook.settle()")
        return Notebook(self.page)

    def stored(self, path: str) -> str:
        """A notebook as the browser has stored it."""
        script = "(path) => jupyterapp.serviceManager.contents.get(path, { content: true })"
        return json.dumps(self.page.evaluate(script, path)["content"], ensure_ascii=False)

    def click(self, selector: str, text: str = "") -> None:
        self.page.locator(f"{selector}:visible", has_text=text).first.click()

    def enter(self, selector: str, text: str) -> None:
        """Type it, and press Enter."""
        self.page.locator(f"{selector}:visible").press_sequentially(f"{text}\n")

    def sees(self, text: str, cell: str | None = None) -> None:
        """Wait for this text in the page, or in a cell's output."""
        shown = """([text, cell]) => {
          const { outputArea } = cell ? notebook.panel.content.widgets[notebook.index(cell)] : {};
          return (outputArea?.node ?? document.body).textContent.includes(text);
        }"""
        self.page.wait_for_function(shown, arg=[text, cell], polling=100)

    def download(self, act: Callable[[], object], folder: Path) -> Path:
        with self.page.expect_download() as download:
            act()
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    def choose(self, button: str, file: Path) -> None:
        with self.page.expect_file_chooser() as chooser:
            self.page.get_by_role("button", name=button).press("Enter")
        chooser.value.set_files(file)

    def restore(self, file: Path) -> str:
        """Choose this file for "Restore my work", and give what the site says."""
        self.choose("Restore my work", file)
        return self.told()

    def told(self) -> str:
        """The text of the next dialog, which is then closed."""
        body = "document.querySelector('.jp-Dialog-body')"
        self.page.wait_for_function(f"!!{body}", polling=100)
        said = self.page.evaluate(f"{body}.innerText")
        self.click(".jp-Dialog .jp-mod-accept")
        return said

    def wait_for(self, path: str) -> Notebook:
        shown = "(path) => notebook.panel?.context?.path === path && notebook.isReady()"
        self.page.wait_for_function(shown, arg=path, polling=100)
        self.page.evaluate("notebook.settle()")
        return Notebook(self.page)

    def _note(self, request: Request) -> None:
        host = self.url.rsplit("/", 2)[0]
        if not request.url.startswith((f"{host}/", "blob:", "data:")):
            self.outside.append(request.url)
