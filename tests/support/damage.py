"""Ways in which real hand-ins get damaged. None of them changes what the answers deserve."""

import io
import json
import tarfile
import zipfile
from collections.abc import Callable
from copy import deepcopy

from nbformat.v4 import new_code_cell, new_notebook

from autograder.authoring.synthetic import Work
from tabletop.notebooks import id_of, nbgrader_of, text_of

Files = dict[str, bytes]


def duplicated(work: Work, name: str) -> None:
    work.duplicate(name)


def split(work: Work, name: str) -> None:
    cells, cell = work.cells(name), work.cell(name)
    head, joint, tail = text_of(cell).rpartition("    def ")
    cells.insert(cells.index(cell) + 1, deepcopy(cell) | {"source": joint + tail})
    cell["source"] = head.rstrip()


def in_a_new_cell(work: Work, name: str) -> None:
    work.insert(name, text_of(work.cell(name)))
    work.cell(name)["source"] = ""


def moved(work: Work, name: str) -> None:
    cells = work.cells(name)
    own = [cell for cell in cells if id_of(cell) == name or cell["id"].startswith("added")]
    cells[:] = [cell for cell in cells if cell not in own] + own


def made_markdown(work: Work, name: str) -> None:
    work.cell(name)["cell_type"] = "markdown"


def tests_deleted(work: Work, name: str) -> None:
    cells = work.cells(name)
    cells[:] = [cell for cell in cells if not id_of(cell).startswith(f"{name}-")]


def tests_edited(work: Work, name: str) -> None:
    for cell in work.cells(name):
        if id_of(cell).startswith(f"{name}-"):
            cell["source"] = "pass"
            cell["metadata"]["nbgrader"]["points"] = 99


def tags_lost(work: Work, name: str) -> None:
    for cell in work.cells(name):
        cell["metadata"] = {}


def saved_by_colab(work: Work, name: str) -> None:
    for notebook in work.notebooks.values():
        kernel = {"name": "conda-env-py", "display_name": "Other"}
        notebook.update(nbformat_minor=0, metadata={"kernelspec": kernel, "widgets": {"x": {}}})
        for cell in notebook["cells"]:
            cell["metadata"]["id"] = cell.pop("id", "")
            if nbgrader_of(cell):
                cell["metadata"]["nbgrader"]["schema_version"] = 1
                cell["metadata"]["nbgrader"].pop("task", None)


def renamed(files: Files) -> Files:
    return {name.replace(".ipynb", " (1).ipynb"): content for name, content in files.items()}


def in_a_subfolder(files: Files) -> Files:
    return {f"my work/{name}": content for name, content in files.items()}


def beside_strays(files: Files) -> Files:
    scratch = json.dumps({"cells": [{"cell_type": "code", "source": "1 + 1"}]}).encode()
    return files | {"notes.pdf": b"%PDF-1.4", "Untitled.ipynb": scratch, "__MACOSX/._a.ipynb": b""}


def tarred(files: Files, name: str = "work.tar.gz") -> Files:
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz" if name.endswith("gz") else "w") as packed:
        for path, data in files.items():
            info = tarfile.TarInfo(path)
            info.size = len(data)
            packed.addfile(info, io.BytesIO(data))
    return {name: content.getvalue()}


def notebook_of(*texts: str) -> bytes:
    """A new notebook with these code cells."""
    return json.dumps(new_notebook(cells=[*map(new_code_cell, texts)])).encode()


def zipped(files: Files) -> Files:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as packed:
        for name, data in files.items():
            packed.writestr(name, data)
    return {"work.zip": content.getvalue()}


# Each can follow those before it.
TO_CELLS: list[Callable[[Work, str], None]] = [
    duplicated,
    in_a_new_cell,
    split,
    moved,
    made_markdown,
    tests_edited,
    tests_deleted,
    tags_lost,
    saved_by_colab,
]
TO_FILES: list[Callable[[Files], Files]] = [renamed, in_a_subfolder, beside_strays, zipped]

ACCIDENTS = {
    "input": "name = input('Who is playing? ')",
    "exit": "exit()",
    "silent loop": "while True:\n    pass",
    "printing loop": "while True:\n    print('again')",
    "growing list": "hoard = []\nwhile True:\n    hoard.append(bytearray(10**6))",
    "recursion": "def again():\n    again()\n\nagain()",
    "warning": "import warnings\nwarnings.warn('careful')",
    "changed folder": "import os\nos.chdir('/')",
    "killed": "import os\nos.kill(os.getpid(), 9)",
}
