import json
import re
from types import SimpleNamespace

import pytest

from tabletop import workshop
from tabletop.engine.observation import STOPPED, Observation
from tabletop.exercises import recording
from tabletop.lesson import checking, report
from tabletop.lesson.stepping import step_through
from tabletop.tracing.recording import MOST_STEPS
from tabletop.verdicts.model import Failure, Verdict
from tests.support.answers import MODELS, edited, live
from tests.support.traces import SLIPS


@pytest.fixture
def notebook(monkeypatch):
    """Its `names`, and all that it has `shown`."""
    found = SimpleNamespace(names=live(), shown=[])
    for module in (checking, report):
        monkeypatch.setattr(module, "live_namespace", lambda: found.names)
    for home in ("IPython.display", "tabletop.lesson.report"):
        monkeypatch.setattr(f"{home}.display", lambda data, raw: found.shown.append(data))
    return found


def trace_in(shown):
    trace = json.loads(re.search(r"parentElement, (.*)\);", shown["text/html"])[1])
    boxes = {}
    for n, (_, said, calls, _, changed, printed) in enumerate(trace["steps"]):
        boxes = boxes | changed
        lines = [trace["sources"][file][first - 1].strip() for file, first, _ in calls]
        trace["steps"][n] = SimpleNamespace(
            said=said, lines=lines, printed=printed, boxes={x[1]: x for x in boxes.values()}
        )
    return SimpleNamespace(**trace)


@pytest.fixture
def watch(notebook):
    def steps_of(code):
        checking.watch(code)
        return trace_in(notebook.shown[-1]).steps

    return steps_of


def test_each_call_and_statement_is_a_step(watch):
    code = "d = domino(\n    (1, 3))\nprint([n for n in range(7) if n == 1])\nd.left"
    steps = watch(code)
    assert [step.said for step in steps] == [
        "Nothing has run yet.",
        "`domino.__init__` is called.",
        "Line 5 has run, and `__init__` has finished.",
        "Line 1 has run.",
        "Line 3 has run.",
        "`domino.left` is called. `self` is the same object as `d`.",
        "Line 10 has run, and `left` returns `1`.",
        "Line 4 has run, and gives `1`.",
    ]
    assert steps[4].printed == "[1]\n" and steps[4].boxes["domino object"][4] == "1|3"
    assert watch(code) == steps


def test_drawing_runs_none_of_the_students_code(watch, notebook):
    methods = "__repr__ __str__ __eq__ __hash__ __len__ __iter__ __bool__ __getattribute__ items"
    bases = ["object", "list", "dict", "int", "str", "Exception"]
    watch(
        f"ran = []\nspies = dict.fromkeys({methods.split()}, lambda *_: ran.append(1))\n"
        f"kinds = [type('spy', (base,), spies) for base in [{', '.join(bases)}]]\n"
        "class slotted:\n    __slots__ = ('a', 'b')\n    __dict__ = property(ran.append)"
    )
    steps = watch("all = [kind() for kind in kinds]\ns = slotted()\ns.a = 1\n{}[tuple([s])]")
    assert notebook.names["ran"] == []
    assert steps[-1].boxes["slotted object"][2] == [["a", "1"]]
    assert steps[-1].said.startswith("At line 4, Python raised `KeyError`")


@pytest.mark.parametrize(
    ("code", "ending"),
    [
        ("while True:\n    try: print('x' * 999)\n    except: pass", "a loop may never end"),
        ("def f(): f()\nf()", "RecursionError"),
        ("n = 0\nfor _ in range(999):\n    n += 1", "ran to their end"),
    ],
)
def test_a_long_run_is_cut_and_says_how_it_ended(watch, code, ending):
    steps = watch(code)
    assert len(steps) <= MOST_STEPS + 1
    assert "The trace is cut" in steps[-1].said and ending in steps[-1].said


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("x = (", "Python cannot read line 1"),
        ("return 1", "Python cannot read line 1"),
        ("", "Nothing has run yet"),
        ("class a:\n    b = 1\n    c = d", "At line 3, Python raised `NameError`"),
        ("input()", "nobody is there to type"),
        ("exit()", "SystemExit"),
        ("10 ** 9999", "a huge number"),
        ("def g():\n    yield 1\nlist(g())", "gives the list"),
        ("try:\n    domino(1)\nexcept TypeError:\n    5", "Line 4 has run"),
    ],
)
def test_awkward_lines_get_a_plain_last_step(watch, code, said):
    assert said in watch(code)[-1].said


def test_a_long_list_and_a_long_chain_give_a_small_picture(watch, notebook):
    steps = watch("a = [[n] for n in range(10_000)]\nfor _ in [1]: b = [[[a] * 25] * 25]")
    assert steps[-1].boxes["list of 10,000 items"][3] is True
    assert len(notebook.shown[-1]["text/html"]) < 25_000


def test_the_references_code_is_never_entered(watch):
    steps = watch("from solutions.board import board\nboard().play(domino((1, 2)), True)")
    assert {step.lines[-1] for step in steps if len(step.lines) > 1} == {
        "def __init__(self, p):",
        "self._left, self._right = p",
    }


def test_watch_asks_for_text(notebook):
    with pytest.raises(AssertionError, match="in quotes"):
        checking.watch(notebook.names["domino"])


ON_THE_CLASS = edited("board", "    def __init__", "    _line = []\n\n    def __init__")
WRONG_SUM = edited("pig", "self.turn_total += face", "self.turn_total = face * face + 7")


@pytest.mark.parametrize(
    ("name", "code", "lines"),
    [
        ("board", SLIPS["default"], ["other = board()"]),
        ("board", ON_THE_CLASS.replace("self._line = []", "pass"), ["other = board()"]),
        ("hand", SLIPS["class"], ["other = hand(", "self._tiles.append(d)"]),
        ("domino", SLIPS["self"], ["d = domino", "_left, _right = p"]),
        ("domino", SLIPS["invert"], ["d.invert()", "self._left, self._right = self._right"]),
        ("pig", WRONG_SUM, ["g.roll(6)", "self.turn_total = face"]),
        ("hand", edited("hand", "+ tile.right", "* 7"), ["h.points()", "return sum("]),
        (
            "game",
            edited("game", "0 if self._pips(0) < self._pips(1) else 1", "1"),
            ["bool(g.over), g.winner", "return 1"],
        ),
        ("play_pig", edited("play_pig", ">= target", ">= 999"), ["rehearse(", "reply = ask("]),
        (
            "pig_strategy",
            "def pig_strategy(a, b, c): return c < 5",
            ["pig_strategy(", "def pig"],
        ),
    ],
    ids=lambda each: each if isinstance(each, str) and len(each) < 20 else "",
)
def test_with_no_proved_line_it_opens_where_things_go_wrong(
    notebook, monkeypatch, name, code, lines
):
    monkeypatch.setattr("tabletop.lesson.faulty_line._BUDGET", 0)
    notebook.names = live(**{name: code})
    report.report(name)
    trace = trace_in(notebook.shown[-1])
    opened = trace.steps[trace.opensAt].lines
    assert len(opened) == len(lines) and all(map(str.startswith, opened, lines)), opened


def test_a_loop_that_never_ends_opens_at_the_loop():
    names = live(pig=edited("pig", "self.turn_total += face", "while 1: pass"))
    check = recording("pig").checks[1]
    failure = Failure("pig().roll(6)", "", "", observed=Observation(error=STOPPED))
    page = step_through(check, Verdict(check.id, "", "failed", failure=failure), names)
    trace = trace_in({"text/html": page})
    assert trace.steps[trace.opensAt].lines[-1] == "while 1: pass"
    assert "is cut" in trace.why and "a loop may never end" in trace.why


def test_a_report_has_a_line_for_each_check_and_leaves_a_shared_list_empty(notebook):
    notebook.names = live(hand=SLIPS["class"])
    for _ in range(2):
        report.report("hand")
    first, second = (each["text/plain"].splitlines() for each in notebook.shown)
    titles = [check.title for check in recording("hand").checks]
    assert all(title in line for title, line in zip(titles, first[1:], strict=False))
    assert first == second and "  but was    3" in first
    assert notebook.names["hand"]._tiles == []


def test_the_kits_fives_is_not_judged_as_the_students(notebook):
    notebook.names = {"fives": workshop.fives}
    with pytest.raises(AssertionError, match="Run your `fives` answer cell"):
        checking.check("fives-rules")


def test_an_answer_cell_is_known_by_what_it_defines():
    assert report.exercises_answered(MODELS["hand"]) == ["hand"]
    assert report.exercises_answered("class Domino:\n    pass") == ["domino"]
    assert report.exercises_answered(f"def game(): ...\n{MODELS['play_pig']}") == ["play_pig"]
    assert report.exercises_answered("class Die:\n    def hand(self): ...\nhand([])") == []
