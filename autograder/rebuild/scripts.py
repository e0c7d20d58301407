"""Cuts a Python file into cells, since it may be a notebook that was saved as a script."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tabletop.notebooks import parses

# Jupytext's percent format and VS Code; nbconvert; and Jupytext's light format.
_MARKER = r"# ?%%(?!\w)|# In ?\[[ \d]*\]:"
_LIGHT_MARKER = r"# \+(?= |$)|# -$"
_IS_LIGHT = re.compile(r"(?m)^# +jupytext:|^# \+ .*nbgrader=")
_HEADER = re.compile(r"\A(?:#.*\n){0,3}?# ---\n# jupyter:\n(?:#.*\n)*?# ---\n")
_GRADE_ID = re.compile(r'"grade_id": "([^"]+)"')
_COMMENTED_MAGIC = re.compile(r"(?m)^([ \t]*)# (?=%%?[a-z]|![a-z])")
# Comments or a string that stand alone, outside any block.
_PROSE = re.compile(r'(?:\A\n*|(?<=\n\n))((?:#.*\n)+|"""(?:(?!""")[\s\S])*"""\n)(?=\n+[^\s]|\s*\Z)')
_WORDS_IN_AN_ANSWER, _MOST_PARAGRAPHS = 12, 200


class ScriptCell(NamedTuple):
    kind: str
    text: str
    grade_id: str = ""


def script_cells(script: str) -> list[ScriptCell]:
    marker = f"{_MARKER}|{_LIGHT_MARKER}" if _IS_LIGHT.search(script) else _MARKER
    parts = re.split(rf"(?m)^((?:{marker}).*)$", _HEADER.sub("", script))
    if len(parts) == 1 and not _IS_LIGHT.search(script):
        return [ScriptCell("code", script), *_written_answers(script)]
    headed = zip(["", *parts[1::2]], parts[::2], strict=True)
    return [cell for head, body in headed for cell in _cells_under(head, body.strip("\n"))]


def _cells_under(head: str, body: str) -> Iterator[ScriptCell]:
    grade_id = found[1] if (found := _GRADE_ID.search(head)) else ""
    if re.search(r"\[(markdown|md|raw)\]", head):
        yield ScriptCell("markdown", _uncommented(body), grade_id)
    elif re.match(r"# ?%%|# \+", head):
        yield ScriptCell("code", _COMMENTED_MAGIC.sub(r"\1", body), grade_id)
    else:
        yield from _code_and_prose(body)


def _code_and_prose(text: str) -> Iterator[ScriptCell]:
    text, start = f"{text}\n", 0
    for prose in islice(_PROSE.finditer(text), _MOST_PARAGRAPHS):
        if parses(code := text[start : prose.start()]):
            if code.strip():
                yield ScriptCell("code", code.strip("\n"))
            yield ScriptCell("markdown", _uncommented(prose[1]))
            start = prose.end()
    if text[start:].strip():
        yield ScriptCell("code", text[start:].strip("\n"))


def _written_answers(script: str) -> Iterator[ScriptCell]:
    """Paragraphs in a plain script that may be written answers, for a person to judge."""
    for prose in _PROSE.finditer(f"{script}\n"):
        text = _uncommented(prose[1])
        is_title = prose.start() == 0 and "\n" not in text
        is_long = len(text.split()) >= _WORDS_IN_AN_ANSWER and not is_title
        if (is_long or re.search(r"(?i)\b(answer|question)\b.{0,40}:", text)) and not parses(text):
            yield ScriptCell("markdown", text)


def _uncommented(text: str) -> str:
    text = text.strip()
    if text.startswith('"""'):
        return text.strip('"').strip()
    return re.sub(r"(?m)^# ?", "", text).strip()
