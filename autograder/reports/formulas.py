"""Finds the formulas in a text, as Jupyter does, and sets them as MathML, which needs no script."""

import re
import secrets
from collections.abc import Callable
from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import tostring

# No formula goes past a blank line or the end of an HTML element. `$5 to $10` is money.
_TEX = r"(?:(?!\n\s*\n|</\w)(?:\\.|[^\\`])){1,8000}?"
_FORMULA = re.compile(
    rf"""(?sx) (?<![`~]) (?P<ticks>`++|~~~++) .+? (?P=ticks) | \\\$
    | \$\$ (?P<block>{_TEX}) \$\$ | \\\\\[ (?P<bracketed>{_TEX}) \\\\\]
    | (?P<environment> \\begin\{{(?P<name>\w+\*?)\}} {_TEX} \\end\{{(?P=name)\}} )
    | (?<!\d) \$ (?P<inline>(?>{_TEX} (?=\$))) \$ (?!\d | (?<=\s\$)\$)
    | \\\\\( (?P<rounded>{_TEX}) \\\\\)"""
)
# What latex2mathml does not know, in terms that it does.
_SPELLINGS = {
    r"\\begin\{eqnarray\*?\}": r"\\begin{array}{rcl}",
    r"\\end\{eqnarray\*?\}": r"\\end{array}",
    r"\{(aligned|flalign\*?)\}": "{align*}",
    r"\{(gather|gathered|multline)\*?\}": "{matrix}",
    # Browsers break no line but between a table's rows.
    r"(?s)\A(?!.*\\(?:begin|substack)).*\\\\.*": r"\\begin{matrix}\g<0>\\end{matrix}",
    r"\\label\{[^{}]*\}": "",
}
# A few macros can expand without end.
_DEFINITION = re.compile(r"\\(def|(re)?new(command|environment))\b")


def with_formulas(text: str, as_html: Callable[[str], str]) -> str:
    """`as_html` never sees a formula, so it cannot take `*`, `_` or `|` in one for markup."""
    found: list[re.Match[str]] = []
    sign = f"x{secrets.token_hex(8)}"

    def take_out(match: re.Match[str]) -> str:
        if match.lastgroup in (None, "ticks"):
            return match[0]
        found.append(match)
        return f"{sign}{len(found) - 1}x"

    def put_back(part: re.Match[str]) -> str:
        if part["number"] is None:
            return re.sub(rf"{sign}(\d+)x", lambda each: escape(found[int(each[1])][0]), part[0])
        formula = found[int(part["number"])]
        kind = formula.lastgroup or ""
        return _mathml(formula[kind], kind in ("inline", "rounded")) or escape(formula[0])

    html = as_html(_FORMULA.sub(take_out, text))
    as_typed = r"<(pre|code)\b.*?</\1>|<[^<>]*>"
    return re.sub(rf"(?s){as_typed}|{sign}(?P<number>\d+)x", put_back, html) if found else html


@lru_cache(maxsize=1024)
def _mathml(typed: str, is_inline: bool) -> str:
    """Nothing, if it cannot be set."""
    from latex2mathml.converter import convert_to_element

    tex = re.sub(r"&(lt|gt|amp);", lambda entity: unescape(entity[0]), typed)
    if _DEFINITION.search(tex):
        return ""
    for unknown, known in _SPELLINGS.items():
        tex = re.sub(unknown, known, tex)
    try:
        math = convert_to_element(tex, display="inline" if is_inline else "block")
    except Exception:  # Its errors have no common class.
        return ""
    for name in math.iter("mi"):
        # So that `sin x` has its space.
        name.tag = "mo" if re.fullmatch("[a-z]{2,}", name.text or "") else "mi"
    math.set("title", typed.strip())
    # Its elements hold each symbol as an entity.
    return tostring(math, encoding="unicode").replace("&amp;#x", "&#x")
