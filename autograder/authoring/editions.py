"""Stamps each released notebook, so that a student's copy tells what they were given."""

from pathlib import Path

from autograder.course.files import by_name, hashes_of, read_notebook, short_digest, write_notebook
from autograder.ledger.database import Ledger
from tabletop.lesson.corrections import edition_of, stamp_in
from tabletop.notebooks import id_of


def stamp_release(ledger: Ledger, name: str, staged: Path) -> None:
    """Its `number` goes up only when a file has changed, so that the same files give one zip."""
    releases = [fact.released for fact in ledger.record.releases.get(name, [])]
    unstamped: dict[str, dict[str, None]] = {}
    number = 0
    for file, content in dict.fromkeys(each for files in releases for each in files.items()):
        if file.endswith(".ipynb") and "/" not in file and ledger.store.has(content):
            notebook = read_notebook(ledger.store.path(content))
            number = max(number, stamp_in(notebook).get("number", 0))
            if "given" not in stamp_in(notebook):
                unstamped.setdefault(file, {})[edition_of(notebook["cells"])] = None

    def write(number: int) -> None:
        for path in staged.glob("*.ipynb"):
            notebook = read_notebook(path)
            notebook["metadata"]["boneyard"] = {
                "assignment": name,
                "cells": " ".join(filter(None, map(id_of, notebook["cells"]))),
                "course": short_digest(ledger.course.seed),
                "given": edition_of(notebook["cells"]),
                "number": number,
                "unstamped": list(unstamped.get(path.name, ())),
            }
            write_notebook(path, notebook)

    write(number)
    if [hashes_of(by_name(staged))] != releases[-1:]:
        write(number + 1)
