"""Which marker has which answers. It is kept on disk, for other servers and for a restart."""

import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from filelock import FileLock

from autograder.course.files import write_whole

# A marker who has pressed no key for this long has gone, and their answers go to others.
LEASE_SECONDS = 600
_LARGEST_HAND = 8


@dataclass
class Claim:
    """One open page's answers, by their fingerprints."""

    marker: str
    question: str
    answers: list[str]
    until: float


@dataclass(frozen=True)
class Hand:
    """`kept` are those of a page's answers that are still its own. `others` counts by marker."""

    kept: list[str]
    new: list[str]
    others: Counter[str]


def claim_answers(
    path: Path, page: str, asked: Claim, waiting: Sequence[str], more: bool, take_over: bool = False
) -> Hand:
    """Renew the claim on `asked.answers`, and add to it from `waiting` if the page wants `more`."""
    path.parent.mkdir(exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        claims = {name: c for name, c in _read(path).items() if c.until > time.time()}
        claims.pop(page, None)
        rivals = [claim for claim in claims.values() if claim.question == asked.question]
        taken = {each: claim.marker for claim in rivals for each in claim.answers}
        kept = [each for each in asked.answers if each not in taken]
        free = [each for each in waiting if each not in taken and each not in kept]
        if take_over and not free:
            # The last of a hand is the one that its marker is least likely to be reading.
            free = [each for each in reversed(taken) if each in waiting]
        # Hands shrink towards the end, so that nobody sits idle while another has plenty.
        new = free[: min(_LARGEST_HAND, 1 + len(free) // 4)] if more else []
        for claim in rivals:
            claim.answers = _without(claim.answers, new)
        claims[page] = Claim(asked.marker, asked.question, kept + new, asked.until)
        write_whole(path, msgspec.json.encode(claims))
    others = Counter(taken[each] for each in _without(waiting, new) if each in taken)
    return Hand(kept, new, others)


def _without(answers: Sequence[str], these: Collection[str]) -> list[str]:
    return [each for each in answers if each not in these]


def _read(path: Path) -> dict[str, Claim]:
    """Losing the claims loses no mark."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, Claim])
    except (FileNotFoundError, msgspec.DecodeError):
        return {}
