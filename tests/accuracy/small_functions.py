"""Five small functions as an instructor's own exercises, for which no rule names any mistake."""

import tomllib
from pathlib import Path

from autograder import Check, Exercise, Trial

_DAYS = [("May", "15"), ("May", "16"), ("June", "17"), ("June", "18"), ("July", "16")]
_DAYS += [("August", "15"), ("August", "17")]
_SEQUENCES = [(-5, 1, 3, 5, 7, 10), [1, 5, 10], [], ()]
_LISTS = [[1, 1, 1, 2, 3], [1, 5, 1, 1, 3, 2], [], [3, 4, 5, 1, 3], [2, 2, 2, 2, 1, 2]]
_PEOPLE = [("F", 18), ("M", 23), ("F", 19), ("M", 30), ("M", 17)]
_BIRTHDAYS = """
def unique_day(day, birthdays): return [b[1] for b in birthdays].count(day) == 1
def unique_month(month, birthdays): return [b[0] for b in birthdays].count(month) == 1
def contains_unique_day(month, birthdays):
    return any(m == month and unique_day(d, birthdays) for m, d in birthdays)
"""


def _exercise(name, reference, *groups):
    """One scenario of each check is visible."""
    trials = [Trial(calls[:1], calls[1:]) for calls in groups]
    return Exercise(
        name, reference, [Check(f"{name}-{n}", f"Part {n}", t) for n, t in enumerate(trials)]
    )


EXERCISES = [
    _exercise(
        "search",
        "def search(x, seq): return sum(each < x for each in seq)",
        [f"search({x}, {seq})" for seq in _SEQUENCES for x in (42, 5, -5, 2, 10, -100)],
    ),
    _exercise(
        "birthdays",
        _BIRTHDAYS,
        [f"unique_day({day!r}, {_DAYS})" for day in ("18", "15", "17", "30")],
        [f"unique_month({month!r}, {_DAYS})" for month in ("July", "May", "March")],
        [f"contains_unique_day({month!r}, {_DAYS})" for month in ("June", "May", "July", "March")],
    ),
    _exercise(
        "remove_extras",
        "def remove_extras(lst): return list(dict.fromkeys(lst))",
        [f"remove_extras({each})" for each in _LISTS],
    ),
    _exercise(
        "sort_age",
        "def sort_age(lst): return sorted(lst, key=lambda x: -x[1])",
        [f"sort_age({_PEOPLE[a:b]})" for a, b in [(0, 2), (0, 1), (0, 4), (0, 5), (1, 5), (0, 0)]],
    ),
    _exercise(
        "top_k",
        "def top_k(lst, k): return sorted(lst, reverse=True)[:k]",
        [
            f"top_k({each}, {k})"
            for each in ([9, 9, 4, 9, 7, 3, 1], [4, 5, 2, 3, 1, 6])
            for k in (3, 6, 0)
        ],
    ),
]


def measure_small_functions(examiner, most=None):
    """All the wrong answers, and those that got no proved line. `most` is for each function."""
    answers = tomllib.loads(
        Path(__file__).with_name("small_functions.toml").read_text(encoding="utf-8")
    )
    every, unproved = [], []
    for exercise in EXERCISES:
        examiner.references._exercises[exercise.name] = exercise
        for number, code in enumerate(answers[exercise.name][:most], 1):
            verdicts = examiner.examine({exercise.name: (code,)}, [exercise.name]).verdicts.values()
            assert not all(verdict.passed for verdict in verdicts), code
            every.append(label := f"{exercise.name} {number}")
            unproved += [] if any(verdict.proved for verdict in verdicts) else [label]
    return every, unproved
