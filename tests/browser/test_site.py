"""The built site, under a sub-path, in a browser that can reach no other host."""

import json
import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from autograder.authoring.synthetic import Work, model_answers
from autograder.course.files import zipped
from autograder.course.folder import bundled
from tabletop.notebooks import cells_of, id_of, nbgrader_of, text_of
from tests.support.answers import MODELS, edited
from tests.support.commands import auto_scores, boneyard, edit_source
from tests.support.other_browsers import visitor_in
from tests.support.site import Visitor, published

pytestmark = [pytest.mark.browser, pytest.mark.long, pytest.mark.timeout(2400)]

FIRST, SECOND = "dominoes/01-domino.ipynb", "dominoes/02-hand.ipynb"
LOOP, OBJECT = "pig/05-pig-loop.ipynb", "pig/06-pig-object.ipynb"
PHONE, TABLET = {"width": 390, "height": 800}, {"width": 768, "height": 1024}
IS_USABLE = """(panel) => {
  const { left, right } = panel.getBoundingClientRect();
  const tiles = [...panel.querySelectorAll(".by-tile svg")];
  const fits = right - left > 0.7 * innerWidth && right <= innerWidth;
  return fits && panel.scrollWidth <= panel.clientWidth && tiles.every((t) => t.clientWidth >= 44);
}"""
AS_TEXT = 'f"[{self._left}|{self._right}]"'
REPR_SLIPS = {f"print({AS_TEXT})": "prints its answer", 'return f"[{self}]"': "RecursionError"}
COUNT_ASKING = "navigator.storage.persist = async () => (window.asked = (window.asked ?? 0) + 1)"


@pytest.fixture(scope="module")
def site(pristine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("web") / "my course"
    assert "will fail" not in boneyard(pristine, "site", "-o", folder)
    return folder


@pytest.fixture(scope="module")
def url(site):
    with published(site) as address:
        yield address


@pytest.fixture
def student(browser, url):
    with browser.new_context() as context:
        visitor = Visitor(context, url)
        yield visitor
        assert visitor.outside == []


def test_a_student_starts_from_the_link_and_earns_their_marks(student, course, tmp_path):
    earn_marks(student, course, tmp_path)


@pytest.mark.wide
@pytest.mark.parametrize("program", ["Firefox", "WebKit"])
def test_the_same_in_another_browser(program, url, course, tmp_path):
    with visitor_in(program, url) as student:
        earn_marks(student, course, tmp_path)
        # A hand-in of an earlier edition needs the browser's unzipping, and a Python in the page.
        work = Work(course, "pig").solved()
        work.cell("play_pig-hold")["source"] = "an earlier check"
        for notebook in work.notebooks.values():
            del notebook["metadata"]["boneyard"]
        (hand_in := tmp_path / "ada_12.zip").write_bytes(zipped(work.files()))
        assert LOOP in student.restore(hand_in)
        student.open(LOOP, python=False)
        assert "a change to a check" in student.told()
        assert "an earlier check" not in student.stored(LOOP)


def earn_marks(student, course, tmp_path):
    student.page.goto(student.url)
    student.sees("Your work lives in this browser")
    student.click(".jp-Notebook a", "Lesson 1:")
    lesson = student.wait_for(FIRST)
    lesson.set_text("domino", edited("domino", "sorted(", "sum("))
    lesson.run("setup", "domino", "domino-equality")
    student.sees("✗", "domino-equality")
    for slip, told in REPR_SLIPS.items():
        lesson.set_text("domino", edited("domino", f"return {AS_TEXT}", slip))
        lesson.run("domino", "domino-repr")
        student.sees(told, "domino-repr")
    lesson.set_text("domino", MODELS["domino"])
    lesson.run("domino", 'summary("')
    student.sees("6 of 6 visible checks pass", 'summary("')
    lesson.run('panel("domino"')
    student.click(".by-panel button", "Turn d")
    student.sees("its ends are 3 and 1", 'panel("domino"')

    # Nothing was saved by hand. In another workspace, lesson 1 does not start a Python again.
    student.page.goto(f"{student.url}lab/index.html?workspace=later&path={SECOND}")
    lesson = student.wait_for(SECOND)
    lesson.set_text("hand", MODELS["hand"])
    lesson.run("setup")
    student.sees("✓ Using your `domino`", "setup")
    lesson.run("hand", "hand-play")
    hand_in = student.download(lambda: lesson.run("pack()"), tmp_path)
    assert hand_in.name == "dominoes-hand-in.zip"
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
    student.enter(".jp-Stdin-input", "ada")
    student.sees("adaada", "hand")
    lesson.set_text("hand", "while True:\n    print('again')")
    lesson.run("hand")
    assert "it kept on printing" in lesson.errors("hand")[0]
    lesson.set_text("hand", "typed_last = True\nwhile True:\n    pass")
    lesson.start("hand")
    student.click(".jp-NotebookPanel [data-command='notebook:interrupt-kernel']")
    student.click(".jp-Dialog button", "Restart")
    assert "typed_last" in student.stored(SECOND)
    lesson = student.wait_for(SECOND)
    lesson.execute("from tabletop import earlier\nassert earlier('domino')((1, 3)).right == 3")
    lesson.set_text("hand", "import os\nos.abort()")
    student.page.evaluate("void notebook.run('hand')")
    assert "Python has crashed" in student.told()


@pytest.mark.wide
def test_every_lesson_runs_with_its_model_answer(student, pristine):
    """They share the start page's Python, since starting one takes longer than a lesson."""
    student.page.set_viewport_size(PHONE)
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
        expect(panel := lesson.output(number).locator(".by-panel")).to_be_visible()
        for size in (TABLET, PHONE) if 'panel("game"' in text else (PHONE,):
            lesson.page.set_viewport_size(size)
            handle = panel.element_handle()
            lesson.page.wait_for_function(IS_USABLE, arg=handle, polling=100, timeout=30_000)


@pytest.mark.wide
def test_work_outlasts_the_browser_and_a_correction_comes_in_round_it(
    browser, site, course, tmp_path
):
    def correct(cells, cell):
        cells[0]["source"] = text_of(cells[0]) + "\n\nBring a die."
        cell("play_pig-hold")["source"] = "# Mended.\n" + text_of(cell("play_pig-hold"))

    site = shutil.copytree(site, tmp_path / "web" / "site")
    with published(site) as url:
        with browser.new_context() as context:
            context.add_init_script(COUNT_ASKING)
            student = Visitor(context, url)
            student.page.goto(url)
            student.open(OBJECT, python=False).close()
            lesson = student.open(LOOP, python=False)
            assert not student.page.evaluate("window.asked")
            lesson.set_text("play_pig", "# moi, à la maison")
            student.page.wait_for_function("window.asked === 1")
            backup = student.download(lambda: student.click("button", "Download all"), tmp_path)
            kept = context.storage_state(indexed_db=True)
        with zipfile.ZipFile(backup) as packed:
            assert packed.namelist() == [LOOP] and json.loads(packed.read(LOOP))["cells"]

        edit_source(course, "05-pig-loop", correct)
        boneyard(course, "release", "pig")
        (course.release("pig") / "extra.ipynb").write_bytes((site / "files" / OBJECT).read_bytes())
        boneyard(course, "site", "pig", "-o", site)
        with browser.new_context(storage_state=kept) as context:
            student = Visitor(context, url)
            student.page.goto(url)
            student.open(LOOP, python=False)
            said = student.told()
            assert "Bring a die." in said and "a change to a check" in said
            now, old = student.stored(LOOP), student.stored(said.rpartition(" is ")[2])
            assert "à la maison" in now and "Bring a die." in now and "# Mended." in now
            assert "à la maison" in old and "Mended" not in old
            student.click("button", "Start page")
            expect(student.page.get_by_role("link", name="Lesson 6:")).to_have_count(2)

            (broken := tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-200])
            assert "nothing was changed" in student.restore(broken)
            student.open(LOOP, python=False).set_text("play_pig", "# at school")
            aside = student.restore(backup).rpartition(" folder ")[2].rstrip(".")
            assert "at school" in student.stored(f"{aside}/{LOOP}")
            # The backup is older than the correction too.
            assert "Bring a die." in student.told()
            assert "à la maison" in student.stored(LOOP)


def test_on_a_phone_a_hand_in_is_restored_under_any_name_and_tabs_lose_nothing(
    student, pristine, tmp_path
):
    page = student.page
    page.set_viewport_size(PHONE)
    page.goto(student.url)
    page.get_by_role("link", name="Lesson 1:").wait_for()
    expect(page.locator("#filebrowser")).to_be_hidden()
    for name in ("Start page", "Download all my work", "Restore my work"):
        expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)

    def file_with(path, cell, text, is_stamped=True):
        assignment, name = path.split("/")
        work = Work(pristine, assignment)
        work.cell(cell)["source"] = text
        if not is_stamped:
            del work.notebooks[name]["metadata"]["boneyard"]
        return work.files()[name]

    def restored(name, content):
        (file := tmp_path / name).write_bytes(zipped(content) if type(content) is dict else content)
        return student.restore(file).partition(" What was")[0]

    hand_in = {"05-pig-loop.ipynb": file_with(LOOP, "play_pig", "# 1"), "dice.py": b""}
    hand_in["earlier/01-domino.ipynb"] = file_with(FIRST, "domino", "# borrowed")
    said = restored("lovelaceada_12_34_dominoes-hand-in-1.zip", hand_in)
    assert said == f"Restored {LOOP}, pig/dice.py, {FIRST}."
    wrapped = {"Ada_7_file/mine (1).ipynb": file_with(LOOP, "play_pig", "# 2", is_stamped=False)}
    wrapped["Ada_7_file/earlier/01-domino.ipynb"] = file_with(FIRST, "domino", "# stale")
    assert restored("download", wrapped) == f"Restored {LOOP}."
    assert "# 2" in student.stored(LOOP) and "# borrowed" in student.stored(FIRST)
    assert restored("a-1.ipynb.json", file_with(OBJECT, "pig", "# 3")) == f"Restored {OBJECT}."
    assert "No lesson of this site" in restored("notes.zip", {"notes.txt": b"mine"})

    other = Visitor(student.context, student.url)
    other.page.goto(student.url)
    here, there = (each.open(OBJECT, python=False) for each in (student, other))
    here.set_text("pig", "# first")
    expect(there.cell("pig")).to_contain_text("# first")
    # The other tab is asleep, and hears nothing.
    page.evaluate("BroadcastChannel.prototype.postMessage = () => {}")
    here.set_text("pig", "# here")
    here.save()
    there.set_text("pig", "# there")
    notice = other.page.get_by_text("You changed this file in two tabs").inner_text()
    assert "# here" in other.stored(notice.rpartition(" as ")[2])
    there.save()
    here.save()
    assert "# there" in student.stored(OBJECT)
