"""A game of Block to play by clicking. A subclass referees it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, ClassVar, NamedTuple

from tabletop.drawing import line_svg
from tabletop.panels.state import PanelState, Tile, Trouble, tile_of
from tabletop.players.block import Game, Move, Turn, legal_moves, open_ends, told
from tabletop.players.opponents import choose

FRIEND = "a friend"
_MOST_TURNS = 200


class Position(NamedTuple):
    """The game as its referee tells it."""

    hands: list[list[Tile]]
    board: list[Tile]
    player: int
    over: bool
    winner: Any
    score: Any
    moves: list[Move]

    def ends_for(self, tile: Tile) -> list[bool]:
        return [onright for each, onright in self.moves if each in (tile, tile[::-1])]


class BlockGame(PanelState):
    picture = line_svg([(3, 1), (1, 4), (4, 4), (4, 5), (5, 2)])
    template = "panels/block_game.html"
    # Whom the player can choose. With nobody to choose, the number of players is fixed too.
    opponents: ClassVar[tuple[str, ...]] = ()
    opponent = "heaviest"
    next_players = 2
    face_up = False

    def position(self) -> Position:
        """How the game stands after `self.history`."""
        raise NotImplementedError

    def refusal(self, move: Move | None) -> str:
        """Why the referee will not have this move, or nothing if it will."""
        raise NotImplementedError

    def computers_move(self, now: Position) -> Move | None:
        """A game with a mistake may be one that the opponents cannot make sense of."""
        game = Game(tuple(map(tuple, now.hands)), tuple(now.board), tuple(self.history))
        with suppress(ValueError, KeyError, IndexError):
            if game.player == now.player:
                return choose(self.opponent, game)
        return next(iter(now.moves), None)

    def set_up(self) -> None:
        self.players = self.next_players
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
        self.next_players = int(value)
        self.set_up_unless(self.history, f"for {value} players")

    def on_tiles(self, value: str) -> None:
        self.face_up = value == "face up"

    def on_choose(self, value: str) -> None:
        tile, now = tile_of(value), self.position()
        ends = now.ends_for(tile)
        if len(ends) == 1 or not now.board:
            self._take_turn((tile, ends[-1] if now.board else True))
        else:
            self.chosen = tile
            fits = "fits both ends" if ends else "is not among the legal moves"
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
            self.chosen, self.covered, self.moved = None, self.opponent == FRIEND, False
            self._let_computers_play()

    def look(self) -> dict[str, Any]:
        now = self.position()
        viewer = now.player if self.opponent == FRIEND else 0
        standing = _result(now) if now.over else f"Player {now.player + 1} to play"
        if now.over:
            outcome = f"Game over: {standing[0].lower()}{standing[1:]}. {ending(now)}"
            self.said = f"{outcome} {self.said}".strip()
        elif not self.chosen:
            stuck = "Nobody can move, but `over` is not true." if _is_blocked(now) else ""
            self.said = " ".join(filter(None, [self.said, f"{standing}.", stuck]))
        return {
            "now": now,
            "viewer": viewer,
            "standing": f"Blocked! {standing}" if now.over and _is_blocked(now) else standing,
            "ending": "" if not now.over else "won" if type(now.winner) is int else "over",
            "newest": newest(self.history),
            "first_fit": next((tile for tile in now.hands[viewer] if now.ends_for(tile)), None),
        }

    def _take_turn(self, move: Move | None) -> None:
        turns, self.chosen = len(self.history), None
        self.said = self._make(move, self.position())
        if not self.said:
            self.undo_points.append(turns)
            self.covered, self.moved = self.opponent == FRIEND, True
            over = self._let_computers_play().over
            self.said = "" if over else " ".join(self.log[turns:])

    def _make(self, move: Move | None, now: Position) -> str:
        """Make a move, or else give the referee's refusal."""
        if refusal := self.refusal(move):
            return refusal
        self.history.append((now.player, open_ends(now.board), move))
        board, action = self.position().board, "passed"
        if move and len(board) == len(now.board) + 1:
            action = told((board[-1 if move[1] else 0], move[1]))
        elif move:
            change = f"went from {len(now.board)} to {len(board)} tiles"
            action = "played {}-{}, but the board {}".format(*move[0], change)
        self.log.append(f"Player {now.player + 1} {action}.")
        return ""

    def _let_computers_play(self) -> Position:
        while (now := self.position()).player and not now.over and self.opponent != FRIEND:
            if len(self.history) > _MOST_TURNS:
                raise Trouble("The turn never comes back to player 1, and `over` is never true.")
            self.said = "".join(self.log[-1:])
            self.pause()
            if refusal := self._make(self.computers_move(now), now):
                raise Trouble(f"It was player {now.player + 1}'s turn. {refusal}")
            self.said = ""
        return now


def newest(history: Sequence[Turn]) -> int | None:
    """Where on the board the last tile to be laid is."""
    return next((-1 if move[1] else 0 for _, _, move in reversed(history) if move), None)


def ending(now: Position | Game) -> str:
    """Why a game is over."""
    if not all(now.hands):
        return "The last tile of a hand was laid."
    if not _is_blocked(now):
        return "`over` is true, although nobody has gone out and a tile still fits."
    pips = [sum(sum(tile) for hand in now.hands[side::2] for tile in hand) for side in (0, 1)]
    return f"Nobody can move, so the game is blocked, with {min(pips)} pips against {max(pips)}."


def _is_blocked(now: Position | Game) -> bool:
    return all(now.hands) and not any(legal_moves(hand, now.board) for hand in now.hands)


def _result(now: Position) -> str:
    if type(now.winner) is not int:
        return "A draw" if now.winner is None else f"The winner is {now.winner!r}"
    if len(now.hands) == 2:
        return f"Player {now.winner + 1} wins and scores {now.score}"
    return f"Players {now.winner + 1} and {now.winner + 3} win and score {now.score}"
