"""A notebook with every model answer and every panel, and ways to play them."""

import nbformat
from playwright.sync_api import expect

from tests.support.answers import EXERCISES, MODELS


def write_gallery(folder):
    texts = ["from tabletop import panel\n" + "\n".join(map(MODELS.get, EXERCISES))]
    texts += [f'panel("{name}", seed=4)' for name in EXERCISES]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, texts)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / "gallery.ipynb")
    return "gallery.ipynb"


def fresh_panel(notebook, name):
    notebook.run(f'panel("{name}"')
    panel = notebook.output(f'panel("{name}"').locator(".by-panel")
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
