"""IPython as Jupyter's kernel sets it up, with its outputs kept in a list in place of a socket."""

import base64
import io
import json
import os
import subprocess
import sys
import warnings
from contextlib import suppress
from typing import Any, Literal, Self

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets import Type
from traitlets.config import Config

from autograder.sandbox.inside.messages import Output

# What is kept of one cell's printing, and of all a notebook's outputs.
_MOST_LINES, _MOST_CHARACTERS, _MOST_IN_ALL = 1_000, 200_000, 25_000_000
_FRONT_END_MAGICS = ("autosave", "clear", "connect_info", "less", "man", "more", "qtconsole")
_CUT = "\n... Output truncated ...\n"


class Outputs:
    def __init__(self) -> None:
        self._room = _MOST_IN_ALL
        self.clear()

    def clear(self) -> None:
        self.kept: list[Output] = []
        self._lines = self._characters = 0

    def write(self, kind: Literal["stdout", "stderr", "warning"], text: str) -> None:
        if self._lines > _MOST_LINES or self._characters > _MOST_CHARACTERS:
            # Anything on stderr decides a test's mark, so its first words are always kept.
            if kind != "stderr" or any(each.kind == kind for each in self.kept):
                return
            text = text[:200]
        self._lines += text.count("\n")
        self._characters += len(text)
        if self._lines > _MOST_LINES or self._characters > _MOST_CHARACTERS:
            text = "\n".join(text[:_MOST_CHARACTERS].split("\n")[:_MOST_LINES]) + _CUT
        if self.kept and self.kept[-1].kind == kind:
            self.kept[-1].text += text
        else:
            self.kept.append(Output(kind, text))

    def show(self, kind: Literal["display_data", "execute_result"], data: Any, about: Any) -> None:
        encoded = json.dumps([data, about or {}], default=_as_text, skipkeys=True)
        if len(encoded) <= self._room:
            self._room -= len(encoded)
            self.kept.append(Output(kind, "", *json.loads(encoded, parse_constant=str)))
        elif kind == "execute_result":
            self.kept.append(Output(kind, "", {"text/plain": data.get("text/plain", "")[:200]}))
        else:
            self.write("stdout", _CUT)


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, outputs: Outputs, kind: Literal["stdout", "stderr"]) -> None:
        self._outputs, self._kind = outputs, kind

    def write(self, text: str) -> int:
        if text:
            self._outputs.write(self._kind, str.__str__(text))
        return len(text)

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """Stay open: later cells print here too."""


class _Results(DisplayHook):
    def write_output_prompt(self) -> None:
        """A notebook draws its own."""

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        ZMQInteractiveShell.outputs.show("execute_result", format_dict, md_dict)

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Displays(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *more: Any, **options: Any) -> None:
        ZMQInteractiveShell.outputs.show("display_data", data, metadata)

    def clear_output(self, wait: bool = False) -> None:
        ZMQInteractiveShell.outputs.clear()


class ZMQInteractiveShell(InteractiveShell):
    """Libraries tell a notebook from a terminal by this name, by `kernel` and by IPKernelApp."""

    kernel = None
    displayhook_class = Type(_Results)
    display_pub_class = Type(_Displays)
    outputs = Outputs()
    hides_tracebacks = False
    refused = ""

    @classmethod
    def make(cls, home: str) -> Self:
        os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
        config = Config({"HistoryManager": {"enabled": False}, "IPKernelApp": {}})
        shell: Self = cls.instance(config=config, ipython_dir=home)
        # Jupyter's would end the kernel.
        shell.user_ns.update(exit=sys.exit, quit=sys.exit)
        for name in _FRONT_END_MAGICS:
            shell.register_magic_function(lambda line: None, "line", name)
        return shell

    def capture(self) -> None:
        sys.stdout, sys.stderr = _Stream(self.outputs, "stdout"), _Stream(self.outputs, "stderr")
        sys.stdin = io.StringIO()
        warnings.showwarning = self._show_warning

    def _show_warning(self, *about: Any, **options: Any) -> None:
        self.outputs.write("warning", warnings.formatwarning(*about[:4]))

    def showtraceback(self, *arguments: Any, **options: Any) -> None:
        if self.hides_tracebacks:
            self.outputs.kept.append(Output("error"))
        else:
            super().showtraceback(*arguments, **options)

    def _showtraceback(self, etype: Any, evalue: Any, stb: list[str]) -> None:
        text = "" if self.hides_tracebacks else "\n".join(stb)[-_MOST_CHARACTERS:]
        self.outputs.kept.append(Output("error", text))

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no screen."""

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        return super().enable_matplotlib("inline")

    def system(self, cmd: str) -> None:
        """Through a pipe, since IPython's own way needs a terminal."""
        with suppress(PermissionError):
            done = subprocess.run(
                self.var_expand(cmd, depth=1),
                shell=True,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            self.user_ns["_exit_code"] = done.returncode
            print(done.stdout.decode(errors="replace"), end="")
            return
        self.refused = cmd[:300]
        print("(This command was not run in grading.)")
