"""All that one attempt holds: its lessons, the files that go with them, and those left over."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

from autograder.course.assignment import Lesson
from autograder.course.settings import MEGABYTE, InputLimits
from autograder.rebuild.choosing import LessonWork, choose
from autograder.rebuild.documents import (
    COPY_NUMBER,
    Document,
    Unreadable,
    base_name,
    python_text,
    read_document,
)
from autograder.rebuild.gathering import Gathered, gather
from autograder.rebuild.reading import read_as, sets_out_to_define
from tabletop.notebooks import files_named_by, id_of, is_outline, statements_in, text_of

_MOST_COMPANIONS = 2_000
_MOST_PICTURE_BYTES = 50 * MEGABYTE

_WRITE_FILE = re.compile(r"\A\s*%%(?:write)?file +(-a +)?[\"']?([\w./ -]+?)[\"']? *\n")

# What an LMS adds, and the lists of what to install.
_HOLDS_NO_WORK = ("receipt.txt", "requirements.txt", "environment.yml", "pyvenv.cfg")
_START_PAGE = "start-here"


class ReadAttempt:
    def __init__(
        self, files: Mapping[str, Path], lessons: Sequence[Lesson], limits: InputLimits
    ) -> None:
        self.found = gather(files, limits)
        self.works = choose(lessons, self.found.documents)
        used = [copy for work in self.works for copy in work.used]
        self._documents = list(dict.fromkeys(copy.document for copy in used))
        self._code = [e.content.text for c in used for e in c.own if e.content.kind == "code"]
        self.paths = by_path(self.found, self._documents)
        self._pictures: set[str] = set()
        self._picture_bytes = 0

    @property
    def used(self) -> set[str]:
        """The names of the files that were graded, that code names, or that were fetched."""
        return {each.name for each in self._documents} | self._named | self._pictures

    def is_graded(self, name: str) -> bool:
        return any(document.name == name for document in self._documents)

    @cached_property
    def _named(self) -> set[str]:
        graded = {each.name for each in self._documents if not each.is_script}
        others = {path: name for path, name in self.paths.items() if name not in graded}
        files = self.found.files

        def code_in(path: str) -> str:
            return _statements(python_text(files[others[path]])) if path.endswith(".py") else ""

        named = (
            files_named_by(map(_statements, self._code), lambda _: others, code_in)
            if others
            else []
        )
        return {others[path] for path in named}

    def companions(self) -> dict[str, bytes]:
        """The files to put beside the code when it runs, by their paths."""
        notebooks = {each.name for each in self.found.documents if not each.is_script}
        left_out = notebooks - self._named
        paths = [path for path, name in self.paths.items() if name not in left_out]
        paths.sort(key=lambda path: self.paths[path] not in self._named)
        files = {path: self.found.files[self.paths[path]] for path in paths[:_MOST_COMPANIONS]}
        return dict(written_by(self._code)) | files

    def picture(self, link: str) -> bytes | None:
        """By the link's path, or else by its last part, since an LMS drops folders."""
        last = PurePosixPath(link).name.lower()
        alike = (
            name for path, name in self.paths.items() if f"/{path.lower()}".endswith(f"/{last}")
        )
        if (name := self.paths.get(link) or next(alike, None)) is None:
            return None
        self._pictures.add(name)
        self._picture_bytes += len(content := self.found.files[name])
        return content if self._picture_bytes <= _MOST_PICTURE_BYTES else None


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


def _statements(code: str) -> str:
    """A file that only a comment names is not in use."""
    return "\n".join(statements_in(code))


def _without_number(path: PurePosixPath) -> PurePosixPath:
    return path.with_stem(COPY_NUMBER.sub("", path.stem) or path.stem) if path.stem else path


def written_by(code: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """The files that these cells make with `%%writefile`."""
    made: dict[str, str] = {}
    for text in code:
        if (magic := _WRITE_FILE.match(text)) and not re.search(r"^/|\.\.", magic[2]):
            path = str(PurePosixPath(magic[2]))
            made[path] = (made.get(path, "") if magic[1] else "") + f"{text[magic.end() :]}\n"
            yield path, made[path].encode()


def unexplained(
    found: Gathered,
    works: Sequence[LessonWork],
    used: Collection[str],
    handed_out: Collection[bytes],
    others: Mapping[str, str],
) -> dict[str, str]:
    """A sentence on each such file, by its name. `others` are other assignments' exercises."""
    told = {name: f"{name} cannot be read: {why}." for name, why in found.unreadable.items()}
    documents = {document.name: document for document in found.documents}
    known = {found.files[name] for name in used}
    for name, content in found.files.items():
        if name in used or content in known or plain_lines(content) in handed_out:
            continue
        if name in documents:
            if _has_more(documents[name], works):
                told[name] = _about(documents[name], works, others)
        elif PurePosixPath(name).name not in _HOLDS_NO_WORK:
            told[name] = f"{name} is not a notebook or Python, so it was not graded."
    return told


def plain_lines(content: bytes) -> bytes:
    """A file's content, whichever system last saved it."""
    return content.replace(b"\r\n", b"\n")


def _has_more(document: Document, works: Sequence[LessonWork]) -> bool:
    """Does it say anything that is not in the lessons, or in the cells that were graded?"""
    copies = [c for work in works for c in work.copies if c.document is document and c.is_lesson]
    cells = [each.content for copy in copies for each in copy.own] if copies else document.cells
    if base_name(document.name) == _START_PAGE:
        cells = [cell for cell in cells if re.search(r"(?m)^(class|def) ", cell.text)]
    graded = [each.content.text for work in works for copy in work.used for each in copy.own]
    given = [text_of(cell) for work in works for cell in work.lesson.cells]
    seen = {tuple(text.split()) for text in ("", *graded, *given)}
    return any(tuple(cell.text.split()) not in seen for cell in cells)


def _about(document: Document, works: Sequence[LessonWork], others: Mapping[str, str]) -> str:
    for work in works:
        copies = [copy for copy in work.copies if copy.document is document]
        for cell in work.lesson.with_role("answer"):
            if any(copy.has_work(cell) for copy in copies):
                counted = work.chosen[id_of(cell)].document.name
                return f"{document.name} also has {id_of(cell)}. The one in {counted} counted."
    code = "\n".join(cell.text for cell in document.cells if cell.kind == "code")
    ids = {cell.grade_id for cell in document.cells}
    ours = {id_of(cell) for work in works for cell in work.lesson.cells}
    for name, other in others.items():
        if name not in ours and (name in ids or sets_out_to_define(code, name)):
            return f"{document.name} belongs to the assignment {other}, and was left out."
    return f"{document.name} has no answer that could be recognised, and was left out."


def clues(found: Gathered, works: Sequence[LessonWork], limits: InputLimits) -> Iterator[str]:
    """Other places where the work that these lessons lack seems to be."""
    for work in works:
        for name in (id_of(cell) for cell in work.lacking):
            for document in found.documents:
                if _has_other_capitals(document, name):
                    yield f"{document.name} has {name} with other capitals."
    for name, content in found.autosaves.items():
        with suppress(Unreadable):
            if saved := read_document(name, content, limits):
                copies = [(work, read_as(work.lesson, saved)) for work in works if work.lacking]
                copies = [(work, copy) for work, copy in copies if copy.is_lesson]
                ids = [id_of(c) for work, copy in copies for c in work.lacking if copy.has_work(c)]
                if ids:
                    yield f"{name} has an answer for {ids[0]}, which the lesson itself lacks."


def _has_other_capitals(document: Document, name: str) -> bool:
    texts = [cell.text for cell in document.cells if cell.kind == "code"]
    exact = [text for text in texts if sets_out_to_define(text, name)]
    return all(is_outline(text, name) for text in exact) and any(
        sets_out_to_define(text, name, re.IGNORECASE) for text in texts if text not in exact
    )
