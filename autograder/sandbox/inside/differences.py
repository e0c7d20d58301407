"""Puts two values side by side in words, with the place where arrays and tables first differ."""

import re
import sys
from contextlib import suppress
from typing import Any

from autograder.sandbox.inside.claims import ABOUT, EQUAL, TYPE, Claim

_LONGEST, _FITS_A_LINE = 600, 80
# A place, and what each value has there.
Place = tuple[str, Any, Any]


def side_by_side(claim: Claim, should: Any, was: Any) -> tuple[str, str, str]:
    """What it should be, what it was, and where they first differ."""
    if claim.wording == TYPE:
        kinds = should if isinstance(should, tuple) else (should,)
        wanted = " or ".join(getattr(each, "__name__", str(each)) for each in kinds)
        return TYPE.format(wanted), _with_its_type(was), ""
    where, texts = "", (shown(should), shown(was))
    with suppress(Exception):
        if claim.wording in (EQUAL, ABOUT) and (found := _first_difference(claim, should, was)):
            where = found[0]
            if not (where.startswith("at") and all(map(_fits_a_line, texts))):
                should, was = found[1:]
                texts = shown(should), shown(was)
    if claim.wording == EQUAL and texts[0] == texts[1]:
        texts = _with_its_type(should), _with_its_type(was)
    return claim.wording.format(texts[0]), texts[1], where


def shown(value: Any) -> str:
    try:
        is_scalar = type(value).__module__ == "numpy" and not value.shape
        text = re.sub(r" at 0x\w+|__main__\.", "", repr(value.item() if is_scalar else value))
    except Exception:
        return f"<{type(value).__name__} object>"
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"


def _with_its_type(value: Any) -> str:
    return f"{shown(value)}, of type {type(value).__name__}"


def _fits_a_line(text: str) -> bool:
    return len(text) <= _FITS_A_LINE and "\n" not in text


def _first_difference(claim: Claim, should: Any, was: Any) -> Place | None:
    libraries = {type(each).__module__.partition(".")[0] for each in (should, was)}
    if type(should) is type(was) and libraries == {"pandas"} and hasattr(was, "iloc"):
        return _in_tables(claim, should, was)
    if "numpy" in libraries or "pandas" in libraries:
        return _in_arrays(claim, should, was) if hasattr(was, "__len__") else None
    if type(should) is not type(was) or _fits_a_line(shown(should) + shown(was)):
        return None
    if isinstance(was, dict):
        if should.keys() != was.keys():
            return "in its keys", [*should], [*was]
        key = next(key for key in should if should[key] != was[key])
        return f"at the key {shown(key)}", should[key], was[key]
    if isinstance(was, list | tuple | str):
        for n, (a, b) in enumerate(zip(should, was, strict=False)):
            if a != b:
                part = slice(n, n + 40) if isinstance(was, str) else n
                return f"at position {n}", should[part], was[part]
        return "in its length", len(should), len(was)
    return None


def _in_arrays(claim: Claim, should: Any, was: Any) -> Place | None:
    should, was = map(sys.modules["numpy"].asarray, (should, was))
    if should.shape and should.shape != was.shape:
        return "in its shape", should.shape, was.shape
    at = _first_unlike(claim, should, was)
    return (f"at position {[*at]}", should[at] if should.shape else should, was[at]) if at else None


def _in_tables(claim: Claim, should: Any, was: Any) -> Place | None:
    if was.ndim == 2 and [*should.columns] != [*was.columns]:
        return "in its columns", [*should.columns], [*was.columns]
    if len(should) != len(was):
        return "in its number of rows", len(should), len(was)
    if [*should.index] != [*was.index]:
        return "in its index", [*should.index], [*was.index]
    columns = [("", should, was)]
    if was.ndim == 2:
        names = enumerate(was.columns)
        columns = [(f", column {shown(c)}", should.iloc[:, n], was.iloc[:, n]) for n, c in names]
    found = [
        (at[0], name, a.iloc[at[0]], b.iloc[at[0]])
        for name, a, b in columns
        if (at := _first_unlike(claim._replace(wording=ABOUT), a.to_numpy(), b.to_numpy()))
    ]
    if found:
        row, name, a, b = min(found, key=lambda each: each[0])
        return f"in row {shown(was.index[row])}{name}", a, b
    kinds = ((f"in the type of its values{c}", str(a.dtype), str(b.dtype)) for c, a, b in columns)
    return next((each for each in kinds if each[1] != each[2]), None)


def _first_unlike(claim: Claim, should: Any, was: Any) -> tuple[int, ...] | None:
    numpy = sys.modules["numpy"]
    if claim.wording == ABOUT and {should.dtype.kind, was.dtype.kind} <= {*"iufc"}:
        alike = numpy.isclose(was, should, equal_nan=True, **dict(claim.tolerance))
    else:
        alike = (was == should) | ((was != was) & (should != should))
    return next((tuple(map(int, at)) for at in numpy.argwhere(~alike)), None)
