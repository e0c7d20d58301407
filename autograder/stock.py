"""What a course's nbgrader_config.py calls, so that stock nbgrader works with Boneyard there.

It sets nbgrader's own extension points. The three patches here are all that Boneyard has: each
is for a fault with no such point, and is made only in a process that has read that course's
settings.
"""

import glob
import os
import sys
from importlib import import_module
from pathlib import Path
from traceback import walk_stack
from types import SimpleNamespace
from typing import Any

from traitlets.config import Config

_EXPORTERS = {
    "GenerateAssignment": "Notebooks",
    "Autograde": "Notebooks",
    "GenerateFeedback": "Pages",
}
_APP = "nbgrader.apps.baseapp"


def connect(config: Config) -> None:
    """Formgrader's three buttons, and the commands behind them, then go through Boneyard."""
    for converter, exporter in _EXPORTERS.items():
        config[converter].setdefault("exporter_class", f"autograder.takeover.{exporter}")
    config.GenerateFeedback.preprocessors.append("autograder.takeover.HideTests")
    _check_before_converting()
    folders = f"{Path.cwd()}{config.CourseDirectory.get('root', '')}"
    if _APP in sys.modules and any(sign in folders for sign in "[*?"):
        _allow_brackets()
    if formgrader := sys.modules.get("nbgrader.server_extensions.formgrader.base"):
        _show_marks_as_they_are(formgrader.BaseHandler)


def _check_before_converting() -> None:
    """nbgrader goes on without settings that fail, and stops if no hand-in has a loose notebook."""
    converter = _APP in sys.modules and sys.modules["nbgrader.converters.base"].BaseConverter
    if not converter or (find := converter.init_notebooks).__module__ == __name__:
        return

    def init_notebooks(self: Any) -> None:
        if "exporter_class" not in self.config.GenerateFeedback:
            import_module("autograder.takeover").require_settings(self)
        try:
            find(self)
        except sys.modules[converter.__module__].NbGraderException:
            has_work = getattr(self.exporter_class, "has_work_for", None)
            if not (has_work and has_work(self)):
                raise

    converter.init_notebooks = init_notebooks


def _allow_brackets() -> None:
    """nbgrader takes a path for a pattern, so in `CS101 [2026]` it finds and ignores nothing."""

    def literally(pattern: str, recursive: bool = False) -> list[str]:
        folder = pattern
        while folder and not Path(folder).is_dir():
            folder = folder.rpartition(os.sep)[0]
        return glob.glob(glob.escape(folder) + pattern[len(folder) :], recursive=recursive)  # noqa: PTH207

    for name, module in list(sys.modules.items()):
        if name.startswith("nbgrader.") and vars(module).get("glob") is glob:
            vars(module)["glob"] = SimpleNamespace(**vars(glob) | {"glob": literally})


def _show_marks_as_they_are(handler: Any) -> None:
    """Formgrader keeps one session for life, and so shows rows as it first read them."""
    if (opened := handler.gradebook.fget).__module__ == __name__:
        return

    def gradebook(self: Any) -> Any:
        book = opened(self)
        if not vars(self).get("has_fresh_rows"):
            book.db.expire_all()
            self.has_fresh_rows = True
        return book

    handler.gradebook = property(gradebook)


# Settings that import this may fail before they come to `connect`.
if any(f.f_code.co_filename.endswith("nbgrader_config.py") for f, _ in walk_stack(sys._getframe())):
    _check_before_converting()
