"""The late penalty, as an nbgrader plugin, so that `nbgrader autograde` applies it too."""

import math

from nbgrader.plugins import BasePlugin
from traitlets import Float

_DAY = 24 * 60 * 60


class LatePenalty(BasePlugin):
    share_per_day = Float(
        0.0, min=0, max=1, help="The share of the earned mark that each day begun costs."
    ).tag(config=True)
    grace_minutes = Float(0.0, min=0, help="Lateness that is not counted.").tag(config=True)
    cap = Float(1.0, min=0, max=1, help="The largest share that can be lost.").tag(config=True)

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float:
        days = math.ceil(max(0, total_seconds_late - 60 * self.grace_minutes) / _DAY)
        return score * min(self.cap, days * self.share_per_day)
