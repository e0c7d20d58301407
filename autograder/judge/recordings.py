"""Records the visible checks into a copy of the kit."""

from pathlib import Path

from autograder.checks.registry import BUILT_IN, added_names
from autograder.judge.reference import Library


def record_visible_checks(kit: Path, root: Path | None = None) -> None:
    """Write the recordings of the exercises added to the course `root`, or of the built-in ones."""
    library = Library(root)
    for name in added_names(root) if root else BUILT_IN:
        path = kit / "checks" / "recorded" / f"{name}.json"
        path.write_text(library.reference(name).recording().as_json(), "utf-8", newline="\n")
