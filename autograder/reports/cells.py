"""Notebook cells as Jupyter shows them, in HTML that runs nothing and fetches nothing."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from html import escape, unescape
from typing import Any
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup

from autograder.reports.formulas import with_formulas
from tabletop.notebooks import Cell, text_of

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[a-zA-Z]")
_LONGEST_OUTPUT, _LONGEST_HTML = 20_000, 500_000

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_IMG = Markup('<img src="{}" alt="{}">')

_TAGS = """a abbr b big blockquote br caption center code col colgroup dd del details div dl dt em
    font h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre s small span strike strong sub summary
    sup table tbody td tfoot th thead tr tt u ul math menclose mfrac mi mn mo mover mpadded mphantom
    mroot mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
# None of these can move, hide or rename anything on the page.
_ATTRIBUTES = """alt colspan href open rowspan src start title accent columnalign display
    displaystyle fence form largeop linebreak linethickness mathvariant maxsize minsize
    movablelimits notation scriptlevel stretchy width"""
_NO_TAG = re.compile(
    rf"""(?ix) < (?! /? (?:{"|".join(_TAGS.split())})
    (?: \s+ (?: [\w:-]+ \s*=\s* (?:"[^"]*"|'[^']*'|[^\s"'<>]+) | open|border|nowrap ) )* \s*/?> )"""
)


def cells_html(cells: Iterable[Cell]) -> Markup:
    shown = Markup("").join(map(_cell, cells))
    return shown and Markup('<div class="cells">{}</div>').format(shown)


def _cell(cell: Cell) -> Markup:
    if cell["cell_type"] == "markdown":
        return markdown(text_of(cell), cell.get("attachments"))
    code = Markup('<pre class="code">{}</pre>').format(text_of(cell))
    return code + Markup("").join(map(_output, cell.get("outputs") or ()))


def _output(output: Mapping[str, Any]) -> Markup:
    data = output.get("data") or {}
    if shown := picture(data, "A picture that the code drew"):
        return shown
    html = _cleaned("".join(data.get("text/html") or ""))
    # What only a script would draw leaves nothing.
    if len(html) < _LONGEST_HTML and ("<img" in html or Markup(html).striptags()):
        return _finished(with_formulas(html, str), {})
    if "text/markdown" in data:
        return markdown("".join(data["text/markdown"]))
    if "text/latex" in data:
        latex = re.sub(r"(?<!\\)\\[][()]", r"\\\g<0>", "".join(data["text/latex"]))
        return _finished(f"<p>{with_formulas(latex, escape)}</p>", {})
    if "ename" in output:
        text = f"{output['ename']}: {output.get('evalue', '')}"
    else:
        text = "".join(output.get("text") or data.get("text/plain") or data.get("text/html") or "")
    if (cut := len(text) - _LONGEST_OUTPUT) > 0:
        half = _LONGEST_OUTPUT // 2
        text = f"{text[:half]}\n[{cut:,} characters are left out here]\n{text[-half:]}"
    return Markup('<pre class="output">{}</pre>').format(_COLOUR_CODE.sub("", text))


def markdown(text: str, attachments: Mapping[str, Any] | None = None) -> Markup:
    """Every attached picture is shown, whether or not the text refers to it."""
    if not attachments:
        return _without_attachments(text)
    return _finished(with_formulas(text, _MARKDOWN.render), attachments)


@lru_cache(maxsize=128)
def _without_attachments(text: str) -> Markup:
    """Every student's page has the same questions."""
    return _finished(with_formulas(text, _MARKDOWN.render), {})


def picture(data: Any, description: str) -> Markup:
    """The picture in a notebook's output or attachment, or nothing if it has none."""
    for kind in _PICTURES if isinstance(data, Mapping) else ():
        if content := "".join(data.get(kind) or ""):
            if content.lstrip().startswith("<"):
                # No script runs in an SVG that is the source of an <img>.
                content = b64encode(content.encode("utf-8", "replace")).decode()
            return _IMG.format(f"data:{kind};base64,{''.join(content.split())}", description)
    return Markup("")


def _finished(html: str, attachments: Mapping[str, Any]) -> Markup:
    unshown = dict(attachments)

    def image(tag: re.Match[str]) -> str:
        given = {name: unescape(value) for name, value in re.findall(r'(\w+)="([^"]*)"', tag[0])}
        source, description = given.get("src", ""), given.get("alt") or "A picture"
        if source.startswith("data:image/"):
            return _IMG.format(source, description)
        unshown.pop(name := unquote(source.removeprefix("attachment:")), None)
        absent = Markup("<em>[{}: {}, which is not shown here]</em>").format(description, name)
        return picture(attachments.get(name), description) or absent

    html = re.sub(r'<img(?: \w+="[^"]*")*>', image, _cleaned(html))
    # A heading in an answer is no heading of the page.
    html = re.sub(r"</h\d>", "</strong></p>", re.sub(r"<h\d", "<p><strong", html))
    html += "".join(picture(data, name) for name, data in unshown.items())
    return Markup(_cleaned(html))


def _cleaned(html: str) -> str:
    return _CLEANER.clean(html.encode("utf-8", "replace").decode())


def _allowed(tag: str, attribute: str, value: str) -> str | None:
    is_link = tag == "a" and value.lower().startswith(("http://", "https://", "mailto:"))
    return value if attribute != "href" or is_link else None


def _html(self: RendererHTML, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """Words such as `<class 'int'>`, and scripts, stay in view as text."""
    return _NO_TAG.sub("&lt;", tokens[at].content)


def _fence(self: RendererHTML, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """Words after the opening backquotes are kept, unless they only name a language."""
    info = tokens[at].info.strip()
    text = f"{info}\n{tokens[at].content}" if " " in info else tokens[at].content
    return str(Markup("<pre>{}</pre>\n").format(text))


_CLEANER = nh3.Cleaner(
    tags=set(_TAGS.split()),
    attributes={"*": set(_ATTRIBUTES.split())},
    attribute_filter=_allowed,
    url_schemes={"http", "https", "mailto", "data", "attachment"},
    set_tag_attribute_values={"a": {"target": "_blank"}, "table": {"tabindex": "0"}},
)
# A line such as `[1]: because` would be taken for a link's address, and vanish.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True, "html": True}).disable("reference")
_MARKDOWN.add_render_rule("html_block", _html)
_MARKDOWN.add_render_rule("html_inline", _html)
_MARKDOWN.add_render_rule("fence", _fence)
