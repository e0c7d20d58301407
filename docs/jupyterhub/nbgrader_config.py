"""Tells every account where the exchange is. install.sh copies it into both environments."""

import sys
from pathlib import Path

c = get_config()  # noqa: F821

c.Exchange.root = str(Path(sys.prefix).parent / "exchange")
c.CourseDirectory.course_id = "boneyard"
if Path(sys.prefix).name == "instructor":
    c.CourseDirectory.root = str(Path.home() / "course")
