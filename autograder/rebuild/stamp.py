"""A released notebook lists its cells, so that a copy tells which ones its student was given."""

from pathlib import Path
from typing import Any

import nbformat

from tabletop.notebooks import id_of


def stamp_cell_ids(release: Path) -> None:
    for path in release.glob("*.ipynb"):
        notebook = nbformat.read(path, as_version=nbformat.NO_CONVERT)
        notebook.metadata["boneyard"] = {
            "cells": " ".join(filter(None, map(id_of, notebook.cells)))
        }
        nbformat.write(notebook, path)


def stamped_cell_ids(metadata: Any) -> list[str]:
    """The ids in their released order, or none if this copy does not say."""
    match metadata:
        case {"boneyard": {"cells": str(ids)}}:
            return ids.split()
    return []
