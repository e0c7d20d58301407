"""The dice game Pig, as a loop and as an object."""

from __future__ import annotations

from collections.abc import Callable


def play_pig(
    roll: Callable[[], int],
    ask: Callable[[str], str] = input,
    players: int = 2,
    target: int = 100,
) -> tuple[int, int]:
    """Play one game, and return the winner and their score.

    >>> faces, replies = iter([6, 5]), iter(["y", "", "n"])
    >>> play_pig(lambda: next(faces), lambda prompt: next(replies), target=10)
      Rolled 6
      Rolled 5
    <BLANKLINE>
    Player 0 wins with a score of 11
    (0, 11)
    """
    scores = [0] * players
    player = 0
    turn_total = 0
    while True:
        reply = ask(f"Player {player}: ({scores[player]}, {turn_total}) Rolling? (Y) ")
        if reply.strip().lower() in ("", "y", "yes"):
            face = roll()
            print(f"  Rolled {face}")
            if face != 1:
                turn_total += face
                continue
            print(f"  Bust! you lose {turn_total} but still keep your previous {scores[player]}")
        else:
            scores[player] += turn_total
            if scores[player] >= target:
                print(f"\nPlayer {player} wins with a score of {scores[player]}")
                return player, scores[player]
            print(f"  Sticking with {scores[player]}")
        turn_total = 0
        player = (player + 1) % players


class pig:
    """The state of one game, moved on by one throw or hold at a time.

    >>> g = pig(target=10)
    >>> g.roll(6); g.roll(5)
    >>> g.player, g.scores, g.turn_total, g.winner
    (0, [0, 0], 11, None)
    >>> g.hold()
    >>> g.player, g.scores, g.turn_total, g.winner
    (0, [11, 0], 0, 0)
    """

    def __init__(self, players: int = 2, target: int = 100) -> None:
        self.player = 0
        self.scores = [0] * players
        self.turn_total = 0
        self.winner: int | None = None
        self._target = target

    def roll(self, face: int) -> None:
        """Apply one throw: a 1 ends the turn, and any other face adds to it."""
        if self.winner is not None:
            return
        if face == 1:
            self._next_turn()
        else:
            self.turn_total += face

    def hold(self) -> None:
        """Bank the turn total, which wins if the bank reaches the target."""
        if self.winner is not None:
            return
        self.scores[self.player] += self.turn_total
        if self.scores[self.player] >= self._target:
            self.winner = self.player
            self.turn_total = 0
        else:
            self._next_turn()

    def _next_turn(self) -> None:
        self.turn_total = 0
        self.player = (self.player + 1) % len(self.scores)
