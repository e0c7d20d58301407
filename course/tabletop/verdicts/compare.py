"""The rules by which an observation agrees with the reference's. Each grades only what is stated.

In a rehearsal of `play_pig`, numbers and their timing count, and wording does not.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

from tabletop.engine.observation import Observation
from tabletop.verdicts.checks import Trial
from tabletop.verdicts.model import Failure
from tabletop.verdicts.values import (
    Compound,
    Difference,
    agree,
    as_text,
    labels_in,
    shown,
    value_of,
)

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_BARE_PAIR = re.compile(r"[(\[]\s*(\d+)\s*,\s*(\d+)\s*[)\]]")
# A prompt, less its player, in which no word could say which number is which.
_UNLABELLED = re.compile(
    r"(?is)(?:[^\w+]|s turn|has|you have|scores?)*(\d+)(?:\W|and)+(\d+)"
    r"(?! *(?!roll|hold|throw|again|do |would)[a-z])(?!.*(?:turn|bank|score|total))\D*"
)
_BANK = r"bank(?:ed)?(?:\s+(?:score|points|total))?|(?<!turn\s)(?<!round\s)(?<!current\s)score"
_TURN = r"turn(?:[\s_]+(?:total|score|points))?"

_TILE = re.compile(r"\[(\d)\|(\d)\]")


class Step(NamedTuple):
    """A call of `ask` or `roll`, or the return. `given` is the reply, face or result."""

    kind: str
    given: Any
    prompt: str = ""


def steps_of(rehearsal: Any) -> list[Step]:
    """A rehearsal without its printing."""
    return [
        Step(event[0], event[-1], str(event[1]) if event[0] == "ask" else "")
        for event in _events(rehearsal)
        if event[0] != "print"
    ]


def numbers_in(text: str) -> list[int]:
    return [int(digits[:18]) for digits in re.findall(r"[0-9]+", _COLOUR.sub("", text))]


def calls(expected: Observation, seen: Observation) -> Difference | None:
    """`ask` and `roll` are called in the same order, and the result is the same."""
    return _first_difference(expected, seen, with_prompts=False)


def prompts(expected: Observation, seen: Observation) -> Difference | None:
    """As `calls`, and each prompt holds its three numbers."""
    return _first_difference(expected, seen, with_prompts=True)


def announcements(expected: Observation, seen: Observation) -> Difference | None:
    """As `calls`, and each announcement's numbers are printed, in order, before the next prompt."""
    if found := calls(expected, seen):
        return found
    pairs = zip(_printing(expected.value), _printing(seen.value), strict=True)
    for (done, owed), (_, printed) in pairs:
        for line in filter(str.strip, owed.splitlines()):
            if not any(_in_order(way, numbers_in(printed)) for way in _ways_to_say(line, done)):
                was = shown(printed.strip()) if printed.strip() else "nothing"
                return Difference(f"a line like {line.strip()!r}", was, f"printed {_after(done)}")
    return None


def _first_difference(
    expected: Observation, seen: Observation, with_prompts: bool
) -> Difference | None:
    owed = steps_of(expected.value)
    for index, (should, was) in enumerate(zip_longest(owed, steps_of(seen.value))):
        agree = should and was and (should.kind, should.given) == (was.kind, was.given)
        if not agree or (with_prompts and not _says_as_much(should.prompt, was.prompt)):
            return Difference(_in_words(should), _in_words(was), _after(owed[:index]))
    return None


def _says_as_much(owed: str, prompt: str) -> bool:
    numbers = numbers_in(owed)
    if len(numbers) == 3 and numbers[1] != numbers[2] and _is_swapped(prompt, *numbers):
        return False
    return not Counter(numbers) - Counter(numbers_in(prompt))


def _is_swapped(prompt: str, player: int, bank: int, turn: int) -> bool:
    """Does the prompt plainly give the turn total as the bank, and the bank as the turn total?"""
    as_bank, as_turn = (_labelled(prompt, label) for label in (_BANK, _TURN))
    if as_bank and as_turn and (bank in as_bank or turn in as_turn):
        return False
    # In a bare "(0, 6)" only the order tells them apart.
    rest = re.sub(rf"(?i)^\W*{player}\b|\b(?:player|seat|p)\W*{player}\b", "", prompt, count=1)
    if bare := _UNLABELLED.fullmatch(rest):
        return bare.groups() == (str(turn), str(bank))
    pairs = [[int(a[:18]), int(b[:18])] for a, b in _BARE_PAIR.findall(prompt)]
    numbers = numbers_in(prompt)
    if [turn, bank] in pairs and [bank, turn] not in pairs:
        is_in_order = _in_order([player, bank, turn], numbers)
        follows_player = _in_order([player, turn, bank], numbers)
        return not is_in_order and (follows_player or player not in (bank, turn))
    return turn in as_bank and bank in as_turn


def _labelled(prompt: str, label: str) -> list[int]:
    """The numbers that stand just after these words, or just before them."""
    after = re.findall(rf"(?i)\b(?:{label})[\s:=]*(\d+)", prompt)
    before = re.findall(rf"(?i)(\d+)\s+(?:points\s+)?(?:this\s+|in\s+the\s+)?(?:{label})\b", prompt)
    return [int(digits[:18]) for digits in after + before]


def _ways_to_say(line: str, done: list[Step]) -> list[list[int]]:
    """A hold may announce the new bank or the points just banked."""
    ways = [numbers_in(line)]
    if "Sticking" in line:
        ways.append(numbers_in(done[-1].prompt)[-1:])
    return ways


def _in_order(wanted: Iterable[int], numbers: Iterable[int]) -> bool:
    rest = iter(numbers)
    return all(number in rest for number in wanted)


def _printing(rehearsal: Any) -> list[tuple[list[Step], str]]:
    """What was printed from each prompt to the next, with the steps taken by then."""
    steps, taken = steps_of(rehearsal), 0
    spans = [(0, "")]
    for event in _events(rehearsal):
        if event[0] == "print":
            spans[-1] = (taken, f"{spans[-1][1]}{event[1]}\n")
        else:
            taken += 1
            if event[0] == "ask":
                spans.append((taken, ""))
    return [(steps[:count], text) for count, text in spans]


def _events(rehearsal: Any) -> list[list[Any]]:
    events = rehearsal if isinstance(rehearsal, list) else []
    return [event for event in events if isinstance(event, list) and len(event) > 1]


def _in_words(step: Step | None) -> str:
    if step is None:
        return "nothing more"
    if step.kind == "ask":
        return f"ask({shown(step.prompt.strip())})"
    if step.kind == "roll":
        return "roll()"
    return f"return {shown(step.given)}"


def _after(done: list[Step]) -> str:
    if not done:
        return "at the start"
    replies = [step for step in done if step.kind == "ask"]
    where = f"after reply {len(replies)}, {replies[-1].given!r}"
    return f"{where}, and a throw of {done[-1].given}" if done[-1].kind == "roll" else where


def failure_of(
    scenario: str, trial: Trial, expected: Observation, seen: Observation
) -> Failure | None:
    """How `seen` falls short of `expected`, if it does."""
    by_value = trial.compare in ("equal", "tile")
    if expected.error:
        # The same error from an earlier line proves nothing.
        if seen.step != expected.step or not _is_a(error_owed(expected), seen):
            was = "" if seen.error else "no error"
            return Failure(scenario, f"an error, {error_owed(expected)}", was, expected, seen)
    elif seen.error:
        is_worth_showing = by_value and not (expected.printed and expected.value is None)
        should = shown(expected.value, expected.kinds) if is_worth_showing else ""
        return Failure(scenario, should, "", expected, seen)
    elif by_value and (failure := _wrong_value(scenario, trial, expected, seen)):
        return failure
    if by_value:
        found = _missing_line(expected, seen, str.rstrip) if expected.printed else None
    else:
        found = None if expected.error else RULES[trial.compare](expected, seen)
    return found and Failure(scenario, found.should, found.was, expected, seen, found.where)


def error_owed(expected: Observation) -> str:
    """The class that the reference raised. For one that is private or a library's, its base."""
    names = [expected.error_class, *expected.bases.split()] if expected.on_purpose else []
    return next((name for name in names if not name.startswith("_")), expected.error)


def _is_a(kind: str, seen: Observation) -> bool:
    """Would `except kind` catch it? An accident does not pass for a wider built-in kind."""
    is_meant = seen.on_purpose and seen.error != "NotImplementedError"
    is_caught = kind in (seen.error_class, *seen.bases.split())
    return kind == seen.error or (is_caught and is_meant)


def _wrong_value(
    scenario: str, trial: Trial, expected: Observation, seen: Observation
) -> Failure | None:
    if not trial.exact and seen.value == expected.value:
        return None
    if trial.compare == "tile" and _turned(seen.value) == expected.value:
        return None
    owed, given = value_of(expected.value, expected.kinds), value_of(seen.value, seen.kinds)
    same = partial(agree, exact=trial.exact, tolerance=trial.tolerance)
    if same(owed, given):
        return None
    parts = []
    labels = labels_in(scenario)
    if all(isinstance(v, Compound) and len(v.items) == len(labels) > 1 for v in (owed, given)):
        rows = zip(labels, owed.items, given.items, strict=True)
        parts = [(label, as_text(a), as_text(b), not same(a, b)) for label, a, b in rows]
    return Failure(scenario, as_text(owed), as_text(given), expected, seen, parts=tuple(parts))


def _turned(value: Any) -> Any:
    """One tile's text, the other way round."""
    match = _TILE.fullmatch(value) if isinstance(value, str) else None
    return f"[{match[2]}|{match[1]}]" if match else value


def _missing_line(
    expected: Observation, seen: Observation, tidied: Callable[[str], str]
) -> Difference | None:
    """The reference's lines must turn up in order. Other lines are free."""
    lines = seen.printed.splitlines()
    tidy = [*map(tidied, lines)]
    at = turn = 0
    for number, line in enumerate(expected.printed.splitlines(), 1):
        try:
            at = tidy.index(tidied(line), at) + 1
        except ValueError:
            instead = next(filter(str.strip, lines[at:]), None)
            nothing = "nothing more" if at else "nothing"
            place = "first" if number == 1 else f"on line {number}"
            where = f"printed on turn {turn}" if turn else f"printed {place}"
            return Difference(shown(line), shown(instead.rstrip()) if instead else nothing, where)
        turn += line == "----" and tidied is _squeezed
    return None


def _squeezed(line: str) -> str:
    """In a game's trace, spacing and letter case are free."""
    return "".join(line.split()).lower()


# The rules besides "equal" and "tile", which compare values and what is printed.
RULES: dict[str, Callable[[Observation, Observation], Difference | None]] = {
    "printed": partial(_missing_line, tidied=_squeezed),
    "pig calls": calls,
    "pig prompts": prompts,
    "pig announcements": announcements,
}
