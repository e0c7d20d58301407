import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder import Check, Exercise, Trial
from tabletop.engine.guard import Guard
from tabletop.engine.observation import Observation, as_data
from tabletop.engine.scenarios import observe
from tabletop.verdicts.compare import failure_of
from tabletop.verdicts.values import shown

POINT = "from dataclasses import make_dataclass\nP = make_dataclass('P', 'xy')\n"
KEYS = st.integers() | st.text(max_size=3) | st.tuples(st.integers(), st.booleans())
VALUES = st.recursive(
    KEYS | st.none() | st.floats() | st.binary(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(inner, max_size=3).map(tuple)
        | st.dictionaries(KEYS, inner, max_size=3)
        | st.sets(KEYS, max_size=1)
    ),
    max_leaves=6,
)


def failure(owed, seen, **options):
    with Guard() as guard:
        observed = observe([owed, seen], {}, guard)
    return failure_of(owed, Trial(**options), *observed)


@given(VALUES)
def test_a_value_is_shown_as_python_shows_it(value):
    assert shown(*json.loads(json.dumps(as_data(value)))) == repr(value)


@given(
    st.recursive(
        st.none() | st.integers() | st.text(max_size=2),
        lambda inner: (
            st.lists(inner, max_size=2)
            | st.dictionaries(st.sampled_from(["dict", "set", "int", "complex", "bytes"]), inner)
        ),
        max_leaves=6,
    )
)
def test_malformed_data_fails_and_breaks_nothing(data):
    assert failure_of("a, b", Trial(), Observation([0.5, "owed"]), Observation(data, kinds="t?"))


@pytest.mark.parametrize(
    ("owed", "seen"),
    [
        ("110.00000000000001", "110.0"),
        ("0.1 + 0.2 - 0.3", "0"),
        ("[1, [2]]", "(1, (2,))"),
        ("{'a': 0.1 + 0.2, 'b': [1]}", "{'b': (1,), 'a': 0.3}"),
        ("{'a': 2}", "import collections\ncollections.Counter('aa')"),
        ("{(1, 2), 0.3, 'x'}", "frozenset(['x', 0.1 + 0.2, (1, 2)])"),
        ("float('nan')", "-float('nan')"),
        (POINT + "P(1, 2)", POINT + "P(1.0, 2)"),
        ("print('a\\nb')", "print('debug\\na  \\n\\nb\\ndone')"),
        ("7", "print('debug')\n7"),
    ],
)
def test_what_passes(owed, seen):
    assert failure(owed, seen) is None


@pytest.mark.parametrize(
    ("owed", "seen"),
    [
        ("{'a': 1}", "{}"),
        ("{'a': 1}", "{'a': 2}"),
        ("{'a': 1}", "[('a', 1)]"),
        ("{1, 2}", "{1, 3}"),
        ("{1, 2}", "[1, 2]"),
        ("set()", "{}"),
        (POINT + "P(1, 2)", POINT + "P(2, 1)"),
        ("110.0", "110.001"),
        ("10**12", "10**12 + 1"),
        ("10**30", "10**30 + 1"),
        ("10**400", "1.0"),
        ("float('inf')", "float('nan')"),
        ("b'a'", "b'b'"),
        ("1j", "2j"),
        ("print('a')", "pass"),
        ("print('a\\nb')", "print('b\\na')"),
        ("print('1 2')", "print('12')"),
        ("print(' *')", "print('*')"),
        ("print('a') or 1 / 0", "1 / 0"),
    ],
)
def test_what_fails(owed, seen):
    assert failure(owed, seen)


def test_a_trial_sets_how_strict_it_is():
    assert failure("3.1416", "3.14") and not failure("3.1416", "3.14", tolerance=0.001)
    assert failure("0.3", "0.1 + 0.2", tolerance=0)
    assert not failure("[(1, 0.3)]", "[(1, 0.1 + 0.2)]", exact=True)
    assert failure("True", "1", exact=True) and failure("{1: [2]}", "{1: (2,)}", exact=True)
    found = failure("[('M', 35)]", "[['M', 35]]", exact=True)
    assert (found.should, found.was) == ("[('M', 35)]", "[['M', 35]]")


def test_the_parts_of_a_state_are_labelled():
    found = failure("player, scores = 0, (6, 0)\nplayer, list(scores)", "0, [0, 6]")
    assert found.parts == (("player", "0", "0", False), ("scores", "[6, 0]", "[0, 6]", True))


def test_an_answer_must_define_only_the_names_that_scenarios_use():
    reference = "import math\nx = LIMIT = 1\ndef helper(): ...\ndef mean(): ...\ndef mode(): ..."
    trial = Trial(["x = 2\nmean(x).helper"], ["[mode() + LIMIT for _ in 'a']"])
    exercise = Exercise("stats", reference, [Check("stats-all", "All", trial)])
    assert set(exercise.names) == {"LIMIT", "mean", "mode"}


def prompt_passes(form):
    """With players, banks and turn totals that are the same number, and that are not."""

    def asked(form):
        states = [(0, 0, 6), (1, 0, 5), (0, 11, 0), (1, 7, 1), (1, 1, 4), (0, 12, 4)]
        return Observation([["ask", form.format(p=p, b=b, t=t), "y"] for p, b, t in states])

    trial = Trial(compare="pig prompts")
    return not failure_of("", trial, asked("Player {p}: ({b}, {t}) Rolling? (Y) "), asked(form))


@pytest.mark.parametrize(
    "form",
    [
        "{p} {b} {t}",
        "({p}, {b}, {t})",
        "Player {p}: {b}, {t} Rolling? (Y) ",
        "Player {p}: {b} {t} Do you want to roll?",
        "Player {p}'s turn - {b}/{t}. Again?",
        "P{p} [{b}+{t}]> ",
        "Player {p} has {b} and {t}: roll or hold?",
        "{b} | {t} | player {p}",
    ],
)
def test_the_bare_numbers_of_a_prompt_must_be_in_order(form):
    assert prompt_passes(form) and not prompt_passes(form.format(p="{p}", b="{t}", t="{b}"))


@pytest.mark.parametrize(
    "form",
    [
        "Player {p}: {t} at risk, {b} safe",
        "Player {p}: at risk {t} ({b})",
        "Player {p}: {t} ({b} safe)",
        "Player {p}: +{t} ({b})",
        "Player {p}: {t}/{b} (turn/bank)",
        "Player {p}, turn/bank: {t}/{b}",
        "At risk: {t}. Player {p}: {b}",
    ],
)
def test_a_prompt_that_says_which_number_is_which_may_have_any_order(form):
    assert prompt_passes(form)
