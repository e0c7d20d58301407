"""Runs a student's function for `rehearse` or `match`, and tells of an accident in a few lines."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tabletop.engine.frames import students_line
from tabletop.engine.guard import Guard, Stopped

Run = Callable[[Callable[[], Any]], Any]

_MOST_LINES = 12
_MOST_PRINTED = 5_000


@contextmanager
def attending(function: object, so_far: Callable[[], list[str]]) -> Iterator[Run]:
    """Gives `run`, which makes one call of the student's `function` and stops it if it hangs.

    An error keeps its type, but a notebook shows it as the lines of `so_far` and the student's
    own line, with none of the kit's frames. Inside a check this adds nothing.
    """
    if Guard.active is not None:
        yield lambda call: call()
        return
    guard = Guard([getattr(function, "__globals__", {})])
    printed = ""

    def run(call: Callable[[], Any]) -> Any:
        nonlocal printed
        guard.begin_batch()
        try:
            return guard.run(call)
        finally:
            printed += guard.output.take()[: _MOST_PRINTED + 1 - len(printed)]

    try:
        with guard:
            yield run
    except (Exception, Stopped) as error:
        report = [*_last(so_far()), *_accident(error)]
        vars(error)["_render_traceback_"] = lambda: report
        raise
    finally:
        more = "\n(The rest of what was printed is left out.)\n"
        print(printed[:_MOST_PRINTED], end=more if len(printed) > _MOST_PRINTED else "")


def _last(lines: list[str]) -> list[str]:
    left_out = ["…"] if len(lines) > _MOST_LINES else []
    return [*left_out, *(line[:300] for line in lines[-_MOST_LINES:])]


def _accident(error: BaseException) -> list[str]:
    line, number, function = students_line(error)
    kind = "Stopped" if isinstance(error, Stopped) else type(error).__name__
    place = [f"This was at line {number} of your cell, in {function}:", f"    {line}"]
    return [f"{kind}: {error}", *(place if line else [])]
