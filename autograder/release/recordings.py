"""Records the visible checks into a copy of the kit."""

from collections.abc import Iterable
from pathlib import Path

from autograder.examine.reference import References
from autograder.exercises import BUILT_IN, added_names
from tabletop.exercises import RECORDED


def record_visible_checks(
    kit: Path, root: Path | None = None, names: Iterable[str] | None = None
) -> None:
    """By default, of every exercise added to the course `root`, or of the built-in ones."""
    references = References(root)
    for name in (added_names(root) if root else BUILT_IN) if names is None else names:
        path = kit / "exercises" / name / RECORDED
        path.parent.mkdir(exist_ok=True)
        path.write_text(references.reference(name).recording().as_json(), "utf-8", newline="\n")
