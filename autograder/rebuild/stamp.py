"""A released notebook lists its cells, so that a copy tells which ones its student was given."""

import json
from pathlib import Path
from typing import Any

from tabletop.notebooks import id_of


def stamp_cell_ids(release: Path) -> None:
    for path in release.glob("*.ipynb"):
        notebook = json.loads(path.read_bytes())
        ids = filter(None, map(id_of, notebook["cells"]))
        notebook["metadata"]["boneyard"] = {"cells": " ".join(ids)}
        text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
        path.write_bytes(f"{text}\n".encode())


def stamped_cell_ids(metadata: Any) -> list[str]:
    """The ids in their released order, or none if this copy does not say."""
    match metadata:
        case {"boneyard": {"cells": str(ids)}}:
            return ids.split()
    return []
