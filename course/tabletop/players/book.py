"""Remembers where each run of moves leads, so that a class's matches share the work."""

from functools import lru_cache

from tabletop.players.block import Move
from tabletop.players.domino_probe import FIRST_LETTER, FIRST_PART, MOVES, PARTS
from tabletop.players.matches import Duel, starts
from tabletop.players.opponents import OPPONENTS

MOVE_OF: dict[str, Move] = {chr(code): move for code, move in enumerate(MOVES, FIRST_LETTER)}
_LETTER_OF = {part: chr(code) for code, part in enumerate(PARTS, FIRST_PART)}
# Enough for the games that sensible players reach, in about 10 kB.
_KEPT_FOR_A_GAME = 40


class Book(dict[str, str | float]):
    """For an opponent of the kit's, which always repeats itself.

    A key is a path: a letter for the game's number, and one for each of the rated player's moves.
    Its value is what they see then, for `views_in`, or their points if the game is over.
    A path that ends in an illegal move raises `IllegalMove`.
    """

    def __init__(self, opponent: str, deals: int, seed: int) -> None:
        self._opponent, self._starts = OPPONENTS[opponent], starts(deals, seed)
        self._room = 2 * deals * _KEPT_FOR_A_GAME
        # Each game as it was last played, since the next path often goes on from it.
        self._latest: dict[str, tuple[str, Duel]] = {}

    def __missing__(self, path: str) -> str | float:
        played, duel = self._latest.pop(path[0], ("", None))
        if duel and path.startswith(played):
            self._play(duel, path[len(played) :])
        else:
            duel = self.duel(path)
        found: str | float
        if duel.mover is None:
            found = duel.points()
        else:
            self._latest[path[0]] = path, duel
            letters = _LETTER_OF.__getitem__
            found = ",".join(["".join(map(letters, part)) for part in duel.views[duel.seat]])
        if len(self) < self._room:
            self[path] = found
        return found

    def duel(self, path: str) -> Duel:
        deal, seat = divmod(ord(path[0]), 2)
        (duel := Duel(self._starts[deal], seat)).reply(self._opponent)
        self._play(duel, path[1:])
        return duel

    def _play(self, duel: Duel, letters: str) -> None:
        for letter in letters:
            duel.play(duel.seat, MOVE_OF[letter])
            duel.reply(self._opponent)


book_of = lru_cache(maxsize=4)(Book)
