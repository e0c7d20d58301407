"""Lesson 1: a tile to turn and compare."""

from typing import Any

from tabletop.drawing import tiles_svg
from tabletop.panels.state import PanelState


class DominoPanel(PanelState):
    title = "Two tiles, made by your domino class"
    picture = tiles_svg([(1, 3), (3, 1)])
    how = "You turn a tile, change the pips, and see what your methods say."

    def set_up(self) -> None:
        self.pips = [1, 3, 3, 1]
        self.turns = 0

    def on_pips(self, value: str) -> None:
        place, pips = map(int, value.split(":"))
        self.pips[place], self.turns = pips, 0

    def on_turn(self, value: str) -> None:
        self.turns += 1
        ends = self.run(*self._lines(), "d.left, d.right")
        self.said = f"After `d = d.invert()`, its ends are {ends[0]} and {ends[1]}."

    def look(self) -> dict[str, Any]:
        readouts = self.read(
            self._lines(),
            "d.left, d.right",
            "e.left, e.right",
            "repr(d)",
            "d == e",
            "[n for n in range(7) if n in d]",
        )
        drawn = [("d", readouts[0].value), ("e", readouts[1].value)]
        return {"readouts": readouts, "drawn": drawn}

    def _lines(self) -> list[str]:
        d, e = tuple(self.pips[:2]), tuple(self.pips[2:])
        return [f"d = domino({d})", f"e = domino({e})", *["d = d.invert()"] * self.turns]


PANEL = DominoPanel
