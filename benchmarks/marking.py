"""From Enter to the next answer, beside Formgrader's page: python -m benchmarks.marking [SIZE]

The class hands in `pig`, and has 1,000 students unless a size is given. One student is really
graded, and the others are copies with answers of their own.
"""

import shutil
import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.cli._opening import opened
from autograder.folder.attempts import hand_in_digest
from autograder.folder.results import read_result, write_result
from autograder.folder.rows import notebook_rows
from autograder.grading.saving import save_scores
from autograder.release.creation import create_course
from tests.support.browser import chromium, jupyterlab
from tests.support.marking import (
    graded_class,
    manual_scores,
    marking_server,
    open_page,
    written_answer,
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


def copy_student(course, size):
    first, results = read_result(course, "s0", "pig"), []
    for number in range(1, size):
        student, text = f"s{number}", written_answer(number)
        for folder in (course.submitted, course.autograded):
            path = shutil.copytree(folder("s0", "pig"), folder(student, "pig")) / f"{LESSON}.ipynb"
            path.write_bytes(path.read_bytes().replace(written_answer(0).encode(), text.encode()))
        result = replace(
            first,
            student=student,
            hand_in=hand_in_digest(course.submitted(student, "pig")),
            answers=first.answers | {LESSON: first.answers[LESSON] | {QUESTION: text}},
            sizes=first.sizes | {LESSON: path.stat().st_size},
        )
        write_result(course, "pig", result)
        results.append(result)
    with opened("pig", course.root) as it:
        save_scores(it.book, it.assignment, results)
        it.book.db.commit()
        return [row.id for key, row in notebook_rows(it.book, "pig").items() if key[1] == LESSON]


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
        graded_class(course, 1)
        submissions = copy_student(course, size)
        taken = ours(browser, course, Path(scratch), min(ANSWERS, size - 1))
        median, peer = map(statistics.median, (taken, formgrader(browser, course, submissions)))
    print(f"{size} students, {len(taken)} answers, one every {SECONDS_AN_ANSWER} s")
    print(f"Formgrader     median {peer:5.0f} ms")
    print(
        f"boneyard mark  median {median:5.0f} ms, {median / peer:.3f}x; slowest {max(taken):.0f} ms"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
