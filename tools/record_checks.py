"""Records the visible checks into course/tabletop. Run it after changing a check."""

from autograder.folder.course import bundled
from autograder.release.recordings import record_visible_checks

if __name__ == "__main__":
    record_visible_checks(bundled("tabletop"))
