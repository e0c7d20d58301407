"""Runs notebooks and saves their outputs: python tools/refresh_notebooks.py [NOTEBOOK...]

With none named, it runs every lesson. Running it twice changes nothing.
"""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from autograder.course.folder import bundled

_WIDGET = "application/vnd.jupyter.widget-view+json"


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    resources = {"metadata": {"path": str(path.parent)}}
    client = NotebookClient(
        notebook, resources=resources, record_timing=False, coalesce_streams=True
    )
    client.store_widget_state = False
    client.execute()
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # A widget's id is new at each run. The picture before it stays.
            output.get("data", {}).pop(_WIDGET, None)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for each in [*map(Path, sys.argv[1:])] or sorted(bundled("source").glob("*/*.ipynb")):
        print(each.name)
        refresh(each)
