"""Plays a `play_pig` loop from a script of faces and replies, and notes all that it does."""

from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from functools import partial
from typing import Any

from tabletop.engine.frames import Escape, call
from tabletop.engine.guard import Capture, RanTooLong, reporting_accidents

_MOST_EVENTS = 20_000


class _ScriptEnded(Escape):
    """The loop wants a face or a reply that the script does not have."""


class Rehearsal(list[list[Any]]):
    """Events, in order: `["ask", prompt, reply]`, `["roll", face]`, `["print", text]` and
    `["return", value]`. A reply or face of None is where the script ran out."""

    def __repr__(self) -> str:
        return "\n".join(describe(event) for event in self)


def describe(event: list[Any]) -> str:
    """One event, in words."""
    match event:
        case ["ask", prompt, None]:
            return f"ask({prompt!r}), and the script ends"
        case ["ask", prompt, reply]:
            return f"ask({prompt!r}) gives {reply!r}"
        case ["roll", None]:
            return "roll(), and the script ends"
        case ["roll", face]:
            return f"roll() gives {face}"
        case ["print", text]:
            return f"prints {text!r}"
    return f"returns {event[-1]!r}"


def rehearse(
    play_pig: Callable[..., Any],
    faces: Iterable[int],
    replies: Iterable[str],
    players: int = 2,
    target: int = 100,
) -> Rehearsal:
    """Run `play_pig` until it returns or the script ends, and list what it did.

    For example: `rehearse(play_pig, faces=[6, 5], replies=["y", "y", "n"], target=10)`.
    """
    events = Rehearsal()
    with reporting_accidents(play_pig, lambda: [*map(describe, events)]) as run:
        run(partial(_rehearse_into, events, play_pig, faces, replies, players, target))
    return events


def _rehearse_into(
    events: Rehearsal,
    play_pig: Callable[..., Any],
    faces: Iterable[int],
    replies: Iterable[str],
    players: int,
    target: int,
) -> None:
    """`rehearse` into a given list, which keeps what happened before an error."""
    next_faces, next_replies = iter(faces), iter(replies)
    printed = Capture(limit=2_000_000)

    def note(*event: Any) -> None:
        if text := printed.take():
            events.append(["print", text])
        if event:
            events.append(list(event))

    def supply(value: Any, *event: Any) -> Any:
        if len(events) > _MOST_EVENTS:
            raise RanTooLong
        note(*event, value)
        if value is None:
            raise _ScriptEnded
        return value

    def roll() -> Any:
        return supply(next(next_faces, None), "roll")

    def ask(prompt: object = "") -> Any:
        return supply(next(next_replies, None), "ask", str(prompt))

    try:
        with redirect_stdout(printed):
            result = call(partial(play_pig, roll=roll, ask=ask, players=players, target=target))
        note("return", result)
    except _ScriptEnded:
        pass
    finally:
        note()
        printed.hand_back("stdout")
