"""Lesson 4: a whole game of Block, refereed by the student's `game`."""

from contextlib import suppress
from typing import Any, NamedTuple

from tabletop.drawing import line_svg
from tabletop.panels.table import Table, Tile, Trouble, tile_of, tiles_in
from tabletop.players.block import Game, Move, Turn, open_ends
from tabletop.players.opponents import OPPONENTS, choose

_FRIEND = "a friend"
_MOST_TURNS = 200
_STATE = (
    "[str(h) for h in g.hands], str(g.board), g.player, bool(g.over), g.winner, g.score, "
    "[] if g.over else [((d.left, d.right), bool(end)) for d, end in g.legal_moves()]"
)


class Position(NamedTuple):
    """The game as the student's class tells it."""

    hands: list[list[Tile]]
    board: list[Tile]
    player: int
    over: bool
    winner: Any
    score: Any
    moves: list[Move]

    def ends_for(self, tile: Tile) -> list[bool]:
        return [onright for each, onright in self.moves if each in (tile, tile[::-1])]


class GameTable(Table):
    title = "Block dominoes, refereed by your game class"
    picture = line_svg([(3, 1), (1, 4), (4, 5), (5, 2)])
    opponent = "heaviest"
    players = 2

    def set_up(self) -> None:
        self.seed = self.chance.randrange(10**6)
        self.history: list[Turn] = []
        self.log: list[str] = []
        self.undo_points: list[int] = []
        self.chosen: Tile | None = None
        self.covered = self.moved = False

    def on_opponent(self, value: str) -> None:
        self.opponent, self.covered = value, False
        self._let_computers_play()

    def on_players(self, value: str) -> None:
        self.players = int(value)
        self.set_up()

    def on_choose(self, value: str) -> None:
        tile, now = tile_of(value), self._position()
        ends = now.ends_for(tile)
        if len(ends) == 1 or not now.board:
            self._take_turn((tile, ends[-1] if now.board else True))
        else:
            self.chosen = tile
            fits = "fits both ends" if ends else "is not in your `legal_moves`"
            self.said = f"Tile {value} {fits}. Choose an end, or another tile."

    def on_lay(self, value: str) -> None:
        if self.chosen:
            self._take_turn((self.chosen, value == "right"))

    def on_pass(self, value: str) -> None:
        self._take_turn(None)

    def on_uncover(self, value: str) -> None:
        self.covered = False

    def on_undo(self, value: str) -> None:
        if self.undo_points:
            turns = self.undo_points.pop()
            del self.history[turns:], self.log[turns:]
            self.chosen, self.covered, self.moved = None, self.opponent == _FRIEND, False

    def look(self) -> dict[str, Any]:
        now = self._position()
        viewer = now.player if self.opponent == _FRIEND else 0
        if now.over:
            self.said = self._outcome(now)
        elif not self.chosen:
            self.said = f"{self.said} Player {now.player + 1} to play.".strip()
        return {
            "now": now,
            "viewer": viewer,
            "opponents": [*OPPONENTS, _FRIEND],
            "first_fit": next((tile for tile in now.hands[viewer] if now.ends_for(tile)), None),
        }

    def _take_turn(self, move: Move | None) -> None:
        turns, self.chosen = len(self.history), None
        if self._make(move, self._position()):
            self.undo_points.append(turns)
            self.covered, self.moved = self.opponent == _FRIEND, True
            self._let_computers_play()
            self.said = " ".join(self.log[turns:])
        else:
            self.said = f"Your game refused `{_call(move)}`."

    def _make(self, move: Move | None, now: Position) -> bool:
        if not self.run(*self._lines(), f"bool({_call(move)})"):
            return False
        self.history.append((now.player, open_ends(now.board), move))
        action = "passed"
        if move:
            laid = self._position().board or [move[0]]
            end = "right" if move[1] else "left"
            action = "laid {}-{} on the {}".format(*laid[-1 if move[1] else 0], end)
        self.log.append(f"Player {now.player + 1} {action}.")
        return True

    def _let_computers_play(self) -> None:
        while self.opponent != _FRIEND and (now := self._position()).player and not now.over:
            if len(self.history) > _MOST_TURNS:
                raise Trouble("The turn never comes back to player 1, and `over` is never true.")
            if not self._make(move := self._computers_move(now), now):
                raise Trouble(f"Your game refused player {now.player + 1}'s `{_call(move)}`.")

    def _computers_move(self, now: Position) -> Move | None:
        """A game with a mistake may be one that the opponents cannot make sense of."""
        game = Game(tuple(map(tuple, now.hands)), tuple(now.board), tuple(self.history))
        with suppress(ValueError, KeyError, IndexError):
            if game.player == now.player:
                return choose(self.opponent, game)
        return next(iter(now.moves), None)

    def _position(self) -> Position:
        hands, board, player, over, winner, score, moves = self.run(*self._lines(), _STATE)
        if type(player) is not int or not 0 <= player < len(hands):
            raise Trouble(f"`g.player` is {player!r}, which is not the index of a hand.")
        legal = [((left, right), onright) for (left, right), onright in moves]
        return Position(
            [*map(tiles_in, hands)], tiles_in(board), player, over, winner, score, legal
        )

    def _lines(self) -> list[str]:
        return [
            f"g = game(game.deal({self.players}, {self.seed}), trace=False)",
            f"for move in {[move for _, _, move in self.history]}:",
            "    g.play(domino(move[0]), move[1]) if move else g.pass_turn()",
        ]

    def _outcome(self, now: Position) -> str:
        if type(now.winner) is not int:
            return f"Game over: a draw. `winner` is `{now.winner!r}`."
        if self.players == 2:
            return f"Game over: player {now.winner + 1} wins and scores {now.score}."
        return (
            f"Game over: players {now.winner + 1} and {now.winner + 3} win and score {now.score}."
        )


def _call(move: Move | None) -> str:
    return f"g.play(domino({move[0]}), {move[1]})" if move else "g.pass_turn()"


TABLE = GameTable
