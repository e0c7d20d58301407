"""A Jupyter Server that serves the marking page and nothing else: no files, no kernels."""

import logging
import os
import secrets
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote

from jupyter_server.serverapp import ServerApp
from jupyter_server.services.contents.filemanager import AsyncFileContentsManager
from jupyter_server.utils import url_path_join
from traitlets.config import Config

from autograder.folder.course import Course
from autograder.marking.handlers import ADDRESS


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
