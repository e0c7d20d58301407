"""A disagreement with the reference, in words."""

from typing import Any, NamedTuple

_LONGEST = 600


class Difference(NamedTuple):
    should: str
    was: str
    where: str = ""


def shown(value: Any) -> str:
    """Plain data as a student would see it."""
    text = _shown(value)
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"


def _shown(value: Any, inner: bool = False) -> str:
    if isinstance(value, dict):
        kind = str(value.get("object"))
        return f"<{kind} object>"
    if isinstance(value, list):
        items = ", ".join(_shown(item, inner=True) for item in value)
        return f"[{items}]" if inner or len(value) < 2 else items
    return repr(value)
