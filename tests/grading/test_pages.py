import html
import re

import pytest

from autograder.authoring.synthetic import Work
from autograder.reports.cells import cells_html, markdown
from tests.support.commands import (
    auto_scores,
    boneyard,
    feedback_page,
    hand_in,
    mark_by_hand,
    open_gradebook,
)
from tests.support.marking import DOT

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
    mark_by_hand(
        course, "ada", "05-pig-loop", "play_pig_why", 1, "Say **why** __init__ <b>runs.", "pig"
    )
    with open_gradebook(course) as book:
        book.find_grade("play_pig_why", "05-pig-loop", "pig", "ada").extra_credit = 0.5
        book.db.commit()
    boneyard(course, "grade", "pig", "--accept", "bo")
    page = html.unescape(feedback_page(course, "ada", "pig"))
    in_view = re.sub(r"<[^>]+>", "", re.sub(r"(?s)</summary>.*?</details>", "", page))
    in_order = [
        *("10 / 10", "1 / 2 +0.5 extra credit", "waiting", "The first thing to fix"),
        *("checks passed", "Name one thing that this lets you test", "You wrote:"),
        "Say **why** __init__ ",
    ]
    assert re.search("(?s)" + ".*".join(map(re.escape, in_order)), in_view)
    assert "__init__ &lt;b&gt;runs." in feedback_page(course, "ada", "pig")
    assert 'class="mark part"' in page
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
        '<div hidden="" style="display:none" onclick="a()"><a href="data:text/html,x">Ada',
        "<svg onload=alert(1)><style>Ada</style><form><base href=//example.org>",
        "[Ada]: because",
        "``` Ada says\n```",
    ],
)
def test_markdown_runs_nothing_fetches_nothing_and_hides_nothing(text):
    rendered = str(markdown(text))
    assert "Ada" in rendered and not re.search(
        r"<(?!/?(p|em|pre|a|b|div)\b)|<[^>]*(on|href|hid|sty)", rendered
    )


def tags_in(rendered):
    return " ".join(re.findall(r"<(\w+)", rendered))


@pytest.mark.parametrize(
    ("text", "tags", "words"),
    [
        ("$a*b*c_1$ or $ x $", "p math .*msub .*math", "a*b*c1 or x"),
        ("So\n$$\n\\frac{1}{2}\n- x\n$$ then", "math mrow mfrac", "12−x then"),
        (r"\\(x^2\\) \\[y^2\\]", "msup .*msup", "x2 y2"),
        (r"Then \begin{eqnarray}a&=&b\\c&=&d\end{eqnarray}", "mtr .*mtr", "a=bc=d"),
        (r"$$\begin{aligned}a&<b\label{x}\end{aligned}$$", "mtable", "a<b"),
        (r"$\text{<script>a<b}$", "p math mrow mtext$", "<script>a<b"),
        ("| p |\n|---|\n| $|x|$ |", "table .*td math", "|x|"),
        ("<table border><tr><td colspan=2>$x &lt; 1$<td>2</table>", "table .*td math", "x<12"),
        ("<details><summary>Hint</summary>\n\n**Go**\n</details>", "summary p strong", "Go"),
        ("<h1>Big</h1>\n\n# Too", "^p strong p strong$", "Big Too"),
        ("From $5 to $10\n\nor 5$ to 6$", "^p p$", "From $5 to $10 or 5$ to 6$"),
        (r"$$x=1 \\ y=2$$", "mtr .*mtr", "x=1y=2"),
        ("a " + "`" * 20000, "^p$", "```"),
        ("It is $9.\n$$x$$", "^p br math", "It is $9. x"),
        ("`$a$` \\$b$\n\n    $c<d$\n\n```\n$e$\n```", "^p code pre code pre$", "$b$ $c<d$ $e$"),
        ("<class 'int'> if a<b and c>d", "^p$", "<class 'int'> if a<b and c>d"),
        (r"$x_1_2$ $\def\a{\a\a}\a$", "^p$", r"$x_1_2$ $\def\a{\a\a}\a$"),
        ("$" + "{" * 5000 + "$ \ud83d", "^p$", "{{{$ ?"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_markdown_shows_formulas_and_tables_and_other_text_as_typed(text, tags, words):
    rendered = markdown(text)
    assert re.search(tags, tags_in(rendered)) and words in rendered.striptags()


@pytest.mark.parametrize(
    ("data", "tags", "words"),
    [
        ({"text/html": "<style>b{}</style><table><tr><td>$5<td>$x$"}, "table .*td td math", "$5x"),
        ({"text/html": "<div id=plot></div><script>draw()</script>"}, "pre$", "plain"),
        ({"text/html": "</div><p onclick=a() style=top:0>Hi<iframe>"}, "pre p$", "Hi"),
        ({"text/html": '<img src="https://example.org/a.png">'}, "pre em$", "not shown here]"),
        ({"text/html": f'<img src="data:image/png;base64,{DOT}">'}, "pre img$", ""),
        ({"text/latex": [r"$\displaystyle ", r"\sqrt{2}$ <b>"]}, "msqrt", "2 <b>"),
        ({"text/latex": r"\[x^2\]"}, "msup", "x2"),
        ({"text/markdown": "$x^2$"}, "msup", "x2"),
    ],
)
def test_an_output_is_shown_in_its_richest_form_that_needs_no_script(data, tags, words):
    output = {"data": data | {"text/plain": "plain"}}
    rendered = cells_html([{"cell_type": "code", "source": "", "outputs": [output]}])
    assert re.search(tags, tags_in(rendered)) and rendered.striptags().endswith(words)
    assert not re.search("onclick| style=|b{}|draw", rendered) and rendered.count("</div>") == 1


def test_an_attached_picture_is_shown_once_however_it_is_named():
    attached = {name: {"image/png": DOT} for name in ("a b.png", "c.png", "unnamed.png")}
    rendered = markdown("![](attachment:a%20b.png) <img src='attachment:c.png' width=9>", attached)
    assert rendered.count(DOT) == 3 and tags_in(rendered) == "p img img img"
