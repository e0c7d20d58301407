"""Judges a domino player on fixed deals. The opponent and the rules run outside its process."""

import inspect
from collections.abc import Iterator
from functools import partial
from typing import Any

from tabletop.engine.observation import STOPPED, Observation, as_data
from tabletop.players import domino_probe
from tabletop.players.block import Game, IllegalMove, Move, as_move
from tabletop.players.book import MOVE_OF, Book, book_of
from tabletop.players.domino_probe import NOT_A_MOVE, views_in
from tabletop.players.matches import Match, batches
from tabletop.verdicts.borrowing import borrowing
from tabletop.verdicts.model import Failure, Finding, Subject
from tabletop.verdicts.values import shown

_LESSON_DEALS = 500
_LEGAL = "a legal move, (tile, onright)"
_A_CHOICE = "domino_player([(1, 2), (2, 5), (3, 4)], [(2, 3)], [(1, None, ((2, 3), True))])"
_CALL = "domino_player({},\n    {},\n    {})"
_PROBE = f"""{inspect.getsource(domino_probe)}
seeded(lambda: answers_of(domino_player, views_in(VIEWS)))"""
_LETTER_OF = {move: letter for letter, move in MOVE_OF.items()}


def plays_legally(subject: Subject, deals: int, seed: int) -> Finding:
    for match in dict.fromkeys([(_LESSON_DEALS, 0), (deals, seed)]):
        if isinstance(played := match_or_failure(subject, "random", *match), Failure):
            return Finding(played)
    return Finding()


def beats(subject: Subject, opponent: str, percent: float, unseen: int | None = None) -> Finding:
    """Wins `percent` on the lesson's deals, and more than half on those of the seed `unseen`."""
    call = f"match(domino_player, {opponent}_player)"
    played = match_or_failure(subject, opponent, _LESSON_DEALS, 0)
    if isinstance(played, Failure):
        return Finding(played)
    rate = played.rate
    if round(rate * 100, 6) < percent:
        return Finding(Failure(call, f"{percent:g}% or more", played.percent), figure=rate)
    if unseen is not None:
        again = match_or_failure(subject, opponent, 1000, unseen)
        if isinstance(again, Failure):
            return Finding(again)
        if again.rate <= 0.5:
            call = f"match(domino_player, {opponent}_player, deals=1000, seed={unseen})"
            return Finding(Failure(call, "more than 50%", again.percent), figure=rate)
    return Finding(note=f"It {played!r} against {opponent}_player.", figure=rate)


def match_or_failure(subject: Subject, opponent: str, deals: int, seed: int) -> Match | Failure:
    work = partial(_play_match, subject, opponent, deals, seed)
    found: Match | Failure = subject.once(f"{opponent} {deals} {seed}", work)
    return found


def move_or_failure(subject: Subject, game: Game) -> Move | Failure:
    call = _CALL.format(*game.view())
    (seen,) = subject.observe([call])
    try:
        game.play(move := _move_in(call, seen))
    except IllegalMove as error:
        return _illegal(call, seen, error)
    except _Failed as failed:
        return failed.failure
    return move


class _Failed(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


def _play_match(subject: Subject, opponent: str, deals: int, seed: int) -> Match | Failure:
    borrowed: Failure | None = subject.once("borrowed", partial(borrowing, subject, _A_CHOICE))
    if borrowed:
        return borrowed
    try:
        return _Games(subject, book_of(opponent, deals, seed), 2 * deals).played()
    except _Failed as failed:
        return failed.failure


class _Games:
    """Each game's path in the book, and what the book has there."""

    def __init__(self, subject: Subject, book: Book, count: int) -> None:
        self._subject, self._book = subject, book
        self._paths = [*map(chr, range(count))]
        self._now: list[Any] = [book[path] for path in self._paths]

    def played(self) -> Match:
        for batch in batches(len(self._now), lambda n: type(self._now[n]) is str):
            self._ask(batch)
        return Match(self._now, map(self._book.duel, self._paths))

    def _ask(self, batch: list[int]) -> None:
        """Make the player's move in each of these games, in one scenario if it is quick enough."""
        if "slow" in self._subject.memo:
            return self._ask_one_by_one(batch)
        views = ",".join([self._now[n] for n in batch])
        (seen,) = self._subject.observe([_PROBE.replace("VIEWS", repr(views))])
        match seen.value:
            case [str(letters), list(others)] if _is_whole(letters, others, len(batch)):
                return self._play_answers(batch, letters, iter(others))
        self._subject.memo["slow"] = True
        self._ask_one_by_one(batch)
        if seen.error not in ("", STOPPED):
            # The error did not come again, but it did come.
            raise _Failed(Failure("match(domino_player, random_player)", _LEGAL, "", observed=seen))

    def _play_answers(self, batch: list[int], letters: str, others: Iterator[Any]) -> None:
        for n, letter in zip(batch, letters, strict=True):
            answer = MOVE_OF.get(letter) or next(others)
            try:
                self._play(n, _LETTER_OF[as_move(answer)] if letter == NOT_A_MOVE else letter)
            except IllegalMove as error:
                data, kinds = (answer, "") if letter == NOT_A_MOVE else as_data(answer)
                # The call by itself shows the answer best, unless it now gives another.
                (again,) = self._subject.observe([call := self._call(n)])
                seen = again if again.value == data else Observation(data, kinds=kinds)
                raise _Failed(_illegal(call, seen, error)) from None

    def _ask_one_by_one(self, batch: list[int]) -> None:
        """Each move has a second of its own, and an error shows the very call that raised it."""
        calls = [*map(self._call, batch)]
        for n, call, seen in zip(batch, calls, self._subject.observe(calls), strict=True):
            try:
                self._play(n, _LETTER_OF[_move_in(call, seen)])
            except IllegalMove as error:
                raise _Failed(_illegal(call, seen, error)) from None

    def _play(self, n: int, letter: str) -> None:
        self._paths[n] += letter
        self._now[n] = self._book[self._paths[n]]

    def _call(self, n: int) -> str:
        return _CALL.format(*next(views_in(self._now[n])))


def _is_whole(letters: str, others: list[Any], count: int) -> bool:
    known = set(letters) - {NOT_A_MOVE} <= MOVE_OF.keys()
    return known and len(letters) == count and letters.count(NOT_A_MOVE) == len(others)


def _move_in(call: str, seen: Observation) -> Move:
    if seen.error:
        raise _Failed(Failure(call, _LEGAL, "", observed=seen))
    return as_move(seen.value)


def _illegal(call: str, seen: Observation, error: IllegalMove) -> Failure:
    return Failure(call, _LEGAL, f"{shown(seen.value, seen.kinds)}, and {error}", observed=seen)
