"""Sets a trace as HTML that holds all its steps, so that stepping needs no Python."""

import linecache
from collections.abc import Sequence

from tabletop.display.html import render
from tabletop.drawing import pairs_in, tiles_svg
from tabletop.tracing.recording import Step


def trace_html(steps: Sequence[Step], opens_at: int | None = None, why: str = "") -> str:
    """With `opens_at`, the trace waits behind a button."""
    files = list(dict.fromkeys(call[0] for step in steps for call in step.calls))
    tiles = {box.tile: None for step in steps for box in step.changed.values() if box.tile}
    trace = {
        "sources": ["".join(linecache.getlines(file)).rstrip().split("\n") for file in files],
        "tiles": {ends: tiles_svg(pairs_in(f"[{ends}]")) for ends in tiles},
        "steps": [
            [x.event, x.said, [(files.index(file), *lines) for file, *lines in x.calls], *x[3:6]]
            for x in steps
        ],
        "opensAt": opens_at,
        "why": why,
    }
    return render("trace.html", trace=trace)
