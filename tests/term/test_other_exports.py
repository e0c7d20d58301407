"""The exports to JSON and to code."""

import json

from autograder.authoring.synthetic import Work
from tests.support.commands import boneyard, hand_in, mark_by_hand
from tests.support.tiny import answered


def test_json_gives_each_check_its_mark_and_its_proved_line(course):
    slip = Work(course, "pig").solved().replace("pig", ">= self._target", "> self._target")
    for student in ("a%2Bb", "overruled"):
        hand_in(course, student, slip, "pig")
    hand_in(course, "held", {"06-pig-object.ipynb": b"%PDF"}, "pig")
    boneyard(course, "grade", "pig", "--jobs=1")
    for lesson, cell in (("05-pig-loop", "play_pig_why"), ("06-pig-object", "pig_why")):
        mark_by_hand(course, "a%2Bb", lesson, cell, 2, assignment="pig")
    mark_by_hand(course, "overruled", "06-pig-object", "pig-winning", 2, assignment="pig")
    boneyard(course, "export", "pig", "--to", "json", "-o", "marks.json")
    marked, held, overruled = json.loads((course.root / "marks.json").read_bytes())
    assert (marked["student"], marked["status"], marked["total"]) == ("a+b", "graded", 22)
    (lost,) = [check for check in marked["checks"] if check["score"] != check["out_of"]]
    assert (lost["id"], lost["score"], lost["proved"]) == ("pig-winning", 0, True)
    assert lost["mistake"] and "> self._target" in lost["lines"][0]
    assert held["total"] is None and {check["score"] for check in held["checks"]} == {None}
    assert overruled["total"] is None and not any(c["mistake"] for c in overruled["checks"])


def test_code_is_each_students_own_and_an_old_file_does_not_linger(tiny):
    helper = {"helper.py": b"def twice(n):\r\n    return 2 * n"}
    hand_in(tiny, "bo", answered(tiny, "double", right=False) | helper, "tiny")
    boneyard(tiny, "export", "tiny", "--to", "code")
    folder = tiny.exported("tiny-code")
    ada, bo, base = (
        (folder / name).read_text("utf-8")
        for name in ("students/ada.py", "students/bo.py", "base/outlines.py")
    )
    assert "n + n" in ada and "n * n" in ada and "assert" not in ada + base
    assert "def double" in bo and bo.count("2 * n") == 1 and "square" not in bo
    assert base.count("NotImplementedError") == 2 and "n + n" not in base
    (folder / "students/mine.py").write_text("pass")
    hand_in(tiny, "bo", {"double.ipynb": b"%PDF", "helper.py": b""}, "tiny")
    assert "bo" in boneyard(tiny, "export", "tiny", "--to", "code")
    assert sorted(path.name for path in folder.glob("students/*")) == ["ada.py", "mine.py"]
