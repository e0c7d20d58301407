"""Takes one side of a merge that was left unfinished."""

import re

# Whether the lines after each marker are kept: ours, the common base, theirs, and the end.
_KEEPS = {"<<<<<<<": True, "|||||||": False, "=======": False, ">>>>>>>": True}


def has_merge_markers(code: str) -> bool:
    return bool(re.search(r"(?m)^(<{7}|>{7})( |$)", code))


def first_side(code: str) -> str:
    """The code with the first version in each conflict."""
    kept, is_kept = [], True
    for line in code.splitlines():
        if (marker := line.partition(" ")[0]) in _KEEPS:
            is_kept = _KEEPS[marker]
        elif is_kept:
            kept.append(line)
    return "\n".join(kept)
