"""Records the visible checks into course/tabletop. Run it after changing a check."""

from autograder.course.folder import bundled
from autograder.judge.recordings import record_visible_checks

if __name__ == "__main__":
    record_visible_checks(bundled("tabletop"))
