"""Sheets for assistants, dealt and taken back."""

import csv
import io

import pytest
from openpyxl import load_workbook

from tests.support.commands import boneyard, edit_source, feedback_page, hand_in, mark_by_hand
from tests.support.marking import DOT, lab_work, manual_scores


def rows_of(path):
    header, *rows = load_workbook(path).worksheets[0].values
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.fixture
def rows(lab):
    """Ana's sheet of every answer. The rows of `why` are under their students' names."""
    boneyard(lab, "mark", "lab", "--deal", "Ana")
    dealt = rows_of(lab.exported("lab-marking-Ana.xlsx"))
    starts = {"ada": "The list", "cy": "'=1+1", "di": "[Read"}
    why = [row for row in dealt if row["Question"] == "why"]
    return {s: next(r for r in why if r["Answer"].startswith(words)) for s, words in starts.items()}


def take_back(course, rows, fails=False, delimiter=",", encoding="utf-8"):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    (course.root / "filled.csv").write_bytes(text.getvalue().encode(encoding))
    return " ".join(boneyard(course, "mark", "lab", "filled.csv", fails=fails).split())


def test_each_answer_is_dealt_once_without_names_and_comes_back_as_a_workbook(lab):
    boneyard(lab, "mark", "lab", "--deal", "Ana, Ben")
    sheets = [lab.exported(f"lab-marking-{name}.xlsx") for name in ("Ana", "Ben")]
    keys = [[row["Key"] for row in rows_of(path)] for path in sheets]
    assert [len(each) for each in keys] == [5, 5] and len({*keys[0], *keys[1]}) == 10
    guide = sheets[0].with_suffix(".html").read_text(encoding="utf-8")
    assert DOT in guide and "One list." in guide and "ada" not in str(rows_of(sheets[0]))
    workbook = load_workbook(sheets[0])
    for row, mark in zip(workbook.worksheets[0]["E"][1:], ["ab", "ab", "ab", 1.5], strict=False):
        row.value = mark
    workbook.save(sheets[0])
    assert "Rows left empty: 6" in boneyard(lab, "mark", "lab", *sheets)
    assert manual_scores(lab) == dict.fromkeys(["ada", "bo", "cy", "di"], 2)
    assert set(manual_scores(lab, "total").values()) == {1.5}
    assert "✓ 1 / 1" in feedback_page(lab, "cy", "lab")
    assert "Ana-2.xlsx" in boneyard(lab, "mark", "lab", "--deal", "Ana"), "hers is filled in"


@pytest.mark.parametrize(
    ("delimiter", "encoding"), [(";", "cp1252"), ("\t", "utf-16"), (",", "utf-8-sig")]
)
def test_a_sheet_comes_back_as_spreadsheets_save_it(lab, rows, delimiter, encoding):
    rows["ada"].update(Mark=" 1,5 ", Comment="Très bien;\r\n- but why?")
    rows["cy"]["Mark"], rows["di"]["Mark"] = "b, A", "0"
    reordered = [dict(reversed(row.items())) for row in reversed(rows.values())]
    assert "Marks given: 4" in take_back(lab, reordered, False, delimiter, encoding)
    assert manual_scores(lab) == {"ada": 1.5, "bo": 1.5, "cy": 2, "di": 0}
    assert "Très bien;" in feedback_page(lab, "bo", "lab")


def test_a_changed_answer_or_anothers_mark_is_refused_by_name(lab, rows):
    hand_in(lab, "bo", lab_work(lab, "I have no idea.", "bo"), "lab")
    boneyard(lab, "grade", "lab", "--jobs", 1)
    mark_by_hand(lab, "di", "one", "why", 0.5, assignment="lab")
    said = take_back(lab, [row | {"Mark": "2"} for row in rows.values()], fails=True)
    assert "row 2 why bo The answer has changed" in said and "di Someone in Formgrader" in said
    assert manual_scores(lab) == {"ada": 2, "cy": 2, "di": 0.5}
    take_back(lab, [rows["cy"] | {"Mark": "A"}])
    assert manual_scores(lab)["cy"] == 1, "a marker can correct her own mark"


def test_a_row_in_any_doubt_gives_no_mark(lab, rows):
    cy = rows["cy"]
    for changes, why in [
        ([{"Mark": "3"}], "cy 3 is not between 0 and 2"),
        ([{"Mark": "-1"}], "-1 is not between"),
        ([{"Mark": "01-May"}], "not a number, nor letters from AB"),
        ([{"Mark": "AC"}], "not a number"),
        ([{"Mark": "0 1"}], "not a number"),
        ([{"Comment": "Good"}], "a comment but no mark"),
        ([{"Mark": "1"}, {"Mark": "2"}], "different marks"),
        ([{"Mark": "1", "Key": "k1"}], "Its Key"),
        ([{"Mark": "1", "Answer": rows["ada"]["Answer"]}], "belongs to another Key"),
    ]:
        assert why in take_back(lab, [cy | change for change in changes], fails=True)
    swapped = "One list.\n\nRubric\n- (1) Says why"
    edit_source(lab, "one", lambda _, cell: cell("why").update(source=swapped))
    assert "rubric has since changed" in take_back(lab, [cy | {"Mark": "A"}], fails=True)
    assert manual_scores(lab) == {}


def test_a_row_that_gave_a_mark_is_not_listed_as_refused(lab, rows):
    hand_in(lab, "bo", lab_work(lab, "I have no idea.", "bo"), "lab")
    boneyard(lab, "grade", "lab", "--jobs", 1)
    said = take_back(lab, [rows["ada"] | {"Mark": "2"}])
    assert (
        "Given, but not to" in said and "Refused" not in said and manual_scores(lab) == {"ada": 2}
    )


def test_a_percentage_is_no_mark(lab, rows):
    workbook = load_workbook(path := lab.exported("lab-marking-Ana.xlsx"))
    workbook.active["E2"], workbook.active["E2"].number_format = 0.5, "0%"
    workbook.save(path)
    assert "'50%' is not a number" in boneyard(lab, "mark", "lab", path, fails=True)
    assert manual_scores(lab) == {}


def test_an_older_sheet_never_displaces_a_correction(lab, rows):
    for mark in ("1", "2"):
        take_back(lab, [rows["cy"] | {"Mark": mark}])
    assert "older than a correction" in take_back(lab, [rows["cy"] | {"Mark": "1"}], fails=True)
    assert manual_scores(lab) == {"cy": 2}


def test_a_sheet_keeps_a_comment_that_its_marker_never_saw(lab, rows):
    mark_by_hand(lab, "cy", "one", "why", None, "See me.", "lab")
    for mark, comment in [("1", "Nearly."), ("2", "Right after all.")]:
        take_back(lab, [rows["cy"] | {"Mark": mark, "Comment": comment}])
    page = feedback_page(lab, "cy", "lab")
    assert "See me." in page and "Right after all." in page and "Nearly." not in page


def test_rewording_a_point_keeps_its_ticks_and_its_letter(lab, rows):
    take_back(lab, [rows["cy"] | {"Mark": "A"}])
    reworded = "One list.\n\nRubric\n- (1.5) States what\n- (0.5) States why"
    edit_source(
        lab,
        "one",
        lambda _, cell: cell("why").update(source=reworded.replace("1.5", "1").replace("0.5", "1")),
    )
    boneyard(lab, "report", "lab")
    edit_source(lab, "one", lambda _, cell: cell("why").update(source=reworded))
    boneyard(lab, "report", "lab")
    assert manual_scores(lab) == {"cy": 1.5}
    take_back(lab, [rows["cy"] | {"Mark": "B"}])
    assert manual_scores(lab) == {"cy": 0.5}
