"""A corrected lesson, brought in round a student's work."""

import nbformat
import pytest

from tabletop.lesson.corrections import correct, edition_of
from tabletop.notebooks import CORRECTED, id_of, text_of

ROLES = {"A": {"solution": True}, "T": {"grade": True, "locked": True}}


def notebook(text, given=None, ids=True, **stamp):
    """`p=1 c=2 A=3 T=4` is prose, code, an answer and a test. Other names are code."""
    cells = []
    for name, _, source in (word.partition("=") for word in text.split()):
        new = nbformat.v4.new_markdown_cell if name[0] == "p" else nbformat.v4.new_code_cell
        cells.append(cell := new(source, **({"id": name} if ids else {})))
        if role := ROLES.get(name[0]):
            cell.metadata.nbgrader = role | {"grade_id": name}
    if given:
        stamp["given"] = edition_of(notebook(given)["cells"])
    return {"cells": cells, "metadata": {"boneyard": stamp}, "nbformat": 4, "nbformat_minor": 5}


def texts(correction):
    nbformat.validate(nbformat.from_dict(correction.notebook))
    found = [text_of(cell) for cell in correction.notebook["cells"]]
    notes = [text for text in found if text.startswith(CORRECTED)]
    assert len(notes) == bool(correction.changes)
    return " ".join(text for text in found if text not in notes)


GIVEN = "p=intro c=demo A=outline T=test p2=end"
CASES = {
    "new text and checks come in round an answer and own cells": (
        "p=intro c=demo x=helper A=mine y=try T=test p2=end",
        "p=Intro p3=more c=Demo A=outline T=Test T2=extra p2=end",
        "Intro more Demo helper mine try Test extra end",
    ),
    "an untouched outline is replaced": (GIVEN, "p=intro A=Outline T=test", "intro Outline test"),
    "an edit stays where the lesson is unchanged": (
        "p=notes c=played A=mine T=test p2=end",
        "p=intro c=demo A=outline T=test p2=End",
        "notes played mine test End",
    ),
    "where both changed a cell, both are there": (
        "p=notes c=played A=mine T=test p2=end",
        "p=Intro c=Demo A=outline T=test p2=end",
        "Intro notes played Demo mine test end",
    ),
    "work in a cell that was withdrawn stays": (
        "p=intro c=played A=mine T=test p2=end",
        "p=intro A2=other",
        "intro other played mine",
    ),
    "a deleted check comes back, and deleted prose only if it is corrected": (
        "c=demo A=mine",
        "p=intro c=demo A=outline T=test p2=End",
        "demo mine test End",
    ),
    "an answer that reads like a given cell is still an answer": (
        "p=intro c=demo A=demo T=test p2=end",
        "p=intro c=Demo A=Outline T=test p2=end",
        "intro Demo demo test end",
    ),
    "our moves are made": (
        "p=intro c=demo A=mine x=own T=test p2=end",
        "p=intro A=outline c=demo T=test p2=end",
        "intro mine own demo test end",
    ),
    "their moves stand": (
        "p=intro c=demo T=test x=helper A=mine p2=end",
        "p=Intro c=demo A=outline T=test p2=end",
        "Intro demo test helper mine end",
    ),
}


@pytest.mark.parametrize("is_stamped", [True, False])
@pytest.mark.parametrize("case", CASES)
def test_nothing_typed_is_lost(case, is_stamped):
    theirs, ours, expected = CASES[case]
    new = notebook(ours, ours, unstamped=[edition_of(notebook(GIVEN)["cells"])])
    found = correct(notebook(theirs, GIVEN if is_stamped else None), new, "old")
    assert texts(found) == expected and found.changes
    again = correct(found.notebook, new, "old")
    assert not again.changes and len(again.notebook["cells"]) == len(found.notebook["cells"])


def test_cells_are_known_without_their_ids():
    theirs, ours, expected = next(iter(CASES.values()))
    found = correct(notebook(theirs, GIVEN, ids=False), notebook(ours, ours, ids=False), "old")
    assert texts(found) == expected


def test_a_copy_of_an_unknown_edition_keeps_whatever_differs():
    ours = "p=Intro c=demo A=outline T=Test p2=new"
    found = correct(notebook("p=intro c=demo A=mine T=test"), notebook(ours, ours), "old")
    assert texts(found) == "Intro intro demo mine Test new"


def test_a_check_of_an_unknown_edition_is_corrected_though_the_rest_is_known():
    ours = notebook(GIVEN, GIVEN, unstamped=[edition_of(notebook(GIVEN)["cells"])])
    found = correct(notebook("p=intro c=demo A=mine T=older p2=end"), ours, "old")
    assert texts(found) == "intro demo mine test end" and "a check" in found.changes[0]


def test_a_split_answer_stays_one_answer():
    theirs = notebook("p=intro A=top A=bottom", GIVEN)
    cells = correct(theirs, notebook("p=Intro A=outline"), "old").notebook["cells"]
    assert [text_of(cell) for cell in cells if id_of(cell) == "A"] == ["top", "bottom"]
    assert len({cell["id"] for cell in cells}) == len(cells)


def test_the_note_says_where_and_what_as_text():
    theirs, ours = notebook("p=a A=mine p2=b", "p=a A=outline p2=b"), notebook("p=a A=Outline p2=b")
    ours["cells"][2].source = "## <b>Ends\n\nSome words."
    found = correct(theirs, ours, "replaced/a_b.ipynb")
    assert found.changes == [
        "At the top: a change to what you are to fill in, at “Outline”.",
        "<b>Ends: a change to the text, at “## <b>Ends Some words.”.",
    ]
    note = text_of(found.notebook["cells"][1])
    assert "\n    Outline" in note and "replaced/a&#95;b.ipynb" in note and "<b>" not in note
