"""Formgrader's buttons, on a folder of the first release whose settings are as it left them."""

import shutil

import pytest
from playwright.sync_api import expect

from autograder.course.folder import Course
from tests.compatibility.format_1 import unpack
from tests.support.browser import PATIENCE_SECONDS, jupyterlab
from tests.support.commands import REPOSITORY, add_test, exported, feedback_page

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


def test_each_button_does_the_right_thing(browser, tmp_path, monkeypatch):
    # Where an install puts this file, as tests/test_installs.py checks.
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(REPOSITORY / "autograder/stock"))
    course = Course.open(unpack(tmp_path) / "course")
    settings, before = course.settings_file.read_bytes(), exported(course, "pig")["ada"]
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
    assert course.settings_file.read_bytes() == settings
