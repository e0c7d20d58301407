"""Runs every notebook in course/ and saves its outputs. Running it twice changes nothing."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

from autograder.folder.course import bundled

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
            # A widget's id is new at each run. Its picture stays.
            output.get("data", {}).pop(_WIDGET, None)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for each in [*sorted(bundled("source").glob("*/*.ipynb")), bundled("start-here.ipynb")]:
        print(each.name)
        refresh(each)
