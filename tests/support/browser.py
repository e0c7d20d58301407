"""Drives real JupyterLab in Chromium.

with chromium() as browser, jupyterlab(folder, browser) as lab:
    lesson = lab.open("01-domino.ipynb")
    lesson.set_text("domino", answer)
    lesson.run("setup", "domino")
    lesson.save()

A cell is named by its index, its nbgrader id, or a piece of its text.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import pytest
from playwright.sync_api import Browser, Locator, Page, Route, expect, sync_playwright

PATIENCE_SECONDS = 120
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# Imitating one takes more of the processor than drawing without.
_NO_GRAPHICS_CARD = ["--disable-gpu", "--disable-software-rasterizer"]
_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    # Every cell stays in the page, wherever it is scrolled to.
    "notebook-extension/tracker": {"windowingMode": "none"},
}
HELPERS = Path(__file__).with_name("notebook.js")


def chromium_path() -> str:
    """The program in BONEYARD_CHROMIUM or on PATH. Without one, the test is skipped."""
    chosen = os.environ.get("BONEYARD_CHROMIUM")
    if found := next(filter(None, map(shutil.which, [chosen] if chosen else _PROGRAMS)), None):
        return found
    pytest.skip("Chromium was not found: install it, or set BONEYARD_CHROMIUM to its path")


@contextmanager
def chromium() -> Iterator[Browser]:
    """A headless browser that can reach loopback alone. One can be open at a time."""
    program = chromium_path()
    expect.set_options(timeout=PATIENCE_SECONDS * 250)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_OFFLINE + _NO_GRAPHICS_CARD)


@dataclass
class Notebook:
    """The notebook that is open in `page`."""

    page: Page

    def cell(self, name: int | str) -> Locator:
        return self.page.locator(".jp-Notebook:visible .jp-Cell").nth(self._call("index", name))

    def output(self, name: int | str) -> Locator:
        return self.cell(name).locator(".jp-OutputArea").first

    def set_text(self, name: int | str, text: str) -> None:
        self._call("setText", name, text)

    def run(self, *names: int | str) -> None:
        """Run each cell as Ctrl-Enter does, and wait for it."""
        for name in names:
            self._call("run", name)

    def start(self, name: int | str) -> None:
        """Run a cell, and wait only until Python is busy."""
        self.page.evaluate("(name) => void notebook.run(name)", name)
        self.page.wait_for_function("notebook.kernel.status === 'busy'")

    def execute(self, code: str) -> None:
        """Run code that is in no cell."""
        self._call("execute", code)

    def errors(self, name: int | str) -> list[str]:
        return self._call("errors", name)

    def close(self, keep_python: bool = False) -> None:
        self._call("close", keep_python)

    def command(self, command: str, **arguments: object) -> None:
        """Run one of JupyterLab's commands, such as `notebook:run-all-cells`."""
        self._call("command", command, arguments)

    def save(self) -> None:
        self._call("save")

    def set_theme(self, theme: str) -> None:
        """`theme` is "Light" or "Dark"."""
        name = f"JupyterLab {theme}"
        if self.page.locator("body").get_attribute("data-jp-theme-name") != name:
            self.command("apputils:change-theme", theme=name)
            self.page.wait_for_selector(f'body[data-jp-theme-name="{name}"]', state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def screenshot(self, path: Path, of: Locator | None = None) -> None:
        (of or self.page).screenshot(path=path, animations="disabled")

    def _call(self, helper: str, *arguments: object):
        return self.page.evaluate(f"(all) => notebook.{helper}(...all)", list(arguments))


@dataclass
class Lab:
    """A running server. `outside` lists what its pages asked of any other address."""

    browser: Browser
    url: str
    token: str
    outside: list[str] = field(default_factory=list)

    def open(self, path: str, width: int = 1100, height: int = 900) -> Notebook:
        """Open a notebook, by its path in the server's folder, and wait for its kernel."""
        size = {"width": width, "height": height}
        page = self.browser.new_page(viewport=size)
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.route(lambda address: not address.startswith(self.url), self._refuse)
        page.add_init_script(path=HELPERS)
        workspace = f"lab/workspaces/{secrets.token_hex(4)}"
        page.goto(f"{self.url}{workspace}/tree/{quote(path)}?token={self.token}")
        page.wait_for_function("notebook.isReady()", polling=100)
        page.evaluate("notebook.settle()")
        page.wait_for_selector("#jupyterlab-splash", state="detached")
        return Notebook(page)

    def _refuse(self, route: Route) -> None:
        self.outside.append(route.request.url)
        route.abort()


@contextmanager
def jupyterlab(folder: Path, browser: Browser) -> Iterator[Lab]:
    """JupyterLab on a free loopback port, serving `folder`, with settings of its own."""
    with TemporaryDirectory() as scratch:
        home, token = Path(scratch), secrets.token_hex(16)
        server = _start(folder, home, token)
        try:
            yield Lab(browser, _address(server, home), token)
        finally:
            for context in browser.contexts:
                context.close()
            server.terminate()
            try:
                server.wait(30)
            except subprocess.TimeoutExpired:
                server.kill()


def _start(folder: Path, home: Path, token: str) -> subprocess.Popen[bytes]:
    for name, values in _SETTINGS.items():
        path = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values), encoding="utf-8")
    environment = os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]),
        "IPYTHONDIR": str(home / "ipython"),
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTER_TOKEN": token,
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
    }
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", "--port=0", "--LabApp.expose_app_in_browser=True"),
        "--LabApp.extension_manager=readonly",
        "--LanguageServerManager.autodetect=False",
    ]
    with (home / "log").open("wb") as log:
        return subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)


def _address(server: subprocess.Popen[bytes], home: Path) -> str:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        # The server says that it is running a moment before it has written this file.
        for info in home.glob("runtime/jpserver-*.json"):
            with suppress(ValueError):
                return f"http://127.0.0.1:{json.loads(info.read_bytes())['port']}/"
        time.sleep(0.1)
    log = (home / "log").read_text(encoding="utf-8", errors="replace")
    raise RuntimeError(f"JupyterLab did not start:\n{log}")
