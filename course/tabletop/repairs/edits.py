"""Every small edit of a program, the likeliest first."""

from collections.abc import Iterator

from tabletop.repairs import blocks, conditions, members, names, statements, values
from tabletop.repairs.code import Clues, Code
from tabletop.repairs.syntax import error_line
from tabletop.repairs.text import Edit, Splice


def edits_of(code: Code) -> list[Edit]:
    """Where two edits give the same text, the likelier one names the change."""
    families = (members, names, conditions, values, statements, blocks)
    found: dict[Splice, Edit] = {}
    for edit in sorted((x for each in families for x in each.edits(code)), key=lambda x: x.cost):
        start, end, new = edit.splice
        if code.text[start:end] != new:
            found.setdefault(edit.splice, edit)
    return list(found.values())


def edited_programs(text: str) -> Iterator[tuple[str, int, str]]:
    """Each edited text that Python can read, the line that was changed, and the kind of change."""
    for edit in edits_of(Code(text, Clues())):
        if not error_line(edited := edit.applied_to(text)):
            yield edited, edit.lines[0], edit.kind.remark(*edit.words).title
