import shutil

import pytest
from playwright.sync_api import expect

from autograder.authoring.synthetic import Work
from autograder.course.folder import Course
from tests.support.answers import MODELS, edited
from tests.support.browser import jupyterlab
from tests.support.commands import (
    auto_scores,
    boneyard,
    exported,
    feedback_page,
    hand_in,
    nbgrader,
)
from tests.support.panels import fresh_panel, press

pytestmark = [pytest.mark.browser, pytest.mark.long]


def test_a_student_does_the_first_lesson_and_earns_every_mark(course, browser, tmp_path):
    folder = shutil.copytree(course.release("dominoes"), tmp_path / "mine")
    with jupyterlab(folder, browser) as lab:
        lesson = lab.open("01-domino.ipynb")
        lesson.page.get_by_text("An error", exact=True).click()
        expect(lesson.page.locator("details p", has_text="any number of objects")).to_be_visible()
        lesson.set_text("domino", edited("domino", "sorted(", "sum("))
        lesson.run("setup", "domino", "domino-equality")
        expect(lesson.output("domino-equality")).to_contain_text("compares the total of the pips")
        lesson.set_text("domino", MODELS["domino"])
        lesson.run("domino", "domino-equality", 'summary("')
        expect(lesson.output("domino-equality")).to_contain_text("✓")
        expect(lesson.output('summary("')).to_contain_text("Unsaved work")
        assert "its ends are 3 and 1" in press(fresh_panel(lesson, "domino"), "Turn d")
        lesson.save()
        lesson.run('summary("')
        expect(lesson.output('summary("')).to_contain_text("6 of 6 visible checks pass")
        expect(lesson.output('summary("')).not_to_contain_text("Unsaved work")
        lesson.save()
    hand_in(course, "ada", {"01-domino.ipynb": (folder / "01-domino.ipynb").read_bytes()})
    stock = Course.open(shutil.copytree(course.root, tmp_path / "stock"))
    boneyard(course, "grade", "dominoes")
    nbgrader(stock.root, "autograde", "dominoes")
    for each in (course, stock):
        assert (
            sum(mark for cell, mark in auto_scores(each, "ada").items() if "domino-" in cell) == 10
        )


def test_a_mark_from_formgrader_reaches_the_feedback_and_the_export(course, browser):
    work = Work(course, "pig").solved(written=False)
    work.cell("pig_why")["source"] = "An object remembers."
    hand_in(course, "ada", work, "pig")
    boneyard(course, "grade", "pig")
    with jupyterlab(course.root, browser) as lab:
        page = browser.new_page()
        page.route(lambda url: not url.startswith(lab.url), lambda route: route.abort())
        # JupyterLab's own page sets the cookies that Formgrader needs.
        page.goto(f"{lab.url}lab?token={lab.token}")
        page.goto(f"{lab.url}formgrader/gradebook/pig/06-pig-object")
        page.goto(lab.url + page.get_by_text("Submission #1").get_attribute("href").lstrip("/"))
        expect(page.get_by_text("An object remembers.")).to_be_visible()
        page.wait_for_load_state("networkidle")
        for field, text in (("input#pig_why", "1.5"), ("#pig_why-comment", "Say why, too.")):
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.locator(field).fill(text)
                page.locator(field).blur()
        boneyard(course, "grade", "pig", "--force")
    assert exported(course, "pig")["ada"]["total"] == "21.5"
    assert "Say why, too." in feedback_page(course, "ada", "pig")
