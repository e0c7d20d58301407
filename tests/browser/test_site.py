"""The built site, under a sub-path, in a browser that can reach no other host."""

import json
import zipfile

import pytest
from playwright.sync_api import expect

from autograder.authoring.synthetic import Work, model_answers
from autograder.course.folder import bundled
from tabletop.notebooks import cells_of, id_of, nbgrader_of, text_of
from tests.support.answers import MODELS, edited
from tests.support.commands import auto_scores, boneyard
from tests.support.panels import fresh_panel, press
from tests.support.site import Visitor, published

pytestmark = [pytest.mark.browser, pytest.mark.long, pytest.mark.timeout(2400)]

FIRST, SECOND = "dominoes/01-domino.ipynb", "dominoes/02-hand.ipynb"


@pytest.fixture(scope="module")
def url(pristine, tmp_path_factory):
    site = tmp_path_factory.mktemp("web") / "my course"
    assert "will fail" not in boneyard(pristine, "site", "-o", site)
    with published(site) as address:
        yield address


@pytest.fixture
def student(browser, url):
    with browser.new_context() as context:
        visitor = Visitor(context, url)
        yield visitor
        assert visitor.outside == []


def click(visitor, name):
    visitor.page.get_by_role("button", name=name, exact=True).click()


def test_a_student_starts_from_the_link_and_earns_their_marks(student, course, tmp_path):
    page = student.page
    page.goto(student.url)
    page.get_by_role("heading", name="Your work lives in this browser").wait_for()
    page.get_by_role("link", name="Lesson 1:").click()
    lesson = student.wait_for(FIRST)
    lesson.set_text("domino", edited("domino", "sorted(", "sum("))
    lesson.run("setup", "domino", "domino-equality")
    expect(lesson.output("domino-equality")).to_contain_text("✗")
    lesson.set_text("domino", MODELS["domino"])
    lesson.run("domino", 'summary("')
    expect(lesson.output('summary("')).to_contain_text("6 of 6 visible checks pass")
    assert "its ends are 3 and 1" in press(fresh_panel(lesson, "domino"), "Turn d")

    # Nothing was saved by hand.
    page.reload()
    student.open(FIRST, python=False).close()
    lesson = student.open(SECOND)
    lesson.set_text("hand", MODELS["hand"])
    lesson.run("setup", "hand", "hand-play")
    expect(lesson.output("setup")).to_contain_text("✓ Using your `domino`")
    with page.expect_download() as download:
        lesson.run("pack()")
    assert download.value.suggested_filename == "dominoes-hand-in.zip"
    download.value.save_as(hand_in := tmp_path / "dominoes-hand-in.zip")
    boneyard(course, "grade", "dominoes", hand_in, "--student", "ada")
    earned = {cell: mark for cell, mark in auto_scores(course, "ada").items() if mark}
    assert earned == {
        id_of(cell): nbgrader_of(cell)["points"]
        for path in (FIRST, SECOND)
        for cell in cells_of(bundled("source") / path)
        if nbgrader_of(cell).get("grade") and not nbgrader_of(cell)["solution"]
    }

    lesson.set_text("hand", "print(input('Name?') * 2)")
    lesson.start("hand")
    lesson.output("hand").locator("input").fill("ada")
    lesson.output("hand").locator("input").press("Enter")
    expect(lesson.output("hand")).to_contain_text("adaada")
    lesson.set_text("hand", "while True:\n    print('again')")
    lesson.run("hand")
    assert "it kept on printing" in lesson.errors("hand")[0]
    lesson.set_text("hand", "typed_last = True\nwhile True:\n    pass")
    lesson.start("hand")
    page.locator(".jp-NotebookPanel:visible [data-command='notebook:interrupt-kernel']").click()
    page.locator(".jp-Dialog").get_by_role("button", name="Restart").click()
    assert "typed_last" in student.stored(SECOND)
    lesson = student.wait_for(SECOND)
    lesson.run("setup")
    expect(lesson.output("setup")).to_contain_text("✓ Using your `domino`")


def test_every_lesson_runs_with_its_model_answer(student, pristine):
    """They share the start page's Python, since starting one takes longer than a lesson."""
    student.page.goto(student.url)
    student.page.get_by_role("link", name="Lesson 1:").wait_for()
    start = student.open("start-here.ipynb", python=False)
    start.run("progress()")
    count = len(list(bundled("source").glob("*/*.ipynb")))
    expect(start.output("progress()").get_by_text("not started")).to_have_count(count)
    kernel, lesson = {"id": student.page.evaluate("notebook.kernel.id")}, start
    for assignment in pristine.assignments():
        answers = model_answers(pristine.source(assignment))
        for path in sorted(pristine.release(assignment).glob("*.ipynb")):
            # Only one notebook at a time can show a Python's widgets.
            lesson.close(keep_python=True)
            lesson = student.open(f"{assignment}/{path.name}", kernel=kernel)
            lesson.execute(f"%cd /drive/{assignment}\n%reset -f")
            cells = cells_of(path)
            for name in answers.keys() & set(map(id_of, cells)):
                lesson.set_text(name, answers[name])
            for number, cell in enumerate(cells):
                if cell["cell_type"] == "code":
                    run_and_inspect(lesson, number, cell)
        expect(lesson.output("pack()").locator(".by-passed")).to_be_attached()
    start = student.open("start-here.ipynb", kernel=kernel)
    start.execute("%cd /drive")
    start.run("progress()")
    expect(start.output("progress()").get_by_text("✓")).to_have_count(count)


def run_and_inspect(lesson, number, cell):
    lesson.run(number)
    errors, text = lesson.errors(number), text_of(cell)
    assert not errors or "raises-exception" in cell["metadata"].get("tags", []), (text, errors)
    if "panel(" in text:
        lesson.cell(number).scroll_into_view_if_needed()
        expect(lesson.output(number).locator(".by-panel")).to_be_visible()


def test_work_outlasts_the_browser_and_a_new_site_and_moves_to_another_machine(
    browser, course, tmp_path
):
    site, first, second = tmp_path / "web" / "site", *sorted(Work(course, "pig").notebooks)
    boneyard(course, "site", "pig", "-o", site)
    with published(site) as url:
        with browser.new_context() as context:
            student = Visitor(context, url)
            student.page.goto(url)
            student.open(f"pig/{second}", python=False).close()
            student.open(f"pig/{first}", python=False).set_text("play_pig", "# moi, à la maison")
            with student.page.expect_download() as download:
                click(student, "Download all my work")
            download.value.save_as(backup := tmp_path / download.value.suggested_filename)
            kept = context.storage_state(indexed_db=True)
        with zipfile.ZipFile(backup) as packed:
            assert packed.namelist() == [f"pig/{first}"]
            assert json.loads(packed.read(f"pig/{first}"))["cells"]

        boneyard(course, "site", "pig", "dominoes", "-o", site)
        with browser.new_context(storage_state=kept) as context:
            student = Visitor(context, url)
            student.page.goto(url)
            click(student, "Start page")
            expect(student.page.get_by_role("link", name="Lesson 1:")).to_be_visible()
            assert "à la maison" in student.stored(f"pig/{first}")

        (broken := tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-200])
        with browser.new_context() as context:
            student = Visitor(context, url)
            student.page.goto(url)
            lesson = student.open(f"pig/{first}", python=False)
            lesson.set_text("play_pig", "# at school")
            assert "nothing was changed" in student.restore(broken)
            aside = student.restore(backup).rpartition(" folder ")[2].rstrip(".")
            expect(lesson.cell("play_pig")).to_contain_text("à la maison")
            assert "at school" in student.stored(f"{aside}/pig/{first}")
