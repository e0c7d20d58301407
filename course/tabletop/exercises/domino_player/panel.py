"""Lesson 8: a short match, with any of its games to step through."""

from typing import Any

from tabletop.drawing import line_svg
from tabletop.exercises.domino_player.strength import match_or_failure
from tabletop.panels.block_game import ending, newest
from tabletop.panels.state import PanelState, Trouble, failure_sentences
from tabletop.players.block import Game, told
from tabletop.players.matches import Match
from tabletop.players.opponents import OPPONENTS
from tabletop.verdicts.model import Failure

_DEALS = 10
_RESULTS = {1.0: "won", 0.5: "drawn", 0.0: "lost"}


class MatchPanel(PanelState):
    title = "A match, played by your domino_player"
    picture = line_svg([(6, 6), (6, 4), (4, 4), (4, 0)])
    how = "You choose one of its games, and step through the moves."
    opponent = "heaviest"

    def set_up(self) -> None:
        self.match: Match | None = None
        self.number = self.step = 0

    def on_again(self, value: str) -> None:
        self.set_up()

    def on_opponent(self, value: str) -> None:
        self.opponent = value
        self.set_up()

    def on_game(self, value: str) -> None:
        self.number, self.step = int(value.partition(":")[0]) - 1, 0

    def on_step(self, value: str) -> None:
        self.step += int(value)

    def look(self) -> dict[str, Any]:
        if self.match is None:
            played = match_or_failure(self.subject, self.opponent, _DEALS, 0)
            if isinstance(played, Failure):
                raise Trouble(*failure_sentences(played))
            self.match = played
        moments, seat = self.match.games[self.number].replay(), self.number % 2
        self.step = max(0, min(self.step, len(moments) - 1))
        now = moments[self.step]
        names = {seat: "Your player", 1 - seat: "The opponent"}
        self.said, outcome = _news(now, names), ""
        if now.over:
            outcome = "It is a draw" if now.winner is None else f"{names[now.winner]} wins"
            self.said += f" {ending(now)} {outcome}."
        return {
            "opponents": list(OPPONENTS),
            "games": [f"{n}: {_RESULTS[p]}" for n, p in enumerate(self.match.points, start=1)],
            "result": repr(self.match),
            "mine": now.hands[seat],
            "theirs": now.hands[1 - seat],
            "board": now.board,
            "newest": newest(now.history),
            "outcome": outcome,
            "won": now.winner == seat,
            "last": len(moments) - 1,
        }


def _news(now: Game, names: dict[int, str]) -> str:
    if not now.history:
        return f"{names[0]} starts."
    who, _, move = now.history[-1]
    return f"{names[who]} {told(move)}."


PANEL = MatchPanel
