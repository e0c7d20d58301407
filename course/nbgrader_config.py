"""Settings for this course folder. nbgrader and Boneyard both read them."""

import autograder.stock

c = get_config()  # noqa: F821

# The exchange uses this name. Change it before you release anything through the exchange.
c.CourseDirectory.course_id = "boneyard"

# Late work. With no share set, lateness costs nothing. `boneyard due` sets the dates.
# c.LatePenalty.share_per_day = 0.1
# c.LatePenalty.grace_minutes = 15
# c.LatePenalty.cap = 0.5
# c.LatePenalty.slip_days = 3
# c.LatePenalty.resubmission = {"days": 7, "cap": 0.5}
# c.CourseClock.time_zone = "Europe/London"

# What each assignment is worth in `boneyard totals`. With no weights, the marks are added up.
# c.Totals.weights = {"dominoes": 50, "pig": 25, "strategy": 25}
# c.Totals.drop_lowest = 1

# What a student's code may use, and how much of a hand-in is read. These are the defaults.
# c.RunLimits.cpu_seconds = 1.0
# c.RunLimits.memory_mb = 256
# c.InputLimits.file_megabytes = 100

# For `nbgrader autograde`, where a lesson's first test cell runs all its hidden checks.
c.Execute.timeout = 180

# Formgrader's buttons and nbgrader's commands go through Boneyard in this course.
autograder.stock.connect(c)
