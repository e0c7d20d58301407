"""Lesson 8: the student plays Block against their own player."""

from functools import reduce

from tabletop.exercises.domino_player.strength import move_or_failure
from tabletop.panels.block_game import BlockGame, Position
from tabletop.panels.state import Trouble, failure_sentences
from tabletop.players.block import Game, IllegalMove, Move, deal
from tabletop.verdicts.model import Failure


class AgainstPlayer(BlockGame):
    title = "Block, against your domino_player"
    how = "You choose a tile to lay it, and your player answers."
    opponent = "your domino_player"

    def position(self) -> Position:
        self.require_answer()
        game = self._game()
        hands, board = [*map(list, game.hands)], list(game.board)
        moves = [] if game.over else game.moves()
        return Position(hands, board, game.player, game.over, game.winner, game.score, moves)

    def refusal(self, move: Move | None) -> str:
        try:
            self._game().play(move)
        except IllegalMove as error:
            return f"That is not allowed: {error}."
        return ""

    def computers_move(self, now: Position) -> Move | None:
        move = move_or_failure(self.subject, self._game()) if now.moves else None
        if isinstance(move, Failure):
            raise Trouble(*failure_sentences(move))
        return move

    def _game(self) -> Game:
        return reduce(Game.play, [move for _, _, move in self.history], deal(2, self.seed))


PANEL = AgainstPlayer
