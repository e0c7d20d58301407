import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.answers import MODELS, edited
from tests.support.browser import jupyterlab
from tests.support.traces import SLIPS, arrows_of, step_through

pytestmark = [pytest.mark.browser, pytest.mark.long]

SET_UP, ANSWER, CHECK, SCRATCH = range(4)


@pytest.fixture(scope="module")
def lesson(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lesson")
    texts = ["from tabletop import check, watch", "", 'check("domino-ends")', ""]
    cells = [nbformat.v4.new_code_cell(text) for text in texts]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "a.ipynb")
    with jupyterlab(folder, browser) as lab:
        notebook = lab.open("a.ipynb", width=1366, height=768)
        notebook.run(SET_UP)
        notebook.execute(MODELS["domino"])
        yield notebook
        assert lab.outside == []


def opened(lesson, slip):
    lesson.set_text(ANSWER, SLIPS[slip])
    lesson.run(ANSWER)
    return step_through(lesson.output(ANSWER))


def test_a_list_in_a_default_is_one_box_with_an_arrow_from_each_board(lesson):
    trace = opened(lesson, "default")
    expect(trace.locator(".by-here")).to_contain_text("self._line = line")
    assert arrows_of(trace)["list of 1 item"] == [
        "board object: _line",
        "board object: _line",
        "class board: default for line",
        "in board.__init__: line",
    ]


def test_a_list_on_the_class_is_held_by_neither_hand(lesson):
    trace = opened(lesson, "class")
    expect(trace.locator(".by-here")).to_contain_text("self._tiles.append(d)")
    arrows = arrows_of(trace)
    assert arrows["class hand"] == ["hand object: its class"] * 2
    assert "class hand: _tiles" in arrows["list of 2 items"]


def test_without_self_the_ends_are_in_the_call_and_the_object_is_empty(lesson):
    trace = opened(lesson, "self")
    expect(trace.locator(".by-names .by-rows .by-changed")).to_have_text(["_left1", "_right3"])
    expect(trace.locator(".by-object")).to_contain_text("no attributes")


def test_invert_is_seen_to_turn_its_own_tile(lesson):
    trace = opened(lesson, "invert")
    assert arrows_of(trace) == {"domino object": ["Names: d", "in domino.invert: self"]}
    expect(trace.get_by_role("img", name="Tile 3-1")).to_be_visible()
    expect(trace.locator(".by-object small")).to_have_text(["was 1", "was 3"])
    trace.get_by_role("button", name="Back").click()
    expect(trace.get_by_role("img", name="Tile 1-3")).to_be_visible()


def test_the_keyboard_alone_gets_from_the_editor_through_the_trace(lesson):
    keys, cells = lesson.page.keyboard, lesson.page.locator(".jp-Cell").count()
    lesson.set_text(ANSWER, SLIPS["invert"].replace("return self\n", "return (self)\n"))
    lesson.cell(ANSWER).locator(".cm-content").focus()
    keys.press("Control+Enter")
    expect(lesson.output(ANSWER).locator(".by-viewer")).to_be_hidden()
    button = lesson.output(ANSWER).get_by_role("button", name="Step through")
    button.wait_for()
    assert any(keys.press("Tab") or button.evaluate("b => b.matches(':focus')") for _ in range(15))
    seen = []
    for key in ["Enter", "Enter", "ArrowLeft", "b", "Home", "Space"]:
        keys.press(key)
        seen.append(int(lesson.output(ANSWER).get_by_role("slider").input_value()))
    assert seen == [5, 6, 5, 5, 0, 1] and lesson.page.locator(".jp-Cell").count() == cells


@pytest.mark.wide
def test_the_line_being_edited_stays_in_view_with_the_results_of_a_long_answer(lesson):
    lesson.set_text(ANSWER, "# More.\n" * 100 + edited("domino", "sorted(", "sum("))
    lesson.cell(ANSWER).locator(".cm-scroller").evaluate("editor => editor.style = ''")
    lesson.cell(ANSWER).locator(".cm-content").press("Control+End")
    expect(last := lesson.cell(ANSWER).locator(".cm-line").last).to_be_in_viewport()
    lesson.page.keyboard.press("Control+Enter")
    expect(lesson.output(ANSWER).locator("li")).to_have_count(6)
    expect(lesson.output(ANSWER)).to_contain_text("compares the total of the pips")
    screen = lesson.page.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
    assert lesson.cell(ANSWER).bounding_box()["height"] < 2 * screen
    for each in (last, lesson.output(ANSWER).locator("li").last):
        expect(each).to_be_in_viewport()


def test_a_check_says_when_the_answer_has_been_edited_and_not_run(lesson):
    warning = lesson.output(CHECK).get_by_text("You have edited your answer")
    lesson.set_text(ANSWER, MODELS["domino"])
    lesson.run(ANSWER)
    lesson.set_text(ANSWER, SLIPS["self"])
    lesson.run(CHECK)
    expect(lesson.output(CHECK)).to_contain_text("✓")
    expect(warning).to_be_visible()
    lesson.run(ANSWER, CHECK)
    expect(warning).to_be_hidden()
    expect(step_through(lesson.output(CHECK))).to_contain_text("no attributes")


@pytest.mark.wide
def test_watch_shows_text_as_text_and_says_what_is_cut(lesson):
    code = "a = ['</script><img src=x>', list(range(10_000))]; a.append(a)"
    lesson.set_text(SCRATCH, f'watch("""{code}""")')
    lesson.run(SCRATCH)
    trace = lesson.output(SCRATCH)
    trace.get_by_role("button", name="Next").press("End")
    for words in ("'</script><img src=x>'", "list of 10,000", "cut at each …", "in a cycle"):
        expect(trace.locator(".by-picture, .by-below").filter(has_text=words)).to_be_visible()


@pytest.mark.wide
@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_a_report_and_its_trace_have_no_serious_violation(lesson, theme):
    lesson.set_theme(theme)
    opened(lesson, "invert")
    found = Axe().run(lesson.page, context=".by-report", options={}).response
    serious = [each for each in found["violations"] if each["impact"] in ("serious", "critical")]
    assert found["passes"] and [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
