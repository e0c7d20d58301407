"""The deck of house rules that this copy of the kit was released with."""

import hashlib
import json
import unicodedata
from pathlib import Path
from typing import Any, NamedTuple

from tabletop.display.html import render, styled
from tabletop.players.pig_moves import as_calls

DECK = Path(__file__).with_name("deck.json")
STATE = "g.player, list(g.scores), g.turn_total, g.winner"


class CardGame(NamedTuple):
    """Moves, as in `pig_moves`, from these scores. With none, the game is played from its start."""

    scores: tuple[int, ...]
    moves: str

    @property
    def scenario(self) -> str:
        start = [f"g.scores = {list(self.scores)}"] if self.scores else []
        return "\n".join(["g = house_pig()", *start, *as_calls(self.moves), STATE])


# A game, and the `STATE` that it ends in.
Ending = tuple[CardGame, list[Any]]


class HouseRule(NamedTuple):
    kind: str
    numbers: tuple[int, ...]
    words: str
    example: str


class Card(NamedTuple):
    """`endings` has games for each rule by itself, and last, for all three together."""

    number: int
    rules: list[HouseRule]
    endings: list[list[Ending]]

    def __str__(self) -> str:
        rules = (f"Rule {n}. {r.words} Example: {r.example}" for n, r in enumerate(self.rules, 1))
        return "\n".join([f"Card {self.number}", *rules])


def read_deck(path: Path = DECK) -> list[Card]:
    return [
        Card(
            number,
            [HouseRule(kind, tuple(numbers), *text) for kind, numbers, *text in rules],
            [[(CardGame(tuple(s), moves), end) for (s, moves), end in part] for part in endings],
        )
        for number, rules, endings in json.loads(path.read_text(encoding="utf-8"))["cards"]
    ]


def deck_text(seed: int, deck: list[Card]) -> str:
    cards = ",\n".join(json.dumps(card, separators=(",", ":")) for card in deck)
    return f'{{"seed": {seed}, "cards": [\n{cards}\n]}}\n'


def tidied(student_id: object) -> str:
    """An id without what people type differently: capitals, spaces and leading zeros."""
    text = "".join(unicodedata.normalize("NFKC", str(student_id)).casefold().split())
    return text.lstrip("0") or text


def card_for(student_id: object, deck: list[Card]) -> Card:
    digest = hashlib.sha256(tidied(student_id).encode("utf-8", "replace")).digest()
    return deck[int.from_bytes(digest) % len(deck)]


def card_output(card: Card, student_id: object) -> dict[str, str]:
    body = render("exercises/house_pig/card.html", card=card, student_id=student_id)
    return {"text/plain": str(card), "text/html": styled(body)}
