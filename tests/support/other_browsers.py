"""A `Visitor` in the system's own Firefox or WebKit, which Playwright cannot drive."""

import os
import shutil
import subprocess
from base64 import b64decode
from contextlib import contextmanager

import pytest

from tests.support.browser import HELPERS, PATIENCE_SECONDS
from tests.support.site import NO_ANIMATION, Visitor

_ENTER = "\ue007"
_EVALUATE = """const [source, argument, done] = arguments;
(async () => {
  const value = (0, eval)(source);
  return typeof value === "function" ? value(argument) : value;
})().then((value) => done({ value }), (error) => done({ error: `${error}` }));"""
_FIND = """return [...document.querySelectorAll(arguments[0])].find(
  (each) => each.checkVisibility() && each.textContent.includes(arguments[1]));"""
# WebDriver cannot reach a browser's own dialogs for files, so the page keeps what it asks for.
_KEEP_FILES = """HTMLAnchorElement.prototype.click = async function () {
  const reader = new FileReader();
  reader.onload = () => (window.offered = [this.download, reader.result]);
  reader.readAsDataURL(await (await fetch(this.href)).blob());
};
HTMLInputElement.prototype.click = function () {
  document.body.append(Object.assign(this, { id: "chooser" }));
};"""


class DriverPage:
    """As much of Playwright's `Page` as `Visitor` and `Notebook` use to run scripts."""

    def __init__(self, driver):
        self.driver = driver
        driver.set_script_timeout(4 * PATIENCE_SECONDS)
        driver.set_window_size(1280, 900)

    def goto(self, url):
        # The site's first page only sends the browser on, which would lose the scripts.
        self.driver.get(f"{url}lab/index.html" if url.endswith("/") else url)
        for script in (HELPERS.read_text(encoding="utf-8"), NO_ANIMATION, _KEEP_FILES):
            self.driver.execute_script(script)

    def evaluate(self, source, argument=None):
        reply = self.driver.execute_async_script(_EVALUATE, source, argument)
        assert "error" not in reply, reply["error"]
        return reply.get("value")

    def wait_for_function(self, source, arg=None, polling=100):
        return self.until(lambda: self.evaluate(source, arg))

    def until(self, condition):
        from selenium.common import ElementClickInterceptedException
        from selenium.webdriver.support.wait import WebDriverWait

        wait = WebDriverWait(
            self.driver, 4 * PATIENCE_SECONDS, 0.2, [ElementClickInterceptedException]
        )
        return wait.until(lambda driver: condition())

    def find(self, selector, text=""):
        return self.until(lambda: self.driver.execute_script(_FIND, selector, text))


class DriverVisitor(Visitor):
    def __init__(self, driver, url):
        self.page, self.url = DriverPage(driver), url

    def click(self, selector, text=""):
        self.page.until(lambda: self.page.find(selector, text).click() or True)

    def enter(self, selector, text):
        self.page.find(selector).send_keys(text + _ENTER)

    def download(self, act, folder):
        act()
        name, address = self.page.wait_for_function("window.offered")
        (folder / name).write_bytes(b64decode(address.partition("base64,")[2]))
        return folder / name

    def choose(self, button, file):
        self.click("button", button)
        self.page.find("#chooser").send_keys(str(file))


@contextmanager
def visitor_in(program, url):
    with {"Firefox": _firefox, "WebKit": _webkit}[program]() as driver:
        yield DriverVisitor(driver, url)


def _path_of(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(
        f"{names[0]} was not found: install it, and put it on PATH"
    )


def _firefox():
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location = _path_of("firefox-esr", "firefox")
    options.add_argument("-headless")
    # It can reach loopback alone.
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    return webdriver.Firefox(options, webdriver.FirefoxService(_path_of("geckodriver")))


@contextmanager
def _webkit():
    from selenium import webdriver

    program = _path_of("WebKitWebDriver")
    command = [_path_of("Xvfb"), "-displayfd", "1", "-screen", "0", "1280x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as screen:
        try:
            settings = {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            settings["WEBKIT_DISABLE_COMPOSITING_MODE"] = "1"
            service = webdriver.WebKitGTKService(program, env=os.environ | settings)
            with webdriver.WebKitGTK(service=service) as driver:
                yield driver
        finally:
            screen.terminate()
