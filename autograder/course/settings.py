"""Boneyard's settings. They go in nbgrader_config.py, as in `c.RunLimits.memory_mb = 512`."""

import math
import re
from typing import Any

from traitlets import Bool, Dict, Float, Int, Integer, List, TraitError, Unicode, validate
from traitlets.config import Config, Configurable
from traitlets.config.loader import LazyConfigValue

from autograder.course.files import short_digest

MEGABYTE = 1_000_000
DAY = 24 * 60 * 60
_STOCK_TIMEOUT, _NO_TIMEOUT = 30, 3600
_INHERITS = {
    "Execute": ["ExecutePreprocessor", "NotebookClient"],
    **{name: ["BaseConverter"] for name in ("GenerateAssignment", "Autograde", "GenerateFeedback")},
}


class RunLimits(Configurable):
    """What a student's code may use."""

    cpu_seconds = Float(1.0, min=0.01, help="CPU time for one scenario.").tag(config=True)
    load_seconds = Float(
        3.0, min=0.01, help="CPU time for one top-level statement, or a test added to a lesson."
    ).tag(config=True)
    idle_seconds = Float(3.0, min=0.5, help="How long code may wait, doing nothing.").tag(
        config=True
    )
    wall_seconds = Float(
        120.0, min=1, help="Past this, grading gives up and asks for attention."
    ).tag(config=True)
    memory_mb = Int(256, min=16, help="Memory, on top of Python's own.").tag(config=True)
    output_characters = Int(2_000_000, min=1000, help="Printing by one scenario.").tag(config=True)
    file_mb = Int(16, min=0, help="The largest file that the code may write.").tag(config=True)
    processes = Int(0, min=0, help="Processes that the code may run at once.").tag(config=True)
    environment = Dict(Unicode(), key_trait=Unicode(), help="Variables for the code.").tag(
        config=True
    )
    readable = List(Unicode(), help="Folders of shared data that the code may read.").tag(
        config=True
    )
    isolate = Bool(True, help="Isolate the code, where the system can.").tag(config=True)
    user = Int(0, min=0, help="For root, on Linux: a user id to run the code as.").tag(config=True)


class InputLimits(Configurable):
    """How much of a download or a hand-in is read."""

    file_megabytes = Float(100, help="The largest single file.").tag(config=True)
    hand_in_megabytes = Float(300, help="All that is read of one hand-in.").tag(config=True)
    hand_in_files = Integer(200, help="Notebooks, scripts and zips in a hand-in.").tag(config=True)
    zip_megabytes = Float(20_000, help="What one zip may unpack to.").tag(config=True)
    zip_entries = Integer(100_000, help="Entries in one zip.").tag(config=True)
    zip_depth = Integer(3, help="Zips inside zips, in a hand-in.").tag(config=True)
    folder_depth = Integer(20, help="Folders inside folders.").tag(config=True)
    cells = Integer(2_000, help="Cells in one notebook.").tag(config=True)
    text_megabytes = Float(1, help="Code and prose in one notebook or script.").tag(config=True)
    zip_encoding = Unicode(
        "", help="The code page of names in old zips, such as cp932. Guessed if empty."
    ).tag(config=True)


class Mistakes(Configurable):
    carry_forward = Bool(
        True,
        help="A mistake costs one check, and checks that pass once it is put right are earned.",
    ).tag(config=True)


class CourseClock(Configurable):
    time_zone = Unicode("", help="The zone of times that name none: Europe/London.").tag(
        config=True
    )


class LatePenalty(Configurable):
    share_per_day = Float(
        0.0, min=0, max=1, help="The share of the earned mark that each day begun costs."
    ).tag(config=True)
    grace_minutes = Float(0.0, min=0, help="Lateness that is not counted.").tag(config=True)
    cap = Float(1.0, min=0, max=1, help="The largest share that can be lost.").tag(config=True)
    slip_days = Int(0, min=0, help="Late days that cost nothing, for the term.").tag(config=True)
    resubmission = Dict(
        per_key_traits={"days": Float(min=0, max=1000), "cap": Float(min=0, max=1)},
        help="For `days` after the deadline, new work wins back up to `cap` of the lost marks.",
    ).tag(config=True)

    @validate("resubmission")
    def _has_both_keys(self, proposal: Any) -> Any:
        if proposal.value and proposal.value.keys() != {"days", "cap"}:
            raise TraitError('LatePenalty.resubmission is written like {"days": 7, "cap": 0.5}.')
        return proposal.value

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float:
        """As nbgrader asks it of a plugin."""
        days = math.ceil(max(0, total_seconds_late - 60 * self.grace_minutes) / DAY)
        return score * min(self.cap, days * self.share_per_day)


class Totals(Configurable):
    weights = Dict(
        key_trait=Unicode(),
        value_trait=Float(min=0),
        help="What each assignment is worth in the term. With none, marks are added as they are.",
    ).tag(config=True)
    drop_lowest = Int(0, min=0, help="How many of each student's lowest marks to leave out.").tag(
        config=True
    )


def stock_setting(config: Config, section: str, name: str, usual: Any, kind: Any) -> Any:
    """One of nbgrader's, as it would read it, without the seconds that it takes to import."""
    sections = [section, *_INHERITS.get(section, ())]
    places = (top.get(each) for top in (config.Autograde, config) for each in sections)
    value = next((at[name] for at in places if isinstance(at, Config) and name in at), usual)
    value = value.get_value(usual) if isinstance(value, LazyConfigValue) else value
    if not isinstance(value := [*value] if isinstance(value, tuple) else value, kind):
        raise TraitError(f"c.{section}.{name} cannot be {value!r}. Its default is {usual!r}.")
    return value


def cell_seconds(config: Config) -> float:
    timeout = stock_setting(config, "Execute", "timeout", _STOCK_TIMEOUT, int | float | None)
    return float(timeout if timeout and timeout > 0 else _NO_TIMEOUT)


def ignored_stderr(config: Config) -> str:
    """nbgrader's pattern for text on stderr that fails no test."""
    if not stock_setting(config, "IgnorePattern", "enabled", False, int):
        return ""
    try:
        return str(re.compile(stock_setting(config, "IgnorePattern", "pattern", "", str)).pattern)
    except re.error as error:
        raise TraitError(f"c.IgnorePattern.pattern is no regular expression: {error}.") from error


def editable_files(config: Config, assignment: str) -> list[str]:
    """The released files of which a student's own copy counts, by nbgrader's setting."""
    by_assignment = stock_setting(config, "Autograde", "exclude_overwriting", {}, dict)
    return [*map(str, by_assignment.get(assignment, []))]


def grading_digest(config: Config, assignment: str) -> str:
    """Of the settings that can change an automatic mark. A default that we change is not one."""
    chosen = [
        (kind.__name__, name, getattr(kind(config=config), name))
        for kind in (Mistakes, RunLimits, InputLimits)
        for name in sorted(config[kind.__name__].keys() & kind.class_trait_names(config=True))
        # A variable such as PATH may differ from one terminal to the next.
        if name != "environment"
    ]
    stock = cell_seconds(config), ignored_stderr(config), editable_files(config, assignment)
    return short_digest([chosen, stock])
