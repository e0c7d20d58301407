"""Judges a domino player on fixed deals. The opponent and the rules run outside its process."""

import inspect
import marshal
from collections.abc import Iterator
from functools import partial
from typing import Any

from tabletop.engine.observation import STOPPED, Observation, as_data
from tabletop.players import domino_probe
from tabletop.players.block import Game, IllegalMove, Move, as_move
from tabletop.players.domino_probe import FIRST_LETTER, MOVES, NOT_A_MOVE
from tabletop.players.matches import Duel, Match, play_duels
from tabletop.players.opponents import OPPONENTS
from tabletop.verdicts.borrowing import borrowing
from tabletop.verdicts.model import Failure, Finding, Subject
from tabletop.verdicts.values import shown

_LESSON_DEALS = 500
_LEGAL = "a legal move, (tile, onright)"
_A_CHOICE = "domino_player([(1, 2), (2, 5), (3, 4)], [(2, 3)], [(1, None, ((2, 3), True))])"
_CALL = "domino_player({},\n    {},\n    {})"
# Python reads marshalled lists many times faster than it compiles their text.
_PROBE = f"""{inspect.getsource(domino_probe)}
import marshal
seeded(lambda: answers_of(domino_player, marshal.loads(bytes.fromhex("VIEWS"))))"""
_MOVES = {chr(code): move for code, move in enumerate(MOVES, FIRST_LETTER)}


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
    player = OPPONENTS[opponent]

    def reply(duel: Duel, seat: int) -> None:
        duel.play(seat, player(*duel.views[seat]))

    try:
        return Match(play_duels(partial(_ask, subject), reply, deals, seed))
    except _Failed as failed:
        return failed.failure


def _ask(subject: Subject, duels: list[Duel]) -> None:
    """Make the player's move in each of these games, with one scenario if it is quick enough."""
    if "slow" in subject.memo:
        return _ask_one_by_one(subject, duels)
    views = marshal.dumps([duel.views[duel.seat] for duel in duels]).hex()
    (seen,) = subject.observe([_PROBE.replace("VIEWS", views)])
    match seen.value:
        case [str(letters), list(others)] if _is_whole(letters, others, len(duels)):
            return _play_answers(subject, duels, letters, iter(others))
    subject.memo["slow"] = True
    _ask_one_by_one(subject, duels)
    if seen.error not in ("", STOPPED):
        # The error did not come again, but it did come.
        raise _Failed(Failure("match(domino_player, random_player)", _LEGAL, "", observed=seen))


def _is_whole(letters: str, others: list[Any], count: int) -> bool:
    known = set(letters) - {NOT_A_MOVE} <= _MOVES.keys()
    return known and len(letters) == count and letters.count(NOT_A_MOVE) == len(others)


def _play_answers(subject: Subject, duels: list[Duel], letters: str, others: Iterator[Any]) -> None:
    for duel, letter in zip(duels, letters, strict=True):
        answer = _MOVES.get(letter) or next(others)
        try:
            duel.play(duel.seat, as_move(answer) if letter == NOT_A_MOVE else answer)
        except IllegalMove as error:
            call = _CALL.format(*duel.views[duel.seat])
            data, kinds = (answer, "") if letter == NOT_A_MOVE else as_data(answer)
            # The call by itself shows the answer best, unless it now gives another.
            (again,) = subject.observe([call])
            seen = again if again.value == data else Observation(data, kinds=kinds)
            raise _Failed(_illegal(call, seen, error)) from None


def _ask_one_by_one(subject: Subject, duels: list[Duel]) -> None:
    """Each move has a second of its own, and an error shows the very call that raised it."""
    calls = [_CALL.format(*duel.views[duel.seat]) for duel in duels]
    for duel, call, seen in zip(duels, calls, subject.observe(calls), strict=True):
        try:
            duel.play(duel.seat, _move_in(call, seen))
        except IllegalMove as error:
            raise _Failed(_illegal(call, seen, error)) from None


def _move_in(call: str, seen: Observation) -> Move:
    if seen.error:
        raise _Failed(Failure(call, _LEGAL, "", observed=seen))
    return as_move(seen.value)


def _illegal(call: str, seen: Observation, error: IllegalMove) -> Failure:
    return Failure(call, _LEGAL, f"{shown(seen.value, seen.kinds)}, and {error}", observed=seen)
