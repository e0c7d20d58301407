"""Records the visible checks into a copy of the kit."""

from collections.abc import Iterable
from pathlib import Path

from autograder.checks.registry import exercise_names
from autograder.judge.reference import Library


def record_visible_checks(kit: Path, root: Path | None = None, names: Iterable[str] = ()) -> None:
    """Write the recordings of `names`, or of every exercise that the course `root` has."""
    library = Library(root)
    for name in names or exercise_names(root):
        path = kit / "checks" / "recorded" / f"{name}.json"
        path.write_text(library.reference(name).recording().as_json(), "utf-8", newline="\n")
