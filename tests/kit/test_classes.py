"""Scenarios on answers that keep something between calls, or raise errors of their own."""

import sys

import pytest

from autograder import Trial
from tabletop.engine.bench import UNCHANGED, Bench, Job
from tabletop.engine.guard import Guard
from tabletop.engine.loading import Source, load
from tabletop.engine.scenarios import observe
from tabletop.verdicts.compare import failure_of
from tests.support import bank


def observed(code, *scenarios, name="A", **options):
    with Guard() as guard:
        loaded = load([Source(name, (code,), names=("A",), **options)], guard)
        assert loaded.problems == []
        return observe(scenarios, loaded.names, guard, options.get("remembers", False))


def numbered(number, above="", inside="", steps="pass", arguments=""):
    return (
        f"{above}\nclass A:\n    {inside}\n    def __init__(self{arguments}):\n"
        f"        {steps}\n        self.n = {number}\n"
    )


COUNT = "from itertools import count\n"
COUNTERS = {
    "class attribute": numbered("A.made", inside="made = 0", steps="A.made += 1"),
    "private": numbered("A.__made", inside="__made = 0", steps="type(self).__made += 1"),
    "made on first use": numbered("A.made", steps="A.made = getattr(A, 'made', 0) + 1"),
    "set below": numbered("A.made", steps="A.made += 1") + "A.made = 0",
    "global": numbered("made", "made = 0", steps="global made; made += 1"),
    "list": numbered("len(A.all)", inside="all = []", steps="A.all.append(self)"),
    "nested": numbered("len(ALL['a'])", "ALL = {'a': set()}", steps="ALL['a'].add(self)"),
    "Counter": numbered("N['a']", "from collections import *\nN = Counter()", "", "N['a'] += 1"),
    "default": numbered("len(seen)", steps="seen.append(0)", arguments=", seen=[]"),
    "count": numbered("next(A.ids)", COUNT, "ids = count(1)"),
    "its __next__": numbered("take()", COUNT + "take = count(1).__next__"),
    "generator": numbered("next(ids)", "ids = (n for n in range(1, 99))"),
    "array": numbered("int(N[0])", "import numpy\nN = numpy.zeros(1)", steps="N[0] += 1"),
    "function attribute": numbered("f.n", "def f(): f.n += 1\nf.n = 0", steps="f()"),
    "cache": numbered(
        "len(f())", "import functools\n@functools.cache\ndef f(): return []", "", "f().append(0)"
    ),
    "closure": numbered(
        "take()",
        "def maker(n=0):\n    def take():\n        nonlocal n\n        n += 1\n        return n\n"
        "    return take\ntake = maker()",
    ),
    "helper with slots": numbered(
        "T.n", "class Tally:\n    __slots__ = ('n',)\nT = Tally()\nT.n = 0", steps="T.n += 1"
    ),
    "__del__ in a cycle": numbered(
        "A.made", "", "made = 0\n    def __del__(self): A.made -= 1", "A.made += 1; self.me = self"
    ),
    "WeakSet": numbered(
        "len(A.all)", "import weakref", "all = weakref.WeakSet()", "A.all.add(self); self.me = self"
    ),
    "metaclass": "class M(type):\n    made = []\n"
    + numbered("len(M.made)", steps="M.made.append(0)").replace("A:", "A(metaclass=M):"),
    "among library objects": numbered(
        "A.made",
        "import abc, enum, logging, re, typing\nclass K(enum.Flag): X = 1; Y = 2",
        "made = 0; log = logging.getLogger(); kinds = K, abc.ABC, re.compile(''), typing.List[int]",
        "A.made += 1; K.X | K.Y",
    ),
    "dataclass": COUNT + "from dataclasses import *\nids = count(1)\n@dataclass\nclass A:\n"
    "    n: int = field(default_factory=lambda: next(ids))\n",
}
OWN_TESTS = """
a = A()
n = A().n
assert n == 2
def test(): print(A().n)
def main(): test()
if __name__ == "__main__": main()
import doctest
doctest.run_docstring_examples(">>> b = A()", globals())
"""


@pytest.mark.parametrize("way", COUNTERS)
@pytest.mark.parametrize("below", ["", OWN_TESTS], ids=["alone", "tried out"])
def test_each_scenario_starts_from_the_answer_as_it_was_defined(way, below):
    seen = observed(COUNTERS[way] + below, *["a = A()\na.n, A().n"] * 3)
    assert [each.value for each in seen] == [[1, 2]] * 3


def test_what_a_scenario_sets_is_undone_whatever_the_exercise_is_called():
    code, scenarios = "class A:\n    rate = 1", ["A.rate = 2\nA.rate", "A.rate"]
    assert [x.value for x in observed(code, *scenarios, name="queue", is_reference=True)] == [2, 1]
    assert [x.value for x in observed(code, *scenarios, remembers=True)] == [2, 2]


@pytest.mark.parametrize(
    "set_up",
    [
        "A.first = A()",
        "FIRST = A()\ndef first(self): return FIRST\nA.first = first",
        "def add(kind): kind.made += 1\nadd(A)",
    ],
)
def test_what_sets_an_answer_up_is_kept(set_up):
    assert observed(COUNTERS["class attribute"] + set_up, "A().n")[0].value == 2


LOCKED = "class Locked(Exception): pass\ndef A(): raise Locked"
FROZEN = "from dataclasses import *\nP = make_dataclass('P', 'x', frozen=True)\ndef A(): P(1).x = 2"


@pytest.mark.parametrize(
    ("reference", "answer", "passes"),
    [
        (LOCKED, LOCKED.replace("Exception", "ValueError"), True),
        (LOCKED, LOCKED.replace("raise Locked", "raise type('More', (Locked,), {})"), True),
        (LOCKED, LOCKED.replace("raise Locked", "raise Exception('Locked')"), False),
        (LOCKED, LOCKED.replace("Locked", "Closed"), False),
        (LOCKED.replace("Locked", "_Private"), "def A(): raise Exception", True),
        ("def A(): raise ValueError", LOCKED.replace("Exception", "ValueError"), True),
        ("def A(): raise ValueError", "def A(): int('x')", True),
        ("def A(): raise ValueError", LOCKED, False),
        ("def A(): raise LookupError", "def A(): raise KeyError", True),
        ("def A(): raise Exception", "def A(): misspelt", False),
        ("def A(): raise RuntimeError", "def A(): raise NotImplementedError", False),
        (FROZEN, "def A(): (1).real = 2", True),
    ],
)
def test_an_error_must_be_of_the_class_that_the_reference_raises(reference, answer, passes):
    (expected,), (seen,) = observed(reference, "A()", is_reference=True), observed(answer, "A()")
    assert (failure_of("A()", Trial(), expected, seen) is None) == passes


def test_the_grader_judges_two_classes(examiner, tmp_path):
    def failing(answer):
        verdicts = bank.examine(examiner.sandbox, tmp_path, answer)
        return {name: each.failure.should for name, each in verdicts.items() if not each.passed}

    right = bank.REFERENCE.replace("Locked(Exception)", "Locked(ValueError)")
    assert failing(right + "bank = Bank()\nbank.open('Cy').deposit(1)") == {}
    bare = bank.REFERENCE.replace("raise Locked", "raise Exception")
    assert failing(bare) == {"bank-locked": "an error, Locked"}


def test_the_searchs_own_count_of_steps_is_not_put_back(monkeypatch):
    monkeypatch.delitem(sys.modules, Bench.__module__)
    text = "def f():\n    for _ in range(100):\n        pass"
    job = Job(text, [UNCHANGED], ["f()"] * 3, 1_000, traced=True)
    with Guard([]) as guard:
        (tried,) = Bench({}, ["f"]).run(job, guard)
    assert tried.steps >= 300 and len(tried.lines) == 3
