"""Mistakes in the Pig loop, told from short scripted games."""

from typing import Any

from tabletop.engine.guard import PrintedTooMuch, RanTooLong
from tabletop.players.pig_moves import as_script
from tabletop.verdicts.compare_rehearsals import Step, numbers_in, steps_of
from tabletop.verdicts.diagnosis import Case, Guide, Mistake


def _script(faces: list[int], replies: list[str], players: int = 2, target: int = 100) -> str:
    return f"rehearse(play_pig, {faces}, {replies}, {players}, {target})"


def _steps(case: Case, moves: str, players: int = 2, target: int = 100) -> list[Step]:
    return steps_of(case.value(_script(*as_script(moves), players, target)))


def _prompt(case: Case, moves: str, players: int = 2) -> list[int]:
    """The numbers in the prompt that follows these moves."""
    steps = _steps(case, moves, players)
    return numbers_in(steps[-1].prompt) if steps else []


def _last(case: Case, moves: str) -> tuple[str, Any]:
    """How a game to 10 stands after these moves."""
    steps = _steps(case, moves, target=10)
    return (steps[-1].kind, steps[-1].given) if steps else ("", None)


def _rolls_on(case: Case, reply: str) -> bool:
    return any(step.kind == "roll" for step in steps_of(case.value(_script([4], [reply]))))


def _kinds(case: Case) -> list[str]:
    return [step.kind for step in steps_of(case.value(_script([2, 3, 4, 5], ["y"])))]


def _uses_random(case: Case) -> bool:
    return case.holds(
        "import random",
        "before = random.getstate()",
        f"events = {_script([2, 3], ['y', 'y'])}",
        "random.getstate() != before and not any(event[0] == 'roll' for event in events)",
    )


MISTAKES = [
    Mistake(
        "input-for-ask",
        "play_pig-*",
        "`input` is called in place of `ask`",
        "Call the `ask` that you were given. A check and the panel pass in one of their own.",
        lambda case: case.raised("EOFError"),
        "Asking and rolling",
    ),
    Mistake(
        "endless-loop",
        "play_pig-*",
        "A loop never ends",
        "Each time round, the loop must ask for a new reply. Is `ask` inside it?",
        lambda case: case.seen.message in (RanTooLong.reason, PrintedTooMuch.reason),
    ),
    Mistake(
        "random-for-roll",
        "play_pig-*",
        "`random` is called in place of `roll`",
        "Get every face from the `roll` that you were given, so that a check can choose them.",
        _uses_random,
        "Asking and rolling",
    ),
    Mistake(
        "spare-throw",
        "play_pig-*",
        "The die is thrown more often than the player asks",
        "Ask first. Then call `roll()` once, keep the face in a variable, and use that variable.",
        lambda case: _kinds(case)[:1] == ["roll"] or _kinds(case)[:3] == ["ask", "roll", "roll"],
        "Asking and rolling",
    ),
    Mistake(
        "empty-reply-crashes",
        "play_pig-replies",
        "An empty reply causes an error",
        "An empty text has no first letter. Compare the whole reply.",
        lambda case: case.seen.error and case.probe(_script([4], [""])).error,
    ),
    Mistake(
        "empty-reply-holds",
        "play_pig-replies",
        "An empty reply holds",
        "Pressing Enter alone gives `''`, which means roll.",
        lambda case: _rolls_on(case, "y") and not _rolls_on(case, ""),
    ),
    Mistake(
        "reply-not-tidied",
        "play_pig-replies",
        "Capitals or spaces change a reply",
        "Tidy the reply with `strip()` and `lower()` before you compare it.",
        lambda case: _rolls_on(case, "y") and not (_rolls_on(case, "Y") and _rolls_on(case, " y ")),
    ),
    Mistake(
        "reply-too-loose",
        "play_pig-replies",
        "Other replies roll too",
        "Only three replies roll. Compare the whole reply with each of them.",
        lambda case: any(_rolls_on(case, reply) for reply in ("yep", "es", "hold")),
    ),
    Mistake(
        "bust-wipes-bank",
        "play_pig-bust play_pig-prompt",
        "A bust wipes the banked score",
        "A 1 loses only the turn total. What was banked is safe.",
        lambda case: _prompt(case, "6hh") == [0, 6, 0] and _prompt(case, "6hh51h") == [0, 0, 0],
        "Going bust",
    ),
    Mistake(
        "bust-keeps-turn",
        "play_pig-bust",
        "A bust does not end the turn",
        "After a 1 it is the next player's turn, just as after a hold.",
        lambda case: _prompt(case, "h") == [1, 0, 0] and _prompt(case, "61") == [0, 0, 0],
    ),
    Mistake(
        "turn-total-not-reset",
        "play_pig-bust play_pig-hold play_pig-prompt",
        "The turn total is not set back to 0",
        "Every turn starts from 0, after a hold and after a bust.",
        lambda case: [1, 0, 6] in (_prompt(case, "61"), _prompt(case, "6h")),
    ),
    Mistake(
        "banked-twice",
        "play_pig-hold play_pig-prompt play_pig-winning",
        "A turn total is banked twice",
        "Add to the bank in one place only: when the player holds.",
        lambda case: _prompt(case, "6hh") == [0, 12, 0],
        "Holding",
    ),
    Mistake(
        "bank-replaced",
        "play_pig-hold",
        "Holding replaces the bank",
        "Add the turn total to what was banked before, with `+=`.",
        lambda case: _prompt(case, "6hh4hh") == [0, 4, 0],
    ),
    Mistake(
        "target-must-be-passed",
        "play_pig-winning",
        "Reaching the target exactly does not win",
        "The target or more wins, so compare with `>=`.",
        lambda case: _last(case, "65h")[0] == "return" and _last(case, "64h")[0] == "ask",
    ),
    Mistake(
        "wins-before-banking",
        "play_pig-winning",
        "A player wins without holding",
        "Only banked points count. Look for a win after a hold, and not after a throw.",
        lambda case: _last(case, "66")[0] == "return",
    ),
    Mistake(
        "target-ignored",
        "play_pig-winning",
        "The game is always to 100",
        "Compare the score with `target`, and not with 100.",
        lambda case: (
            _last(case, "65hhhh")[0] == "ask"
            and _steps(case, "6" * 17 + "h", target=10)[-1].kind == "return"
        ),
    ),
    Mistake(
        "play-goes-on",
        "play_pig-winning",
        "Play goes on after a win",
        "Look for a win straight after each hold, and `return` there and then.",
        lambda case: _last(case, "65h")[0] == "ask" and _last(case, "65hhh")[0] == "return",
    ),
    Mistake(
        "result-not-returned",
        "play_pig-winning",
        "The result is not returned",
        "Printing the winner is for the players. Also `return` the pair `(winner, score)`.",
        lambda case: _last(case, "65h") == ("return", None),
    ),
    Mistake(
        "two-players-only",
        "play_pig-players",
        "Only two players get a turn",
        "Go to the next player with `%` and `players`, so that any number can play.",
        lambda case: _prompt(case, "h", 3) == [1, 0, 0] and _prompt(case, "hh", 3) == [0, 0, 0],
    ),
]
GUIDE = Guide(MISTAKES)
