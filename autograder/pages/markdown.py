"""Anyone's Markdown as HTML that runs nothing, fetches nothing and hides nothing."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_EMBEDDED = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[\w+/=]+")
_IMG = Markup('<img src="{}" alt="{}">')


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
