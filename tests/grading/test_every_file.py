"""Every file is used, is known to be harmless, or holds the marks back while work is missing."""

import base64
import json
import zipfile

import nbformat
import pytest

from autograder.authoring.synthetic import Work
from tabletop.notebooks import id_of, nbgrader_of, text_of
from tests.support import damage
from tests.support.answers import MODELS, lost
from tests.support.commands import add_test, boneyard, hand_in, result_of
from tests.support.downloads import write_files

FIVE, SIX = "05-pig-loop.ipynb", "06-pig-object.ipynb"
PROSE = "The object remembers whose turn it is, so a panel can stop between any two moves."
STRAYS = {
    "homework6.html": b"<html>class pig</html>",
    "answers.docx": b"PK\x03\x04",
    "work.7z": b"7z\xbc\xaf",
    "README.txt": PROSE.encode(),
    "sub/folder/photo.jpg": b"\xff\xd8",
    "pig.md": b"```python\nclass pig: ...\n```",
    "scratch.ipynb": damage.notebook_of("class Game:\n    pass"),
    "game.py": b"class Game:\n    pass",
    "cut.tar.gz": b"\x1f\x8b",
}


def is_clean(result):
    return (lost(result), result.attention, result.notes) == (set(), [], [])


@pytest.mark.parametrize("name", STRAYS)
def test_a_stray_file_holds_the_marks_only_while_work_is_missing(grade_pig, pig, name):
    stray = {name: STRAYS[name]}
    assert grade_pig(pig.files() | stray).result.attention == []
    (reason,) = grade_pig({FIVE: pig.files()[FIVE]} | stray).result.attention
    assert name in reason


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("pig_why", "YOUR ANSWER HERE"),
        ("pig", "# see the other file"),
        ("pig", "print('see the other file')"),
        ("pig", MODELS["pig"] + "\n    def hold(self):\n        raise NotImplementedError()"),
    ],
    ids=["written", "comment", "no class", "one method"],
)
def test_any_untouched_answer_is_missing_work(grade_pig, pig, cell, text):
    pig.cell(cell)["source"] = text
    assert grade_pig(pig).result.attention == []
    assert "more.pdf" in grade_pig(pig.files() | {"more.pdf": b"%PDF"}).result.attention[0]


def test_the_whole_working_folder_is_harmless(grade_pig, pristine):
    with zipfile.ZipFile(pristine.handout("pig")) as handout:
        files = {name: handout.read(name) for name in handout.namelist()}
    half = Work(pristine, "pig").solved(written=False).files()
    files |= {f"pig/{name}": content for name, content in half.items()}
    files |= {
        f"pig/.ipynb_checkpoints/{SIX}": half[SIX].replace(b"self.winner", b"self.won"),
        "pig/06-pig-object-Copy1.ipynb": half[SIX],
        "pig/Untitled.ipynb": damage.notebook_of(""),
        "pig/.DS_Store": b"\0",
        "pig/.git/HEAD": b"ref",
        "pig/__pycache__/a.pyc": b"\0",
    }
    result = grade_pig(damage.zipped(files) | {"receipt.txt": b"Name: Ada"}).result
    assert (result.attention, result.notes) == ([], [])


def test_an_autosave_with_the_missing_work_is_named(grade_pig, pig, pristine):
    saved = {".ipynb_checkpoints/06-pig-object-checkpoint.ipynb": pig.files()[SIX]}
    assert "checkpoint" in grade_pig(Work(pristine, "pig").files() | saved).result.attention[0]


@pytest.mark.parametrize("name", ["final.tar.gz", "final.tar", "final.tar-1.gz"])
def test_work_in_a_tar_file_beside_untouched_lessons(grade_pig, pig, pristine, name):
    assert is_clean(
        grade_pig(Work(pristine, "pig").files() | damage.tarred(pig.files(), name)).result
    )


def test_the_normal_case_has_no_note(grade_pig, pig):
    files = damage.zipped(damage.in_a_subfolder(damage.renamed(pig.files())))
    assert is_clean(grade_pig(files).result)


def test_a_cell_that_the_instructor_added_or_edited_later_is_not_the_students_doing(course):
    add_test(course, "06-pig-object", "pig-more", "assert pig().player == 0")
    boneyard(course, "release", "pig")
    hand_in(course, "ada", Work(course, "pig").solved(), "pig")
    path = course.source("pig") / SIX
    path.write_bytes(path.read_bytes().replace(b"pig().player == 0", b"not pig().player"))
    add_test(course, "06-pig-object", "pig-later", "assert pig().winner is None")
    boneyard(course, "release", "pig")
    boneyard(course, "grade", "pig")
    assert is_clean(result_of(course, "ada", "pig"))


def as_script(notebook, style):
    """As Jupytext's two formats and nbconvert save a notebook."""
    parts = ["# ---\n# jupyter:\n#   jupytext:\n#     formats: ipynb,py\n# ---"] * (
        style != "export"
    )
    for cell in notebook["cells"]:
        is_code, text = cell["cell_type"] == "code", text_of(cell)
        text = text if is_code else "\n".join(f"# {line}".rstrip() for line in text.split("\n"))
        marks = f" nbgrader={json.dumps(nbgrader_of(cell))}" if id_of(cell) else ""
        kind = "" if is_code else " [markdown]"
        if style == "export":
            parts.append(f"# In[ ]:\n\n\n{text}\n" if is_code else text)
        elif style == "light":
            parts.append(f"# +{kind}{marks}\n{text}\n# -" if marks else text)
        else:
            parts.append(f"# %%{kind}{marks if style == 'percent' else ''}\n{text}")
    return "\n\n".join(parts).encode()


@pytest.mark.parametrize("style", ["percent", "bare percent", "light", "export"])
def test_a_notebook_saved_as_a_script_keeps_its_written_answer(grade_pig, pig, style):
    pig.cell("pig_why")["source"] = PROSE
    script = {"06-pig-object.py": as_script(pig.notebooks[SIX], style)}
    result = grade_pig({FIVE: pig.files()[FIVE]} | script).result
    assert (lost(result), result.attention) == (set(), [])
    assert result.answers["06-pig-object"]["pig_why"] == PROSE
    assert grade_pig(pig.files() | script).result.attention == []


def test_a_written_answer_at_the_end_of_the_lesson_goes_to_the_marker(grade_pig, pig):
    pig.cell("pig_why")["source"] = "YOUR ANSWER HERE"
    pig.cells("pig").append({"cell_type": "markdown", "source": PROSE})
    assert grade_pig(pig).result.answers["06-pig-object"]["pig_why"] == PROSE


def test_a_paragraph_in_a_plain_script_goes_to_the_marker(grade_pig):
    result = grade_pig({"pig.py": f"{MODELS['pig']}\n\n\n# {PROSE}\n".encode()}).result
    assert result.answers["06-pig-object"]["pig_why"] == PROSE


@pytest.mark.parametrize(
    ("link", "file"),
    [
        ("![a plot](img/my%20plot.png)", "img/my plot.png"),
        ('<img src="./img/plot.png" width=50>', "plot-1.png"),
        ("![a][p]\n\n[p]: plot.png", "plot.png"),
        ("![](C:\\Users\\ada\\Plot.png)", "plot.png"),
    ],
)
def test_a_linked_picture_reaches_the_marker(grade_pig, pig, link, file):
    pig.cell("pig_why")["source"] = link
    graded = grade_pig(pig.files() | {file: b"picture"})
    nbformat.validate(notebook := json.loads(graded.notebooks["06-pig-object"]))
    (cell,) = (each for each in notebook["cells"] if id_of(each) == "pig_why")
    ((name, bundle),) = cell["attachments"].items()
    assert f"attachment:{name}" in cell["source"] and is_clean(graded.result)
    assert base64.b64decode(bundle["image/png"]) == b"picture"
    assert graded.result.answers["06-pig-object"]["pig_why"] == link
    assert "was not handed in" in grade_pig(pig).result.notes[0]


def test_lessons_carry_over_from_earlier_attempts(course, tmp_path):
    def resubmit(files):
        folder = write_files(tmp_path / str(len(list(tmp_path.iterdir()))), files)
        boneyard(course, "grade", "pig", folder, "--student", "ada")
        return result_of(course, "ada", "pig")

    right = Work(course, "pig").solved().replace("pig", "face == 1", "face == rules.BUST")
    right = right.insert("pig", "import rules", 0).files()
    wrong = Work(course, "pig").solved().replace("play_pig", ">= target", "> target").files()
    assert lost(resubmit(right | {FIVE: wrong[FIVE], "rules.py": b"BUST = 1"}))
    result = resubmit({FIVE: right[FIVE]})
    assert (lost(result), result.attention) == (set(), [])
    assert [note.split()[0] for note in result.notes] == ["06-pig-object"]
    assert "six.html" in resubmit({FIVE: right[FIVE], "six.html": b"<p>"}).attention[0]
    untouched = resubmit({FIVE: right[FIVE], SIX: Work(course, "pig").files()[SIX]})
    assert "an earlier attempt has work" in untouched.attention[0]
