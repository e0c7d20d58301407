import html
import re

import pytest

from autograder.authoring.synthetic import Work
from autograder.reports.html import markdown
from tests.support.commands import (
    auto_scores,
    boneyard,
    feedback_page,
    hand_in,
    mark_by_hand,
    open_gradebook,
)

MARKUP = "<script>alert('Ada')</script>"


def test_the_feedback_page_explains_waits_and_keeps_text_as_text(course, work):
    work.replace("board", "d if d.right == self.left else d.invert()", "d")
    work.replace("hand", "return any(", f"raise ValueError({MARKUP!r})\n        return any(")
    work.replace("domino", "__hash__", "unused").append("hand_why", MARKUP)
    work.cell("game")["source"] = "class game(:"
    hand_in(course, "ada", work)
    boneyard(course, "grade", "dominoes")
    mark_by_hand(course, "ada", "01-domino", "domino_why", 1.5, MARKUP)
    boneyard(course, "export", "dominoes")
    page = feedback_page(course, "ada")
    text = html.unescape(page)
    for words in ("1.5 / 2", ">waiting<", "laid without being turned", "do not match", MARKUP):
        assert words in text
    assert "costs no marks" in text and "class game(:" in text and "cannot read this" in text
    assert not re.search(r"<script|<link|src=|verify\(|_side_out|tabletop/", page)


def test_the_report_names_mistakes_and_can_hide_names(course, work):
    hand_in(course, "ada-l", work)
    work.replace("domino", "sorted(", "sum(").replace("hand", '"[" + ', '"Grace " + ')
    work.replace("board", "def __repr__(self):", "def __repr__():  # Grace's")
    for student in ("grace-h", "alan-t"):
        hand_in(course, student, work)
    hand_in(course, "edsger-d", {"edsger.pdf": b"%PDF"})
    boneyard(course, "grade", "dominoes")
    boneyard(course, "report", "dominoes")
    boneyard(course, "report", "dominoes", "--hide-names", "-o", "lecture.html")
    named = course.exported("dominoes-report.html").read_text(encoding="utf-8")
    hidden = (course.root / "lecture.html").read_text(encoding="utf-8")
    median = sum(filter(None, auto_scores(course, "grace-h").values()))
    for page in (named, hidden):
        assert "total of the pips: 2 students" in page and "Reteach “Equal tiles”" in page
        assert re.search(r"either way round.*?>33%<", page) and "domino-equality" not in page
        assert f"median is {median:g} out of 58" in page
    assert "# Grace" in named and "edsger-d" in named
    assert not re.search("edsger|grace|alan-t|ada-l", hidden, re.I)


def test_strategy_has_a_leaderboard(course):
    for student, limit in (("ada", 20), ("bo", 25)):
        work = Work(course, "strategy")
        work.cell("pig_strategy")["source"] = f"pig_strategy = hold_at({limit})"
        hand_in(course, student, work, "strategy")
    boneyard(course, "grade", "strategy")
    boneyard(course, "report", "strategy")
    page = course.exported("strategy-report.html").read_text(encoding="utf-8")
    assert re.search(r"(?s)Leaderboard: pig_strategy.*>bo<.*47\.89%.*>ada<.*46\.01%", page)


def test_the_page_opens_with_the_marks_and_folds_what_is_right(course):
    work = Work(course, "pig").solved().replace("pig", ">= self._target", "> self._target")
    hand_in(course, "ada", work, "pig")
    hand_in(course, "bo", {"05-pig-loop.ipynb": b'{"cells": [{"cell_t'}, "pig")
    boneyard(course, "grade", "pig")
    mark_by_hand(course, "ada", "05-pig-loop", "play_pig_why", 1, "Say **why**.", "pig")
    with open_gradebook(course) as book:
        book.find_grade("play_pig_why", "05-pig-loop", "pig", "ada").extra_credit = 0.5
        book.db.commit()
    boneyard(course, "grade", "pig", "--accept", "bo")
    page = html.unescape(feedback_page(course, "ada", "pig"))
    in_view = re.sub(r"<[^>]+>", "", re.sub(r"(?s)</summary>.*?</details>", "", page))
    in_order = [
        *("10 / 10", "1 / 2 +0.5 extra credit", "waiting", "The first thing to fix"),
        *("checks passed", "Name one thing that this lets you test", "You wrote:"),
        "Say why.",
    ]
    assert re.search("(?s)" + ".*".join(map(re.escape, in_order)), in_view)
    assert "<strong>why</strong>" in page and 'class="mark part"' in page
    assert "def play_pig" in page and "def play_pig" not in in_view
    assert "Names something" not in page, "a typed mark says nothing of the rubric's points"

    assert re.search(r"(?s)passes when those lines read.*>= self._target", in_view)

    unread = feedback_page(course, "bo", "pig")
    assert "0 out of 24" in unread and re.search(r"(?s)could not be checked.*05-pig-loop", unread)
    assert "Your code" not in unread and "NotImplementedError" not in unread

    boneyard(course, "report", "pig")
    report = course.exported("pig-report.html").read_text(encoding="utf-8")
    assert re.search(r"(?s)Who is waiting for marks.*>pig_why .*>ada<", report)
    assert "play_pig_why" not in report


@pytest.mark.parametrize(
    "text",
    [
        MARKUP,
        "<img src=x onerror=alert(1)> [a](javascript:alert(1)) <!-- Ada -->",
        '![Ada](https://example.org/seen.png) ![" onerror="Ada](attachment:none.png)',
        "[Ada]: because",
        "``` Ada says\n```",
    ],
)
def test_markdown_runs_nothing_fetches_nothing_and_hides_nothing(text):
    rendered = str(markdown(text))
    assert "Ada" in rendered and set(re.findall(r"<(\w+)", rendered)) <= {"p", "em", "pre"}
