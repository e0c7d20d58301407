"""Puts a verdict into words and pictures, for the notebook and the feedback page alike."""

from tabletop.checks.model import Verdict


def headline(verdict: Verdict) -> str:
    return f"{'✓' if verdict.passed else '✗'} {verdict.title}"


def display_data(verdict: Verdict) -> dict[str, str]:
    return {"text/plain": headline(verdict) + (f"\n{verdict.failure}" if verdict.failure else "")}
