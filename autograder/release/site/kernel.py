"""Runs in the browser whenever its Python starts. The site holds it as `boneyard_kernel`."""

import os
import sys
from contextlib import suppress
from typing import Any

# extension/saving.js holds this lock while any edit, in any tab, is not yet saved.
_UNSAVED = "boneyard-unsaved"
_PATIENCE_MS = 5000
# Printing in an endless loop would freeze the page, with its Restart button.
_MOST_WRITES = 20_000


class TooMuchOutput(KeyboardInterrupt):
    def _render_traceback_(self) -> list[str]:
        return ["This cell was stopped, since it kept on printing. Has it a loop that never ends?"]


def adapt(shell: Any) -> None:
    """Have each cell wait until the work is saved, and stop one that prints without end."""
    from pyodide_kernel.display import LiteStream

    run, write, writes = shell.kernel.run, LiteStream.write, 0

    async def run_once_saved(code: str) -> Any:
        nonlocal writes
        writes = 0
        # pack() reads this.
        os.environ["BONEYARD_ALL_SAVED"] = "yes" if await _all_is_saved() else ""
        return await run(code)

    def write_counted(stream: Any, text: str) -> Any:
        nonlocal writes
        writes += 1
        if writes > _MOST_WRITES:
            writes = 0
            raise TooMuchOutput
        return write(stream, text)

    shell.kernel.run, LiteStream.write = run_once_saved, write_counted
    # Compiled copies of a student's helpers would clutter their files.
    sys.dont_write_bytecode = True


async def _all_is_saved() -> bool:
    import js

    options = js.Object.new()
    # A save that hangs, or a browser with no locks, must not stop the cell.
    with suppress(Exception):
        options.signal = js.AbortSignal.timeout(_PATIENCE_MS)
        await js.navigator.locks.request(_UNSAVED, options, js.Boolean)
        return True
    return False
