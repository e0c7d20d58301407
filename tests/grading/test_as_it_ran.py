"""Code is graded as it ran for the student, in a real kernel, or its marks are held."""

import textwrap

import pytest
from jupyter_client.manager import run_kernel

from tabletop.notebooks import id_of
from tests.support import damage
from tests.support.answers import MODELS, edited, lost
from tests.support.downloads import write_files

PIG = MODELS["pig"]
USES_BUST = edited("pig", "face == 1", "face == BUST")
WRONG = edited("pig", "face == 1", "face == 2")
METHODS = PIG[PIG.index("    def roll") :]
DATACLASS = f"""from __future__ import annotations
from dataclasses import InitVar, dataclass, field
from typing import ClassVar

@dataclass
class pig:
    SIDES: ClassVar[int] = 6
    players: InitVar[int] = 2
    target: InitVar[int] = 100

    def __post_init__(self, players, target):
        self._target, self.scores = target, [0] * players
        self.player, self.turn_total, self.winner = 0, 0, None

{METHODS}"""
PICKLED = "import pickle\nclass Rule:\n    bust = 1\nBUST = pickle.loads(pickle.dumps(Rule())).bust"

# A style is the student's cells, of which the last is the answer cell, and their files.
RIGHT = {
    "dataclass": ([DATACLASS], {}),
    "pickle": ([PICKLED, USES_BUST], {}),
    "run": (["%run mypig.py"], {"mypig.py": PIG}),
    "run -i, with a game": (["BUST = 1", "%run -i lib/my"], {"lib/my.py": USES_BUST}),
    "run a notebook": (["%run ./rules.ipynb", USES_BUST], {"rules.ipynb": None}),
    "import": (["from mypig import pig"], {"mypig.py": PIG}),
    "package": (["from utils.text import BUST", USES_BUST], {"utils/text.py": "BUST = 1"}),
    "solutions": (["from solutions import BUST", USES_BUST], {"solutions.py": "BUST = 1"}),
    "a library's name": (["from rich import BUST", USES_BUST], {"rich.py": "BUST = 1"}),
    "data": (["BUST = int(open('data/n.txt').read())", USES_BUST], {"data/n.txt": "1"}),
    "writefile": (["%%writefile made.py\nN = 1", "import made\nBUST = made.N", USES_BUST], {}),
    "await": (["import asyncio\nBUST = await asyncio.sleep(0, 1)", USES_BUST], {}),
    "timed": (["%time BUST = 1", f"%%time\n{USES_BUST}"], {}),
    "time a value": (["BUST = %time 1", USES_BUST], {}),
    "captured": ([f"%%capture\n%xmode Plain\n{PIG}"], {}),
    "indented": ([textwrap.indent(PIG, "  ")], {}),
    "help": (["len?", f"%pwd\n{PIG}\npig?"], {}),
    "alias": ([PIG.replace("class pig", "class Game") + "\npig = Game"], {}),
    "main": ([f"if __name__ == '__main__':\n{textwrap.indent(PIG, '    ')}"], {}),
    "patched": ([WRONG, USES_BUST.replace("class pig", "BUST = 1\nclass pig")], {}),
}


@pytest.fixture(scope="module")
def kernel():
    with run_kernel() as client:
        yield lambda code: client.execute_interactive(code, output_hook=id)["content"]["status"]


def with_cells(pig, cells):
    for text in cells[:-1]:
        pig.insert("pig", text, 0)
    pig.cell("pig")["source"] = cells[-1]
    return pig


@pytest.mark.wide
@pytest.mark.parametrize("style", [*RIGHT, "wrong"])
def test_the_grader_agrees_with_a_real_kernel(grade_pig, pig, kernel, tmp_path, style):
    cells, texts = RIGHT.get(style, ([WRONG], {}))
    files = {
        n: text.encode() if text else damage.notebook_of("BUST = 1") for n, text in texts.items()
    }
    result = grade_pig(with_cells(pig, cells).files() | files).result
    write_files(tmp_path, files)
    kernel(f"%reset -f\n%cd {tmp_path}\nimport sys\nsys.path.insert(0, {str(tmp_path)!r})")
    kernel("[sys.modules.pop(name, 0) for name in ('mypig', 'solutions', 'rich')]")
    assert [kernel(text) for text in cells] == ["ok"] * len(cells)
    checks = [name for name in map(id_of, pig.cells("pig")) if name.startswith("pig-")]
    failed = [c for c in checks if kernel(f"from tabletop import check\ncheck({c!r})") != "ok"]
    assert bool(failed) == bool(lost(result)) == (style == "wrong")
    assert result.attention == []


def conflict(ours, theirs):
    return f"<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> main"


@pytest.mark.parametrize(
    ("cells", "files"),
    [
        (["import lacking, math\nBUST = math.floor(1)", USES_BUST], {}),
        (["from math import lacking, floor\nBUST = floor(1)", USES_BUST], {}),
        (["import lacking\nlacking.plot()", PIG], {}),
        (["from helpers import BUST", USES_BUST], {"helpers-1.py": b"BUST = 1"}),
        (["from helpers import BUST", USES_BUST], {"helpers (2).py": b"BUST = 1"}),
        ([conflict(PIG, USES_BUST)], {}),
        (
            [
                edited(
                    "pig",
                    "        if face == 1:",
                    conflict("        if face == 1:", "        if face < 2:"),
                )
            ],
            {},
        ),
        ([edited("pig", "def hold(self)", "def hold(self: pig)")], {}),
    ],
    ids=["library", "name", "plot", "Canvas", "browser", "merge", "merged line", "Python 3.14"],
)
def test_what_ran_only_for_the_student_costs_nothing(grade_pig, pig, cells, files):
    result = grade_pig(with_cells(pig, cells).files() | files).result
    assert (lost(result), result.attention) == (set(), [])


@pytest.mark.usefixtures("no_search")
@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["from lacking import BUST", USES_BUST], "No module named 'lacking'"),
        (["from lacking import *", USES_BUST], "No module named 'lacking'"),
        ([edited("pig", "face == 1", "face == __import__('lacking').BUST")], "lacking"),
        (["BUST = int(open('n.txt').read())", USES_BUST], "n.txt"),
        (["BUST = int(input())", USES_BUST], "input"),
        (["%store -r BUST", USES_BUST], "%store"),
        (["%run mypig.py"], "%run"),
        ([conflict(WRONG, PIG)], "unfinished merge"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_marks_that_this_machine_may_have_cost_are_held(grade_pig, pig, cells, reason):
    (told,) = grade_pig(with_cells(pig, cells)).result.attention
    assert reason in told


def test_a_plain_mistake_is_not_held_for_lines_that_it_has_no_need_of(grade_pig, pig):
    colab = "from google.colab import drive\ndrive.mount('/content')"
    cells = ["%pip install lacking\nimport lacking", colab, "name = input()", USES_BUST]
    result = grade_pig(with_cells(pig, cells)).result
    assert lost(result) and result.attention == []


def test_syntax_from_a_later_python_is_held_unless_it_failed_there_too(grade_pig, pig):
    pig.replace("pig", "class pig", "lazy class pig")
    assert grade_pig(pig).result.attention == []
    pig.notebooks["06-pig-object.ipynb"]["metadata"]["language_info"] = {"version": "3.99.0"}
    assert "Python 3.99" in grade_pig(pig).result.attention[0]
    pig.cell("pig")["outputs"] = [{"output_type": "error", "ename": "SyntaxError"}]
    assert grade_pig(pig).result.attention == []
