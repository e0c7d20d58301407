import json
import subprocess
import sys
import zipfile
from copy import deepcopy

import pytest

from autograder import Check, Exercise, Trial
from autograder.authoring.proof import doubts_about, faults_in
from autograder.authoring.starting import with_solution_marks
from autograder.errors import BoneyardError
from autograder.grader.reference import Reference
from tabletop.notebooks import cells_of, id_of, text_of
from tests.support import bank
from tests.support.commands import auto_scores, boneyard, edit_source, feedback_page, hand_in

STUB = "# YOUR CODE HERE\n    raise NotImplementedError()"
STATS = """
from autograder import Check, Exercise, Trial

REFERENCE = '''
def tally(words):
    return {word: words.count(word) for word in words}

def passed(mark):
    return mark >= 40

def greet(name):
    print("Hello,", name)
'''
EXERCISE = Exercise("stats", REFERENCE, [
    Check("stats-tally", "tally counts", Trial(["tally(['a', 'b', 'a'])"])),
    Check("stats-passed", "passed has a pass mark", Trial(["passed(70)", "passed(10)"])),
    Check("stats-greet", "greet prints", Trial(["greet('Ada')"])),
])
"""


def answered(notebook, *bodies):
    content = json.loads(notebook.read_bytes())
    bodies = iter(bodies)
    for cell in content["cells"]:
        first, *rest = "".join(cell["source"]).split(STUB)
        cell["source"] = first + "".join(next(bodies) + after for after in rest)
    return {notebook.name: json.dumps(content).encode()}


def test_a_new_assignment_from_its_start_to_its_marks(course, tmp_path):
    boneyard(course, "new", "week-4")
    (course.root / "exercises/stats.py").write_text(STATS, encoding="utf-8")
    (course.root / "exercises/unfinished.py").write_text("EXERCISE = (", encoding="utf-8")
    boneyard(course, "new", "week-4", "--exercise", "stats")
    assert "is there already" in boneyard(course, "new", "week-4")
    told = boneyard(course, "release", "week-4")
    assert "`return mark >= 40` becomes `return mark > 40`" in told

    with zipfile.ZipFile(course.handout("week-4")) as packed:
        packed.extractall(tmp_path)
        names = " ".join(packed.namelist())
    assert [word for word in ("domino", "pig", "players", "README") if word in names] == []
    live = "from tabletop import *\ndef mean(n): return sum(n) // len(n)\ncheck('week_4-numbers')"
    ran = subprocess.run(
        [sys.executable, "-c", live], cwd=tmp_path / "week-4", capture_output=True, encoding="utf-8"
    )
    assert "The fraction is lost" in ran.stdout, ran.stderr

    blank = course.release("week-4") / "week-4.ipynb"
    right = [
        "return sum(n / len(numbers) for n in numbers) if numbers else None",
        "return {w: words.count(w) for w in sorted(words, reverse=True)}",
        "return not mark < 40",
        "print('debug'); print(f'Hello, {name}')",
    ]
    wrong = [
        "return sum(numbers) // len(numbers) if numbers else None",
        "return {}",
        right[2],
        "pass",
    ]
    hand_in(course, "right", answered(blank, *right), "week-4")
    hand_in(course, "wrong", answered(blank, *wrong), "week-4")
    boneyard(course, "grade", "week-4", "--jobs", "1")
    assert set(auto_scores(course, "right", "week-4").values()) == {1}
    earned = [name for name, score in auto_scores(course, "wrong", "week-4").items() if score]
    assert sorted(earned) == ["stats-passed", "week_4-empty"]
    assert "The fraction is lost" in feedback_page(course, "wrong", "week-4")


def test_two_classes_by_the_manuals_steps(course):
    boneyard(course, "new", "bank")
    bank.add_to(course.root)
    assert len(boneyard(course, "release", "bank", fails=True).splitlines()) < 6
    boneyard(course, "new", "bank")
    notebook = course.source("bank") / "bank.ipynb"
    assert "mean" not in notebook.read_text(encoding="utf-8")
    tests = [id_of(cell) for cell in cells_of(notebook) if "-" in id_of(cell)]
    assert tests == [check.id for check in bank.CHECKS]

    account = bank.REFERENCE.partition("class Bank")[0]
    cells = ["from tabletop import check", account, "Account('Cy')", "class Bank(:"]
    cells += ["check('bank-number')", account.replace('ValueError("not', 'Locked("not')]
    cells += ["check('bank-withdraw')"]
    script = "from IPython import InteractiveShell\nshell = InteractiveShell.instance()\n"
    script += f"for cell in {cells}: shell.run_cell(cell, store_history=True)"
    ran = subprocess.check_output(
        [sys.executable, "-Xutf8", "-c", script], cwd=notebook.parent, encoding="utf-8"
    )
    assert "✓ Accounts are numbered" in ran and "Locked: not enough money" in ran


@pytest.mark.wide
def test_two_classes_in_two_cells_are_proved_from_the_top_and_measured(course):
    bank.add_to(course.root)
    boneyard(course, "new", "bank")

    def bank_in_a_cell_of_its_own(cells, cell):
        head, joint, tail = text_of(cell("bank")).partition("class Bank")
        later = deepcopy(cell("bank")) | {"id": "later", "source": joint + tail}
        later["metadata"]["nbgrader"]["grade_id"] = "later"
        cell("bank")["source"] = f"{head}Account('a test of their own')"
        cells.insert(cells.index(cell("bank-open")) + 1, later)

    def above_its_checks(cells, cell):
        cells.insert(cells.index(cell("bank-open")), cells.pop(cells.index(cell("later"))))

    edit_source(course, "bank", bank_in_a_cell_of_its_own)
    assert "cell bank-open: `Bank` is not defined" in boneyard(
        course, "release", "bank", fails=True
    )
    edit_source(course, "bank", above_its_checks)
    told = boneyard(course, "release", "bank")
    assert "`if amount <= 0:` becomes" in told and "State the task" in told
    assert "self.owner = owner" not in told and "notenoughmoney" not in told
    page = course.exported("bank-scenarios.txt").read_text(encoding="utf-8")
    assert "Bank().total()\n    → gives 0 (hidden)" in page and "→ raises Locked" in page
    missed, _, idle = page.partition("changed nothing")
    assert missed.count("`if amount <= 0:` becomes") > 1 and "a.deposit(0)" in missed
    assert "notenoughmoney" in idle


def test_a_handout_is_run_from_the_top(course):
    def set_up_last(cells, cell):
        cells.append(cells.pop(cells.index(cell("week5_setup"))))

    boneyard(course, "new", "week5")
    edit_source(course, "week5", set_up_last)
    told = boneyard(course, "release", "week5", fails=True)
    assert "cell week5-numbers: NameError: name 'check' is not defined" in told


@pytest.mark.wide
def test_a_handout_that_ends_its_kernel_is_refused(course):
    boneyard(course, "new", "week5")
    fatal = "import os\nos._exit(1)"
    edit_source(course, "week5", lambda _, cell: cell("week5_setup").update(source=fatal))
    assert "could not be run from the top" in boneyard(course, "release", "week5", fails=True)


def test_the_answer_cell_follows_the_reference_until_it_is_edited(course):
    def edit_reference(old, new):
        path = course.root / "exercises/week5.py"
        path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
        boneyard(course, "new", "week5")
        return (course.source("week5") / "week5.ipynb").read_text(encoding="utf-8")

    boneyard(course, "new", "week5")
    assert "numbers == []" in edit_reference("not numbers", "numbers == []")
    edit_source(course, "week5", lambda _, cell: cell("week5")["source"].append("  # Mine."))
    assert "# Mine." in edit_reference("numbers == []", "not len(numbers)")
    edit_source(course, "week5", lambda _, cell: cell("week5").update(source=""))
    assert "not len(numbers)" in edit_reference("", "")


@pytest.mark.parametrize("name", ["../up", "a+b", ".hidden", "hand"])
def test_a_name_that_cannot_be_used_writes_nothing(pristine, name):
    assert "cannot name" in boneyard(pristine, "new", name, fails=True)
    assert not (pristine.root / "exercises").exists()


def audited(scenario, name="f-a", **options):
    reference = (
        "class f:\n    def __len__(self): return 3\n    size = property(len)\n"
        "    def refuse(self): raise KeyError\n    def slip(self): return {}[0]"
    )
    exercise = Exercise("f", reference, [Check(name, "A check", Trial([scenario]), **options)])
    run = Reference(exercise, [])
    return "\n".join(faults_in(exercise, run)), "\n".join(doubts_about(exercise, run, ["f-a"]))


@pytest.mark.parametrize(
    ("scenario", "options", "told"),
    [
        ("f()", {}, "type `f` cannot be compared"),
        ("{'a': [map(str, [])]}", {}, "type `map` cannot be compared"),
        ("f().sise", {}, "no `raise` in the reference"),
        ("f().slip()", {}, "`# raises KeyError`"),
        ("f().refuse(1)  # raises KeyError", {}, "`# raises TypeError`"),
        ("assert len(f()) == 2", {}, "no `raise` in the reference"),
        ("[0] * 30_000", {}, "too big"),
        ("len(f())", {"name": "size"}, "starts `f-`"),
        ("len(f())", {"needs": ["f-b"]}, "no such check"),
        ("len(f())", {"mistakes": {"len(f()) == 3": "Wrong."}}, "must be False"),
    ],
)
def test_what_a_release_refuses(scenario, options, told):
    assert told in audited(scenario, **options)[0]


def test_what_a_release_warns_of():
    assert audited("{len(f()): {0.5}}") == ("", "")
    for meant in ("f().refuse()", "f().size = 1", "f() + 1  # raises TypeError"):
        assert audited(meant) == ("", "")
    assert "before its last line" in audited("f().refuse()\nlen(f())")[1]
    assert "`pass` would earn" in audited("size = len(f())")[1]
    assert "0 would pass" in audited("len(f()) * 1e-30")[1]
    shadowing = Exercise("max", "def max(a): return a", [])
    assert "of its own" in next(doubts_about(shadowing, Reference(shadowing, []), []))
    assert "no test cell" in audited("len(f())", name="f-b")[1]
    with pytest.raises(BoneyardError, match="is not Python"):
        audited("len(f(")
    with pytest.raises(TypeError, match="lists of scenarios"):
        Trial("len(f())")
    with pytest.raises(TypeError, match="needs a Trial"):
        Check("f-a", "A check", ["len(f())"])


def test_an_outline_keeps_only_imports_signatures_and_docstrings():
    reference = (
        "import math\nRATE = 2\nclass a:\n    'Kept.'\n    @property\n    def b(self):\n"
        "        'Kept.'\n        # A clue.\n"
        "        return 1\n    @staticmethod\n    def _c():\n        return 1\n"
        "def d(): return 1"
    )
    kept = [
        part.rpartition("END SOLUTION")[2] for part in with_solution_marks(reference).split("BEGIN")
    ]
    words = "".join(kept).replace("###", "").split()
    assert " ".join(words) == "import math class a: 'Kept.' @property def b(self): 'Kept.'"
