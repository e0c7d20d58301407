"""Lesson 2: a hand to click."""

from typing import Any

from tabletop.drawing import tiles_svg
from tabletop.panels.state import PanelState, Tile, tile_of, tiles_in
from tabletop.players.block import FULL_SET


class HandPanel(PanelState):
    title = "Seven tiles, held by your hand class"
    picture = tiles_svg([(0, 1), (5, 2), (6, 6), (3, 4), (0, 0), (2, 6), (1, 3)])
    how = "You choose a tile to play it, and see what your methods say."

    def set_up(self) -> None:
        self.dealt = self.chance.sample(FULL_SET, 7)
        self.lines = [f"h = hand([domino(p) for p in {self.dealt}])"]

    def on_play(self, value: str) -> None:
        self._play(tile_of(value))

    def on_stranger(self, value: str) -> None:
        self._play(self.chance.choice([tile for tile in FULL_SET if tile not in self.dealt]))

    def look(self) -> dict[str, Any]:
        asked = ["repr(h)", "len(h)", "h.points()", "[n for n in range(7) if h.has_a(n)]"]
        if self.run("hasattr(hand, '__iter__')"):
            asked.append("str(list(h))")
        readouts = self.read(self.lines, *asked)
        held = tiles_in(readouts[0].value)
        if not held and readouts[0].value != "[]":
            self.said = self.said or "The tiles are drawn once `__repr__` works."
        return {"readouts": readouts, "held": held}

    def _play(self, tile: Tile) -> None:
        call = f"h.play(domino({tile}))"
        self.said = f"`{call}` gave `{self.run(*self.lines, f'repr({call})')}`."
        self.lines.append(call)


PANEL = HandPanel
