"""A program as text, and an edit of it. Lines are numbered from 1."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from tabletop.engine.bench import Splice as Splice
from tabletop.repairs.kinds import Kind


class Edit(NamedTuple):
    """`cost` runs from 1, for a plain slip, to about 6, for a long shot.

    `lines` are shown to the student, and `words` fill in the kind's hint.
    """

    splice: Splice
    kind: Kind
    cost: float
    lines: tuple[int, ...]
    words: tuple[str, ...] = ()

    def applied_to(self, text: str) -> str:
        start, end, new = self.splice
        return text[:start] + new + text[end:]


class Text:
    def __init__(self, text: str) -> None:
        self.text = text
        self._lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self.count = len(self._lines)
        indented = re.search(r"(?m)^[^\s#].*:.*\n(?:\s*\n)*([ \t]+)\S", text)
        self.unit = indented[1] if indented else "    "

    def line(self, number: int) -> str:
        return self._lines[number - 1]

    def start_of(self, number: int) -> int:
        return min(self._starts[number - 1], len(self.text))

    def end_of(self, number: int) -> int:
        return self._starts[number] - 1

    def number_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def indent(self, number: int) -> str:
        line = self.line(number)
        return line[: len(line) - len(line.lstrip())]

    def is_code(self, number: int) -> bool:
        return self.line(number).strip()[:1] not in ("", "#")

    def shifted(self, first: int, last: int, indent: str) -> str:
        """These lines, moved sideways so that the first has this indentation."""
        old = self.indent(first)
        lines = self._lines[first - 1 : last]
        return "\n".join(
            indent + line.removeprefix(old) if line.strip() and line.startswith(old) else line
            for line in lines
        )

    def shifting(self, first: int, last: int, indent: str) -> Splice:
        return self.start_of(first), self.end_of(last), self.shifted(first, last, indent)

    def above(self, number: int, lines: str) -> Splice:
        return self.start_of(number), self.start_of(number), lines + "\n"

    def below(self, number: int, lines: str) -> Splice:
        return self.end_of(number), self.end_of(number), "\n" + lines

    def without(self, first: int, last: int) -> Splice:
        return self.start_of(first), self.start_of(last + 1), ""

    def joined(self, splices: Iterable[Splice]) -> Splice:
        """Several splices that do not overlap, as one."""
        ordered = sorted(splices, key=lambda splice: splice[:2])
        at, parts = ordered[0][0], []
        for start, end, new in ordered:
            parts += [self.text[at:start], new]
            at = max(at, end)
        return ordered[0][0], at, "".join(parts)
