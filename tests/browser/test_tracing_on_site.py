"""The trace under the browser's own Python, which has no threads and a shallow stack."""

import pytest
from playwright.sync_api import expect

from tests.support.answers import MODELS, edited
from tests.support.commands import boneyard
from tests.support.site import Visitor, published
from tests.support.traces import SLIPS, arrows_of, step_through

pytestmark = [pytest.mark.browser, pytest.mark.wide, pytest.mark.timeout(2400)]

LESSON = "dominoes/01-domino.ipynb"
RUNAWAYS = {
    'f"[{self}]"': "RecursionError",
    "next(n for n in iter(int, 1) if n)": "a loop may never end",
}


def test_a_student_steps_through_their_slips(browser, pristine, tmp_path):
    boneyard(pristine, "site", "dominoes", "-o", tmp_path / "site")
    with published(tmp_path / "site") as url, browser.new_context() as context:
        student = Visitor(context, url)
        student.page.set_viewport_size({"width": 1366, "height": 768})
        student.page.goto(f"{url}lab/index.html?path={LESSON}")
        lesson = student.wait_for(LESSON)
        lesson.run("setup", "class Die", 'watch("""')
        lesson.output('watch("""').get_by_role("button", name="Next").press("End")
        expect(lesson.output('watch("""')).to_contain_text("Line 4 has run, and gives 5")
        for runaway, ending in RUNAWAYS.items():
            lesson.set_text("domino", edited("domino", 'f"[{self._left}|{self._right}]"', runaway))
            lesson.run("domino")
            expect(step_through(lesson.output("domino"))).to_contain_text(ending)
        lesson.set_text("domino", SLIPS["invert"])
        lesson.run("domino", "domino-ends")
        lesson.save()

        # The saved trace needs no Python.
        student.page.reload()
        lesson = student.wait_for(LESSON)
        lesson.cell("domino").scroll_into_view_if_needed()
        trace = step_through(lesson.output("domino"))
        assert arrows_of(trace) == {"domino object": ["Names: d", "in domino.invert: self"]}
        lesson.screenshot(tmp_path / "trace.png")
        lesson.set_text("domino", MODELS["domino"])
        lesson.cell("domino-ends").scroll_into_view_if_needed()
        expect(lesson.output("domino-ends").get_by_text("You have edited")).to_be_visible()
        assert student.outside == []
