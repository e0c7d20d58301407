"""nbgrader's own settings: each that bears on marks or files is honoured, or refused by name."""

import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import chdir, suppress
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from traitlets.config import Config

from autograder.course import settings
from autograder.course.folder import Course
from autograder.course.settings import stock_setting
from autograder.errors import BoneyardError, with_step

# Of a student, a score, the seconds late and the notebook.
LatePlugin = Callable[[str, float, float, str], float]

_OURS = (settings.RunLimits, settings.InputLimits, settings.Mistakes, settings.CourseClock)
_HOOKS = ("pre_convert_hook", "post_convert_hook")
_EVENTS = ["cell_start", "cell_execute", "cell_complete", "cell_error", "notebook_start"]
_EVENTS += ["notebook_complete", "notebook_error"]
# Each may have only nbgrader's own value.
_FIXED: dict[str, dict[str, object]] = {
    "Execute": dict.fromkeys(["timeout_func", *(f"on_{event}" for event in _EVENTS)])
    | {"skip_cells_with_tag": "skip-execution", "enabled": True},
    "Autograde": dict.fromkeys(_HOOKS) | {"create_student": True},
    "GenerateAssignment": dict.fromkeys(_HOOKS),
    "GenerateFeedback": dict.fromkeys(_HOOKS),
    "CourseDirectory": {"notebook_id": "*"},
    "OverwriteCells": {"enabled": True},
    "SaveAutoGrades": {"enabled": True},
    "AssignLatePenalties": {"enabled": True},
}
# Boneyard does the work of nbgrader's own steps. It cannot add another, or leave out one of these.
_STEPS = {
    ("Autograde", "sanitize_preprocessors"): ["OverwriteCells"],
    ("Autograde", "autograde_preprocessors"): ["Execute", "SaveAutoGrades", "AssignLatePenalties"],
    ("GenerateFeedback", "preprocessors"): [],
}
_STOCK_STEP = re.compile(r"(nbgrader|nbconvert)\.preprocessors\.|autograder\.takeover\.")


def require_usable(course: Course) -> None:
    config = course.config
    faults = [*_misspelt(config)]
    faults += [f"Boneyard cannot honour {each}. Take it out." for each in _unhonoured(config)]
    if faults:
        raise BoneyardError(f"Put this right in {course.settings_file}:\n  " + "\n  ".join(faults))
    # These raise if a value is of the wrong kind.
    settings.grading_digest(config, "")
    excluded(config, "")
    for converter in ("GenerateAssignment", "Autograde", "GenerateFeedback"):
        _mode(config, converter)


def _misspelt(config: Config) -> Iterator[str]:
    for kind in (*_OURS, settings.LatePenalty, settings.Totals):
        known = kind.class_trait_names(config=True)
        for name in sorted(config[kind.__name__].keys() - known):
            meant = " or ".join(get_close_matches(name, known, 2) or known)
            yield f"There is no setting c.{kind.__name__}.{name}. Did you mean {meant}?"


def _unhonoured(config: Config) -> Iterator[str]:
    for section, fixed in _FIXED.items():
        for name, usual in fixed.items():
            if stock_setting(config, section, name, usual, object) != usual:
                yield f"c.{section}.{name}"
    for (section, name), needed in _STEPS.items():
        usual = [f"nbgrader.preprocessors.{each}" for each in needed]
        steps = [*map(_dotted, stock_setting(config, section, name, usual, list))]
        if others := [step for step in steps if not _STOCK_STEP.match(step)]:
            yield f"{others[0]} in c.{section}.{name}"
        elif lacking := sorted({*needed} - {step.rpartition(".")[2] for step in steps}):
            yield f"c.{section}.{name} without {lacking[0]}"


def _dotted(step: Any) -> str:
    kind = step if hasattr(step, "__qualname__") else type(step)
    return step if isinstance(step, str) else f"{kind.__module__}.{kind.__qualname__}"


def excluded(config: Config, student: str) -> bool:
    """Would `nbgrader autograde` pass over this student?"""
    listed = stock_setting(config, "CourseDirectory", "student_id_exclude", "", str).split(",")
    wanted = stock_setting(config, "CourseDirectory", "student_id", "*", str).strip()
    return student in map(str.strip, listed) or not fnmatchcase(student, wanted)


def set_permissions(course: Course, assignment: str, students: list[str]) -> None:
    """On the copies that nbgrader would have written, if the settings ask for any."""
    is_shared = stock_setting(course.config, "CourseDirectory", "groupshared", False, bool)
    folders = {
        "GenerateAssignment": [course.release(assignment)],
        "Autograde": (course.autograded(student, assignment) for student in students),
        "GenerateFeedback": (course.feedback(student, assignment) for student in students),
    }
    for converter, written in folders.items():
        mode = _mode(course.config, converter) or 0o664 * is_shared
        for path in (p for each in written for p in (each, *each.rglob("*"))) if mode else ():
            if path.is_file():
                _change_mode(path, mode)
            elif is_shared and path.is_dir():
                _change_mode(path, stat.S_IMODE(path.stat().st_mode) | 0o2770)
    # SQLite makes its file for one writer, whatever the umask.
    if is_shared and isinstance(course.gradebook, Path):
        _change_mode(course.gradebook, stat.S_IMODE(course.gradebook.stat().st_mode) | 0o060)


def _mode(config: Config, converter: str) -> int:
    digits = str(stock_setting(config, converter, "permissions", 0, int))
    if not re.fullmatch("[0-7]{1,4}", digits):
        raise BoneyardError(f"c.{converter}.permissions is wrong. Write it like 644.")
    return int(digits, 8)


def _change_mode(path: Path, mode: int) -> None:
    # Only its owner may, and that could be another instructor.
    with suppress(PermissionError):
        if not path.is_symlink() and stat.S_IMODE(path.stat().st_mode) != mode:
            path.chmod(mode)


def late_plugin(course: Course, assignment: str) -> LatePlugin:
    """The course's own, with the parent and working folder that nbgrader would give it."""
    from nbgrader.api import Gradebook
    from nbgrader.preprocessors import AssignLatePenalties

    parent: Any = AssignLatePenalties(config=course.config)
    url = f"sqlite:///{at}" if isinstance(at := course.gradebook, os.PathLike) else at
    parent.assignment_id, parent.db_url, name = assignment, url, parent.plugin_class.__name__

    @cache
    def penalty(student: str, score: float, seconds_late: float, notebook: str) -> float:
        parent.student_id, parent.notebook_id = student, notebook
        try:
            with chdir(course.root), Gradebook(url) as parent.gradebook:
                plugin = parent.plugin_class(parent=parent)
                return float(plugin.late_submission_penalty(student, score, seconds_late) or 0)
        except Exception as error:
            step = f"Put {name} right, in c.AssignLatePenalties.plugin_class: it raised {error!r}."
            raise BoneyardError(with_step("The course's late rule failed.", step)) from error

    return penalty
