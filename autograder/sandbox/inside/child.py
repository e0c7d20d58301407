"""A student's process: confines itself, loads their answers, and runs scenarios on request."""

import math
import os
import random
import warnings
from collections.abc import Callable, Sequence
from time import monotonic
from typing import IO, NoReturn, TypeVar

import msgspec

from autograder.sandbox.inside import confinement
from autograder.sandbox.inside.confinement import confine, kill_after
from autograder.sandbox.inside.messages import (
    At,
    Confined,
    EditsTried,
    Load,
    Observe,
    Observed,
    RanAway,
    Ready,
    Settings,
    TryEdits,
    framed,
    receive,
    send,
)
from tabletop.engine.bench import Bench
from tabletop.engine.guard import Guard, Stopped
from tabletop.engine.loading import IdleShell, Loaded, Statement, importable, load
from tabletop.engine.observation import OUT_OF_MEMORY
from tabletop.engine.scenarios import Compiled, compiled, observe_compiled
from tabletop.engine.scratch import Scratch
from tabletop.engine.state import Snapshot

T = TypeVar("T")
Batches = Sequence[Sequence[Compiled]]

# Made ahead, since there may be no memory left to make it in.
_NO_MEMORY = framed(RanAway(OUT_OF_MEMORY))
# The guard gets the first chance, since it can name the student's line.
_GRACE_SECONDS = 0.5
_LOAD = msgspec.json.Decoder(Load)
_REQUESTS: msgspec.json.Decoder[Observe | TryEdits] = msgspec.json.Decoder(Observe | TryEdits)


class _LoadingGuard(Guard):
    """Leaves when a statement runs away. The grader starts again, with that one skipped."""

    replies: IO[bytes]

    def run(self, function: Callable[[], T]) -> T:
        try:
            return super().run(function)
        except MemoryError:
            self._leave(_NO_MEMORY)
        except Stopped as error:
            self._leave(framed(RanAway(str(error))))

    def _leave(self, message: bytes) -> NoReturn:
        self.replies.write(message)
        self.replies.flush()
        os._exit(0)


def serve(
    requests: IO[bytes], replies: IO[bytes], settings: Settings, rules: int | None, batches: Batches
) -> None:
    """Answer requests until the grader hangs up."""
    asked = _LOAD.decode(receive(requests))
    confine(settings, rules, asked.folder)
    confinement.hide_the_project()
    warnings.simplefilter("ignore")
    send(replies, Confined())
    if asked.is_edited:
        Scratch().__enter__()
    loaded = _load(asked, settings, replies)
    remembers = any(source.remembers for source in asked.sources[-1:])
    snapshot = Snapshot(() if remembers else loaded.names.values())

    wound = -math.inf

    def wind_up() -> None:
        nonlocal wound
        # A little of the grace is given up, since winding takes as long as many scenarios do.
        if (now := monotonic()) - wound > _GRACE_SECONDS / 50:
            wound = now
            kill_after(settings.cpu_seconds + _GRACE_SECONDS)
        snapshot.restore()

    guard = Guard((), settings.cpu_seconds, math.inf, settings.output_characters)
    with guard, importable(loaded.modules):
        while True:
            request = _REQUESTS.decode(receive(requests))
            wound = -math.inf
            reply: Observed | EditsTried
            if isinstance(request, Observe):
                wanted = request.scenarios
                codes = batches[wanted] if isinstance(wanted, int) else [*map(compiled, wanted)]
                guard.begin_batch(settings.cpu_seconds * request.share)
                reply = Observed(observe_compiled(codes, loaded.names, guard, wind_up))
            else:
                guard.begin_batch(settings.cpu_seconds)
                reply = EditsTried(_bench(request, loaded).run(request.job, guard, wind_up))
            kill_after(0)
            send(replies, reply)


def _bench(request: TryEdits, loaded: Loaded) -> Bench:
    scope = {name: loaded.names[name] for name in request.given if name in loaded.names}
    return Bench({"get_ipython": IdleShell, **scope}, request.given + request.own)


def _load(request: Load, settings: Settings, replies: IO[bytes]) -> Loaded:
    def before(statement: Statement) -> None:
        send(replies, At(statement.place, statement.line, statement.node.lineno))
        kill_after(settings.load_seconds + _GRACE_SECONDS)

    random.seed(0)
    with _LoadingGuard((), settings.load_seconds, math.inf, settings.output_characters) as guard:
        guard.replies = replies
        loaded = load(request.sources, guard, request.skip, before)
    kill_after(0)
    send(replies, Ready(loaded.problems))
    return loaded
