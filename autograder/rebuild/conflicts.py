"""Takes one side of a merge that was left unfinished."""

import re

_CONFLICT = re.compile(r"(?ms)^<{7}[^\n]*\n(.*?)(?:^\|{7}.*?)?^={7}[ \t]*\n.*?^>{7}[^\n]*\n?")
_MARKER = re.compile(r"(?m)^(<{7}|>{7})( .*)?$\n?|^={7}$\n?")


def has_merge_markers(code: str) -> bool:
    return bool(re.search(r"(?m)^(<{7}|>{7})( |$)", code))


def first_side(code: str) -> str:
    """The code with the first version in each conflict, and with no stray marker."""
    return _MARKER.sub("", _CONFLICT.sub(r"\1", code))
