"""How soon a click is answered, beside a bare ipywidgets button: python -m benchmarks.panels"""

import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.browser import chromium, jupyterlab
from tests.support.panels import fresh_panel, write_gallery

CLICKS = 40
# The controls to use in turn. One that is not there at the time is passed over.
CONTROLS = {
    "domino": ["[name=turn]"],
    "hand": ["[name=play]"] * 4 + ["[name=reset]"],
    "board": ["[name=fill]", "[name=undo]", "[name=choose]", "[name=lay]"],
    "game": ["[aria-label$=fits]", "[name=lay][aria-disabled=false]"] * 4 + ["[name=reset]"],
    "play_pig": ["[value=y]"] * 3 + ["[value=n]"],
    "pig": ["[value=roll]"] * 3 + ["[value=hold]"],
    "pig_strategy": ["[name=limit]"],
    "domino_player": ["[value='1']", "[value='-1']"],
}
BARE = """import ipywidgets
bare = ipywidgets.Button(description="1")
bare.on_click(lambda b: setattr(b, "description", str(int(b.description) + 1)))
bare"""
TIME_ONE = """(root, selector) => new Promise((done) => {
  const control = root.querySelector(selector);
  if (!control || control.getAttribute("aria-disabled") === "true") return done(null);
  const start = performance.now();
  const watcher = new MutationObserver(() => {
    if (root.getAttribute("aria-busy") === "true") return;
    watcher.disconnect();
    done(performance.now() - start);
  });
  watcher.observe(root, { attributeFilter: ["aria-busy"], childList: true, subtree: true });
  if (control.type !== "range") return control.click();
  control.value = (Number(control.value) + 7) % 49 + 2;
  control.dispatchEvent(new Event("change", { bubbles: true }));
})"""


def times(root, controls):
    taken = [root.evaluate(TIME_ONE, controls[n % len(controls)]) for n in range(CLICKS)]
    return [each for each in taken if each]


if __name__ == "__main__":
    with (
        TemporaryDirectory() as scratch,
        chromium() as browser,
        jupyterlab(Path(scratch), browser) as lab,
    ):
        notebook = lab.open(write_gallery(Path(scratch)))
        # Otherwise the pauses between the computer's moves would be timed too.
        notebook.page.emulate_media(reduced_motion="reduce")
        notebook.run(0)
        notebook.set_text(0, BARE)
        notebook.run(0)
        notebook.output(0).locator("button").wait_for()
        peer = statistics.median(times(notebook.output(0), ["button"]))
        print(f"{'a bare button':<15} median {peer:4.0f} ms")
        for name, controls in CONTROLS.items():
            taken = times(fresh_panel(notebook, name), controls)
            median = statistics.median(taken)
            print(
                f"{name:<15} median {median:4.0f} ms, {median / peer:.1f}x; "
                f"slowest {max(taken):4.0f} ms, {max(taken) / peer:.1f}x"
            )
