from autograder.authoring.shipped import fingerprints
from autograder.authoring.upgrading import merge
from autograder.course.folder import Course, bundled
from tabletop.notebooks import cells_of, id_of, nbgrader_of, text_of
from tests.compatibility.format_1 import unpack
from tests.support.commands import boneyard, edit_source


def lesson(text):
    """`a=1 b=2*3` is two cells, with their texts. The second is worth 3."""
    cells = []
    for name, _, rest in (word.partition("=") for word in text.split()):
        source, _, points = rest.partition("*")
        metadata = {"nbgrader": {"points": int(points)}} if points else {}
        cells.append({"id": name, "cell_type": "code", "source": source, "metadata": metadata})
    return cells


def merged(base, theirs, ours):
    found = merge(fingerprints(lesson(base)), lesson(theirs), lesson(ours))
    return found.cells, "".join(cell["id"] for cell in found.clashes)


def test_their_edits_and_ours_are_both_kept():
    base = "a=1 b=1*1 c=1 d=1 e=1 f=1*1"
    theirs = "a=1 own=9 b=1*5 c=mine e=1 f=mine*1"
    ours = "top=2 a=2 b=2*1 new=2 c=1 d=2 f=1*3"
    assert merged(base, theirs, ours) == (
        lesson("top=2 a=2 own=9 b=2*5 new=2 c=mine f=mine*3"),
        "",
    )


def test_cells_that_we_moved_move_unless_they_have_moved_some_too():
    base, ours = "a=1 b=1 c=1", "b=1 a=1 c=1"
    assert merged(base, "a=1 own=9 b=1 c=1", ours)[0] == lesson("b=1 a=1 own=9 c=1")
    assert merged(base, "c=1 a=1 b=1", ours)[0] == lesson("c=1 a=1 b=1")


def test_where_both_changed_a_cell_theirs_stays_and_is_named():
    theirs = "a=mine b=1*5 c=mine d=same"
    assert merged("a=1 b=1*1 c=1 d=1", theirs, "a=2 b=1*2 d=same") == (lesson(theirs), "abc")


def test_a_folder_of_the_first_release_takes_the_fixes(tmp_path):
    course = Course.open(unpack(tmp_path) / "course")

    def edit(cells, cell):
        cell("pig_why")["source"] = "My own model answer."
        cell("pig-roll")["metadata"]["nbgrader"]["points"] = 7

    edit_source(course, "06-pig-object", edit)
    moved = course.source("pig") / "loop.ipynb"
    (course.source("pig") / "05-pig-loop.ipynb").rename(moved)
    before = moved.read_bytes()
    assert "to update" in boneyard(course, "upgrade", "--dry-run") and moved.read_bytes() == before
    assert "We both changed “pig_why”" in boneyard(course, "upgrade")
    ours = {cell["id"]: text_of(cell) for cell in cells_of(bundled("source/pig/05-pig-loop.ipynb"))}
    assert ours.items() <= {cell["id"]: text_of(cell) for cell in cells_of(moved)}.items()
    cells = {id_of(cell): cell for cell in cells_of(course.source("pig") / "06-pig-object.ipynb")}
    assert text_of(cells["pig_why"]) == "My own model answer."
    assert nbgrader_of(cells["pig-roll"])["points"] == 7
    assert next(course.root.glob("backups/*/pig/loop.ipynb")).read_bytes() == before
    assert "no fixes" in boneyard(course, "upgrade")
