"""A panel's state, apart from its widget, so that it can be tested without a browser."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from random import Random
from typing import Any, ClassVar, NamedTuple

from tabletop.display.html import render
from tabletop.display.telling import error_sentences, error_text
from tabletop.drawing import pairs_in
from tabletop.engine.guard import Namespace
from tabletop.engine.observation import Observation
from tabletop.verdicts.model import Failure, Subject
from tabletop.verdicts.subjects import live_subject
from tabletop.verdicts.values import shown

Tile = tuple[int, int]

_MOST_FRAMES = 60


class Trouble(Exception):
    """The student's code failed. The arguments are sentences to show."""


class Readout(NamedTuple):
    """What one expression gave. `trouble` explains an error."""

    expression: str
    value: Any
    text: str
    trouble: tuple[str, ...] = ()


class PanelState:
    """Keeps the moves and not the student's objects, so each click uses their newest code.

    A control named `x` calls `on_x(value)`. `look` gives the template its values.
    """

    title: ClassVar[str]
    # For wherever a widget cannot run: a picture, and a sentence on how the panel is played.
    picture: ClassVar[str]
    how: ClassVar[str] = ""
    # If it is not the exercise's own panel.html.
    template: ClassVar[str] = ""

    def __init__(
        self, exercise: str, uses: Sequence[str], namespace: Namespace, seed: int | None
    ) -> None:
        self.exercise, self._uses, self.namespace = exercise, uses, namespace
        self.chance = Random(seed)
        self.said = ""
        self.trouble: tuple[str, ...] = ()
        self.values: dict[str, Any] = {}
        self.frames: list[str] = []
        self.set_up()
        self._refresh(dict(vars(self)))

    def set_up(self) -> None:
        raise NotImplementedError

    def look(self) -> dict[str, Any]:
        raise NotImplementedError

    def on_again(self, value: str) -> None:
        """Only look again, now that the code may have changed."""

    def on_reset(self, value: str) -> None:
        self.set_up()

    def act(self, control: str, value: str = "") -> None:
        """Answer a control. If the student's code fails, the table stays as it was."""
        before = {name: _copied(each) for name, each in vars(self).items()}
        self.said, self.trouble, self.frames = "", (), []
        self._refresh(before, partial(getattr(self, f"on_{control}"), value))

    def pause(self) -> None:
        """Let the player see the table as it now is for a moment, before the next move."""
        if len(self.frames) < _MOST_FRAMES:
            self.values = self.look()
            self.frames.append(self.html(paused=True))

    def set_up_unless(self, begun: object, change: str) -> None:
        """A setting waits for the next game, so that a slip of a key wipes nothing."""
        if begun:
            self.said = f"The next game will be {change}."
        else:
            self.on_reset("")

    def _refresh(self, before: dict[str, Any], change: Callable[[], None] = lambda: None) -> None:
        try:
            change()
            self.values = self.look()
        except Trouble as trouble:
            vars(self).update(before, said="", trouble=trouble.args, frames=[])

    def html(self, paused: bool = False) -> str:
        template = self.template or f"exercises/{self.exercise}/panel.html"
        return render(template, state=self, paused=paused, **self.values)

    def require_answer(self) -> None:
        if not callable(self.namespace.get(self.exercise)):
            raise Trouble(f"`{self.exercise}` is not defined yet. Run your answer cell.")
        for name in self._uses:
            if not callable(self.namespace.get(name)):
                raise Trouble(f"`{name}` is not defined yet. Run the set-up cell at the top.")

    @property
    def subject(self) -> Subject:
        self.require_answer()
        return live_subject([*self._uses, self.exercise], self.namespace)

    def run(self, *lines: str) -> Any:
        """The value of the last line, as plain data."""
        (seen,) = self.subject.observe(["\n".join(lines)])
        if seen.error:
            raise Trouble(*explained(seen))
        return seen.value

    def read(self, lines: Iterable[str], *expressions: str) -> list[Readout]:
        """Each expression by itself, so that a half-finished class shows what it can."""
        start = "\n".join(lines)
        observed = self.subject.observe([f"{start}\n{each}" for each in expressions])
        readouts = [_readout(*pair) for pair in zip(expressions, observed, strict=False)]
        self.trouble = self.trouble or next((each.trouble for each in readouts if each.trouble), ())
        return readouts + [Readout(each, None, "not run") for each in expressions[len(readouts) :]]


def explained(seen: Observation) -> tuple[str, ...]:
    if seen.is_outline:
        return (f"`{seen.function}` is not written yet. Write it, and run your answer cell.",)
    return (f"Your code gave `{error_text(seen)}`", *error_sentences(seen))


def failure_sentences(failure: Failure) -> tuple[str, ...]:
    if failure.was:
        return (f"`{failure.scenario}` should be {failure.should}, but was {failure.was}.",)
    return explained(failure.observed)


def tiles_in(text: Any) -> list[Tile]:
    return pairs_in(text)[:60] if isinstance(text, str) else []


def tile_of(value: str) -> Tile:
    """A tile from a control's value, such as `1-3`."""
    left, right = value.split("-")
    return int(left), int(right)


def _readout(expression: str, seen: Observation) -> Readout:
    if seen.is_outline:
        return Readout(expression, None, "not written yet")
    if seen.error:
        return Readout(expression, None, error_text(seen), explained(seen))
    return Readout(expression, seen.value, shown(seen.value, seen.kinds))


def _copied(value: Any) -> Any:
    return list(value) if type(value) is list else value
