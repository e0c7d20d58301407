"""Lesson 6: two to four seats round the student's `pig`, each a person or a strategy."""

from typing import Any, NamedTuple

from tabletop.drawing import dice_svg
from tabletop.exercises.play_pig.panel import TARGETS
from tabletop.panels.table import Table, Trouble
from tabletop.players.pig_exact import optimal
from tabletop.verdicts.difference import shown

_PERSON, _BEST = "a person", "best player"
_LIMITS = {"hold at 20": 20, "hold at 25": 25}
_MOST_MOVES_A_CLICK = 1000


class Position(NamedTuple):
    player: int
    scores: list[int]
    turn_total: int
    winner: Any

    @property
    def numbers(self) -> tuple[int, int, int]:
        """What a strategy is asked. With more than two seats, "theirs" is the leading rival's."""
        rivals = [score for seat, score in enumerate(self.scores) if seat != self.player]
        return self.scores[self.player], max(rivals), self.turn_total


class PigTable(Table):
    title = "Pig, kept by your pig class"
    picture = dice_svg([3, 4, 6])
    target = 100
    seats: tuple[str, ...] = (_PERSON, "hold at 20")

    def set_up(self) -> None:
        # One letter a move: a face, or h for a hold.
        self.moves = self.turn = ""
        self.log: list[str] = []

    def on_players(self, value: str) -> None:
        self.seats = (*self.seats, "hold at 25", _BEST)[: int(value)]
        self.set_up()

    def on_target(self, value: str) -> None:
        self.target = int(value)
        self.set_up()

    def on_seat(self, value: str) -> None:
        seat, sitter = value.split(":")
        self.seats = tuple(sitter if n == int(seat) else each for n, each in enumerate(self.seats))

    def on_move(self, value: str) -> None:
        if (now := self._position()).winner is None:
            self._move(now, value == "roll")

    def on_advise(self, value: str) -> None:
        best, numbers = optimal(self.target), self._position().numbers
        self.said = (
            f"The best player would {'roll' if best(*numbers) else 'hold'}. Rolling wins "
            f"{best.if_rolling(*numbers):.1%} of games, "
            f"and holding {best.if_holding(*numbers):.1%}."
        )

    def look(self) -> dict[str, Any]:
        now = self._let_computers_play()
        if now.winner is not None:
            self.said = f"Game over: player {now.winner} wins."
        known = len(self.seats) == 2 and now.winner is None and self._is_sound(now)
        return {
            "now": now,
            "thrown": [int(face) for face in self.turn[-8:]],
            "chance": optimal(self.target).chance(*now.numbers) if known else None,
            "sitters": [_PERSON, *_LIMITS, _BEST],
            "targets": TARGETS,
        }

    def _let_computers_play(self) -> Position:
        now = self._position()
        for _ in range(_MOST_MOVES_A_CLICK):
            if now.winner is not None or self.seats[now.player] == _PERSON:
                return now
            now = self._move(now, self._rolls(self.seats[now.player], now))
        raise Trouble("The computer has made 1,000 moves, and neither won nor lost the turn.")

    def _rolls(self, sitter: str, now: Position) -> bool:
        mine, _, turn_total = now.numbers
        if mine + turn_total >= self.target or not self._is_sound(now):
            return False
        if sitter == _BEST:
            return optimal(self.target)(*now.numbers)
        return turn_total < _LIMITS[sitter]

    def _is_sound(self, now: Position) -> bool:
        return now.turn_total >= 0 and all(0 <= score < self.target for score in now.scores)

    def _move(self, now: Position, rolls: bool) -> Position:
        move = str(self.chance.randint(1, 6)) if rolls else "h"
        self.moves += move
        self.turn += move.strip("h")
        after = self._position()
        if move in "1h" or after.player != now.player:
            faces = ", ".join(self.turn) or "nothing"
            ending = "held" if move == "h" else "lost the turn"
            bank = after.scores[now.player]
            self.log.append(f"Player {now.player} threw {faces} and {ending}: {bank} banked.")
            self.said, self.turn = f"{self.said} {self.log[-1]}"[-400:], ""
        elif self.seats[now.player] == _PERSON:
            self.said = f"Rolled {move}. The turn total is {after.turn_total}."
        return after

    def _position(self) -> Position:
        now = Position(
            *self.run(
                f"g = pig(players={len(self.seats)}, target={self.target})",
                f"for move in {self.moves!r}: g.hold() if move == 'h' else g.roll(int(move))",
                "g.player, list(g.scores), g.turn_total, g.winner",
            )
        )
        whole = all(type(each) is int for each in (now.player, now.turn_total, *now.scores))
        if not (whole and 0 <= now.player < len(now.scores) == len(self.seats)):
            raise Trouble(
                f"`g.player, g.scores, g.turn_total` gave `{shown(list(now[:3]))}`. These should "
                f"be a seat, {len(self.seats)} scores and a total, all in whole numbers."
            )
        return now


TABLE = PigTable
