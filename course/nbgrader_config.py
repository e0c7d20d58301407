"""Settings for this course folder. nbgrader and Boneyard both read them."""

from autograder.stock.paths import allow_brackets

c = get_config()  # noqa: F821

# Without this, nbgrader finds nothing in a folder with a name such as "CS101 [2026]".
allow_brackets()

# The exchange uses this name. Change it before you release anything through the exchange.
c.CourseDirectory.course_id = "boneyard"

# A mistake costs the check that it belongs to. Checks that pass once it is put right are earned.
c.Mistakes.carry_forward = True

# Late work. With no share set, lateness costs nothing. `boneyard due` sets the dates.
c.AssignLatePenalties.plugin_class = "autograder.record.late.LatePenalty"
# c.LatePenalty.share_per_day = 0.1
# c.LatePenalty.grace_minutes = 15
# c.LatePenalty.cap = 0.5
# c.CourseClock.time_zone = "Europe/London"

# What each assignment is worth in `boneyard totals`. With no weights, the marks are added up.
# c.Totals.weights = {"dominoes": 50, "pig": 25, "strategy": 25}

# What a student's code may use, and how much of a hand-in is read. These are the defaults.
# c.RunLimits.cpu_seconds = 1.0
# c.RunLimits.memory_mb = 256
# c.InputLimits.file_megabytes = 100

# Formgrader's Generate, Autograde and Generate Feedback go through Boneyard, as do their commands.
c.GenerateAssignment.exporter_class = "autograder.stock.takeover.Notebooks"
c.Autograde.exporter_class = "autograder.stock.takeover.Notebooks"
c.GenerateFeedback.exporter_class = "autograder.stock.takeover.Pages"

# Without HideTests, `nbgrader generate_feedback` would print the hidden tests.
c.GenerateFeedback.preprocessors = [
    "nbgrader.preprocessors.GetGrades",
    "autograder.explain.stock.HideTests",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]

# For `nbgrader autograde`, where a lesson's first test cell runs all its hidden checks.
c.Execute.timeout = 180
