"""Every small edit of a program, the likeliest first."""

from tabletop.repairs import additions, blocks, conditions, members, names, statements, values
from tabletop.repairs.code import Code
from tabletop.repairs.kinds import Kind
from tabletop.repairs.text import Edit, Splice

# These slips raise a TypeError. Where there was none, such an edit could pass only by luck.
_SHOW_AS_ERRORS = (Kind.SPARE_CALL, Kind.SQUARE, Kind.ONE_PAIR, Kind.SPARE_SELF)


def edits_of(code: Code) -> list[Edit]:
    """Where two edits give the same text, the likelier one names the change."""
    families = (members, names, conditions, values, statements, blocks, additions)
    found: dict[Splice, Edit] = {}
    for edit in sorted((x for each in families for x in each.edits(code)), key=lambda x: x.cost):
        start, end, new = edit.splice
        is_idle = edit.kind in _SHOW_AS_ERRORS and code.clues.error != "TypeError"
        if code.text[start:end] != new and not is_idle:
            found.setdefault(edit.splice, edit)
    return list(found.values())
