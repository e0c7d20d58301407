"""Messages to and from a process that runs a whole notebook, cell by cell."""

from typing import Any, Literal

import msgspec

from tabletop.engine.loading import Place, Source
from tabletop.engine.observation import Observation


class Start(msgspec.Struct):
    """Work in `folder`. A lesson of the kit's gets the `earlier` answers, but for `skip`."""

    folder: str
    uses_kit: bool
    earlier: list[Source]
    skip: list[Place]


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
    """`seen` is the error that ended the cell. `refused` is a command that could not be started."""

    outputs: list[Output] = []
    seen: Observation = msgspec.field(default_factory=Observation)
    refused: str = ""
