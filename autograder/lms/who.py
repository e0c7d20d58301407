"""What a download or a sheet says of one person, and how ids and names are compared."""

import re
import unicodedata
from typing import NamedTuple

from autograder.lms.sheet import folded

# nbgrader puts ids in paths and in glob patterns, and splits the exchange's names at a plus.
_UNSAFE = re.compile(r'^[.\s]|[.\s]$|[\x00-\x1f/\\:*?"<>|\[\]+\ud800-\udfff]|%(?=[0-9A-F]{2})')
_ESCAPE = re.compile(r"%(D[89A-F][0-9A-F]{2}|[0-9A-F]{2})")


class Who(NamedTuple):
    """`lms_id` is of the kind that `lms` gives out. With no `lms`, an instructor wrote it.

    `other_ids` are the institution's own, such as a student number or a login.
    """

    lms: str = ""
    lms_id: str = ""
    name: str = ""
    email: str = ""
    other_ids: tuple[str, ...] = ()

    def __str__(self) -> str:
        number = self.lms_id or next(iter(self.other_ids), self.email)
        return f"{self.name} ({number})" if self.name and number else self.name or number


def same_name(one: str, other: str) -> bool:
    """The same words, in any order. Canvas runs them together, as in `exampleada`."""
    return len(folded(one)) == len(folded(other)) and names_agree(one, other)


def names_agree(one: str, other: str) -> bool:
    """One name is the other, perhaps with words left out."""
    return _is_within(one, other) or _is_within(other, one)


def names_overlap(one: str, other: str) -> bool:
    """They share a word, as a name still does with a nickname in it."""
    return names_agree(one, other) or any(
        word in _words(b) or (len(word) > 2 and len(_words(b)) == 1 and word in folded(b))
        for a, b in ((one, other), (other, one))
        for word in _words(a)
        if len(word) > 1
    )


def _words(name: str) -> list[str]:
    return [word for part in re.split(r"[\s,._()-]+", name) if (word := folded(part))]


def _is_within(short: str, long: str) -> bool:
    words = _words(short)
    if len(words) > 1 and len(_words(long)) == 1:
        rest = folded(long)
        for word in sorted(words, key=len, reverse=True):
            if word not in rest:
                return False
            rest = rest.replace(word, " ", 1)
        return True
    return bool(words) and _is_made_of(folded(short), _words(long))


def _is_made_of(text: str, words: list[str]) -> bool:
    return not text or any(
        _is_made_of(text.removeprefix(word), _without(words, word))
        for word in set(words)
        if text.startswith(word)
    )


def _without(words: list[str], word: str) -> list[str]:
    at = words.index(word)
    return words[:at] + words[at + 1 :]


def safe_id(text: str) -> str:
    """An id that can name a folder. Two texts never get the same one."""
    text = unicodedata.normalize("NFC", text)
    return _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", text)


def written_id(student: str) -> str:
    """The id as the user wrote it, for all that people and LMSs read."""
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), student)
    return text if safe_id(text) == student and text.isprintable() else student
