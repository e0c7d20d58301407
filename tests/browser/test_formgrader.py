"""Formgrader's buttons, and its marking page beside ours."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from autograder.course.folder import Course
from tests.compatibility.format_1 import unpack
from tests.support.browser import PATIENCE_SECONDS, jupyterlab
from tests.support.commands import (
    add_test,
    boneyard,
    exported,
    feedback_page,
    hand_in,
    open_gradebook,
    standing_of,
)
from tests.support.marking import lab_course, lab_work, marking_server, open_page

pytestmark = [pytest.mark.browser, pytest.mark.long]


def press(page, button):
    """What the button's report says."""
    button.click()
    report = page.locator("#success-modal, #error-modal")
    report.wait_for()
    assert report.get_attribute("id") == "success-modal", report.inner_text()
    said = report.inner_text()
    page.reload()
    return said


@pytest.mark.wide
def test_each_button_does_the_right_thing(browser, tmp_path):
    course = Course.open(unpack(tmp_path) / "course")
    before = exported(course, "pig")["ada"]
    lesson = course.submitted("ada", "pig") / "06-pig-object.ipynb"
    with jupyterlab(course.root, browser) as lab:
        page = browser.new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 1000)

        # By itself, nbgrader deletes the release when it is asked to add a cell.
        add_test(course, "06-pig-object", "pig-added", "assert pig().scores[0] == 0")
        page.goto(f"{lab.url}formgrader/manage_assignments?token={lab.token}")
        press(
            page, page.locator("tr", has=page.get_by_text("pig", exact=True)).locator(".assign a")
        )
        assert "pig-added" in (course.release("pig") / lesson.name).read_text("utf-8")
        assert exported(course, "pig")["ada"]["total"] == ""

        # By itself, nbgrader gives 0 for a lesson that was renamed.
        lesson.rename(lesson.with_stem("06-pig-object (1)"))
        page.goto(f"{lab.url}formgrader/manage_submissions/pig")
        ada = page.locator("tr", has=page.locator(".student-id", has_text="ada"))
        assert "boneyard grade pig" in press(page, ada.locator(".autograde a"))
        assert float(exported(course, "pig")["ada"]["total"]) == float(before["total"]) + 1
        expect(ada.locator(".status")).to_have_text("graded")

        # Cy's time is one that the instructor gave, and is in no file of theirs.
        shutil.rmtree(course.feedback("cy", "pig"))
        cy = page.locator("tr", has=page.locator(".student-id", has_text="cy"))
        press(page, cy.locator(".generate-feedback a"))
        assert "late" in feedback_page(course, "cy", "pig")
        expect(cy.locator(".status")).to_have_text("graded")


def test_formgrader_and_the_marking_page_erase_nothing_of_each_others(browser, tmp_path):
    """It fails without `stock._show_marks_as_they_are`."""
    course = lab_course(tmp_path / "course")
    with open_gradebook(course) as book:
        submission = book.find_submission_notebook("one", "lab", "cy").id

    def why():
        mark = standing_of(course, "cy", "lab").marks[0]
        return mark.score, mark.extra_credit, mark.comment

    def type_in(selector, text):
        with theirs.expect_response(lambda reply: reply.request.method == "PUT"):
            theirs.locator(selector).fill(text)
            theirs.locator(selector).blur()

    with jupyterlab(course.root, browser) as lab, marking_server(course, "lab", tmp_path) as server:
        theirs, ours = browser.new_page(), open_page(browser, server, "Ana")
        theirs.route(lambda url: not url.startswith(lab.url), lambda route: route.abort())
        # JupyterLab's own page sets the cookies that Formgrader needs.
        theirs.goto(f"{lab.url}lab?token={lab.token}")
        theirs.goto(f"{lab.url}formgrader/submissions/{submission}/")
        theirs.wait_for_load_state("networkidle")
        ours.keyboard.press("l")
        ours.locator("#list").get_by_role("button", name="Cy").press("Enter")
        expect(ours.locator("#answer")).to_contain_text("Cy")
        ours.keyboard.type("a\n")
        expect(ours.locator("#saving")).to_have_text("✓ All saved")

        type_in("input#why_extra_credit", "0.5")
        assert why() == (2, 0, ""), "a page that shows no mark cannot save over one"
        theirs.reload()
        expect(theirs.locator("input#why")).to_have_value("2")
        type_in("textarea#why-comment", "Well seen.")
        type_in("input#why_extra_credit", "0.5")
        assert why() == (2, 0.5, "Well seen.")

        hand_in(course, "cy", lab_work(course, "Something new.", "cy"), "lab")
        boneyard(course, "grade", "lab", "--jobs", 1)
        with theirs.expect_response(re.compile("api/grades")):
            theirs.reload()
        expect(theirs.get_by_text("Something new.")).to_be_visible()
        expect(theirs.locator("textarea#why-comment")).to_have_attribute(
            "placeholder", re.compile("had 2")
        )
        expect(theirs.locator("input#why")).to_have_value("")
