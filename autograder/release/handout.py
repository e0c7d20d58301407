"""Packs a release into the zip that students download."""

import io
import zipfile
from pathlib import Path

import nbformat
from nbconvert.preprocessors import ClearOutputPreprocessor

from autograder.files import files_under
from autograder.folder.course import bundled


def start_here() -> str:
    notebook = nbformat.read(bundled("start-here.ipynb"), as_version=4)
    return str(nbformat.writes(ClearOutputPreprocessor().preprocess(notebook, {})[0]))


def handout(release: Path) -> bytes:
    """One folder: the release, a way in, and what to install. The release's own files win."""
    files = {"start-here.ipynb": start_here().encode()}
    for folder in (bundled("handout"), release):
        files |= {p.relative_to(folder).as_posix(): p.read_bytes() for p in files_under(folder)}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, data in files.items():
            packed.writestr(f"{release.name}/{name}", data)
    return content.getvalue()
