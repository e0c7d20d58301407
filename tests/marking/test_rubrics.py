import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.preprocessors import ClearMarkScheme, ClearSolutions

from autograder.course.rubrics import (
    Point,
    Rubric,
    rubric_in,
    with_rubric,
    without_rubric,
)

POINTS = (Point("Names `play`", 1, "a"), Point("Says why (in any words)", 0.5, "b"))
ANSWER, TASK = {"solution": True, "grade": True}, {"task": True}


@pytest.mark.parametrize(
    "text",
    [
        "**Rubric**\n\n- (1) Names `play`\n- (0.5) Says why (in any words)",
        "## rubric:\n* (1 mark) Names `play`\n\n* (0,5 marks): Says why\n  (in any words)\n",
        "Rubric\r\n1. (+1) Names  `play`\r\n2. (.5) Says why (in any words)\r\n",
        "    # Rubric\n    # - (1) Names `play`\n    # - (0.5) Says why\n    #   (in any words)",
    ],
)
def test_a_rubric_is_read_as_people_type_it(text):
    assert rubric_in(f"The answer.\n\n{text}") == Rubric(POINTS)
    assert without_rubric(f"The answer.\n\n{text}") == "The answer."


def test_other_lists_are_text_and_a_broken_rubric_says_why():
    assert rubric_in("Rubric\n- be clear") == rubric_in("- (1) no heading") == Rubric()
    assert "“Says why” has no worth" in rubric_in("Rubric\n- (1) Names it\n- Says why").fault
    assert "same words" in rubric_in("Rubric\n- (1) Good\n- (2) Good").fault


def test_a_score_stays_in_range_and_faults_count_down():
    faults = rubric_in("Rubric\n- (-1) Vague\n- (−2) Wrong")
    assert [faults.score(ticked, 2) for ticked in ([], ["Vague"], faults.words)] == [2, 1, 0]
    assert [Rubric(POINTS).score("ab", most) for most in (1, 2)] == [1, 1.5]


@pytest.mark.parametrize(
    ("new_cell", "marks", "text"),
    [
        (new_markdown_cell, ANSWER, "Because."),
        (new_markdown_cell, ANSWER, "Why?\n=== BEGIN SOLUTION ===\nBecause.\n=== END SOLUTION ==="),
        (new_code_cell, ANSWER, "def f():\n    ### BEGIN SOLUTION\n    f()\n    ### END SOLUTION"),
        (new_markdown_cell, TASK, "Plot it."),
        (new_markdown_cell, TASK, "Plot it.\n=== BEGIN MARK SCHEME\nAxes.\n=== END MARK SCHEME"),
    ],
)
def test_a_rubric_is_written_where_nbgrader_removes_it(new_cell, marks, text):
    cell = new_cell(text, metadata={"nbgrader": marks})
    for points in (POINTS[:1], POINTS):
        cell.source = with_rubric(cell, points)
        assert rubric_in(cell.source).points == points
    assert "Rubric" not in with_rubric(cell, [])
    for step in (ClearSolutions(), ClearMarkScheme()):
        step.preprocess_cell(cell, {"language": "python"}, 0)
    assert "Rubric" not in cell.source and "play" not in cell.source
