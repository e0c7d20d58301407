import json
import zipfile

from autograder.authoring.creation import copy_course
from autograder.authoring.synthetic import Work
from autograder.course.files import files_under
from autograder.course.folder import Course, nbgraders_root
from tests.support.commands import boneyard, configure, exported, hand_in
from tests.support.ordinary import ordinary_course

THEIR_WAYS = [
    "c.CourseDirectory.source_directory = 'masters'",
    "c.CourseDirectory.release_directory = 'out/blank'",
    "c.CourseDirectory.submitted_directory = '../inbox'",
    "c.NbGrader.feedback_directory = 'returned'",
    "c.CourseDirectory.directory_structure = '{nbgrader_step}/{assignment_id}/{student_id}'",
    "c.CourseDirectory.db_url = 'sqlite:///marks.db'",
    "c.CourseDirectory.ignore = ['*.json', '*.secret']",
]


def contents(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files_under(root)}


def adopted(root, *settings, **options):
    ordinary_course(root, *settings, **options)
    before = contents(root)
    assert "boneyard release ps1" in boneyard(root, "adopt")
    after = contents(root)
    assert after.pop("nbgrader_config.py").startswith(before.pop("nbgrader_config.py"))
    assert after.pop("boneyard.toml") and after == before
    return Course.open(root)


def test_a_course_keeps_its_own_folders_and_passes_them_on_with_no_student(tmp_path):
    course = adopted(root := tmp_path / "2026", *THEIR_WAYS, source="masters")
    for name in ("data.csv", "key.secret"):
        (root / "masters/ps1" / name).write_text("1", encoding="utf-8")
    boneyard(root, "release", "ps1")
    with zipfile.ZipFile(course.handout("ps1")) as packed:
        assert sorted(packed.namelist()) == ["ps1/data.csv", "ps1/problem.ipynb"]
    blank = (root / "out/blank/ps1/problem.ipynb").read_bytes()
    assert b"Our own header" in blank and not (root / "masters/ps1/tabletop").exists()
    solved = blank.replace(b"raise NotImplementedError()", b"return n + n")
    assert hand_in(course, "synth7", {"problem.ipynb": solved}, "ps1").samefile(
        tmp_path / "inbox/ps1/synth7"
    )
    boneyard(root, "grade", "ps1")
    assert exported(course, "ps1")["synth7"]["total"] == "2"
    assert any(root.glob("returned/ps1/synth7/*.html"))
    unused = ["source", "release", "submitted", "feedback", "gradebook.db"]
    assert [name for name in unused if (root / name).exists()] == []

    boneyard(tmp_path, "init", "2027", "--from", root)
    new = Course.open(tmp_path / "2027")
    assert new.handout("ps1").exists() and new.seed != course.seed
    assert not new.students_with_work("ps1") and not exported(new, "ps1")
    assert [name for name, data in contents(new.root).items() if b"synth7" in data] == []


def test_the_root_may_be_apart_from_the_settings(tmp_path):
    ordinary_course(tmp_path / "course")
    settings = (tmp_path / "course/nbgrader_config.py").rename(tmp_path / "nbgrader_config.py")
    with settings.open("a", encoding="utf-8") as file:
        file.write(f"c.CourseDirectory.root = {str(tmp_path / 'course')!r}\n")
    assert "boneyard adopt" in boneyard(tmp_path, "grade", "ps1", fails=True)
    boneyard(tmp_path, "adopt")
    course = Course.open(tmp_path)
    assert course.root == tmp_path / "course" and course.config.IncludeHeaderFooter.header
    assert "already" in boneyard(tmp_path, "adopt")


def test_one_of_our_assignments_can_be_added_under_their_settings(tmp_path):
    delimiters = [
        "c.ClearSolutions.begin_solution_delimeter = 'BEGIN ANSWER'",
        "c.ClearHiddenTests.begin_test_delimeter = 'BEGIN SECRET'",
        "c.CourseDirectory.ignore = ['*.json']",
    ]
    course = adopted(tmp_path, *delimiters)
    assert "Choose from: dominoes" in boneyard(course, "adopt", "--with", "chess", fails=True)
    boneyard(course, "adopt", "--with", "pig")
    lesson = json.dumps(json.loads((course.release("pig") / "06-pig-object.ipynb").read_bytes()))
    assert "Our own header" in lesson and "def hold" in lesson and "verify" not in lesson
    assert (course.release("pig") / "tabletop/exercises/pig/recorded.json").exists()
    assert "already has" in boneyard(course, "adopt", "--with", "pig", fails=True)
    assert "no fixes" in boneyard(course, "upgrade")


def test_a_folder_that_is_no_course_is_left_as_it_was(tmp_path):
    assert "not an nbgrader course" in boneyard(tmp_path, "adopt", fails=True)
    (tmp_path / "nbgrader_config.py").write_text("c.Broken(", encoding="utf-8")
    assert "cannot be read" in boneyard(tmp_path, "adopt", fails=True)
    assert list(contents(tmp_path)) == ["nbgrader_config.py"]


def test_jupyters_shared_settings_count_and_do_not_lead_next_year_back(tmp_path, monkeypatch):
    root = ordinary_course(tmp_path / "2026", source="masters")
    shared = {"root": str(root), "source_directory": "masters", "db_url": f"sqlite:///{root}/a.db"}
    settings = json.dumps({"CourseDirectory": shared})
    (tmp_path / "nbgrader_config.json").write_text(settings, encoding="utf-8")
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    assert "ps1" in boneyard(root, "adopt")
    (tmp_path / "2027").mkdir()
    new = copy_course(Course.open(root), tmp_path / "2027")
    assert new.assignments() == ["ps1"] and nbgraders_root(new.root) == new.root
    assert new.config.CourseDirectory.db_url == f"sqlite:///{new.root / 'gradebook.db'}"


def test_boneyards_late_rule_applies_in_an_adopted_course(tmp_path):
    course = adopted(tmp_path, "c.LatePenalty.share_per_day = 0.25")
    boneyard(course, "release", "ps1")
    boneyard(course, "due", "ps1", "2026-11-06 12:00", "--zone", "UTC")
    files = Work(course, "ps1").solved().files() | {"timestamp.txt": b"2026-11-07 09:00:00 UTC"}
    hand_in(course, "ada", files, "ps1")
    boneyard(course, "grade", "ps1")
    assert exported(course, "ps1")["ada"]["total"] == "1.5"
    configure(course, "c.LateSubmissionPlugin.penalty_method = 'zero'")
    assert "two late rules" in boneyard(course, "export", "ps1", fails=True)
