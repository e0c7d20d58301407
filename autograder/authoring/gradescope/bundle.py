"""A release as it travels in the autograder's zip."""

from pathlib import Path

import msgspec

from autograder.course.assignment import Assignment
from autograder.course.files import hash_of
from autograder.ledger.facts import Released
from autograder.ledger.store import STORE

_INDEX = "release.json"


class Bundle(msgspec.Struct):
    """`others` are the course's other assignments, and `history` each release of this one."""

    release: Assignment
    others: list[Assignment]
    history: list[Released]

    def files(self) -> dict[str, bytes]:
        files = {}

        def stored(path: Path) -> str:
            files[name := f"{STORE}/{hash_of(path)}"] = path.read_bytes()
            return name

        files[_INDEX] = msgspec.json.encode(self, enc_hook=stored)
        return files


def read_bundle(folder: Path) -> Bundle:
    index = (folder / _INDEX).read_bytes()
    return msgspec.json.decode(index, type=Bundle, dec_hook=lambda _, name: folder / name)
