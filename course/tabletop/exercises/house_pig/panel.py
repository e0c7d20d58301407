"""Lesson 10: Pig for two people, by the student's own house rules."""

from random import Random
from typing import Any, NamedTuple

from tabletop.drawing import dice_svg
from tabletop.exercises.house_pig.cards import STATE, card_for
from tabletop.exercises.house_pig.judging import kits_deck, typed_id
from tabletop.panels.state import PanelState, Trouble


class HousePosition(NamedTuple):
    player: int
    scores: list[int]
    turn_total: int
    winner: Any
    target: int


class HousePanel(PanelState):
    title = "Pig, by your house rules"
    picture = dice_svg([4, 4, 6])
    how = "You and a friend take turns to press Roll or Hold."

    def set_up(self) -> None:
        self.moves = ""
        # It fixes each throw's face, so that one can be tried again on mended code.
        self.luck = self.chance.random()

    def on_move(self, value: str) -> None:
        if self._positions()[-1].winner is None:
            throw = len(self.moves.replace("h", ""))
            face = Random(f"{self.luck} {throw}").randint(1, 6)
            self.moves += str(face) if value == "roll" else "h"

    def on_undo(self, value: str) -> None:
        self.moves = self.moves[:-1]

    def look(self) -> dict[str, Any]:
        positions, typed = self._positions(), typed_id(self.subject)
        steps = list(zip(positions, self.moves, positions[1:], strict=False))
        log = [_told(*step) for step in steps]
        self.said = log[-1] if log else "Player 0 starts."
        # Each seat's latest turn: the step at which it began, its dice, and whether it was lost.
        turns: dict[int, tuple[int, list[int], bool]] = {}
        for n, (before, move, after) in enumerate(steps):
            going_on = n and positions[n - 1].player == before.player
            began, faces, _ = turns[before.player] if going_on else (n, [], False)
            ended = move != "h" and after.player != before.player
            lost = ended and after.scores[before.player] <= before.scores[before.player]
            turns[before.player] = began, faces + ([] if move == "h" else [int(move)]), lost
        card = card_for(typed, kits_deck()) if typed else None
        return {"now": positions[-1], "turns": turns, "lines": log, "card": card}

    def _positions(self) -> list[HousePosition]:
        """The game before each move, and now. It is only watched: the rules are the student's."""
        look = f"seen.append([{STATE}, g.target])"
        rows = self.run(
            "g, seen = house_pig(), []",
            look,
            f"for move in {self.moves!r}:",
            "    g.hold() if move == 'h' else g.roll(int(move))",
            f"    {look}",
            "seen",
        )
        positions = [HousePosition(*row) for row in rows]
        for player, scores, *_ in positions:
            if player not in (0, 1) or [type(each) for each in scores] != [int, int]:
                raise Trouble(
                    f"`g.player` is `{player}` and `g.scores` is `{scores}`. "
                    "These should be 0 or 1, and two whole numbers."
                )
        return positions


def _told(before: HousePosition, move: str, after: HousePosition) -> str:
    did = f"Player {before.player} {'held' if move == 'h' else f'threw a {move}'}"
    scores = "The scores are {} and {}.".format(*after.scores)
    if after.winner is not None:
        return f"{did}. {scores} Game over: player {after.winner} wins."
    if after.player != before.player:
        return f"{did}, and the turn is over. {scores}"
    if move == "h":
        return f"Player {before.player} may not hold yet."
    return f"{did}. The turn total is {after.turn_total}."


PANEL = HousePanel
