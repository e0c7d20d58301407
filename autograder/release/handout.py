"""Packs a release into the zip that students download."""

import io
import json
import zipfile
from functools import cache
from pathlib import Path

from autograder.files import files_under
from autograder.folder.course import bundled


@cache
def start_here() -> str:
    notebook = json.loads(bundled("start-here.ipynb").read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return json.dumps(notebook, indent=1, ensure_ascii=False)


def handout(release: Path, with_guide: bool) -> bytes:
    """One folder. The guide is a way in to Boneyard's lessons, and says what to install."""
    files = {"start-here.ipynb": start_here().encode()} if with_guide else {}
    for folder in (bundled("handout"), release) if with_guide else (release,):
        files |= {p.relative_to(folder).as_posix(): p.read_bytes() for p in files_under(folder)}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, data in files.items():
            packed.writestr(f"{release.name}/{name}", data)
    return content.getvalue()
