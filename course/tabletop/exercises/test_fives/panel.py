"""Lesson 9: a line-up of faulty versions of `fives`, and which of them the tests have caught."""

from typing import Any

from tabletop.display.telling import error_text
from tabletop.drawing import tiles_svg
from tabletop.exercises.test_fives.builds import SETTINGS
from tabletop.exercises.test_fives.line_up import HINTS, SUSPECTS, line_up
from tabletop.panels.state import PanelState


class LineUpPanel(PanelState):
    title = "The line-up, tried by your tests"
    how = "See which suspects your tests have caught, and ask for a tip-off about the others."
    picture = tiles_svg([(4, 1), (5, 5), (6, 4), (3, 2)])

    def set_up(self) -> None:
        self.hints_given = 0
        self.wants_hint = False

    def on_hint(self, value: str) -> None:
        self.wants_hint = True

    def look(self) -> dict[str, Any]:
        found = line_up(self.subject)
        free = [name for name in HINTS if name not in found.caught]
        self.said = f"Your tests have caught {len(HINTS) - len(free)} of {len(HINTS)}."
        if not free:
            self.said += " Grading has further suspects: has every rule a test?"
        elif self.wants_hint:
            suspect = free[self.hints_given % len(free)]
            self.said += f" A tip-off about {suspect}: {HINTS[suspect]}"
            self.hints_given += 1
        self.wants_hint = False
        return {
            "suspects": SUSPECTS,
            "caught": {n: (test, SETTINGS[n][1]) for n, test in found.caught.items() if n in HINTS},
            "unsound": {name: error_text(seen) for name, seen in found.unsound.items()},
        }


PANEL = LineUpPanel
