"""A notebook with every model answer and every panel, and ways to play them."""

import nbformat
from playwright.sync_api import expect

from tests.support.answers import EXERCISES, MODELS

# Each panel's name, and the start of the call that shows it.
PANELS = {name: f'panel("{name}"' for name in EXERCISES} | {
    f"against {name}": f'panel("{name}", against=True' for name in ("pig_strategy", "domino_player")
}


def write_gallery(folder):
    texts = ["from tabletop import panel\n" + "\n".join(map(MODELS.get, EXERCISES))]
    texts += [f"{call}, seed=4)" for call in PANELS.values()]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, texts)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / "gallery.ipynb")
    return "gallery.ipynb"


def fresh_panel(notebook, name):
    call = PANELS.get(name, f'panel("{name}"')
    notebook.run(call)
    panel = notebook.output(call).locator(".by-panel")
    expect(panel).to_be_visible()
    return panel


def settled(panel):
    expect(panel).to_have_attribute("aria-busy", "false")
    return panel.get_by_role("status").inner_text()


def press(panel, name):
    panel.get_by_role("button", name=name, exact=True).first.click()
    return settled(panel)


def block_turn(panel):
    """Lay the first tile that fits, or pass."""
    fitting = panel.get_by_role("button", name=", fits")
    if not fitting.count():
        return press(panel, "Pass")
    fitting.first.click()
    said = settled(panel)
    return press(panel, "Lay on the left") if "both ends" in said else said
