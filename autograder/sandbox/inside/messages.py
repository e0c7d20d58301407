"""Messages between the grader and a student's process: JSON, each with its length in front."""

import json
from io import BufferedIOBase
from typing import IO, Any, Literal

import msgspec

from tabletop.engine.bench import Job, Tried
from tabletop.engine.loading import Place, Problem, Source
from tabletop.engine.observation import Observation

LARGEST = 32_000_000


class Settings(msgspec.Struct):
    """`readable` are folders that isolated code may read, but for the `private` ones in them."""

    cpu_seconds: float
    load_seconds: float
    memory_bytes: int
    output_characters: int
    file_bytes: int
    processes: int
    isolate: bool
    scratch: str
    readable: list[str]
    private: list[str]
    user: int = 0
    filters_calls: bool = False
    # The instructor's, for the environment.
    variables: dict[str, str] = {}
    library_folders: list[str] = []


class Load(msgspec.Struct, tag=True):
    """Load `sources` in `folder`. If one `is_edited`, it writes only to a copy of that."""

    folder: str
    sources: list[Source]
    skip: list[Place]
    is_edited: bool = False


class Observe(msgspec.Struct, tag=True):
    """Run these scenarios, or the batch of that number, which the fork server has compiled.

    Each has this `share` of the usual time.
    """

    scenarios: list[str] | int
    share: float = 1.0


class TryEdits(msgspec.Struct, tag=True):
    """Run edited copies of an answer that defines `own`, with the loaded `given` in scope."""

    given: list[str]
    own: list[str]
    job: Job


class Confined(msgspec.Struct, tag=True):
    """Sent before any of the student's code runs, so a failure up to here is the grader's."""


class At(msgspec.Struct, tag=True):
    """This statement is about to run."""

    place: Place
    line: str
    line_number: int


class RanAway(msgspec.Struct, tag=True):
    """The last statement had to be stopped, and the process is leaving."""

    reason: str


class Ready(msgspec.Struct, tag=True):
    problems: list[Problem]


class Observed(msgspec.Struct, tag=True):
    observations: list[Observation]


class EditsTried(msgspec.Struct, tag=True):
    copies: list[Tried]


Request = Load | Observe | TryEdits
Reply = Confined | At | RanAway | Ready | Observed | EditsTried


def framed(message: object) -> bytes:
    try:
        body = msgspec.json.encode(message)
    except UnicodeEncodeError:
        # Python's text may hold half of a surrogate pair, which UTF-8 cannot.
        text = json.dumps(msgspec.to_builtins(message), ensure_ascii=False)
        body = text.encode("utf-8", "replace")
    return len(body).to_bytes(4) + body


def send(stream: IO[bytes] | BufferedIOBase, message: object) -> None:
    stream.write(framed(message))
    stream.flush()


def receive(stream: IO[bytes] | BufferedIOBase) -> bytes:
    """The next message's JSON. `EOFError` if the other side has gone, or sends too much."""
    head = stream.read(4)
    size = int.from_bytes(head)
    if len(head) < 4 or size > LARGEST or len(body := stream.read(size)) < size:
        raise EOFError
    return body


class Start(msgspec.Struct):
    """Work in `folder`. A lesson of the kit's gets the `earlier` answers, but for `skip`."""

    folder: str
    uses_kit: bool
    earlier: list[Source]
    skip: list[Place]
    is_rerun: bool = False
    start_up: list[str] = []


class RunCell(msgspec.Struct):
    """The lines of a test are hidden, so they are never quoted."""

    code: str
    is_test: bool = False


class Output(msgspec.Struct):
    """A `warning` is text on stderr that came from Python's `warnings`."""

    kind: Literal["stdout", "stderr", "warning", "display_data", "execute_result", "error"]
    text: str = ""
    data: dict[str, Any] = {}
    metadata: dict[str, Any] = {}


class CellRun(msgspec.Struct):
    """`seen` is the error that ended the cell. `refused` is a command that could not be run."""

    outputs: list[Output] = []
    seen: Observation = msgspec.field(default_factory=Observation)
    refused: str = ""
    asked_for_input: bool = False
