"""The marking page, by keyboard, on the server that `boneyard mark` starts."""

import html
import re
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from autograder.ledger.database import Ledger
from tests.support.commands import boneyard, exported, feedback_page, hand_in
from tests.support.marking import (
    graded_class,
    lab_course,
    lab_work,
    manual_scores,
    marking_server,
    open_page,
)

pytestmark = [pytest.mark.browser, pytest.mark.long]
CLASS = 20
# The keys for an answer, by its number, and the mark that they give.
KEYS = [("12", 2), ("1", 1), ("0", 0), ("2", 1), ("a", 2)]
ON_SCREEN = """() => {
  if (document.querySelector("#pause:not([hidden])")?.innerText.match(/is marked|nothing more/))
    return "none";
  return document.querySelector("#card:not([hidden]) #answer")?.innerText;
}"""


def on_screen(page):
    """The answer's text, once there is one, or None if this marker has finished."""
    text = page.wait_for_function(ON_SCREEN, polling=20).json_value()
    return None if text == "none" else text


def saved(page):
    expect(page.locator("#saving")).to_have_text("✓ All saved")


def violations(page):
    found = []
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        checked = Axe().run(page, options={}).response
        assert checked["passes"]
        found += [(theme, each["id"], each["nodes"][0]["html"]) for each in checked["violations"]]
    return found


@pytest.mark.wide
def test_two_markers_mark_a_class_through_a_restart(browser, course, tmp_path):
    graded_class(course, CLASS)
    marked_by = {}

    def mark_one(name):
        if text := on_screen(pages[name]):
            number = int(re.search(r"Answer (\d+)", text)[1])
            assert number not in marked_by, "two markers met one answer"
            marked_by[number] = name
            pages[name].keyboard.type(KEYS[number % len(KEYS)][0] + "\n")
        return bool(text)

    with marking_server(course, "pig", tmp_path) as first:
        pages = {name: open_page(browser, first, name) for name in ("Ana", "Ben")}
        assert all(mark_one(name) for _ in range(6) for name in pages)
        for page in pages.values():
            on_screen(page)
    for name, page in pages.items():
        assert mark_one(name)
        expect(page.get_by_role("alert")).to_contain_text("not saved yet")
    assert len(manual_scores(course, "play_pig_why", "pig")) < len(marked_by)
    with marking_server(course, "pig", tmp_path, f"--port={first.port}") as second:
        assert second.port == first.port and second.address != first.address
        while [name for name in pages if mark_one(name)] or len(marked_by) < CLASS:
            pass
        for page in pages.values():
            expect(page.locator("#progress")).to_have_text(f"{CLASS} of {CLASS} marked")
            saved(page)
            page.close()
        # Not Ctrl-C, which a process started in the background ignores.
        second.process.terminate()
        assert second.process.wait() == 0
    pages = {n: html.unescape(feedback_page(course, f"s{n}", "pig")) for n in range(CLASS)}
    marks, record = exported(course, "pig"), Ledger(course).record
    assert len(marks) == CLASS and set(marked_by.values()) == {"Ana", "Ben"}
    for number, page in pages.items():
        keys, mark = KEYS[number % len(KEYS)]
        assert marks[f"s{number}"]["total"] == str(20 + mark) and f"{20 + mark} out of 24" in page
        ticks = re.findall(r"([✓✗]) \d / 1</span> <span>", page)
        assert ticks == ["✓" if point in keys or keys == "a" else "✗" for point in "12"]
        given = record.work("pig", f"s{number}").marks["05-pig-loop/play_pig_why"][-1]
        assert given.author == marked_by[number]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    course = lab_course(folder / "cours d'été")
    with marking_server(course, "lab", folder, "--base-url=/user/ana/") as server:
        yield course, server


def test_nothing_is_served_without_the_token_and_no_more_with_it(browser, served):
    _, server = served
    page, _, token = server.address.partition("?")
    assert urlsplit(page)[1:3] == (f"127.0.0.1:{server.port}", "/user/ana/boneyard/mark/lab/")
    stranger = browser.new_context().request
    for part in ("", "marking.js", "file?student=fay&name=fay's work.pdf"):
        assert "/login" in stranger.get(page + part, max_redirects=0).headers["location"]
    assert stranger.post(f"{page}api/deal", data="{}").status == 403
    base, marker = page.removesuffix("boneyard/mark/lab/"), browser.new_context().request
    assert marker.get(f"{page}file?student=fay&name=fay's work.pdf&{token}").body() == b"%PDF"
    for address in (
        *(f"{base}api/contents?", f"{base}api/kernels?", f"{base}files/gradebook.db?"),
        f"{page}file?student=fay&name=../../../gradebook.db&",
    ):
        assert marker.get(address + token).status == 404


def test_a_markers_day_by_keyboard(browser, served):
    course, server = served
    page = open_page(browser, server, "Ana")
    keys, errors = page.keyboard, []
    page.on("pageerror", errors.append)
    page.on("dialog", lambda dialog: dialog.accept())

    def go_to(words):
        keys.press("l")
        expect(page.locator("#list-filter")).to_be_focused()
        page.locator("#list").get_by_role("button", name=words).press("Enter")
        expect(page.locator("#list")).to_be_hidden()
        expect(page.locator("#answer")).to_contain_text(words)

    go_to("The list")
    expect(page.locator("#who")).to_have_text("2 identical answers")
    keys.type("\n")
    expect(page.locator("#say")).to_contain_text("Tick a point first")
    keys.type("1cSay why, too.")
    keys.press("Escape")
    go_to("<script>alert('Cy')</script>")
    above, below = (page.locator(f"#answer td mfrac mn >> nth={n}").bounding_box() for n in (0, 1))
    assert above["y"] + above["height"] <= below["y"]
    expect(page.locator("#answer td")).to_have_css("border-left-style", "solid")
    keys.type("b")
    expect(page.locator("#comment")).to_have_value("Say why, too.")
    expect(page.locator("#about")).to_contain_text("not saved yet")
    keys.type("\n")
    go_to("<script>alert('Cy')</script>")
    keys.type("nv2q")
    expect(page.locator("#who")).to_have_text("cy")
    expect(page.locator("#work")).to_contain_text("explored = True")
    assert violations(page) == []
    keys.type("\n")
    saved(page)
    assert manual_scores(course) == {"ada": 1, "bo": 1, "cy": 1}
    keys.type("u")
    expect(page.locator("#answer")).to_contain_text("Cy")
    keys.type("sfs")
    expect(page.locator("#pause")).to_contain_text(re.compile("skipped.*1 answer flagged", re.S))
    assert manual_scores(course) == {"ada": 1, "bo": 1} and violations(page) == []

    page.reload()
    assert "Cy" in on_screen(page)
    hand_in(course, "cy", lab_work(course, "Something new.", "cy"), "lab")
    boneyard(course, "grade", "lab", "--jobs", 1)
    keys.type("a\n")
    expect(page.locator("#refused")).to_contain_text(re.compile("mark of 2.*answer has since"))
    assert "cy" not in manual_scores(course) and violations(page) == []
    page.get_by_role("button", name="Dismiss").press("Enter")

    page.get_by_role("button", name="Edit", exact=True).press("Enter")
    assert violations(page) == []
    keys.type("1,5\n")
    expect(page.locator("#say")).to_contain_text("2 marks changed")
    assert manual_scores(course) == {"ada": 1.5, "bo": 1.5}
    for key, words in (("l", "Say why, too."), ("?", "Undo your"), ("!", "fay's work.pdf")):
        keys.press(key)
        expect(page.locator("dialog[open]")).to_contain_text(words)
        assert violations(page) == []
        keys.press("Escape")

    keys.type("]")
    expect(page.locator("#answer")).to_contain_text("print(size)")
    keys.type("4\n")
    expect(page.locator("#say")).to_have_text("Type a mark from 0 to 3.")
    keys.type("2.5\n")
    on_screen(page)
    keys.type("b1\n")
    saved(page)
    assert set(manual_scores(course, "total").values()) == {1}

    keys.type("]")
    expect(page.locator("#out-of")).to_have_text("out of 4")
    page.get_by_role("button", name="Add one").press("Enter")
    keys.type("3"), keys.press("Tab"), keys.type("Has a plot\n")
    expect(page.locator("#points")).to_contain_text("Has a plot")
    keys.type("a")
    expect(page.locator("#score")).to_have_value("4")

    keys.press("!")
    page.get_by_role("button", name="Let the marks stand").press("Enter")
    expect(page.locator("#attention")).to_contain_text("Nobody needs attention")
    assert exported(course, "lab")["fay"]["total"] == "0" and errors == []
    page.goto(next(course.feedback("ada", "lab").glob("*.html")).as_uri())
    assert violations(page) == []
