"""Makes endless recursion in the browser a RecursionError, and not the end of Python.

Python watches a stack of its own, of which Pyodide gives it far more than the browser can follow.
A plain function's calls use none of it, so they may still go 1,000 deep.
"""

import builtins
from importlib import import_module
from typing import Any

# How many more calls the browser's stack has room for.
_ROOM = "() => { let n = 0; const go = () => { n++; go(); }; try { go(); } catch {} return n; }"
# Other ways to recurse take up to a sixth more than the one that is measured.
_SAFE_SHARE = 0.7
_MOST = 160_000
# Python raises its error this far from the end.
_KEPT_BACK = 16_384
# A try is spoilt whenever the browser compiles `_ROOM` anew, so the middle one is taken.
_TRIES = 7


def limit_stack() -> None:
    wasm, run_js = import_module("pyodide_js")._module, import_module("pyodide.code").run_js
    # A call from JavaScript is on the browser's main stack, which a task may not be.
    followed = run_js("(measure) => measure()")(lambda: _bytes_followed(wasm, run_js(_ROOM)))
    size = int(min(followed, _MOST) * _SAFE_SHARE) + _KEPT_BACK
    lowest = wasm._emscripten_stack_get_base() - size
    thread, plain_import = wasm._PyThreadState_Get(), builtins.__import__

    def unlimited_import(*args: Any, **options: Any) -> Any:
        """A large library needs more, and takes little of the browser's stack for it."""
        __tracebackhide__ = True
        builtins.__import__ = plain_import
        wasm._PyUnstable_ThreadState_ResetStackProtection(thread)
        try:
            return plain_import(*args, **options)
        finally:
            limit()

    def limit() -> None:
        wasm._PyUnstable_ThreadState_SetStackProtection(thread, lowest, size)
        builtins.__import__ = unlimited_import

    limit()


def _bytes_followed(wasm: Any, room: Any) -> float:
    """How much of Python's stack is in use when the browser's gives out: 50 to 180 kB."""

    class Descent(int):
        def __eq__(self, other: object) -> bool:
            if not self:
                marks.append((room(), wasm.stackSave()))
            return not self or other in [Descent(self - 1)]

    marks: list[tuple[int, int]] = []
    for depth in (0, 20) * _TRIES:
        Descent(depth).__eq__(None)
    pairs = zip(marks[::2], marks[1::2], strict=True)
    found = [(top - low) * calls / max(1, calls - left) for (calls, top), (left, low) in pairs]
    return sorted(found)[_TRIES // 2]
