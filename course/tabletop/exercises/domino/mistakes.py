"""Mistakes in `domino`. Each sign holds for all 49 tiles, so a near miss is not named."""

import re

from tabletop.verdicts.diagnosis import Advice, Case, Guide
from tabletop.verdicts.model import Remark

_ALL = "pairs = [(a, b) for a in range(7) for b in range(7)]"


def _for_all(case: Case, claim: str) -> bool:
    """`claim` may use the tile `d`, made from `a` and `b`."""
    return case.holds(_ALL, f"all({claim} for a, b in pairs for d in [domino((a, b))])")


def _equal_just_when(case: Case, rule: str) -> bool:
    equal = f"bool(domino(p) == domino(q)) == ({rule})"
    return case.holds(_ALL, f"all({equal} for p in pairs for q in pairs)")


def _prints_wrongly(case: Case, special: str) -> bool:
    right = "repr(d) == f'[{a}|{b}]'"
    return _for_all(case, f"{right} or {special}") and not _for_all(case, right)


_ADVICE = [
    Advice(
        "domino-equality",
        "hash(domino((1, 3))) != hash(domino((3, 1)))",
        Remark(
            "no-hash",
            "Your tiles do not work in a set",
            "A class with `__eq__` needs a `__hash__` that gives equal tiles the same number.",
            "Equal tiles",
        ),
        or_raises=True,
    ),
    Advice(
        "domino-equality",
        "bool(domino((1, 3)) == None)",
        Remark(
            "equality-with-others",
            "`==` fails on something that is not a domino",
            "Return `NotImplemented` when `other` is not a domino, and Python will answer False.",
            "Equal tiles",
        ),
        or_raises=True,
    ),
]


GUIDE = Guide(_ADVICE)


@GUIDE.mistake("domino-*", "A property is called like a method", "Two ends")
def property_called(case: Case) -> object:
    """`left` and `right` are read without brackets after them: `self.left`."""
    is_called = re.search(r"\.(left|right)\(\)", case.seen.line)
    return is_called and case.raised("TypeError", "'int' object is not callable")


@GUIDE.mistake("domino-repr", "A number is added to a text")
def number_joined_to_text(case: Case) -> object:
    """`+` joins only texts. Put each end in an f-string, or in `str(...)`."""
    return case.raised("TypeError", "str", "int") and "+" in case.seen.line


@GUIDE.mistake("domino-repr", "`__repr__` asks for its own text")
def repr_of_itself(case: Case) -> object:
    """Showing `self` runs `__repr__` again. Build the text from the two ends."""
    shows_self = re.search(r"[({\[]self[)}\]!]", case.seen.line)
    return shows_self and case.raised("RecursionError") and case.seen.function == "domino.__repr__"


@GUIDE.mistake("domino-ends", "The ends are sorted")
def ends_sorted(case: Case) -> object:
    """Keep the ends in the order given: `domino((5, 2)).left` is 5. A board needs to know."""
    return _for_all(case, "(d.left, d.right) == (min(a, b), max(a, b))") or _for_all(
        case, "(d.left, d.right) == (max(a, b), min(a, b))"
    )


@GUIDE.mistake("domino-ends", "`left` and `right` are the wrong way round")
def ends_swapped(case: Case) -> object:
    """The first number of the pair, `p[0]`, is the left end."""
    return _for_all(case, "(d.left, d.right) == (b, a)")


@GUIDE.mistake("domino-ends", "All tiles share their ends")
def ends_shared(case: Case) -> object:
    """Making one tile changes another. Store the ends on `self`, and not on the class."""
    return case.value("d = domino((1, 3))", "domino((2, 4))", "d.left, d.right") == [2, 4]


@GUIDE.mistake("domino-readonly", "The ends can be changed")
def ends_writable(case: Case) -> object:
    """Store each end under a private name, and give it out through a `@property`."""
    return case.holds("d = domino((1, 3))", case.failure.scenario, "5 in (d.left, d.right)")


@GUIDE.mistake("domino-repr", "A blank end is shown wrongly")
def blank_printed_wrongly(case: Case) -> object:
    """A blank is shown as `0`. Remember that `if n:` is false for 0."""
    return _prints_wrongly(case, "0 in (a, b)")


@GUIDE.mistake("domino-repr", "A double is shown wrongly")
def double_printed_wrongly(case: Case) -> object:
    """A double is shown like any other tile, with both ends: `[6|6]`."""
    return _prints_wrongly(case, "a == b")


@GUIDE.mistake("domino-repr", "The numbers are right, but not the characters round them")
def tile_format(case: Case) -> object:
    """Use square brackets and one bar, with no spaces: `[1|3]`."""
    return _for_all(case, "[c for c in repr(d) if c.isdigit()] == [str(a), str(b)]") and _for_all(
        case, "repr(d) != f'[{a}|{b}]'"
    )


@GUIDE.mistake("domino-invert", "`invert` changes the tile itself")
def invert_in_place(case: Case) -> object:
    """Leave `self` as it is. Build a new `domino` from the swapped ends, and return that."""
    return case.value("d = domino((1, 3))", "d.invert()", "d.left, d.right") == [3, 1]


@GUIDE.mistake("domino-invert", "`invert` returns a pair or text, not a domino")
def invert_not_a_tile(case: Case) -> object:
    """Pass the swapped pair to `domino(...)`, so that the result is a tile too."""
    return case.holds("type(domino((1, 3)).invert()) in (tuple, list, str)")


@GUIDE.mistake("domino-invert", "`invert` does not swap the ends")
def invert_does_not_swap(case: Case) -> object:
    """The new tile's left end is this tile's right end."""
    return _for_all(case, "(d.invert().left, d.invert().right) == (a, b)")


@GUIDE.mistake("domino-equality", "Equal tiles never compare equal")
def equality_missing(case: Case) -> object:
    """Without an `__eq__` that compares the ends, `==` asks only whether it is the same object."""
    return _equal_just_when(case, "False")


@GUIDE.mistake("domino-equality", "Every tile equals every other")
def equality_always(case: Case) -> object:
    """`__eq__` must be false for different tiles. Check that you compare `self` with `other`."""
    return _equal_just_when(case, "True")


@GUIDE.mistake("domino-equality", "`==` minds which way round a tile is")
def equality_ordered(case: Case) -> object:
    """`[1|3]` and `[3|1]` are one tile. Compare the ends both straight and crossed."""
    return _equal_just_when(case, "p == q")


@GUIDE.mistake("domino-equality", "`==` matches only the turned tile")
def equality_crossed_only(case: Case) -> object:
    """A tile also equals one that lies the same way. Compare the ends straight as well."""
    return _equal_just_when(case, "p == q[::-1]")


@GUIDE.mistake("domino-equality", "`==` compares the total of the pips")
def equality_by_sum(case: Case) -> object:
    """`[1|3]` and `[2|2]` both have four pips, but are different tiles. Compare the ends."""
    return _equal_just_when(case, "sum(p) == sum(q)")


@GUIDE.mistake("domino-equality", "`==` looks one way only")
def equality_one_way(case: Case) -> object:
    """Both ends of `[1|1]` are on `[1|3]`, yet the tiles differ. Pair each end with its own."""
    return _equal_just_when(case, "set(p) <= set(q)") or _equal_just_when(case, "set(q) <= set(p)")


@GUIDE.mistake("domino-equality", "`==` is content with one matching end")
def equality_one_end(case: Case) -> object:
    """Both ends must match. Check where you have `or` and where `and`."""
    return any(
        _equal_just_when(case, rule)
        for rule in ("bool(set(p) & set(q))", "p[0] == q[0] or p[1] == q[1]")
    )


@GUIDE.mistake("domino-contains", "One side of `or` is not a comparison")
def or_without_comparison(case: Case) -> object:
    """`n == a or b` means `(n == a) or b`, and any `b` but 0 is true. Write both comparisons."""
    return any(
        _for_all(case, f"all((n in d) == bool({rule}) for n in range(7))")
        for rule in ("n == a or b", "a or b == n", "n == b or a")
    )


@GUIDE.mistake("domino-contains", "`in` looks at only one end")
def contains_one_end(case: Case) -> object:
    """The value may be on either end."""
    return any(_for_all(case, f"all((n in d) == (n == {end}) for n in range(7))") for end in "ab")
