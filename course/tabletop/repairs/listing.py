"""A student's cells as one program, without the scratch work that is no part of the answer."""

import ast
import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher

from tabletop.engine.frames import GIVEN_CLASS
from tabletop.repairs.code import Edit, Text, bound_in, first_line, last_line, parsed, walk
from tabletop.repairs.kinds import Kind
from tabletop.repairs.names import near
from tabletop.repairs.syntax import error_line
from tabletop.verdicts.model import Line, Repair

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_AT_THE_MARGIN = re.compile(r"(?!(else|elif|except|finally)\b)[^\s\])}#]")
_QUOTING = (Kind.VALUE, Kind.CONSTANT, Kind.WRONG_NAME)
_MOST_SHOWN = 12
_MOST_SCRATCH = 10


class Listing:
    """`defined` are the answer's names. `given` ones come from elsewhere, whatever it says."""

    def __init__(self, cells: Sequence[str], defined: Sequence[str], given: Collection[str] = ()):
        self.defined, self._given = defined, given
        split = [re.split(r"\r\n?|\n", cell) for cell in cells]
        self.lines = [Line(n, line) for cell in split for n, line in enumerate(cell, 1)]
        # The places in `lines` of those that the student did not write.
        given_lines = [each for lines in split for each in [_is_given(lines)] * len(lines)]
        self.fixed = {place for place, is_given in enumerate(given_lines) if is_given}
        whole = "\n".join(cells)
        self.text = "\n".join(self._without_broken_scratch(cell, whole) for cell in split)

    def trimmed(self, text: str) -> str:
        """With blank lines for the statements that only try the answer out."""
        nodes = parsed(text).body
        kept = [x for x in nodes if isinstance(x, _DEFINITIONS) and x.name not in self._given]
        wanted = {*self.defined, *(name for each in kept for name in _reads(each))}
        wanted -= {each.name for each in kept} | set(self._given)
        rest = [each for each in nodes if not isinstance(each, _DEFINITIONS)]
        while found := [x for x in rest if x not in kept and self._sets_up(x, wanted)]:
            kept += found  # type: ignore[arg-type]
            wanted.update(name for each in found for name in _reads(each))
        keep = {n for each in kept for n in range(first_line(each), last_line(each) + 1)}
        return "\n".join(x if n in keep else "" for n, x in enumerate(text.split("\n"), 1))

    def repair(self, text: str, origins: Sequence[int], edit: Edit) -> Repair:
        """`origins` has, for each line of `text`, its place in `lines`."""
        marked = [origins[number - 1] for number in edit.lines]
        shown = sorted({n for at in marked for n in (at - 1, at, at + 1) if self._beside(n, at)})
        lines = [Line(self.lines[n].number, self.lines[n].text[:200], n in marked) for n in shown]
        words = [word if len(word) < 50 else f"{word[:45]}…" for word in edit.words]
        corrected = _changed(text, edit.applied_to(text))
        # An earlier edit of the same line may have put there what the hint would quote.
        theirs = "\n".join(self.lines[at].text for at in marked)
        quoted = edit.words[0].partition("\n")[0] if edit.kind in _QUOTING and edit.words else ""
        is_ours = quoted not in theirs and quoted in Text(text).line(edit.lines[0])
        kind = Kind.STATEMENT if is_ours else edit.kind
        return Repair(kind.remark(*words), tuple(lines[:_MOST_SHOWN]), corrected)

    def _beside(self, index: int, at: int) -> bool:
        """Is this line written on, and in the same cell?"""
        return index == at or (
            0 <= index < len(self.lines)
            and self.lines[index].number - self.lines[at].number == index - at
            and bool(self.lines[index].text.strip())
        )

    def _sets_up(self, node: ast.stmt, wanted: set[str]) -> bool:
        if isinstance(node, ast.Import | ast.ImportFrom):
            is_future = getattr(node, "module", "") == "__future__"
            return is_future or not wanted.isdisjoint(bound_in([node])) or node.names[0].name == "*"
        names = {each.id for each in walk(node) if isinstance(each, ast.Name)}
        patched = [getattr(each, "value", None) for each in getattr(node, "targets", ())]
        if any(getattr(each, "id", "") in self.defined for each in patched):
            return True
        uses_the_answer = names & set(self.defined) - wanted
        return bool(names & wanted) and not uses_the_answer and not names & {"print", "input"}

    def _without_broken_scratch(self, lines: list[str], whole: str) -> str:
        for _ in range(_MOST_SCRATCH):
            if not (at := error_line("\n".join(lines))):
                break
            starts = [n for n, line in enumerate(lines) if _AT_THE_MARGIN.match(line)]
            first = max((n for n in starts if n < at), default=0)
            last = min((n for n in starts if n >= at), default=len(lines))
            if self._is_part_of_the_answer("\n".join(lines[first:last]), whole):
                break
            lines = [*lines[:first], *[""] * (last - first), *lines[last:]]
        return "\n".join(lines)

    def _is_part_of_the_answer(self, block: str, whole: str) -> bool:
        name = re.match(r"(?i)\s*(?:def|class)\s+(\w+)", block)
        if name and name[1] not in self.defined and not near(name[1], self.defined):
            return "self" in block or len(re.findall(rf"\b{name[1]}\b", whole)) > 1
        return bool(name or re.search(r"\b(self|return)\b|\n\s+\S", block))


def _is_given(cell: list[str]) -> bool:
    heads = re.findall(r"(?m)^(?:class|def) +(\w+)", "\n".join(cell))
    return heads == [GIVEN_CLASS]


def origins_after(edit: Edit, before: Text, origins: Sequence[int]) -> list[int]:
    """Where each line came from, after an edit. A new line counts as the one that was marked."""
    start, end, new = edit.splice
    first, last = before.number_at(start), before.number_at(end)
    lines = (
        before.text[before.start_of(first) : start] + new + before.text[end : before.end_of(last)]
    )
    old = {before.line(n).strip(): origins[n - 1] for n in range(last, first - 1, -1)}
    alike = lines.count("\n") == last - first
    middle = [
        old.get(line.strip(), origins[first - 1 + n] if alike else origins[edit.lines[0] - 1])
        for n, line in enumerate(lines.split("\n"))
    ]
    return [*origins[: first - 1], *middle, *origins[last:]]


def _reads(node: ast.stmt) -> set[str]:
    names = {each.id for each in walk(node) if isinstance(each, ast.Name)}
    declared = {name for x in walk(node) if isinstance(x, ast.Global) for name in x.names}
    return names - set(bound_in([node])) | declared if isinstance(node, _DEFINITIONS) else names


def _changed(before: str, after: str) -> tuple[str, ...]:
    """The new lines, with one line on each side."""
    lines = after.split("\n")
    groups = SequenceMatcher(None, before.split("\n"), lines, False).get_grouped_opcodes(1)
    shown = [x for group in groups for x in ["…", *lines[group[0][3] : group[-1][4]]] if x.strip()]
    more = ["…"] if len(shown) > _MOST_SHOWN + 1 else []
    return tuple(line[:200] for line in [*shown[1 : _MOST_SHOWN + 1], *more])
