"""Judges a domino player on fixed deals. The opponent and the rules run outside its process."""

from functools import partial

from tabletop.players.block import Game, IllegalMove, as_move
from tabletop.players.matches import Match, starts
from tabletop.players.opponents import choose
from tabletop.verdicts.borrowing import borrowing
from tabletop.verdicts.difference import shown
from tabletop.verdicts.model import Failure, Finding, Subject

# A batch has 20 s of CPU time, which leaves a player 0.05 s a move on average.
_MOVES_A_BATCH = 400
_LESSON_DEALS = 500
_LEGAL = "a legal move, (tile, onright)"
_A_CHOICE = "domino_player([(1, 2), (2, 5), (3, 4)], [(2, 3)], [(1, None, ((2, 3), True))])"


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
        return Finding(Failure(call, f"{percent:g}% or more", f"{rate:.2%}"), figure=rate)
    if unseen is not None:
        again = match_or_failure(subject, opponent, 1000, unseen)
        if isinstance(again, Failure):
            return Finding(again)
        if again.rate <= 0.5:
            call = f"match(domino_player, {opponent}_player, deals=1000, seed={unseen})"
            return Finding(Failure(call, "more than 50%", f"{again.rate:.2%}"), figure=rate)
    return Finding(note=f"It {played!r} against {opponent}_player.", figure=rate)


def match_or_failure(subject: Subject, opponent: str, deals: int, seed: int) -> Match | Failure:
    work = partial(_play_match, subject, opponent, deals, seed)
    found: Match | Failure = subject.once(f"{opponent} {deals} {seed}", work)
    return found


def _play_match(subject: Subject, opponent: str, deals: int, seed: int) -> Match | Failure:
    """All the games move forward together, so that the player is asked in a few large batches."""
    if borrowed := borrowing(subject, _A_CHOICE):
        return borrowed
    games = [game for start in starts(deals, seed) for game in (start, start)]
    while True:
        games = [_until_asked(game, n % 2, opponent) for n, game in enumerate(games)]
        waiting = [n for n, game in enumerate(games) if not game.over]
        if not waiting:
            return Match(games)
        for start in range(0, len(waiting), _MOVES_A_BATCH):
            if failure := _ask(subject, games, waiting[start : start + _MOVES_A_BATCH]):
                return failure


def _until_asked(game: Game, seat: int, opponent: str) -> Game:
    while not game.over and not (game.player == seat and game.moves()):
        game = game.play(choose(opponent, game))
    return game


def _ask(subject: Subject, games: list[Game], numbers: list[int]) -> Failure | None:
    """Make the player's move in each of these games."""
    calls = ["domino_player({},\n    {},\n    {})".format(*games[n].view()) for n in numbers]
    for n, call, seen in zip(numbers, calls, subject.observe(calls), strict=True):
        if seen.error:
            return Failure(call, _LEGAL, "", observed=seen)
        try:
            games[n] = games[n].play(as_move(seen.value))
        except IllegalMove as error:
            return Failure(call, _LEGAL, f"{shown(seen.value)}, and {error}", observed=seen)
    return None
