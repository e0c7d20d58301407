"""Pairs and groups: who shares a hand-in. Each member gets a copy, marked with the group's key."""

import hashlib
import re
from collections import defaultdict
from pathlib import Path

from autograder.errors import BoneyardError
from autograder.intake.register import Register
from autograder.intake.roster import ID_HEADINGS, entries_in, has_ids
from autograder.lms import with_sheets
from autograder.sheets.sheet import Sheet, folded
from autograder.sheets.who import Who

# Each group's members, by its `folded` name. Those in no group are under the empty name.
Groups = dict[str, list[Who]]
_HEADINGS = ("group", "groupname", "team", "pair", "gruppe", "groupe", "grupo")


def read_groups(path: Path) -> Groups:
    """From an LMS's own sheet, or from any with a column of ids and a column of groups."""
    readings = (lms.read_groups(path) for lms in with_sheets().values())
    if (found := next((each for each in readings if each is not None), None)) is None:
        sheet = Sheet.read(path, has_ids, "an `id` column and a `group` column")
        found = defaultdict(list)
        for entry in entries_in(sheet, ID_HEADINGS):
            if group := sheet.cell(entry.row, *_HEADINGS):
                found[group].append(entry.who)
        if not found:
            raise BoneyardError(
                f"{path.name} puts nobody in a group. It needs a `group` column beside the ids."
            )
    return by_folded_name(found)


def by_folded_name(groups: dict[str, list[Who]]) -> Groups:
    """A download drops the spaces and signs from a group's name, so two may become one."""
    names: dict[str, str] = {}
    for name in groups:
        if (other := names.setdefault(folded(name), name)) != name:
            raise BoneyardError(
                f"The groups {other!r} and {name!r} cannot be told apart in a download. "
                "Spell one group the same throughout, or give two groups different names."
            )
    return {key: groups[name] for key, name in names.items()}


def ids_in(text: str, register: Register) -> list[str]:
    """`105+106` names two students, unless it is itself an id."""
    parts = [part for part in re.split(r"\s*[+&,]\s*|\s+and\s+", text) if part]
    if len(parts) < 2:
        parts = text.split("_")
        if not all(map(register.called, parts)):
            return [text]
    if register.called(text) or register.with_name(text):
        return [text]
    are_ids = any(map(register.called, parts)) or all(map(str.isdecimal, parts))
    return parts if are_ids or all(map(register.with_name, parts)) else [text]


def group_key(*facts: object) -> str:
    """It holds no id or name, so nothing of a removed student stays with their partners."""
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
