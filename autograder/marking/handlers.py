"""The marking page as an extension of Jupyter Server, which does all the signing in."""

import asyncio
import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import msgspec
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from tornado import web
from traitlets import Unicode
from traitlets.config import Configurable

from autograder.errors import BoneyardError
from autograder.folder.course import Course
from autograder.folder.gradebook import open_gradebook
from autograder.marking.attention import Attend, attention, handed_in
from autograder.marking.desk import Deal, Desk, Look, NewRubric, Save
from tabletop.display.html import environment

ADDRESS = "boneyard/mark"
_STATIC = Path(__file__).with_name("static")
_TYPES = {".js": "text/javascript", ".css": "text/css"}
_TEMPLATES = environment(_STATIC)
_CALLS: dict[str, Any] = {
    "attention": Attend,
    "deal": Deal,
    "save": Save,
    "answers": Look,
    "answer": Look,
    "work": Look,
    "rubric": NewRubric,
}
_POLICY = (
    "default-src 'none'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'; script-src 'self'"
)


class MarkingPage(Configurable):
    course = Unicode("", help="The course folder, if it is not the server's own.").tag(config=True)


@dataclass(frozen=True)
class _FromPage:
    course: str


class Desks:
    """One thread does all the work, so the server stays free to answer."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._thread = folder, ThreadPoolExecutor(1)
        self._desks: dict[str, Desk] = {}

    def course(self, assignment: str) -> Course:
        course = Course.open(self._folder)
        course.require(assignment)
        return course

    async def call(self, assignment: str, name: str, body: bytes) -> Any:
        course = self.course(assignment)
        if msgspec.json.decode(body, type=_FromPage).course != str(course.root):
            raise BoneyardError("This address now serves another course folder.")
        if name == "attention":
            # It reads every hand-in, and no mark should wait for that.
            work, thread = partial(attention, course, assignment), None
        else:
            desk = self._desks.setdefault(assignment, Desk(course, assignment))
            work, thread = getattr(desk, name), self._thread
        asked = msgspec.json.decode(body, type=_CALLS[name])

        def with_gradebook() -> Any:
            with open_gradebook(course) as book:
                return work(book, asked)

        return await asyncio.get_running_loop().run_in_executor(thread, with_gradebook)


class _Handler(JupyterHandler):
    auth_resource = "contents"

    def initialize(self, desks: Desks) -> None:
        self.desks = desks

    def set_default_headers(self) -> None:
        super().set_default_headers()
        self.set_header("Cache-Control", "no-store")

    @property
    def content_security_policy(self) -> str:
        return _POLICY

    def course(self, assignment: str) -> Course:
        try:
            return self.desks.course(assignment)
        except BoneyardError as error:
            raise web.HTTPError(404, "%s", error) from error


class PageHandler(_Handler):
    @web.authenticated
    @authorized
    def get(self, assignment: str) -> None:
        course, nonce = self.course(assignment), secrets.token_hex(16)
        # JupyterHub refuses a module that is asked for without this.
        proof = urlencode({"_xsrf": self.xsrf_token})
        # With a token alone, Jupyter makes up a name.
        hub_user = self.current_user.username if hasattr(self.current_user, "hub_user") else ""
        page = _TEMPLATES.get_template("marking.html").render(
            assignment=assignment,
            course=course.root,
            nonce=nonce,
            xsrf=self.xsrf_token.decode(),
            modules={f"./{path.name}": f"./{path.name}?{proof}" for path in _STATIC.glob("*.js")},
            hub_user=hub_user,
        )
        self.set_header("Content-Security-Policy", f"{_POLICY} 'nonce-{nonce}'")
        self.finish(page)


class StaticHandler(_Handler):
    @web.authenticated
    @authorized
    def get(self, _assignment: str, name: str) -> None:
        if not (path := _STATIC / name).is_file():
            raise web.HTTPError(404)
        self.set_header("Content-Type", f"{_TYPES[path.suffix]}; charset=utf-8")
        self.finish(path.read_bytes())


class CallHandler(_Handler):
    @web.authenticated
    @authorized
    async def post(self, assignment: str, name: str) -> None:
        try:
            answer = await self.desks.call(assignment, name, self.request.body)
        except (BoneyardError, OSError, msgspec.DecodeError) as error:
            self.set_status(400 if isinstance(error, msgspec.DecodeError) else 409)
            answer = {"error": str(error)}
        self.set_header("Content-Type", "application/json")
        self.finish(msgspec.json.encode(answer))


class FileHandler(_Handler):
    @web.authenticated
    @authorized
    def get(self, assignment: str) -> None:
        """Always as a download, so that nothing in it runs as this page."""
        course, student = self.course(assignment), self.get_argument("student", strip=False)
        known = student in course.students_with_work(assignment)
        files = handed_in(course, assignment, student) if known else {}
        if not (path := files.get(name := self.get_argument("name", strip=False))):
            raise web.HTTPError(404)
        self.set_header("Content-Type", "application/octet-stream")
        self.set_attachment_header(name.rpartition("/")[2])
        self.finish(path.read_bytes())


def _load_jupyter_server_extension(server: ServerApp) -> None:
    folder = Path(server.root_dir, Path(MarkingPage(parent=server).course).expanduser())
    page, desks = url_path_join(server.base_url, ADDRESS, "([^/]+)"), {"desks": Desks(folder)}
    server.web_app.add_handlers(
        ".*$",
        [
            (page, web.RedirectHandler, {"url": "{0}/", "permanent": False}),
            (f"{page}/", PageHandler, desks),
            (rf"{page}/([\w-]+\.(?:js|css))", StaticHandler, desks),
            (f"{page}/api/({'|'.join(_CALLS)})", CallHandler, desks),
            (f"{page}/file", FileHandler, desks),
        ],
    )
