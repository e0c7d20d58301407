"""The files that go with a student's notebooks: their own modules, data and pictures."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from autograder.rebuild.documents import COPY_NUMBER, Document, decoded
from autograder.rebuild.gathering import Gathered
from tabletop.notebooks import statements_in

_WRITE_FILE = re.compile(r"\A\s*%%(?:write)?file +(-a +)?[\"']?([\w./ -]+?)[\"']? *\n")


def by_path(found: Gathered, used: Sequence[Document]) -> dict[str, str]:
    """For each path that code in these documents might open, the handed-in file to put there."""
    folders = dict.fromkeys(PurePosixPath(document.name).parent for document in used)
    files = [PurePosixPath(name) for name in found.files]
    beside = [(f.relative_to(each), f) for each in folders for f in files if f.is_relative_to(each)]
    # A file that was uploaded apart from its notebook may have lost its folder, or gained one.
    placed = {file for _, file in beside}
    apart = [(PurePosixPath(*f.parts[n:]), f) for f in files for n in (-2, -1) if f not in placed]
    pairs = beside + apart + [(PurePosixPath(f.name), f) for f in files if f.suffix == ".py"]
    unnumbered = [(_without_number(path), file) for path, file in reversed(pairs)]
    paths: dict[str, str] = {}
    for path, file in pairs + unnumbered:
        paths.setdefault(str(path), str(file))
    return paths


def _without_number(path: PurePosixPath) -> PurePosixPath:
    return path.with_stem(COPY_NUMBER.sub("", path.stem) or path.stem) if path.stem else path


def named_by(code: Iterable[str], paths: Mapping[str, str], files: Mapping[str, bytes]) -> set[str]:
    """The handed-in files that this code imports or names, and those that they do in turn."""
    named: set[str] = set()
    waiting = list(code)
    while waiting and paths:
        text = "\n".join(statement for each in waiting for statement in statements_in(each))
        modules = set(re.findall(r"\w+", " ".join(re.findall(r"(?m)^\s*(?:from|import) .*", text))))
        fresh = {name for path, name in paths.items() if _is_named(path, text, modules)} - named
        named |= fresh
        waiting = [decoded(files[name]) for name in fresh if name.endswith(".py")]
    return named


def _is_named(path: str, text: str, modules: set[str]) -> bool:
    file = PurePosixPath(path)
    module = file.parent.name if file.stem == "__init__" else file.stem
    is_run = f"'run', '{file.stem}'" in text
    return file.name in text or (file.suffix == ".py" and (module in modules or is_run))


def written_by(code: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """The files that these cells make with `%%writefile`."""
    made: dict[str, str] = {}
    for text in code:
        if (magic := _WRITE_FILE.match(text)) and not re.search(r"^/|\.\.", magic[2]):
            path = str(PurePosixPath(magic[2]))
            made[path] = (made.get(path, "") if magic[1] else "") + f"{text[magic.end() :]}\n"
            yield path, made[path].encode()
