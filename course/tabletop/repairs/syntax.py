"""Edits of a program that Python cannot read."""

import keyword
import re
import warnings
from collections.abc import Iterator

from tabletop.repairs.code import UNREADABLE, Edit, Text, ordered
from tabletop.repairs.kinds import Kind
from tabletop.repairs.names import near

_HEADER = re.compile(r"\s*(def|class|if|elif|else|for|while|try|except|finally|with)\b")
_DEFINITION = re.compile(r"\s*(?:def|class)\s+(\w+)")
_CODE = re.compile(r"""(?:[^#'"]|'[^']*'|"[^"]*"|['"])*""")
_TOKEN = re.compile(r"\w+|\S")
_MISTYPED = [
    (r"(?<![=!<>+\-*/%])=(?!=)", "==", "`==`, since `=` assigns"),
    (r"\belse\s+if\b|\belseif\b", "elif", "`elif`"),
    (r"\belse\b(?=[^:]+:)", "elif", "`elif`, since `else` takes no condition"),
    (r"\belif\s*:", "else:", "`else`, since `elif` takes a condition"),
    (r"=>", ">=", "`>=`"),
    (r"=<", "<=", "`<=`"),
    (r"=!|<>", "!=", "`!=`"),
    (r"&&", "and", "`and`"),
    (r"\|\|", "or", "`or`"),
    (r"!(?!=)", "not ", "`not`"),
    (r"\+\+", " += 1", "`+= 1`"),
    (r"\bis (not )?in\b", r"\1in", "`in` without `is`"),
    (r";\s*$", ":", "a colon"),
    (r":\s*$", "", "no colon"),
    (r"(?<=\bdef )(\w+)\s*:", r"\1(self):", "brackets after the name, with `self` in them"),
    (r"\bdef(?=_)", "def ", "a space after `def`"),
    (r"^(\s*)(?=\w+\(.*\):)", r"\1def ", "`def` in front"),
    (r"\bprint (.+)", r"print(\1)", "brackets round what is printed"),
    (r"[“”](.*?)[“”]", r'"\1"', "straight quotes"),
]


def error_line(text: str) -> int:
    """The line at which Python gives up, or 0 if it can read the whole text."""
    return error_in(text)[0]


def error_in(text: str) -> tuple[int, str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, "<answer>", "exec", dont_inherit=True)
    except UNREADABLE as error:
        number = max(1, min(getattr(error, "lineno", 1) or 1, text.count("\n") + 1))
        return number, re.sub(r" (on|at) line \d+", "", getattr(error, "msg", ""))
    return 0, ""


def edits(text: Text, at: int) -> Iterator[Edit]:
    """The fault is on the line that Python names, or a little above it."""
    above = [n for n in range(at - 1, 0, -1) if text.is_code(n)]
    if "\t" in text.text:
        for width in (4, 8):
            spaces = re.sub(r"(?m)^[ \t]+", lambda x: x[0].expandtabs(width), text.text)  # noqa: B023
            tabbed = tuple(n for n in (at, *above) if "\t" in text.indent(n))[:1]
            yield Edit((0, len(text.text), spaces), Kind.TABS, 0.5, tabbed or (at,))
    for distance, number in enumerate([at, *above[:2]]):
        for edit in (*_punctuation(text, number), *_indentation(text, number)):
            yield edit._replace(cost=edit.cost + distance / 3)
    for number in [n for n in above if _DEFINITION.match(text.line(n))][:1]:
        yield from (edit._replace(cost=edit.cost + 1) for edit in _indentation(text, number))


def _punctuation(text: Text, number: int) -> Iterator[Edit]:
    start, lines = text.start_of(number), (number,)
    if re.fullmatch(r'''\s*""".*"""\s*''', text.line(number)):
        return  # Breaking a docstring open hides the error below it, and mends nothing.
    found = _CODE.match(text.line(number))
    line = found[0].rstrip() if found else ""
    end = start + len(line)
    if _HEADER.match(line) and not line.endswith(":"):
        yield Edit((end, end, ":"), Kind.COLON, 1, lines)
    for pattern, new, words in _MISTYPED:
        for each in re.finditer(pattern, line):
            splice = start + each.start(), start + each.end(), each.expand(new)
            yield Edit(splice, Kind.PUNCTUATION, 1.5, lines, (words,))
    tokens = list(_TOKEN.finditer(line))[:60]
    for token in tokens[:1]:
        for word in near(token[0], keyword.kwlist):
            splice = start + token.start(), start + token.end(), word
            yield Edit(splice, Kind.MISSPELT, 1.6, lines, (token[0], word))
    unpaired = [(x[0], x[1]) for x in ("()", "[]", "{}") if line.count(x[0]) != line.count(x[1])]
    for rank, token in enumerate(reversed(tokens)):
        first, last, cost = start + token.start(), start + token.end(), 2 + rank / 100
        for opening, closing in unpaired:
            if line.count(opening) > line.count(closing):
                yield Edit((last, last, closing), Kind.BRACKET, cost, lines)
            else:
                yield Edit((first, first, opening), Kind.BRACKET, cost + 0.5, lines)
            if token[0] in "()[]{}":
                yield Edit((first, last, ""), Kind.BRACKET, cost + 0.2, lines)
                yield Edit((first, last, closing), Kind.BRACKET, cost + 0.1, lines)
        for quote in (x for x in "'\"" if line.count(x) % 2):
            yield Edit((last, last, quote), Kind.QUOTE, cost, lines)
            yield Edit((first, first, quote), Kind.QUOTE, cost + 0.3, lines)
            if token[0] in "'\"":
                yield Edit((first, last, quote), Kind.QUOTE, cost, lines)
        if not unpaired:
            yield Edit((last, last, ","), Kind.PUNCTUATION, cost + 1, lines, ("a comma",))
            yield Edit((last, last, " +"), Kind.PUNCTUATION, cost + 1.2, lines, ("a `+`",))


def _indentation(text: Text, number: int) -> Iterator[Edit]:
    own = text.indent(number)
    above = [text.indent(n) for n in range(number - 1, 0, -1) if text.is_code(n)]
    depths = ordered([*(each + text.unit for each in above[:1]), *above])[:6]
    name = _DEFINITION.match(text.line(number))
    first = number - (number > 1 and text.line(number - 1).strip().startswith("@"))
    ends = [number, _block_end(text, number, len(own) + 1), _block_end(text, number, len(own))]
    ends.append(
        next((n - 1 for n in range(number + 1, ends[2]) if _starts_member(text, n)), number)
    )
    for rank, last in enumerate(dict.fromkeys(ends)):
        for indent in (each for each in depths if each != own):
            outside = name and not own and indent == text.unit
            kind, words = (
                (Kind.OUTSIDE_CLASS, (name[1],)) if name and outside else (Kind.UNEVEN, ())
            )
            cost = 1.8 + rank / 5 + abs(len(indent) - len(own)) / 40
            for start in dict.fromkeys([number, first]):
                yield Edit(text.shifting(start, last, indent), kind, cost, (number,), words)


def _starts_member(text: Text, number: int) -> bool:
    return text.line(number).lstrip().startswith(("def ", "@"))


def _block_end(text: Text, number: int, depth: int) -> int:
    """The last of the lines from here on that are indented at least this far."""
    last = number
    for later in filter(text.is_code, range(number + 1, text.count + 1)):
        if len(text.indent(later)) < depth:
            break
        last = later
    return last


def leaving_out(text: Text, at: int) -> Edit | None:
    """Put a method that only raises in the place of the one that holds this line."""
    heads = [n for n in range(1, at + 1) if re.match(r"\s+def\s+\w", text.line(n))]
    if not heads:
        return None
    head = min(reversed(heads), key=lambda n: len(text.indent(n)))
    indent, name = text.indent(head), _TOKEN.findall(text.line(head))[1]
    later = (n for n in range(max(at, head) + 1, text.count + 1) if text.is_code(n))
    ends = (
        n
        for n in later
        if not text.indent(n) or (_starts_member(text, n) and len(text.indent(n)) <= len(indent))
    )
    last = next(ends, text.count + 1) - 1
    stub = f"{indent}def {name}(*given, **named): raise SyntaxError" + "\n" * (last - head)
    return Edit((text.start_of(head), text.end_of(last), stub), Kind.UNREADABLE, 6, (at,), (name,))
