"""Lesson 4: a whole game of Block, refereed by the student's `game`."""

from tabletop.panels.block_game import FRIEND, BlockGame, Position
from tabletop.panels.state import Trouble, tiles_in
from tabletop.players.block import Move
from tabletop.players.opponents import OPPONENTS

_STATE = (
    "[str(h) for h in g.hands], str(g.board), g.player, bool(g.over), g.winner, g.score, "
    "[] if g.over else [((d.left, d.right), bool(end)) for d, end in g.legal_moves()]"
)


class GamePanel(BlockGame):
    title = "Block, refereed by your game class"
    how = "You choose a tile to lay it, against a friend or the computer."
    opponents = (*OPPONENTS, FRIEND)

    def position(self) -> Position:
        hands, board, player, over, winner, score, moves = self.run(*self._lines(), _STATE)
        if type(player) is not int or not 0 <= player < len(hands):
            raise Trouble(f"`g.player` is {player!r}, which is not the index of a hand.")
        legal = [((left, right), onright) for (left, right), onright in moves]
        return Position(
            [*map(tiles_in, hands)], tiles_in(board), player, over, winner, score, legal
        )

    def refusal(self, move: Move | None) -> str:
        call = f"g.play(domino({move[0]}), {move[1]})" if move else "g.pass_turn()"
        allowed, given = self.run(*self._lines(), f"given = {call}", "bool(given), repr(given)")
        return "" if allowed else f"Your game refused `{call}`: it gave `{given}`."

    def _lines(self) -> list[str]:
        return [
            f"g = game(game.deal({self.players}, {self.seed}), trace=False)",
            f"for move in {[move for _, _, move in self.history]}:",
            "    g.play(domino(move[0]), move[1]) if move else g.pass_turn()",
        ]


PANEL = GamePanel
