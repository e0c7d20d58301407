"""The texts that a student could get out of a file, whatever it is packed in or exported to."""

import bz2
import gzip
import html
import io
import json
import logging
import lzma
import re
import tarfile
import zipfile
from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress

from autograder.course.files import decoded
from tabletop.notebooks import Cell, text_of

_UNPACKERS = {b"\x1f\x8b": gzip.decompress, b"BZh": bz2.decompress, b"\xfd7zXZ": lzma.decompress}
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff")


def readings(content: bytes) -> Iterator[str]:
    """A picture is given as notebooks and web pages hold it."""
    if content.startswith(_PICTURES):
        yield b64encode(content).decode()
        return
    # What is damaged or needs a password is as closed to students as it is to us.
    with suppress(Exception):
        for part in _parts(content):
            yield from readings(part)
    yield (text := decoded(content))
    if "</" in text:
        yield _without_tags(text)
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        cells = json.loads(text)["cells"] if '"cell_type"' in text else []
        yield "\n".join(each for cell in cells for each in (text_of(cell), *outputs_of(cell)))


def outputs_of(cell: Cell) -> Iterator[str]:
    """Each form of what it showed, but for errors and warnings. A picture's end stands for it."""
    for output in cell.get("outputs") or ():
        data = output.get("data", {})
        forms = {kind: "".join(data[kind]) for kind in data if kind.startswith(("text/", "image/"))}
        if pictures := [forms[kind] for kind in ("image/png", "image/jpeg") if kind in forms]:
            yield from (each.strip()[-80:] for each in pictures)
        elif output.get("name") == "stdout":
            yield "".join(output["text"])
        else:
            yield _without_tags(forms.pop("text/html", ""))
            # `<Axes: >` tells nothing.
            yield from (text for text in forms.values() if not text.startswith(("<", "[<")))


def _without_tags(page: str) -> str:
    return html.unescape(re.sub(r"(?s)<(style|script)\b.*?</\1>|<[^<>]*>", "", page))


def _parts(content: bytes) -> Iterator[bytes]:
    packed = io.BytesIO(content)
    if content.startswith(b"%PDF"):
        from pypdf import PdfReader

        logging.getLogger("pypdf").setLevel(logging.CRITICAL)
        pdf = PdfReader(packed)
        yield "\n".join(page.extract_text() for page in pdf.pages).encode("utf-8", "replace")
    elif content.startswith(b"ustar", 257):
        with tarfile.open(fileobj=packed) as tar:
            files = (tar.extractfile(each) for each in tar if each.isfile())
            yield from (file.read() for file in files if file)
    elif zipfile.is_zipfile(packed):
        with zipfile.ZipFile(packed) as archive:
            yield from (archive.read(each) for each in archive.infolist() if not each.flag_bits & 1)
    yield from (unpack(content) for sign, unpack in _UNPACKERS.items() if content.startswith(sign))
