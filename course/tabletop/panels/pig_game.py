"""A game of Pig with two to four seats, each a person or a strategy. A subclass referees it."""

from collections import deque
from typing import Any, ClassVar, NamedTuple

from tabletop.drawing import dice_svg
from tabletop.panels.state import PanelState, Trouble
from tabletop.players.pig_exact import optimal

TARGETS = (20, 50, 100)
PERSON, BEST = "a person", "best player"
_LIMITS = {"hold at 20": 20, "hold at 25": 25}
_MOST_MOVES_A_CLICK = 1000


class PigPosition(NamedTuple):
    player: int
    scores: list[int]
    turn_total: int
    winner: Any

    @property
    def numbers(self) -> tuple[int, int, int]:
        """What a strategy is asked. With more than two seats, "theirs" is the leading rival's."""
        rivals = [score for seat, score in enumerate(self.scores) if seat != self.player]
        return self.scores[self.player], max(rivals), self.turn_total


class Turn(NamedTuple):
    """`ending` is empty until the turn is over."""

    seat: int
    faces: tuple[int, ...] = ()
    ending: str = ""

    def __str__(self) -> str:
        faces = ", ".join(map(str, self.faces)) or "nothing"
        return f"Player {self.seat} threw {faces}: {self.ending}."


class PigGame(PanelState):
    picture = dice_svg([3, 4, 6])
    template = "panels/pig_game.html"
    sitters: ClassVar[tuple[str, ...]] = (PERSON, *_LIMITS, BEST)
    # The targets on offer. With none, the number of seats is fixed too.
    targets: ClassVar[tuple[int, ...]] = ()
    seats: tuple[str, ...] = (PERSON, "hold at 20")
    next_players, next_target = 2, 100

    def position(self) -> PigPosition:
        """How the game stands after `self.moves`."""
        raise NotImplementedError

    def set_up(self) -> None:
        self.seats = (*self.seats, "hold at 25", BEST)[: self.next_players]
        self.target = self.next_target
        # One letter a move: a face, or h for a hold.
        self.moves = ""
        # Kept through an undo, so that a throw can be tried again on mended code. `act` puts
        # lists back after an error, so this is not one.
        self.faces: deque[int] = deque()
        self.turns: list[Turn] = []
        self.undo_points: list[tuple[str, list[Turn]]] = []

    def on_players(self, value: str) -> None:
        self.next_players = int(value)
        self.set_up_unless(self.moves, f"for {value} players")

    def on_target(self, value: str) -> None:
        self.next_target = int(value)
        self.set_up_unless(self.moves, f"to {value}")

    def on_seat(self, value: str) -> None:
        seat, sitter = value.split(":")
        self.seats = tuple(sitter if n == int(seat) else each for n, each in enumerate(self.seats))

    def on_move(self, value: str) -> None:
        """A person's move, if it is their turn, and then the computers' turns."""
        if (now := self.position()).winner is not None:
            return
        self.undo_points.append((self.moves, list(self.turns)))
        if self.seats[now.player] == PERSON:
            now = self._move(now, value == "roll")
        if self._let_computers_play(now).winner is not None:
            self.said = ""

    def on_undo(self, value: str) -> None:
        if self.undo_points:
            self.moves, self.turns = self.undo_points.pop()
            self.said = "The last move was taken back."

    def on_advise(self, value: str) -> None:
        best, numbers = optimal(self.target), self.position().numbers
        self.said = (
            f"The best player would {'roll' if best(*numbers) else 'hold'}. Rolling wins "
            f"{best.if_rolling(*numbers):.1%} of games, "
            f"and holding {best.if_holding(*numbers):.1%}."
        )

    def look(self) -> dict[str, Any]:
        now = self.position()
        over = now.winner is not None
        if over:
            self.said = f"Game over: player {now.winner} wins. {self.said}".strip()
        known = len(self.seats) == 2 and not over and self._is_sound(now)
        return {
            "now": now,
            "over": over,
            "persons_turn": self.seats[now.player] == PERSON and not over,
            "latest": {turn.seat: (number, turn) for number, turn in enumerate(self.turns)},
            "chance": optimal(self.target).chance(*now.numbers) if known else None,
        }

    def rolls(self, sitter: str, now: PigPosition) -> bool:
        """What a computer chooses, when holding would not win."""
        if sitter == BEST:
            return optimal(self.target)(*now.numbers)
        return now.turn_total < _LIMITS[sitter]

    def _let_computers_play(self, now: PigPosition) -> PigPosition:
        for _ in range(_MOST_MOVES_A_CLICK):
            if now.winner is not None or self.seats[now.player] == PERSON:
                return now
            # A game with no person in it is shown a turn at a time.
            if self.turns and (PERSON in self.seats or self.turns[-1].ending):
                self.pause()
            must_hold = now.scores[now.player] + now.turn_total >= self.target
            free = self._is_sound(now) and not must_hold
            now = self._move(now, free and self.rolls(self.seats[now.player], now))
        raise Trouble("The computers have made 1,000 moves, and the game has not ended.")

    def _is_sound(self, now: PigPosition) -> bool:
        return now.turn_total >= 0 and all(0 <= score < self.target for score in now.scores)

    def _move(self, now: PigPosition, rolls: bool) -> PigPosition:
        thrown = (self._next_face(),) if rolls else ()
        self.moves += str(thrown[0]) if thrown else "h"
        after = self.position()
        going_on = self.turns and not self.turns[-1].ending
        faces = (self.turns.pop().faces if going_on else ()) + thrown
        self.turns.append(Turn(now.player, faces, _ending(now, thrown, after)))
        if self.turns[-1].ending:
            self.said = f"{self.said if PERSON in self.seats else ''} {self.turns[-1]}".strip()
        elif self.seats[now.player] == PERSON:
            self.said = f"Rolled {faces[-1]}. The turn total is {after.turn_total}."
        return after

    def _next_face(self) -> int:
        thrown = len(self.moves.replace("h", ""))
        if thrown == len(self.faces):
            self.faces.append(self.chance.randint(1, 6))
        return self.faces[thrown]


def _ending(now: PigPosition, thrown: tuple[int, ...], after: PigPosition) -> str:
    """What a move that ends a turn did to the points, by the referee's own numbers."""
    had, has = now.scores[now.player], after.scores[now.player]
    if not thrown:
        return f"banked {has - had}, now has {has}"
    if thrown != (1,) and after.player == now.player:
        return ""
    if has == had and not after.turn_total:
        return f"lost {now.turn_total}, still has {has}"
    return f"had {had}, now has {has}, with a turn total of {after.turn_total}"
