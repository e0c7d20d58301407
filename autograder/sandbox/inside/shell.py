"""IPython as Jupyter's kernel sets it up, with its outputs kept in a list in place of a socket."""

import asyncio
import base64
import builtins
import getpass
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import warnings
from contextlib import suppress
from typing import IO, Any, Literal, Self

from IPython.core.async_helpers import get_asyncio_loop
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets import Type
from traitlets.config import Config

from autograder.sandbox.inside.messages import Output
from tabletop.engine.frames import Escape

# What is kept of one cell's printing, and of all a notebook's outputs.
_MOST_LINES, _MOST_CHARACTERS, _MOST_IN_ALL = 1_000, 200_000, 25_000_000
_FRONT_END_MAGICS = ("autosave", "clear", "connect_info", "less", "man", "more", "qtconsole")
_CUT = "\n... Output truncated ...\n"
_INSTALLS = re.compile(r"\s*(\S+ -m |\S+/)?(pip|conda|mamba)3? (-\S+ )*(install|uninstall|update)")
_NOBODY = "input() was called, but nobody is there to type a reply"
_MOST_UNANSWERED = 12
_input = input
_Kind = Literal["stdout", "stderr", "warning"]
_DESCRIPTORS: dict[_Kind, int] = {"stdout": 1, "warning": 2}


class KeptAsking(Escape, EOFError):
    """Ends a loop that takes any error for a wrong reply, and asks again."""


class Outputs:
    def __init__(self) -> None:
        self._room = _MOST_IN_ALL
        self._overheard: dict[_Kind, IO[bytes]] = {}
        self._pid = 0
        self.clear()

    def clear(self) -> None:
        self.kept: list[Output] = []
        self._lines = self._characters = 0

    def overhear(self) -> None:
        """Keep what other processes print too. A program's complaints may be about the sandbox."""
        self._pid = os.getpid()
        for kind, descriptor in _DESCRIPTORS.items():
            self._overheard[kind] = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
            os.dup2(self._overheard[kind].fileno(), descriptor)

    @property
    def is_forked(self) -> bool:
        return self._pid not in (0, os.getpid())

    def catch_up(self) -> None:
        for kind, file in self._overheard.items():
            if file.seek(0, os.SEEK_END):
                file.seek(0)
                printed = file.read(_MOST_CHARACTERS + 1)
                file.truncate(0)
                self._keep(kind, printed.decode(errors="replace"))

    def write(self, kind: _Kind, text: str) -> None:
        if self.is_forked:
            os.write(_DESCRIPTORS.get(kind, 2), text.encode(errors="replace"))
        else:
            self.catch_up()
            self._keep(kind, text)

    def _keep(self, kind: _Kind, text: str) -> None:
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

    def fileno(self) -> int:
        return _DESCRIPTORS.get(self._kind, 2)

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
    unanswered = 0
    loop: asyncio.AbstractEventLoop | None = None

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
        vars(builtins)["input"] = vars(getpass)["getpass"] = self._input

    def become_kernel(self) -> None:
        """Only in a student's own process, since no two may share these."""
        self.outputs.overhear()
        self.loop = get_asyncio_loop()
        sys.argv = ["ipykernel_launcher.py", "-f", "kernel.json"]

    async def run_cell_async(self, *arguments: Any, **options: Any) -> Any:
        """A kernel's loop is running even in a cell with no `await`, which may start a task."""
        before = asyncio._get_running_loop()
        asyncio._set_running_loop(before or self.loop)
        try:
            return await super().run_cell_async(*arguments, **options)
        finally:
            asyncio._set_running_loop(before)

    def _input(self, prompt: object = "", stream: object = None) -> str:
        """A test may have put replies in `sys.stdin`, and code may have a plan for no reply."""
        with suppress(EOFError):
            return _input(prompt)
        self.unanswered += 1
        raise (KeptAsking if self.unanswered > _MOST_UNANSWERED else EOFError)(_NOBODY)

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

    def _format_exception_for_storage(self, *about: Any, **options: Any) -> dict[str, Any]:
        """IPython would colour a traceback for its history, which takes longer than most cells."""
        return {}

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no screen."""

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        return super().enable_matplotlib("inline")

    def system(self, cmd: str) -> None:
        """Through a pipe, since IPython's own way needs a terminal."""
        self.refused, before = cmd[:300], self.refused
        if not _INSTALLS.match(command := self.var_expand(cmd, depth=1)):
            with suppress(PermissionError):
                done = subprocess.run(
                    command,
                    shell=True,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                )
                self.user_ns["_exit_code"] = done.returncode
                self.refused = self.refused if done.returncode else before
                print(done.stdout.decode(errors="replace"), end="")
                return
        print("(This command was not run in grading.)")
