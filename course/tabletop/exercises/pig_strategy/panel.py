"""Lesson 7: a hold-at-n slider, and the student's strategy beside the best one."""

import json
from pathlib import Path
from typing import Any

from tabletop.drawing import dice_svg
from tabletop.exercises.pig_strategy.strength import policy_or_failure
from tabletop.panels.state import PanelState, Trouble, failure_sentences
from tabletop.players.pig_exact import Policy, hold_at, hold_points, optimal, win_chance
from tabletop.verdicts.model import Failure

# The solver takes too long for each move of the slider, so `make notebooks` records its figures.
RECORDED = Path(__file__).with_name("hold_at.json")


class StrategyPanel(PanelState):
    title = "Your strategy, beside the best one"
    picture = dice_svg([6, 5, 4, 5])
    how = "You try limits with a slider, and see where each strategy holds."

    def set_up(self) -> None:
        self.limit = 20
        self.chances: dict[str, float] = json.loads(RECORDED.read_bytes())
        self.on_again("")

    def on_limit(self, value: str) -> None:
        self.limit = int(value)
        self.said = f"Holding at {self.limit} wins {self.chances[value]:.2%}."

    def on_again(self, value: str) -> None:
        """Scoring takes too long for every click, so it has a button of its own."""
        self.maps = [("The best player", _map(optimal().policy))]
        self.chance_of_own: float | None = None
        self.failed: tuple[str, ...] = ()
        try:
            policy = policy_or_failure(self.subject)
        except Trouble as trouble:
            self.failed = trouble.args
            return
        if isinstance(policy, Failure):
            self.failed = failure_sentences(policy)
        else:
            self.chance_of_own = win_chance(policy)
            self.maps.insert(0, ("Your strategy", _map(policy)))

    def look(self) -> dict[str, Any]:
        self.trouble = self.failed
        return {
            "limit_chance": self.chances[str(self.limit)],
            "own_chance": self.chance_of_own,
            "maps": self.maps,
        }


def slider_chances() -> dict[str, float]:
    return {str(limit): round(win_chance(hold_at(limit)), 8) for limit in range(2, 51)}


def _map(policy: Policy) -> list[list[int]]:
    points: list[list[int]] = hold_points(policy)[::10, ::10].tolist()
    return points


PANEL = StrategyPanel
