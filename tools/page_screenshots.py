"""The pictures of the instructor's pages. `tools.screenshots` takes them with the others."""

from tests.support.marking import graded_class, marking_server, open_page


def take(course, browser, out):
    """`course` is the demonstration's."""
    page = browser.new_page(viewport={"width": 900, "height": 900})
    for name, path in (
        ("feedback", course.feedback("synth02", "dominoes") / "01-domino.html"),
        ("report", course.exported("dominoes-report.html")),
    ):
        page.goto(path.as_uri())
        page.screenshot(path=out / f"{name}.png")
    graded_class(course, 12)
    with marking_server(course, "pig", course.root) as server:
        page = open_page(browser, server, "Ana")
        for marked, keys in enumerate(["12", "1cSay why it is hard otherwise.", "a"], start=1):
            page.wait_for_selector("#card")
            page.keyboard.type(f"{keys}\n")
            page.get_by_text(f"{marked} of 12 marked").wait_for()
        page.keyboard.type("12v")
        page.get_by_text("def play_pig").wait_for()
        page.screenshot(path=out / "marking.png")
