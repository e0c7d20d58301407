"""From Enter to the next answer, beside Formgrader's page: python -m benchmarks.marking [SIZE]

The class hands in `pig`, and has 1,000 students unless a size is given.
"""

import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.authoring.creation import create_course
from tests.support.browser import chromium, jupyterlab
from tests.support.commands import open_gradebook
from tests.support.marking import (
    graded_class,
    manual_scores,
    marking_server,
    open_page,
)

ANSWERS, FORMGRADER_PAGES = 60, 5
# Far quicker than anyone reads.
SECONDS_AN_ANSWER = 0.4
LESSON, QUESTION = "05-pig-loop", "play_pig_why"
# From the key's own time stamp to the frame after the one that has the next answer.
TIMER = """() => {
  window.taken = [];
  let pressed = 0;
  addEventListener("keydown", (key) => (pressed = key.key === "Enter" && key.timeStamp), true);
  new MutationObserver(() => {
    const since = pressed;
    if (!since || document.querySelector("#card").hidden) return;
    pressed = 0;
    requestAnimationFrame(() => setTimeout(() => taken.push(performance.now() - since)));
  }).observe(document.querySelector("#answer"), { childList: true });
}"""


def ours(browser, course, scratch, count):
    with marking_server(course, "pig", scratch) as server:
        start = time.perf_counter()
        page = open_page(browser, server, "Ana")
        print(f"The first answer was on screen after {time.perf_counter() - start:.1f} s.")
        page.evaluate(TIMER)
        for number in range(1, count + 1):
            time.sleep(SECONDS_AN_ANSWER)
            page.keyboard.type("12\n")
            page.wait_for_function("(count) => taken.length === count", arg=number)
        page.get_by_text("All saved").wait_for()
        assert len(manual_scores(course, QUESTION, "pig")) == count
        return page.evaluate("taken")


def formgrader(browser, course, submissions):
    """Its next answer is a new page. The first is left out, since it loads the templates."""
    with jupyterlab(course.root, browser) as lab:
        page, taken = browser.new_page(), []
        for submission in submissions[: FORMGRADER_PAGES + 1]:
            start = time.perf_counter()
            address = f"{lab.url}formgrader/submissions/{submission}/?token={lab.token}"
            page.goto(address, timeout=0, wait_until="domcontentloaded")
            page.wait_for_selector(f"input#{QUESTION}")
            taken.append(1000 * (time.perf_counter() - start))
        return taken[1:]


def main(size):
    with TemporaryDirectory() as scratch, chromium() as browser:
        course = create_course(Path(scratch, "course"))
        graded_class(course, size)
        with open_gradebook(course) as book:
            submissions = [each.id for each in book.notebook_submissions(LESSON, "pig")]
        taken = ours(browser, course, Path(scratch), min(ANSWERS, size - 1))
        median, peer = map(statistics.median, (taken, formgrader(browser, course, submissions)))
    print(f"{size} students, {len(taken)} answers, one every {SECONDS_AN_ANSWER} s")
    print(f"Formgrader     median {peer:5.0f} ms")
    print(
        f"boneyard mark  median {median:5.0f} ms, {median / peer:.3f}x; slowest {max(taken):.0f} ms"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
