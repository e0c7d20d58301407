"""Visits a built site in Chromium, as a student does.

with published(folder) as url:
    lesson = Visitor(browser.new_context(), url).open("dominoes/01-domino.ipynb")
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from urllib.parse import quote

from playwright.sync_api import BrowserContext, Request

from autograder.release.site.serving import preview_server
from tests.support.browser import HELPERS, PATIENCE_SECONDS, Notebook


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
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.add_init_script(path=HELPERS)
        context.on("request", self._note)
        self.page = context.new_page()

    def arrive(self, path: str = "") -> Notebook:
        """Follow a link to one notebook, or to the site itself."""
        self.page.goto(f"{self.url}lab/index.html?path={quote(path)}" if path else self.url)
        return self.wait_for(path or "start-here.ipynb")

    def open(self, path: str) -> Notebook:
        """Open another notebook, as from the list of files."""
        Notebook(self.page).command("docmanager:open", path=path)
        return self.wait_for(path)

    def wait_for(self, path: str) -> Notebook:
        shown = "(path) => notebook.panel?.context?.path === path && notebook.isReady()"
        self.page.wait_for_function(shown, arg=path, polling=100)
        self.page.evaluate("notebook.settle()")
        return Notebook(self.page)

    def _note(self, request: Request) -> None:
        host = self.url.rsplit("/", 2)[0]
        if not request.url.startswith((f"{host}/", "blob:", "data:")):
            self.outside.append(request.url)
