"""Makes endless recursion in the browser a RecursionError, and not the end of Python.

Python watches a stack of its own, of which Pyodide gives it far more than the browser can follow.
A plain function's calls use none of it, so they may still go 1,000 deep.
"""

import builtins
from importlib import import_module
from typing import Any

# Python keeps 16 kB of it back. Chromium gives out once about 170 kB is in use.
_BYTES = 112_000


def limit_stack() -> None:
    wasm = import_module("pyodide_js")._module
    thread, plain_import = wasm._PyThreadState_Get(), builtins.__import__
    lowest = wasm._emscripten_stack_get_base() - _BYTES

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
        wasm._PyUnstable_ThreadState_SetStackProtection(thread, lowest, _BYTES)
        builtins.__import__ = unlimited_import

    limit()
