import html
import re

from autograder.demo.work import Work
from tests.support.commands import boneyard, feedback_page, hand_in, mark_by_hand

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
    for student in ("grace-h", "alan-t"):
        hand_in(course, student, work)
    hand_in(course, "edsger-d", {"edsger.pdf": b"%PDF"})
    boneyard(course, "grade", "dominoes")
    boneyard(course, "report", "dominoes")
    boneyard(course, "report", "dominoes", "--hide-names", "-o", "lecture.html")
    named = course.exported("dominoes-report.html").read_text(encoding="utf-8")
    hidden = (course.root / "lecture.html").read_text(encoding="utf-8")
    for page in (named, hidden):
        assert "total of the pips: 2 students" in page and "Reteach “Equal tiles”" in page
        assert re.search(r"domino-equality.*?>33%<", page) and "median is 46 out of 58" in page
    assert "edsger-d" in named and not re.search("edsger|grace|alan-t|ada-l", hidden, re.I)


def test_strategy_has_a_leaderboard(course):
    for student, limit in (("ada", 20), ("bo", 25)):
        work = Work(course, "strategy")
        work.cell("pig_strategy")["source"] = f"pig_strategy = hold_at({limit})"
        hand_in(course, student, work, "strategy")
    boneyard(course, "grade", "strategy")
    boneyard(course, "report", "strategy")
    page = course.exported("strategy-report.html").read_text(encoding="utf-8")
    assert re.search(r"(?s)Leaderboard: pig_strategy.*\(bo\).*47\.89%.*\(ada\).*46\.01%", page)
