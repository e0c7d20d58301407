"""Records the visible checks into course/tabletop. Run it after changing a check."""

import json

from autograder.authoring.kit import record_visible_checks
from autograder.course.folder import bundled
from tabletop.exercises.pig_strategy.panel import RECORDED, slider_chances

if __name__ == "__main__":
    record_visible_checks(bundled("tabletop"))
    RECORDED.write_text(f"{json.dumps(slider_chances())}\n", encoding="utf-8")
