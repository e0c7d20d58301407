"""Records the visible checks into course/tabletop. Run it after changing a check."""

from autograder.authoring.kit import record_visible_checks
from autograder.course.folder import bundled

if __name__ == "__main__":
    record_visible_checks(bundled("tabletop"))
