"""One module an LMS: the names in its download, and its sheet. Sheets are read here too."""

from autograder.lms.blackboard import Blackboard
from autograder.lms.brightspace import Brightspace
from autograder.lms.canvas import Canvas
from autograder.lms.gradescope import Gradescope
from autograder.lms.moodle import Moodle
from autograder.lms.system import Lms, LmsWithSheet

# The LMS with the most particular names is asked first.
SYSTEMS: dict[str, Lms] = {
    "blackboard": Blackboard(),
    "brightspace": Brightspace(),
    "gradescope": Gradescope(),
    "moodle": Moodle(),
    "canvas": Canvas(),
}
WITH_SHEETS = {name: lms for name, lms in sorted(SYSTEMS.items()) if isinstance(lms, LmsWithSheet)}
