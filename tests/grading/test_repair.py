import json

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.authoring.synthetic import Work
from tests.support import damage
from tests.support.answers import MODELS, lost

NAMES = ["domino", "hand", "board", "game"]
WRITTEN = {f"{name}_why" for name in NAMES}


def assert_full_marks(graded, but=frozenset()):
    assert (graded.result.gradable, graded.result.attention, lost(graded.result)) == (True, [], but)
    for content in graded.notebooks.values():
        nbformat.validate(json.loads(content))


def test_a_clean_hand_in_needs_no_repair(grade, work):
    assert_full_marks(graded := grade(work))
    assert graded.result.notes == [] and graded.result.problems == []


@pytest.mark.parametrize("harm", damage.TO_CELLS[:-1])
def test_each_damage_to_cells_is_repaired_and_told(grade, work, harm):
    harm(work, "board")
    assert_full_marks(graded := grade(work))
    assert graded.result.notes and all("03-board" in each for each in graded.result.notes)


@pytest.mark.wide
@settings(max_examples=25)
@given(
    st.sampled_from(NAMES),
    st.lists(st.booleans(), min_size=9, max_size=9),
    st.lists(st.sampled_from(damage.TO_FILES), unique=True),
)
def test_damage_in_combination_costs_nothing(grade, pristine, name, chosen, to_files):
    work = Work(pristine, "dominoes").solved()
    for harm, wanted in zip(damage.TO_CELLS, chosen, strict=True):
        if wanted:
            harm(work, name)
    files = work.files()
    for harm in to_files:
        files = harm(files)
    assert_full_marks(grade(files))


def test_answers_pasted_into_one_blank_notebook(grade):
    assert_full_marks(grade({"x.ipynb": damage.notebook_of(*map(MODELS.get, NAMES))}), WRITTEN)


def test_scripts_that_import_each_other(grade):
    imports = {"domino": "", "hand": "from domino import *", "board": "from domino import domino"}
    imports["game"] = "from hand import hand\nfrom board import board\nfrom domino import domino"
    files = {f"{name}.py": f"{imports[name]}\n{MODELS[name]}".encode() for name in NAMES}
    assert_full_marks(grade(files), WRITTEN)


def test_helpers_count_from_extra_cells_locked_cells_and_modules(grade, work):
    work.replace("domino", "sorted(", "ordered(").insert("domino", "ordered = sorted")
    work.replace("domino", "return self._left\n", "return math.floor(helper.same(self._left))\n")
    work.cell("setup")["source"] += "\nimport math\nimport helper"
    assert_full_marks(grade(work.files() | {"helper.py": b"def same(x):\n    return x"}))


@pytest.mark.parametrize("at", ['    """Tiles', "    def has_a", "        return any("])
def test_a_split_that_left_the_second_half_without_tags(grade, work, at):
    head, joint, tail = MODELS["hand"].partition(at)
    work.cell("hand")["source"] = head
    assert_full_marks(grade(work.insert("hand", joint + tail)))


def test_a_written_answer_in_the_next_cell_waits_for_its_mark(grade, work):
    cells, cell = work.cells("hand_why"), work.cell("hand_why")
    cell["source"] = "YOUR ANSWER HERE"
    cells.insert(cells.index(cell) + 1, {"cell_type": "markdown", "source": "They share a list."})
    assert_full_marks(graded := grade(work))
    assert graded.result.answers["02-hand"]["hand_why"] == "They share a list."


def test_an_untouched_copy_beside_the_work_is_no_rival(grade, work, pristine):
    assert_full_marks(grade(Work(pristine, "dominoes").files() | damage.renamed(work.files())))


def test_two_different_answers_need_attention(grade, work):
    first = work.files()
    other = work.replace("hand", "tile.right", "0").files()["02-hand.ipynb"]
    (reason,) = grade(first | {"02-hand (1).ipynb": other}).result.attention
    assert "02-hand.ipynb and 02-hand (1).ipynb hold different answers" in reason


def test_a_later_definition_counts_but_needs_attention_if_it_is_worse(grade, work):
    (reason,) = grade(work.insert("hand-order", "class hand:\n    pass")).result.attention
    assert "hand is defined more than once" in reason
    assert_full_marks(grade(work.insert("hand_why", MODELS["hand"])))


def test_a_draft_beside_the_lesson_is_noted(grade, work):
    assert_full_marks(graded := grade(work.files() | {"try.py": b"class hand:\n    pass"}))
    assert graded.result.notes == ["try.py also has hand. The one in 02-hand.ipynb counted."]


def test_a_missing_earlier_lesson_costs_only_its_own_marks(grade, work):
    del work.notebooks["01-domino.ipynb"]
    result = grade(work).result
    assert all(cell.startswith("domino") for cell in lost(result)) and not result.attention
    assert result.notes == ["Nothing was handed in for 01-domino."]


def test_twenty_megabytes_of_output_are_ordinary(grade, work):
    work.cell("hand")["outputs"] = [{"output_type": "stream", "text": "spam\n" * 4_000_000}]
    assert_full_marks(graded := grade(work))
    assert len(graded.notebooks["02-hand"]) < 100_000


@pytest.mark.parametrize("alone", [True, False])
@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("02-hand.ipynb", b'{"cells": [{"cell_type": "co', "cut off"),
        ("02-hand.ipynb", b"", "empty"),
        ("02-hand.ipynb", b'{"cells": 3}', "empty"),
        ("02-hand.ipynb", b"%PDF-1.7", "a PDF"),
        ("02-hand.pdf", b"%PDF-1.7", "not a notebook"),
        ("02-hand.ipynb", damage.notebook_of(MODELS["pig"]), "belongs to the assignment pig"),
        ("02-hand.ipynb", b'{"cells": ' + b"[" * 100_000, "nested too deeply"),
        ("02-hand.ipynb", damage.notebook_of(*["1"] * 2001), "InputLimits.cells"),
        ("hand.py", b"#" * 1_000_001, "InputLimits.text_megabytes"),
        ("hand.py", MODELS["hand"].replace("class hand", "class Hand").encode(), "capitals"),
        ("work.zip", b"PK\x03\x04 and no more", "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_graded_needs_attention_by_name(grade, work, alone, name, content, reason):
    del work.notebooks["02-hand.ipynb"]
    result = grade(({} if alone else work.files()) | {name: content}).result
    assert result.gradable != alone
    assert any(name in each and reason in each for each in result.attention)


def test_zips_past_the_depth_limit_are_refused(grade, work):
    files = work.files()
    for _ in range(4):
        files = damage.zipped(files)
    assert "InputLimits.zip_depth" in grade(files).result.attention[0]
