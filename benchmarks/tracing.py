"""One step of a trace, beside a bare ipywidgets button: python -m benchmarks.tracing"""

import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.panels import BARE, CLICKS, times
from tests.support.answers import MODELS
from tests.support.browser import chromium, jupyterlab
from tests.support.panels import write_gallery

TRACES = {
    "one tile": "d = domino((1, 3))\n" + "d.invert()\n" * CLICKS,
    # The largest picture that the lessons give: all 28 tiles, in four hands.
    "a whole deal": "g = game(hands, trace=False)\ng.legal_moves()\ng.over",
}
NEXT = ".by-controls button + button"

if __name__ == "__main__":
    with (
        TemporaryDirectory() as scratch,
        chromium() as browser,
        jupyterlab(Path(scratch), browser) as lab,
    ):
        notebook = lab.open(write_gallery(Path(scratch)))
        notebook.execute("\n".join(MODELS[name] for name in ("domino", "hand", "board", "game")))
        notebook.execute("from tabletop import watch\nhands = game.deal(4, 1)")

        def timed(code, control):
            notebook.set_text(0, code)
            notebook.run(0)
            notebook.output(0).locator(control).wait_for()
            return times(notebook.output(0), [control])

        peer = statistics.median(timed(BARE, "button"))
        print(f"{'a bare button':<15} median {peer:4.0f} ms")
        for name, code in TRACES.items():
            median = statistics.median(taken := timed(f"watch({code!r})", NEXT))
            print(
                f"{name:<15} median {median:4.0f} ms, {median / peer:.1f}x; "
                f"slowest {max(taken):4.0f} ms"
            )
