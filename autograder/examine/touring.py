"""Takes one student's answers on their tours, all in one process."""

import marshal
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cache, partial

from autograder.examine.reference import References, reference_source
from autograder.exercises._exercise import Exercise, TouredExercise
from autograder.sandbox.runner import Sandbox
from autograder.sandbox.session import Session
from tabletop.engine.loading import Source

# Of the usual time limit. A slower answer gets its full time when it is run the long way.
_SHARE_OF_TIME = 0.2


class Touring(ExitStack):
    """The reference stands in for the earlier classes, which is one of the mixes that count."""

    def __init__(self, sandbox: Sandbox, references: References, names: Iterable[str]) -> None:
        super().__init__()
        # A process has only the batches that were compiled before it started.
        for tour in filter(None, (references.reference(name).tour for name in names)):
            sandbox.precompile(*tour.batches)
        self._sandbox, self._references = sandbox, references
        self._session: Session | None = None

    def passed(self, exercise: Exercise, cells: tuple[str, ...]) -> Session | None:
        """The session that has this answer loaded, if the answer passes its tour."""
        reference = self._references.reference(exercise.name)
        if not (cells and (tour := reference.tour)):
            return None
        # An earlier assignment's answer is not among `names`, but later students need it too.
        self._sandbox.precompile(*tour.batches)
        earlier = map(self._references.exercise, exercise.uses)
        sources = [*map(_stand_in, earlier), exercise.source(cells)]
        if self._session:
            self._session.load(sources)
        else:
            self._session = self.enter_context(self._sandbox.open(sources))
        answer = partial(self._session.observe, share=_SHARE_OF_TIME)
        return self._session if tour.is_passed(answer, reference) else None


def _stand_in(exercise: Exercise) -> Source:
    quicker = exercise.quicker if isinstance(exercise, TouredExercise) else ""
    cell = _compiled_already(f"{exercise.reference}\n{quicker}")
    return reference_source(exercise)._replace(cells=(cell,))


@cache
def _compiled_already(python: str) -> str:
    """One statement that does the same, which each student's process can read at once."""
    code = marshal.dumps(compile(python, "<reference>", "exec", dont_inherit=True))
    return f"exec(__import__('marshal').loads(bytes.fromhex({code.hex()!r})))"
