"""Packs a release into the zip that students download."""

import io
import zipfile
from functools import cache
from pathlib import Path

import nbformat
from nbconvert.preprocessors import ClearOutputPreprocessor

from autograder.files import files_under
from autograder.folder.course import bundled


@cache
def start_here() -> str:
    notebook = nbformat.read(bundled("start-here.ipynb"), as_version=4)
    return str(nbformat.writes(ClearOutputPreprocessor().preprocess(notebook, {})[0]))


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
