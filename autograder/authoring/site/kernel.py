"""Runs in the browser whenever its Python starts. The site holds it as `boneyard_kernel`."""

import builtins
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from itertools import groupby
from typing import Any

# extension/saving.js holds this lock while any edit, in any tab, is not yet saved.
_UNSAVED = "boneyard-unsaved"
_PATIENCE_MS = 10_000
# After a crash no Python can run, so this is JavaScript. extension/plugin.js offers a restart.
_TELL_OF_CRASH = "() => new BroadcastChannel('boneyard-crash').postMessage(null)"
# Each write is a message to the page. A flood of them would freeze it, and its Restart button.
_WRITES_SENT_AT_ONCE = 200
_MOST_WRITES = 40_000


class TooMuchOutput(KeyboardInterrupt):
    def _render_traceback_(self) -> list[str]:
        return ["This cell was stopped, since it kept on printing. Has it a loop that never ends?"]


class BatchedOutput:
    """Sends heavy printing to the page in batches, and stops printing that has no end."""

    def __init__(self, send: Callable[[Any, str], object]) -> None:
        self._send = send
        self._waiting: list[tuple[Any, str]] = []
        self._writes, self._sent_at = 0, 0.0

    def write(self, stream: Any, text: str) -> int:
        self._writes += 1
        self._waiting.append((stream, text))
        if self._writes > _MOST_WRITES:
            self.pause()
            raise TooMuchOutput
        if self._writes <= _WRITES_SENT_AT_ONCE or time.monotonic() > self._sent_at + 0.5:
            self._flush()
        return len(text)

    def pause(self) -> None:
        """The cell has ended or is asking for input, so the count begins again."""
        self._flush()
        self._writes = 0

    def _flush(self) -> None:
        waiting, self._waiting, self._sent_at = self._waiting, [], time.monotonic()
        for stream, writes in groupby(waiting, key=lambda each: each[0]):
            self._send(stream, "".join(text for _, text in writes))


def adapt(shell: Any) -> None:
    """Have each cell wait until the work is saved, and print through `BatchedOutput`."""
    import js
    from pyodide_kernel.display import LiteStream

    from tabletop.engine.stack import limit_stack

    limit_stack()
    import_module("pyodide_js")._api.on_fatal = js.eval(_TELL_OF_CRASH)
    run, output = shell.kernel.run, BatchedOutput(LiteStream.write)

    async def run_once_saved(code: str) -> Any:
        # pack() reads this.
        os.environ["BONEYARD_ALL_SAVED"] = "yes" if await _all_is_saved() else ""
        # The kernel sets `input` anew for each cell.
        ask = builtins.input

        def input(prompt: object = "") -> str:
            output.pause()
            return ask(str(prompt))

        builtins.input = input
        try:
            return await run(code)
        finally:
            output.pause()

    shell.kernel.run = run_once_saved
    LiteStream.write = lambda stream, text: output.write(stream, text)
    # Compiled copies of a student's helpers would clutter their files.
    sys.dont_write_bytecode = True


async def _all_is_saved() -> bool:
    import js

    # A save that hangs, or a browser with no locks, must not stop the cell.
    with suppress(Exception):
        options = js.Object.new()
        options.signal = js.AbortSignal.timeout(_PATIENCE_MS)
        await js.navigator.locks.request(_UNSAVED, options, js.Boolean)
        return True
    return False
