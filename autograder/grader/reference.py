"""What the reference shows for each scenario, worked out once for a whole class."""

from collections.abc import Sequence
from pathlib import Path

from autograder.errors import BoneyardError
from autograder.exercises import find_exercise
from autograder.exercises._exercise import Exercise
from autograder.exercises.house_pig import deck_path
from tabletop.engine.guard import Guard
from tabletop.engine.loading import Source, load
from tabletop.engine.observation import STOPPED, Observation
from tabletop.engine.scenarios import compiled, observe
from tabletop.exercises.house_pig.cards import DECK
from tabletop.verdicts.checks import Recording

# An answer that is not there raises these too, so they can never be what is expected.
_PROVES_NOTHING = ("NameError", "NotImplementedError", STOPPED)
_CPU_SECONDS = 30


def reference_source(exercise: Exercise) -> Source:
    return exercise.source((exercise.reference,))._replace(is_reference=True)


class Reference:
    """An `Observer` of the reference for `exercise`, which is built on `earlier`."""

    def __init__(self, exercise: Exercise, earlier: Sequence[Exercise]) -> None:
        self._exercise = exercise
        # Each list of scenarios is kept beside its observations, so that its id stays its own.
        self._batches: dict[int, tuple[Sequence[str], list[Observation]]] = {}
        with Guard(cpu_seconds=_CPU_SECONDS) as guard:
            loaded = load([reference_source(each) for each in (*earlier, exercise)], guard)
        if loaded.problems:
            name, seen = loaded.problems[0]
            raise BoneyardError(
                f"The reference for {name} does not load ({seen.error}: {seen.message}). "
                "Put it right, and run the command again."
            )
        self._names = loaded.names

    def __call__(self, scenarios: Sequence[str]) -> list[Observation]:
        if id(scenarios) not in self._batches:
            self._batches[id(scenarios)] = scenarios, self._observe(scenarios)
        return self._batches[id(scenarios)][1]

    def recording(self) -> Recording:
        """The visible checks, for the students' kit."""
        return Recording.make(
            self._exercise.names, self._exercise.uses, self._exercise.checks, self
        )

    def _observe(self, scenarios: Sequence[str]) -> list[Observation]:
        for scenario in scenarios:
            self._require_python(scenario)
        with Guard(cpu_seconds=_CPU_SECONDS, wall_seconds=600) as guard:
            observed = observe(scenarios, self._names, guard)
        for scenario, seen in zip(scenarios, observed, strict=False):
            if seen.error in _PROVES_NOTHING:
                raise BoneyardError(
                    f"The reference for {self._exercise.name} cannot run this scenario "
                    f"({seen.error}: {seen.message}). Put one of them right:\n{scenario}"
                )
        return observed

    def _require_python(self, scenario: str) -> None:
        try:
            if not scenario.strip():
                raise SyntaxError("it is empty")
            compiled(scenario)
        except (SyntaxError, ValueError, AttributeError) as error:
            raise BoneyardError(
                f"A scenario of {self._exercise.name} is not Python in a string ({error}). "
                f"Put it right:\n{scenario}"
            ) from error


class References:
    """Exercises and their references, each made once. `root` holds exercises/ and decks/."""

    def __init__(self, root: Path | None = None) -> None:
        self._root = root
        self._exercises: dict[str, Exercise] = {}
        self._references: dict[str, Reference] = {}

    @property
    def has_own_deck(self) -> bool:
        own = deck_path(self._root) if self._root else DECK
        return own.exists() and own.read_bytes() != DECK.read_bytes()

    def exercise(self, name: str) -> Exercise:
        if name not in self._exercises:
            if (found := find_exercise(name, self._root)) is None:
                raise BoneyardError(
                    f"The release has no exercise {name!r}. Add exercises/{name}.py if it is "
                    "lacking, and run `boneyard release` again."
                )
            self._exercises[name] = found
        return self._exercises[name]

    def reference(self, name: str) -> Reference:
        if name not in self._references:
            exercise = self.exercise(name)
            self._references[name] = Reference(exercise, [*map(self.exercise, exercise.uses)])
        return self._references[name]
