"""Records the visible checks into a copy of the kit."""

from collections.abc import Iterable
from pathlib import Path

from autograder.examine.reference import References
from autograder.exercises import BUILT_IN
from tabletop.exercises import RECORDED


def record_visible_checks(
    kit: Path, root: Path | None = None, names: Iterable[str] = BUILT_IN
) -> None:
    """`root` is the course folder, for exercises of the instructor's own."""
    references = References(root)
    for name in names:
        path = kit / "exercises" / name / RECORDED
        path.parent.mkdir(exist_ok=True)
        path.write_text(references.reference(name).recording().as_json(), "utf-8", newline="\n")
