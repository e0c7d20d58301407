"""Lesson 3: a line to build at either end."""

from itertools import pairwise
from typing import Any

from tabletop.drawing import line_svg
from tabletop.drawing.pictures import bad_joints
from tabletop.panels.state import PanelState, Tile, tile_of, tiles_in
from tabletop.players.block import FULL_SET
from tabletop.verdicts.values import shown

# The pips along a line that uses all 28 tiles.
_WHOLE_LINE = [int(pips) for pips in "00112233445566024613503625140"]


class BoardPanel(PanelState):
    title = "A line, kept by your board class"
    picture = line_svg([(0, 1), (1, 2), (2, 3), (3, 3), (3, 6)])
    how = "You choose a tile, and then the end to lay it on."

    def set_up(self) -> None:
        self.moves: list[tuple[Tile, bool]] = []
        self.chosen: Tile | None = None
        self.said = "Choose a tile, then an end."

    def on_choose(self, value: str) -> None:
        self.chosen = tile_of(value)
        self.said = f"Tile {value} is chosen. Now choose an end."

    def on_lay(self, value: str) -> None:
        if self.chosen is not None:
            call = _call(self.chosen, value == "right")
            self.said = f"`{call}` gave `{shown(self.run(*self._lines(), call))}`."
            self.moves.append((self.chosen, value == "right"))

    def on_undo(self, value: str) -> None:
        if self.moves:
            self.said = f"`{_call(*self.moves.pop())}` was taken back."

    def on_fill(self, value: str) -> None:
        self.moves = [((min(ends), max(ends)), True) for ends in pairwise(_WHOLE_LINE)]
        calls = [_call(*move) for move in self.moves]
        given, text = self.run("b = board()", f"[{', '.join(calls)}], repr(b)")
        laid = tiles_in(text)
        refused = [(call, result) for call, result in zip(calls, given, strict=True) if not result]
        if not refused and laid == [*pairwise(_WHOLE_LINE)]:
            self.said = "Your board laid all 28 tiles, and every joint matches."
            return
        self.said = (
            "Your board was given 28 tiles that each fit on the right. "
            f"`play` said yes to {len(calls) - len(refused)}, and the line shows {len(laid)}."
        )
        if refused:
            self.said += (
                f" The first no was `{refused[0][0]}`, which gave `{shown(refused[0][1])}`."
            )
        elif len(laid) == len(calls):
            self.said += " They do not all lie as they should."

    def look(self) -> dict[str, Any]:
        readouts = self.read(self._lines(), "repr(b)", "b.empty", "b.left, b.right")
        laid = tiles_in(readouts[0].value)
        spare = [tile for tile in FULL_SET if tile not in laid and tile[::-1] not in laid]
        if self.chosen not in spare:
            self.chosen = None
        if bad_joints(laid):
            self.said += " The cross marks ends that touch but do not match."
        return {"readouts": readouts, "laid": laid, "spare": spare, "full_set": FULL_SET}

    def _lines(self) -> list[str]:
        return ["b = board()", f"for p, onright in {self.moves}: b.play(domino(p), onright)"]


def _call(tile: Tile, onright: bool) -> str:
    return f"b.play(domino({tile}), {onright})"


PANEL = BoardPanel
