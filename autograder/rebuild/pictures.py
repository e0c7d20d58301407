"""Puts the pictures that a written answer links to into its cell, where the marker sees them."""

import base64
import mimetypes
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

# Markdown's inline and reference links, and HTML's.
_LINK = re.compile(
    r"!?\[(?P<words>[^\]\n]{0,500})\]\( ?"
    r"(?:<(?P<a>[^>\n]{1,500})>|(?P<b>(?:[^()\n\"]|\(\d+\)){1,500}?))(?: \"[^\"\n]{0,500}\")? ?\)"
    r"|<img\b[^<>]*?\bsrc *= *"
    r"(?:\"(?P<c>[^\"<]+)\"|'(?P<d>[^'<]+)'|(?P<e>[^\s<>]{1,500}))[^<>]{0,500}>"
    r"|^ {0,3}\[(?P<label>[^\]\n]+)\]: *(?P<f>\S+)",
    re.MULTILINE | re.IGNORECASE,
)
_ELSEWHERE = re.compile(r"(?i)(https?|data|attachment|mailto):|#")


def embed_pictures(cell: dict[str, Any], fetch: Callable[[str], bytes | None]) -> list[str]:
    """Turn a Markdown cell's links into attachments. Gives the pictures that were not found."""
    missing = []

    def embedded(link: re.Match[str]) -> str:
        path = unquote(next(filter(None, link.group(*"abcdef")))).replace("\\", "/")
        kind = mimetypes.guess_type(path)[0] or ""
        if _ELSEWHERE.match(path) or not kind.startswith("image/"):
            return link[0]
        if (content := fetch(path.removeprefix("./"))) is None:
            missing.append(path)
            return link[0]
        attachments = cell["attachments"] = dict(cell.get("attachments", {}))
        name = f"linked-{len(attachments) + 1}{mimetypes.guess_extension(kind) or ''}"
        attachments[name] = {kind: base64.b64encode(content).decode()}
        if link["label"]:
            return f"[{link['label']}]: attachment:{name}"
        return f"![{link['words'] or ''}](attachment:{name})"

    cell["source"] = _LINK.sub(embedded, cell["source"])
    return missing
