import ast
import re

import pytest

from autograder.course.assignment import role_of
from autograder.course.folder import bundled
from autograder.exercises import BUILT_IN, find_exercise
from tabletop.exercises import guide
from tabletop.notebooks import cells_of, id_of, text_of
from tests.support.answers import EXERCISES, MODELS, WORKSHOP

LESSONS = {
    id_of(cell): cells
    for cells in map(cells_of, bundled("source").glob("*/*.ipynb"))
    for cell in cells
    if role_of(cell) == "answer"
}
# Lesson 9 has two exercises, and the panel is the first one's.
ONE_A_LESSON = [name for name in BUILT_IN if name != "fives"]


def prose(name):
    return "\n".join(text_of(cell) for cell in LESSONS[name] if cell["cell_type"] == "markdown")


class Bare(ast.NodeTransformer):
    """Takes out docstrings and annotations, which lessons and the reference need not share."""

    def visit_arg(self, node):
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node):
        return ast.copy_location(ast.Assign([node.target], node.value), node)

    def visit_FunctionDef(self, node):
        node.returns, node.body = None, node.body[bool(ast.get_docstring(node)) :]
        return self.generic_visit(node)

    visit_ClassDef = visit_FunctionDef


def definitions(source):
    source = re.sub(r"(?m)^    my_id = .*", "", source)  # It picks a card, and is not a rule.
    body = Bare().visit(ast.parse(source)).body
    return {node.name: ast.unparse(node) for node in body if hasattr(node, "name")}


def test_there_is_a_lesson_for_each_exercise():
    assert sorted(EXERCISES + WORKSHOP) == sorted(LESSONS) == sorted(BUILT_IN)


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_model_answer_is_the_reference(name):
    model = definitions(MODELS[name])
    assert name in model and model.items() <= definitions(find_exercise(name).reference).items()


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_check_has_a_test_cell_and_a_section(name):
    checks = find_exercise(name).checks
    tests = [id_of(cell) for cell in LESSONS[name] if role_of(cell) == "test"]
    assert sorted(each for each in tests if each.startswith(f"{name}-")) == sorted(
        check.id for check in checks
    )
    sections = {check.section for check in checks} | {
        mistake.remark.section for mistake in guide(name).mistakes
    }
    assert sections - {""} <= set(re.findall(r"(?m)^## (.*)", prose(name)))


@pytest.mark.parametrize("name", ONE_A_LESSON)
def test_each_lesson_has_all_its_parts(name):
    code = [text_of(cell).splitlines()[-1] for cell in LESSONS[name] if cell["cell_type"] == "code"]
    assert {f'panel("{name}")', f'summary("{name}")', "pack()"} <= set(code)
    assert [id_of(c) for c in LESSONS[name] if role_of(c) == "written"] == [f"{name}_why"]
    assert "**By the end you can**" in prose(name) and "## Key points" in prose(name)
    assert prose(name).count("Hint 1 of") == prose(name).count("**Your turn.**")
    questions = [text for text in map(text_of, LESSONS[name]) if text.startswith("**Predict.**")]
    assert len(questions) >= 2
    assert all(text.count("✓ Yes.") == 1 and "✗ No." in text for text in questions)


@pytest.mark.parametrize("name", ONE_A_LESSON)
def test_a_code_host_shows_a_picture_of_the_panel(name):
    (cell,) = [cell for cell in LESSONS[name] if text_of(cell).endswith(f'panel("{name}")')]
    assert "<img" in "".join(cell["outputs"][0]["data"]["text/html"])
