"""Puts a verdict into words and pictures, for the notebook and the feedback page alike."""

from tabletop.explain.errors import error_text
from tabletop.explain.verdicts import as_html, as_text, display_data, headline

__all__ = ["as_html", "as_text", "display_data", "error_text", "headline"]
