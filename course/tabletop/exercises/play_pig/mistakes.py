"""Mistakes in the Pig loop, told from short scripted games."""

from typing import Any

from tabletop.engine.guard import PrintedTooMuch, RanTooLong
from tabletop.players.pig_moves import as_script
from tabletop.verdicts.compare import Step, numbers_in, steps_of
from tabletop.verdicts.diagnosis import Case, Guide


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


def _prompt_after_throw(case: Case) -> list[int]:
    return numbers_in(steps_of(case.value(_script([2], [])))[-1].prompt)


GUIDE = Guide()


@GUIDE.mistake("play_pig-*", "`input` is called in place of `ask`", "Asking and rolling")
def input_for_ask(case: Case) -> object:
    """Call the `ask` that you were given. A check and the panel pass in one of their own."""
    return case.raised("EOFError")


@GUIDE.mistake("play_pig-*", "A loop never ends")
def endless_loop(case: Case) -> object:
    """Each time round, the loop must ask for a new reply. Is `ask` inside it?"""
    return case.seen.message in (RanTooLong.reason, PrintedTooMuch.reason)


@GUIDE.mistake("play_pig-*", "`random` is called in place of `roll`", "Asking and rolling")
def random_for_roll(case: Case) -> object:
    """Get every face from the `roll` that you were given, so that a check can choose them."""
    return case.holds(
        "import random",
        "before = random.getstate()",
        f"events = {_script([2, 3], ['y', 'y'])}",
        "random.getstate() != before and not any(event[0] == 'roll' for event in events)",
    )


@GUIDE.mistake("play_pig-*", "A turn's first throw is made without asking", "Holding")
def first_throw_unasked(case: Case) -> object:
    """A player may hold at 0, so ask before every throw, the first of a turn too."""
    return _kinds(case)[:4] == ["roll", "ask", "roll", "ask"] and 2 in _prompt_after_throw(case)


@GUIDE.mistake(
    "play_pig-*", "The die is thrown more often than the player asks", "Asking and rolling"
)
def spare_throw(case: Case) -> object:
    """Ask first. Then call `roll()` once, keep the face in a variable, and use that variable."""
    return _kinds(case)[:1] == ["roll"] or _kinds(case)[:3] == ["ask", "roll", "roll"]


@GUIDE.mistake("play_pig-prompt", "The prompt's numbers are the wrong way round")
def prompt_swapped(case: Case) -> object:
    """After the player comes their banked score, and then the turn total."""
    return _prompt(case, "6") == [0, 6, 0] and _prompt(case, "6hh4") == [0, 4, 6]


@GUIDE.mistake("play_pig-replies", "An empty reply causes an error")
def empty_reply_crashes(case: Case) -> object:
    """An empty text has no first letter. Compare the whole reply."""
    return case.seen.error and case.probe(_script([4], [""])).error


@GUIDE.mistake("play_pig-replies", "An empty reply holds")
def empty_reply_holds(case: Case) -> object:
    """Pressing Enter alone gives `''`, which means roll."""
    return _rolls_on(case, "y") and not _rolls_on(case, "")


@GUIDE.mistake("play_pig-replies", "Capitals or spaces change a reply")
def reply_not_tidied(case: Case) -> object:
    """Tidy the reply with `strip()` and `lower()` before you compare it."""
    return _rolls_on(case, "y") and not (_rolls_on(case, "Y") and _rolls_on(case, " y "))


@GUIDE.mistake("play_pig-replies", "Other replies roll too")
def reply_too_loose(case: Case) -> object:
    """Only three replies roll. Compare the whole reply with each of them."""
    return any(_rolls_on(case, reply) for reply in ("yep", "es", "hold"))


@GUIDE.mistake("play_pig-bust play_pig-prompt", "A bust wipes the banked score", "Going bust")
def bust_wipes_bank(case: Case) -> object:
    """A 1 loses only the turn total. What was banked is safe."""
    return _prompt(case, "6hh") == [0, 6, 0] and _prompt(case, "6hh51h") == [0, 0, 0]


@GUIDE.mistake("play_pig-bust", "A bust does not end the turn")
def bust_keeps_turn(case: Case) -> object:
    """After a 1 it is the next player's turn, just as after a hold."""
    return _prompt(case, "h") == [1, 0, 0] and _prompt(case, "61") == [0, 0, 0]


@GUIDE.mistake("play_pig-bust play_pig-hold play_pig-prompt", "The turn total is not set back to 0")
def turn_total_not_reset(case: Case) -> object:
    """Every turn starts from 0, after a hold and after a bust."""
    return [1, 0, 6] in (_prompt(case, "61"), _prompt(case, "6h"))


@GUIDE.mistake(
    "play_pig-hold play_pig-prompt play_pig-winning", "A turn total is banked twice", "Holding"
)
def banked_twice(case: Case) -> object:
    """Add to the bank in one place only: when the player holds."""
    return _prompt(case, "6hh") == [0, 12, 0]


@GUIDE.mistake("play_pig-hold", "Holding replaces the bank")
def bank_replaced(case: Case) -> object:
    """Add the turn total to what was banked before, with `+=`."""
    return _prompt(case, "6hh4hh") == [0, 4, 0]


@GUIDE.mistake("play_pig-winning", "Reaching the target exactly does not win")
def target_must_be_passed(case: Case) -> object:
    """The target or more wins, so compare with `>=`."""
    return _last(case, "65h")[0] == "return" and _last(case, "64h")[0] == "ask"


@GUIDE.mistake("play_pig-winning", "A player wins without holding")
def wins_before_banking(case: Case) -> object:
    """Only banked points count. Look for a win after a hold, and not after a throw."""
    return _last(case, "66")[0] == "return"


@GUIDE.mistake("play_pig-winning", "The game is always to 100")
def target_ignored(case: Case) -> object:
    """Compare the score with `target`, and not with 100."""
    return (
        _last(case, "65hhhh")[0] == "ask"
        and _steps(case, "6" * 17 + "h", target=10)[-1].kind == "return"
    )


@GUIDE.mistake("play_pig-winning", "Play goes on after a win")
def play_goes_on(case: Case) -> object:
    """Look for a win straight after each hold, and `return` there and then."""
    return _last(case, "65h")[0] == "ask" and _last(case, "65hhh")[0] == "return"


@GUIDE.mistake("play_pig-winning", "The result is not returned")
def result_not_returned(case: Case) -> object:
    """Printing the winner is for the players. Also `return` the pair `(winner, score)`."""
    return _last(case, "65h") == ("return", None)


@GUIDE.mistake("play_pig-players", "Only two players get a turn")
def two_players_only(case: Case) -> object:
    """Go to the next player with `%` and `players`, so that any number can play."""
    return _prompt(case, "h", 3) == [1, 0, 0] and _prompt(case, "hh", 3) == [0, 0, 0]
