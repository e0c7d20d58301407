"""The marking page as an extension of Jupyter Server, and a server that has nothing else."""

import asyncio
import logging
import os
import secrets
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import msgspec
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.services.contents.filemanager import AsyncFileContentsManager
from jupyter_server.utils import url_path_join
from tornado import web
from traitlets import Unicode
from traitlets.config import Config, Configurable

from autograder.course.files import state_of
from autograder.course.folder import Course
from autograder.errors import BoneyardError
from autograder.ledger.opening import open_course
from autograder.marking.desk import Attend, Deal, Desk, Look, NewRubric, Save
from autograder.reports.html import TEMPLATES
from tabletop.display.html import environment

ADDRESS = "boneyard/mark"
_STATIC = Path(__file__).with_name("static")
_TYPES = {".js": "text/javascript", ".css": "text/css"}
_TEMPLATES = environment(_STATIC, TEMPLATES)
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
    "default-src 'none'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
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
        self._desks: dict[str, tuple[str, Desk]] = {}

    def course(self, assignment: str) -> Course:
        course = open_course(self._folder)
        course.require(assignment)
        return course

    async def call(self, assignment: str, name: str, body: bytes) -> Any:
        course = self.course(assignment)
        if msgspec.json.decode(body, type=_FromPage).course != str(course.root):
            raise BoneyardError("This address now serves another course folder.")
        asked = msgspec.json.decode(body, type=_CALLS[name])
        return await self.at_desk(course, assignment, lambda desk: getattr(desk, name)(asked))

    async def at_desk(self, course: Course, assignment: str, work: Callable[[Desk], Any]) -> Any:
        def done() -> Any:
            # A desk whose work failed is not kept, since it may hold facts that were not stored.
            (was, desk), now = (
                self._desks.pop(assignment, ("", None)),
                state_of(course.settings_file),
            )
            desk = desk if desk and was == now else Desk(course, assignment)
            answer = work(desk)
            self._desks[assignment] = now, desk
            return answer

        return await asyncio.get_running_loop().run_in_executor(self._thread, done)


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
        ours = (f"{kind}-src 'self' 'nonce-{nonce}'" for kind in ("style", "script"))
        self.set_header("Content-Security-Policy", "; ".join([_POLICY, *ours]))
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
    async def get(self, assignment: str) -> None:
        """Always as a download, so that nothing in it runs as this page."""
        student, name = (self.get_argument(each, strip=False) for each in ("student", "name"))
        course = self.course(assignment)
        content = await self.desks.at_desk(
            course, assignment, lambda desk: desk.file(student, name)
        )
        if content is None:
            raise web.HTTPError(404)
        self.set_header("Content-Type", "application/octet-stream")
        self.set_attachment_header(name.rpartition("/")[2])
        self.finish(content)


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


class _NoFiles(AsyncFileContentsManager):
    def get_extra_handlers(self) -> list[Any]:
        return []


class MarkingServer(ServerApp):
    default_services = ("auth", "security")  # type: ignore[assignment]

    def load_config_file(self, *_: object, **__: object) -> None:
        """Settings that were meant for JupyterLab could drop the token, or leave loopback."""

    def _handle_sigint(self, number: object, frame: object) -> None:
        """Every mark is saved already, so there is nothing to confirm."""
        self._signal_stop(number, frame)


def serve(
    course: Course, assignment: str, announce: Callable[[str], None], settings: Mapping[str, object]
) -> None:
    """Until it is stopped. `settings` are those of Jupyter's ServerApp."""
    config = Config()
    config.ServerApp.update(
        settings,
        root_dir=str(course.root),
        default_url=f"/{ADDRESS}/{quote(assignment)}/",
        contents_manager_class=_NoFiles,
        allow_root=True,
        log_level=logging.ERROR,
        jpserver_extensions={"autograder.marking": True},
        reraise_server_extension_failures=True,
    )
    config.IdentityProvider.token = os.environ.get("JUPYTER_TOKEN") or secrets.token_hex(24)
    server = MarkingServer.instance(config=config)
    server.initialize([], find_extensions=False)
    page = url_path_join(server.connection_url, ADDRESS, quote(assignment), "/")
    server.io_loop.add_callback(announce, f"{page}?token={quote(server.identity_provider.token)}")
    server.start()
