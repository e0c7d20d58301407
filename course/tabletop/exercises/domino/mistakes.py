"""Mistakes in `domino`. Each sign holds for all 49 tiles, so a near miss is not named."""

from tabletop.verdicts.diagnosis import Advice, Case, Guide, Mistake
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


PAIR_BRACKETS = Mistake(
    "pair-brackets-missing",
    "domino-invert game-set",
    "`domino` is given two numbers, not one pair",
    "A pair needs brackets of its own: `domino((1, 3))`.",
    lambda case: case.raised("TypeError", "domino.__init__() takes 2", "3 were given"),
)
MISTAKES = [
    Mistake(
        "ends-sorted",
        "domino-ends",
        "The ends are sorted",
        "Keep the ends in the order given: `domino((5, 2)).left` is 5. A board needs to know.",
        lambda case: (
            _for_all(case, "(d.left, d.right) == (min(a, b), max(a, b))")
            or _for_all(case, "(d.left, d.right) == (max(a, b), min(a, b))")
        ),
    ),
    Mistake(
        "ends-swapped",
        "domino-ends",
        "`left` and `right` are the wrong way round",
        "The first number of the pair, `p[0]`, is the left end.",
        lambda case: _for_all(case, "(d.left, d.right) == (b, a)"),
    ),
    Mistake(
        "ends-shared",
        "domino-ends",
        "All tiles share their ends",
        "Making one tile changes another. Store the ends on `self`, and not on the class.",
        lambda case: (
            case.value("d = domino((1, 3))", "domino((2, 4))", "d.left, d.right") == [2, 4]
        ),
    ),
    Mistake(
        "ends-writable",
        "domino-readonly",
        "The ends can be changed",
        "Store each end under a private name, and give it out through a `@property`.",
        lambda case: case.holds(
            "d = domino((1, 3))", case.failure.scenario, "5 in (d.left, d.right)"
        ),
    ),
    Mistake(
        "blank-printed-wrongly",
        "domino-repr",
        "A blank end is shown wrongly",
        "A blank is shown as `0`. Remember that `if n:` is false for 0.",
        lambda case: _prints_wrongly(case, "0 in (a, b)"),
    ),
    Mistake(
        "double-printed-wrongly",
        "domino-repr",
        "A double is shown wrongly",
        "A double is shown like any other tile, with both ends: `[6|6]`.",
        lambda case: _prints_wrongly(case, "a == b"),
    ),
    Mistake(
        "tile-format",
        "domino-repr",
        "The numbers are right, but not the characters round them",
        "Use square brackets and one bar, with no spaces: `[1|3]`.",
        lambda case: (
            _for_all(case, "[c for c in repr(d) if c.isdigit()] == [str(a), str(b)]")
            and _for_all(case, "repr(d) != f'[{a}|{b}]'")
        ),
    ),
    Mistake(
        "invert-in-place",
        "domino-invert",
        "`invert` changes the tile itself",
        "Leave `self` as it is. Build a new `domino` from the swapped ends, and return that.",
        lambda case: case.value("d = domino((1, 3))", "d.invert()", "d.left, d.right") == [3, 1],
    ),
    Mistake(
        "invert-not-a-tile",
        "domino-invert",
        "`invert` returns a pair or text, not a domino",
        "Pass the swapped pair to `domino(...)`, so that the result is a tile too.",
        lambda case: case.holds("type(domino((1, 3)).invert()) in (tuple, list, str)"),
    ),
    Mistake(
        "invert-does-not-swap",
        "domino-invert",
        "`invert` does not swap the ends",
        "The new tile's left end is this tile's right end.",
        lambda case: _for_all(case, "(d.invert().left, d.invert().right) == (a, b)"),
    ),
    PAIR_BRACKETS,
    Mistake(
        "equality-missing",
        "domino-equality",
        "Equal tiles never compare equal",
        "Without an `__eq__` that compares the ends, `==` asks only whether it is the same object.",
        lambda case: _equal_just_when(case, "False"),
    ),
    Mistake(
        "equality-always",
        "domino-equality",
        "Every tile equals every other",
        "`__eq__` must be false for different tiles. Check that you compare `self` with `other`.",
        lambda case: _equal_just_when(case, "True"),
    ),
    Mistake(
        "equality-ordered",
        "domino-equality",
        "`==` minds which way round a tile is",
        "`[1|3]` and `[3|1]` are one tile. Compare the ends both straight and crossed.",
        lambda case: _equal_just_when(case, "p == q"),
    ),
    Mistake(
        "equality-crossed-only",
        "domino-equality",
        "`==` matches only the turned tile",
        "A tile also equals one that lies the same way. Compare the ends straight as well.",
        lambda case: _equal_just_when(case, "p == q[::-1]"),
    ),
    Mistake(
        "equality-by-sum",
        "domino-equality",
        "`==` compares the total of the pips",
        "`[1|3]` and `[2|2]` both have four pips, but are different tiles. Compare the ends.",
        lambda case: _equal_just_when(case, "sum(p) == sum(q)"),
    ),
    Mistake(
        "equality-one-way",
        "domino-equality",
        "`==` looks one way only",
        "Both ends of `[1|1]` are on `[1|3]`, yet the tiles differ. Pair each end with its own.",
        lambda case: (
            _equal_just_when(case, "set(p) <= set(q)") or _equal_just_when(case, "set(q) <= set(p)")
        ),
    ),
    Mistake(
        "equality-one-end",
        "domino-equality",
        "`==` is content with one matching end",
        "Both ends must match. Check where you have `or` and where `and`.",
        lambda case: any(
            _equal_just_when(case, rule)
            for rule in ("bool(set(p) & set(q))", "p[0] == q[0] or p[1] == q[1]")
        ),
    ),
    Mistake(
        "or-without-comparison",
        "domino-contains",
        "One side of `or` is not a comparison",
        "`n == a or b` means `(n == a) or b`, and any `b` but 0 is true. Write both comparisons.",
        lambda case: any(
            _for_all(case, f"all((n in d) == bool({rule}) for n in range(7))")
            for rule in ("n == a or b", "a or b == n", "n == b or a")
        ),
    ),
    Mistake(
        "contains-one-end",
        "domino-contains",
        "`in` looks at only one end",
        "The value may be on either end.",
        lambda case: any(
            _for_all(case, f"all((n in d) == (n == {end}) for n in range(7))") for end in "ab"
        ),
    ),
]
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
    ),
]
GUIDE = Guide(
    MISTAKES,
    "domino((1, 3))",
    {
        "domino-ends": "@left @right",
        "domino-repr": "__repr__",
        "domino-invert": "invert",
        "domino-equality": "__eq__",
        "domino-contains": "__contains__",
    },
    _ADVICE,
)
