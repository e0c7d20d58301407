"""Pages, and notebook cells as HTML that runs nothing, fetches nothing and hides nothing."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from jinja2 import Environment
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup

from autograder.errors import cause_of, in_a_line
from autograder.lms.sheet import number
from autograder.lms.who import written_id
from tabletop.display.html import environment
from tabletop.display.telling import as_html, error_text, headline
from tabletop.engine.observation import Observation
from tabletop.notebooks import Cell, text_of
from tabletop.verdicts.model import Verdict

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[a-zA-Z]")
_LONGEST_OUTPUT = 20_000

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_EMBEDDED = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[\w+/=]+")
_IMG = Markup('<img src="{}" alt="{}">')


def page(template: str, **values: object) -> bytes:
    return _templates().get_template(template).render(values).encode("utf-8", "replace")


def who(student: str, name: str) -> str:
    """A student's name and id, as people read them."""
    return f"{name} ({written_id(student)})" if name else written_id(student)


def with_code(text: str) -> Markup:
    """Text in which `backquoted` words are set as code."""
    return Markup(_templates().call_filter("code", text))


def _without_own_words(verdict: Verdict) -> Verdict:
    """A student's line, message or text could hold their name."""
    if verdict.mistake and verdict.mistake in [repair.change for repair in verdict.repairs]:
        verdict = replace(verdict, mistake=replace(verdict.mistake, hint=""))
    verdict = replace(verdict, repairs=(), note="")
    if (failure := verdict.failure) is None:
        return verdict
    words = set(re.findall(r"[^\W\d]+", failure.was)) - {"True", "False", "None"}
    was, parts = ("something else", ()) if words else (failure.was, failure.parts)
    seen = Observation(error=failure.observed.error)
    return replace(verdict, failure=replace(failure, was=was, parts=parts, observed=seen))


@cache
def _templates() -> Environment:
    templates = environment(Path(__file__).with_name("templates"))
    templates.filters.update(
        cause=cause_of,
        in_a_line=in_a_line,
        cells=cells_html,
        explained=lambda verdict: Markup(as_html(verdict)),
        corrected=lambda verdict: Markup(as_html(verdict, corrected=True)),
        error_text=error_text,
        headline=headline,
        markdown=markdown,
        number=number,
        who=lambda standing: who(standing.student, standing.name),
        without_own_words=_without_own_words,
    )
    return templates


def cells_html(cells: Iterable[Cell]) -> Markup:
    return Markup("").join(map(_cell, cells))


def _cell(cell: Cell) -> Markup:
    if cell["cell_type"] == "markdown":
        return markdown(text_of(cell), cell.get("attachments"))
    code = Markup('<pre class="code">{}</pre>').format(text_of(cell))
    return code + Markup("").join(map(_output, cell.get("outputs") or ()))


def _output(output: Mapping[str, Any]) -> Markup:
    data = output.get("data") or {}
    if shown := picture(data, "A picture that the code drew"):
        return shown
    if "text/markdown" in data:
        return markdown("".join(data["text/markdown"]))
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
    return _rendered(text, attachments) if attachments else _without_attachments(text)


@lru_cache(maxsize=128)
def _without_attachments(text: str) -> Markup:
    """Every student's page has the same questions."""
    return _rendered(text, {})


def _rendered(text: str, attachments: Mapping[str, Any]) -> Markup:
    unshown = dict(attachments)
    html = _MARKDOWN.render(text, {"attachments": attachments, "unshown": unshown})
    return Markup(html) + Markup("").join(picture(data, name) for name, data in unshown.items())


def picture(data: Any, description: str) -> Markup:
    """The picture in a notebook's output or attachment, or nothing if it has none."""
    for kind in (*_PICTURES, "image/svg+xml") if isinstance(data, Mapping) else ():
        if content := "".join(data.get(kind) or ""):
            if content.lstrip().startswith("<"):
                # No script runs in an SVG that is the source of an <img>.
                content = b64encode(content.encode("utf-8", "replace")).decode()
            return _IMG.format(f"data:{kind};base64,{''.join(content.split())}", description)
    return Markup("")


def _image(self: RendererHTML, tokens: Sequence[Token], at: int, _: Any, env: Any) -> str:
    source, description = str(tokens[at].attrs["src"]), tokens[at].content or "A picture"
    if _EMBEDDED.fullmatch(source):
        return str(_IMG.format(source, description))
    name = unquote(source.removeprefix("attachment:"))
    env["unshown"].pop(name, None)
    absent = Markup("<em>[{}: {}, which is not shown here]</em>").format(description, name)
    return str(picture(env["attachments"].get(name), description) or absent)


def _link(self: RendererHTML, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    if str(tokens[at].attrs["href"]).lower().startswith(("http://", "https://", "mailto:")):
        tokens[at].attrs.update(target="_blank", rel="noopener noreferrer")
    else:
        del tokens[at].attrs["href"]
    return self.renderToken(tokens, at, options, env)


def _heading(self: RendererHTML, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """A heading in an answer is no heading of the page."""
    return "<p><strong>" if tokens[at].nesting > 0 else "</strong></p>\n"


def _fence(self: RendererHTML, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """Words after the opening backquotes are kept, unless they only name a language."""
    info = tokens[at].info.strip()
    text = f"{info}\n{tokens[at].content}" if " " in info else tokens[at].content
    return str(Markup("<pre>{}</pre>\n").format(text))


# A line such as `[1]: because` would be taken for a link's address, and vanish.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("reference")
_MARKDOWN.add_render_rule("image", _image)
_MARKDOWN.add_render_rule("link_open", _link)
_MARKDOWN.add_render_rule("heading_open", _heading)
_MARKDOWN.add_render_rule("heading_close", _heading)
_MARKDOWN.add_render_rule("fence", _fence)
