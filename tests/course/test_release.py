import re
import sys
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from autograder import Exercise
from autograder.authoring.synthetic import Work
from autograder.course.files import files_under, hashes_of
from autograder.course.folder import Course
from autograder.grader.reference import Reference
from tests.support.answers import MODELS
from tests.support.commands import (
    REPOSITORY,
    add_test,
    auto_scores,
    boneyard,
    edit_source,
    exported,
    feedback_page,
    hand_in,
    mark_by_hand,
)


def released(course):
    files = [*files_under(course.root / "release"), *files_under(course.root / "handouts")]
    return hashes_of({str(path): path for path in files})


@pytest.mark.parametrize("assignment", ["dominoes", "pig", "strategy"])
def test_model_answers_earn_everything_and_untouched_notebooks_nothing(course, assignment):
    assert "earn every mark" in boneyard(course, "release", assignment)
    hand_in(course, "blank", Work(course, assignment), assignment)
    boneyard(course, "grade", assignment)
    row = exported(course, assignment)["blank"]
    assert (row["status"], row["total"]) == ("graded", "0")


@pytest.mark.parametrize("assignment", ["dominoes", "pig", "strategy"])
def test_a_release_holds_no_answer_and_no_hidden_test(pristine, assignment):
    with zipfile.ZipFile(pristine.handout(assignment)) as packed:
        names = packed.namelist()
        text = "".join(packed.read(name).decode() for name in names)
    assert {f"{assignment}/{n}" for n in ("README.txt", "start-here.ipynb")} <= set(names)
    secrets = ["BEGIN SOLUTION", "HIDDEN TESTS", "from autograder", "self._tiles", "8128"]
    secrets += ["mine >= 71", *(MODELS[name][:40] for name in MODELS if name.endswith("_why"))]
    assert [each for each in secrets if each in text] == []
    assert set(re.findall(r'"hidden": (..)', text)) == {"[]", "{}"}


@pytest.mark.parametrize("lesson", ["01-domino", "02-hand", "05-pig-loop", "08-domino-player"])
def test_run_all_on_an_untouched_lesson_says_what_to_do_next(course, lesson):
    (path,) = course.root.glob(f"release/*/{lesson}.ipynb")
    notebook = nbformat.read(path, as_version=4)
    with pytest.raises(CellExecutionError):
        NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()
    *_, told, error = (output for cell in notebook.cells for output in cell.get("outputs", []))
    step = "Write `domino.__init__` first" if lesson == "02-hand" else "replace `raise Not"
    assert step in told.data["text/plain"]
    assert len(error.traceback) == 1 and error.traceback[0].endswith("not written yet")


@pytest.mark.long
def test_a_check_added_after_grading_loses_no_mark_or_comment(course):
    hand_in(course, "ada", Work(course, "dominoes").solved())
    boneyard(course, "grade", "dominoes")
    mark_by_hand(course, "ada", "01-domino", "domino_why", 1.5, "Nearly.")
    add_test(course, "01-domino", "domino-double", "assert domino((2, 2)).left == 2", 3)
    edit_source(
        course,
        "02-hand",
        lambda _, cell: cell("hand-play")["metadata"]["nbgrader"].update(points=5),
    )
    assert "have been edited" in boneyard(course, "grade", "dominoes")
    boneyard(course, "release", "dominoes")
    assert exported(course)["ada"]["status"] == "needs attention"
    assert "Graded 1 of 1" in boneyard(course, "grade", "dominoes")
    scores = auto_scores(course, "ada")
    assert (scores["domino-double"], scores["hand-play"]) == (3, 5)
    assert exported(course)["ada"]["domino"] == "14.5" and "Nearly." in feedback_page(course, "ada")


@pytest.mark.wide
def test_dropping_a_lesson_with_manual_marks_must_be_meant(course):
    hand_in(course, "ada", Work(course, "dominoes").solved())
    boneyard(course, "grade", "dominoes")
    mark_by_hand(course, "ada", "04-game", "game_why", 2)
    (course.source("dominoes") / "04-game.ipynb").unlink()
    assert "04-game: game_why" in boneyard(course, "release", "dominoes", fails=True)
    boneyard(course, "release", "dominoes", "--drop-marks")
    boneyard(course, "grade", "dominoes")
    assert exported(course)["ada"]["out_of"] == "36" and any(course.root.glob("backups/*.db"))


@pytest.mark.wide
@pytest.mark.parametrize(
    ("name", "source", "told"),
    [
        ("domino-wrong", "assert domino((1, 2)).left == 2", "the model answer earns 0 of 1"),
        ("domino-free", "assert True", "an untouched notebook earns marks"),
        ("domino-typo", 'check("domino-typo")', "There is no check 'domino-typo'"),
        ("domino-ends", "assert True", "nbgrader cannot generate"),
    ],
)
def test_a_release_that_fails_leaves_the_last_one_standing(course, name, source, told):
    before = released(course)
    add_test(course, "01-domino", name, source)
    assert told in boneyard(course, "release", "dominoes", fails=True)
    assert released(course) == before and "Graded 0" in boneyard(course, "grade", "dominoes")


@pytest.mark.wide
def test_the_walk_through_of_a_new_exercise(course):
    page = (REPOSITORY / "docs" / "adding-an-exercise.md").read_text(encoding="utf-8")
    exercise = re.findall(r"(?s)```python\n(.*?)```", page)[0]
    (course.root / "exercises").mkdir()
    (course.root / "exercises" / "boneyard.py").write_text(exercise, encoding="utf-8")
    boneyard(course, "new", "dominoes", "--exercise", "boneyard")
    boneyard(course, "release", "dominoes")
    assert (course.release("dominoes") / "tabletop/exercises/boneyard/recorded.json").exists()
    hand_in(course, "right", Work(course, "dominoes").solved())
    hand_in(
        course, "wrong", Work(course, "dominoes").solved().replace("boneyard", "pop(0)", "pop()")
    )
    boneyard(course, "grade", "dominoes")
    assert [row["boneyard"] for row in exported(course).values()] == ["2", "1"]
    assert "The last tile is drawn" in feedback_page(course, "wrong")


def test_a_folder_from_a_later_version_is_refused(course):
    (course.root / "boneyard.toml").write_text("format = 3", encoding="utf-8")
    assert "from a later Boneyard" in boneyard(course, "grade", "dominoes", fails=True)


def test_init_overwrites_nothing_and_other_commands_need_a_course(course, tmp_path):
    assert "nothing was changed" in boneyard(tmp_path, "init", course.root, fails=True)
    assert "boneyard init" in boneyard(tmp_path, "grade", "dominoes", fails=True)
    assert "dominoes, pig, strategy" in boneyard(course, "grade", "chess", fails=True)
    assert Course.open(course.source("pig")).root == course.root


def test_learn_adds_what_is_missing_and_keeps_work(tmp_path):
    assert "10 added" in boneyard(tmp_path, "learn", "mine", "--no-lab")
    mine, lost = (
        tmp_path / "mine/dominoes" / name for name in ("01-domino.ipynb", "02-hand.ipynb")
    )
    mine.write_text("my work", encoding="utf-8")
    lost.unlink()
    assert "1 added" in boneyard(tmp_path, "learn", "mine", "--no-lab")
    assert mine.read_text(encoding="utf-8") == "my work"
    assert "YOUR CODE HERE" in lost.read_text(encoding="utf-8")


def test_the_version_names_the_newest_format(tmp_path):
    assert re.fullmatch(r"boneyard \d[\d.]+, .* format \d+\n", boneyard(tmp_path, "--version"))


@pytest.mark.parametrize("name", ["queue", "numpy", "mine"])
def test_loading_an_exercise_leaves_the_graders_own_modules_alone(name):
    before = sys.modules.get(name)
    reference = Reference(Exercise(name, f"def {name}():\n    return 7", []), [])
    assert reference([f"{name}()"])[0].value == 7 and sys.modules.get(name) is before
