"""Draws a deck of cards from a seed, and finds the games that check each card."""

import math
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice, permutations
from random import Random
from typing import Any

from autograder.exercises._house_rules import KINDS, Rule, class_for
from tabletop.exercises.house_pig.cards import Card, CardGame, Ending, HouseRule

CARDS = 32
Rules = tuple[Rule, ...]
_SHOWING, _QUIET, _TOGETHER = 16, 10, 12
# Turns that bank these points, by throws that few house rules would change.
_BANKINGS = [(6, "6h"), (8, "53h"), (10, "64h"), (11, "65h"), (12, "642h")]
_VISIBLE_GAMES, _HIDDEN_GAMES = 700, 600


def draw_deck(seed: int, unlike: Collection[Rule] = ()) -> list[Card]:
    """No card has a rule in `unlike`, and no two cards have two rules in common."""
    chance = Random(seed)
    deck: list[Card] = []
    while len(deck) < CARDS:
        kinds = sorted(chance.sample(list(KINDS), 3), key=list(KINDS).index)
        rules = tuple((k, tuple(map(chance.choice, KINDS[k].ranges))) for k in kinds)
        if (
            len({KINDS[kind].part for kind in kinds}) == 3
            and not any(rule in unlike for rule in rules)
            and all(len({*rules, *rules_of(card)}) > 4 for card in deck)
            and (card := _card(len(deck) + 1, rules))
            and not any(solves(rules, other) or solves(rules_of(other), card) for other in deck)
        ):
            deck.append(card)
    return deck


def rules_of(card: Card) -> Rules:
    return tuple((rule.kind, rule.numbers) for rule in card.rules)


def solves(rules: Rules, card: Card) -> bool:
    return all(_state(rules, game) == state for part in card.endings for game, state in part)


def further_endings(card: Card, part: int) -> list[Ending]:
    """The hidden games for one rule of a card, or with a `part` of 3, for all three."""
    return _further_endings(rules_of(card), part)


@lru_cache(maxsize=4 * CARDS)
def _further_endings(rules: Rules, part: int) -> list[Ending]:
    games = _games(_HIDDEN_GAMES, seed=2)
    if part == len(rules):
        return _endings(rules, games[::4])
    alone = [game for game in games if _is_about(rules[part], rules, game)]
    showing = [game for game in alone if _state((), game) != _state(rules, game)]
    return _endings(rules, [*showing[:: len(showing) // 80 + 1], *alone[:: len(alone) // 40 + 1]])


def _card(number: int, rules: Rules) -> Card | None:
    """None if one of the rules cannot be seen apart from the others, as a fine for a new bust."""
    written, endings = [], []
    for rule in rules:
        if not (games := _games_for(rule, rules)):
            return None
        words = KINDS[rule[0]].words.format(*rule[1])
        written.append(HouseRule(*rule, words, _example(rules, games[0])))
        endings.append(_endings(rules, games))
    mixed = (
        game
        for game in reversed(_games(_VISIBLE_GAMES))
        if all(_state((rule,), game) != _state(rules, game) for rule in rules)
    )
    together = [*islice(mixed, _TOGETHER)][::-1]
    examples = [part[0][0] for part in endings]
    edges = [game for rule in rules for game in _edges(rule)]
    return Card(number, written, [*endings, _endings(rules, [*examples, *edges, *together])])


def _edges(rule: Rule) -> list[CardGame]:
    """The special cases that a rule's words mention, which random games seldom reach."""
    match rule:
        case "greed", (face, total):
            turns = ("".join(faces) for n in (2, 3) for faces in permutations("23456", n))
            exact = (turn for turn in turns if sum(map(int, turn)) == total)
            return [CardGame((), f"{turn}{face}") for turn in islice(exact, 0, None, 2)][:6]
        case "exact landing", _:
            return [CardGame((50 - points, 9), moves) for points, moves in _BANKINGS]
        case "swap", (step,):
            past = step * math.ceil(50 / step)
            winning = [CardGame((past - points, 9), moves) for points, moves in _BANKINGS[1:]]
            return [CardGame((2 * step, 30), "h"), *winning]
        case "bump", _:
            level = [CardGame((0, points), moves) for points, moves in [(2, "2h"), *_BANKINGS]]
            return [CardGame((20, 20), "h"), *level]
    return []


def _games_for(rule: Rule, rules: Rules) -> list[CardGame]:
    """Games that this rule changes, with some on either side of its numbers, and some not."""
    showing = [game for game in _changed_by(rule) if _is_about(rule, rules, game)]
    if len(showing) < 3:
        return []
    alone = (game for game in _games(_VISIBLE_GAMES)[::7] if _is_about(rule, rules, game))
    edges = [game for game in _edges(rule) if _is_about(rule, rules, game)]
    chosen = [
        *edges,
        *showing[:4],
        *showing[4 :: len(showing) // _SHOWING + 1],
        *islice(alone, _QUIET),
    ]
    for near in _near(rule):
        telling = (
            game
            for game in _games(_VISIBLE_GAMES)
            if _state((near,), game) != _state((rule,), game) and _is_about(rule, rules, game)
        )
        if not (game := next(telling, None)):
            return []
        chosen.append(game)
    # The first is the worked example, which is clearest if it keeps to one turn.
    example = min(showing, key=lambda game: not {"1", "h"}.isdisjoint(game.moves[:-1]))
    return [example, *sorted(chosen, key=lambda game: len(game.moves))]


def _near(rule: Rule) -> Iterator[Rule]:
    kind, numbers = rule
    for place in range(len(numbers)):
        for step in (-1, 1):
            yield kind, (*numbers[:place], numbers[place] + step, *numbers[place + 1 :])


@cache
def _changed_by(rule: Rule) -> list[CardGame]:
    changed = (g for g in _games(_VISIBLE_GAMES) if _state((rule,), g) != _state((), g))
    return [*islice(changed, 60)]


def _is_about(rule: Rule, rules: Rules, game: CardGame) -> bool:
    """Does this game end alike whether or not the card's other rules are written yet?"""
    others = [(rule, other) for other in rules if other != rule]
    return all(_state(some, game) == _state((rule,), game) for some in (rules, *others))


@cache
def _games(count: int, seed: int = 1) -> list[CardGame]:
    """The shortest first. Scores are low, close together or near the target, where rules bite."""
    chance, games = Random(seed), list[CardGame]()
    while len(games) < count:
        mine = chance.choice([chance.randrange(8), chance.randrange(40), chance.randrange(36, 50)])
        moves = "".join(chance.choices("123456h", [2, 3, 3, 3, 3, 3, 4], k=chance.randint(0, 6)))
        moves = chance.choice(["", "", "", "1", "66h"]) + moves + chance.choice(["", "h", "h"])
        caught_up = mine + sum(map(int, moves.partition("h")[0]))
        theirs = min(49, chance.choice([caught_up, chance.randrange(50)]))
        games.append(CardGame(chance.choice([(), *[(mine, theirs)] * 5]), moves))
    return sorted(dict.fromkeys(games), key=lambda game: len(game.moves))


@lru_cache(maxsize=50_000)
def _state(rules: Rules, game: CardGame) -> list[Any]:
    g = class_for(rules)()
    g.scores = list(game.scores or g.scores)
    for move in game.moves:
        g.hold() if move == "h" else g.roll(int(move))
    return [g.player, g.scores, g.turn_total, g.winner]


def _endings(rules: Rules, games: Sequence[CardGame]) -> list[Ending]:
    return [(game, _state(rules, game)) for game in dict.fromkeys(games)]


def _example(rules: Rules, game: CardGame) -> str:
    start = "From scores of {} and {}".format(*game.scores) if game.scores else "In a new game"
    moves = ", ".join("hold" if move == "h" else f"throw {move}" for move in game.moves)
    ours, usual = (_in_words(*_state(each, game)) for each in (rules, ()))
    return f"{start}{moves and f', play: {moves}. Then'} {ours}. In plain Pig, {usual}."


def _in_words(player: int, scores: list[int], turn_total: int, winner: int | None) -> str:
    standing = f"player {player} is to move, with a turn total of {turn_total}"
    if winner is not None:
        standing = f"player {winner} has won"
    return f"the scores are {scores[0]} and {scores[1]}, and {standing}"
