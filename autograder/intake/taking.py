"""Takes in what an instructor was given. Nothing that was handed in before is ever deleted."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from nbgrader.api import Gradebook

from autograder.errors import BoneyardError
from autograder.files import digest_of, files_under
from autograder.folder.assignment import Assignment
from autograder.folder.attempts import Attempt, History, hand_in_digest
from autograder.folder.course import Course
from autograder.intake.people import People
from autograder.intake.sorting import Bundle, Files, sort_out
from autograder.rebuild.archives import InputLimits, unpack


@dataclass
class Arrival:
    """What came from one student. `files` are those of the attempt that counts."""

    student: str
    history: History
    files: list[str]
    is_new: bool
    on_roster: bool
    by_name: bool


@dataclass
class Intake:
    arrivals: list[Arrival] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def take_in(
    course: Course, assignment: Assignment, book: Gradebook, paths: Sequence[Path], owner: str = ""
) -> Intake:
    """With an `owner`, everything is that student's. Nothing changes unless every path opens."""
    intake = Intake()
    people = People(course, book, assignment.name)
    with TemporaryDirectory(dir=course.root, prefix=".intake-") as scratch:
        bundles: list[Bundle] = []
        for path, files in _opened(course, paths, Path(scratch)):
            if owner:
                found, strays = [Bundle(Attempt("", lms_id=owner), files)], list[str]()
            else:
                named_after = path if path.is_dir() else path.parent
                found, strays = sort_out(files, named_after.name, assignment, people.known_ids)
            if not found:
                raise BoneyardError(
                    f"No hand-in was found in {path}. Give an LMS's download, a folder with one "
                    "folder for each student, or one student's files with --student."
                )
            for bundle in found:
                bundle.is_addition = _is_file(path) and not bundle.attempt.lms
            bundles += found
            reasons = {name: files.get(name) for name in strays}
            intake.left_out += [
                f"{name}: {why if isinstance(why, str) else 'its name says nothing of whose it is'}"
                for name, why in reasons.items()
            ]
        students = people.identify([bundle.attempt for bundle in bundles])
        fresh = dict.fromkeys(students, False)
        for student, bundle in sorted(
            zip(students, bundles, strict=True), key=lambda pair: pair[1].attempt.order
        ):
            fresh[student] |= _store(course, assignment.name, student, bundle, Path(scratch))
    for student in sorted(fresh):
        folder = course.submitted(student, assignment.name)
        intake.arrivals.append(
            Arrival(
                student,
                History.read(course.attempts(student, assignment.name)),
                [path.relative_to(folder).as_posix() for path in files_under(folder)],
                fresh[student],
                student in people.roster or not people.roster,
                student in people.by_name,
            )
        )
    return intake


def _is_loose(path: Path) -> bool:
    return path.suffix.lower() != ".zip"


def _opened(course: Course, paths: Sequence[Path], scratch: Path) -> list[tuple[Path, Files]]:
    """Each path's files. Loose files from one folder are taken together."""
    opened: dict[Path, tuple[Path, Files]] = {}
    for path in (each.resolve() for each in paths):
        if not path.exists():
            raise BoneyardError(f"There is no {path}. Check the name; nothing was taken in.")
        if course.root.is_relative_to(path) or path.is_relative_to(course.root / "submitted"):
            raise BoneyardError(
                f"{path} is the course's own. To grade what is in submitted/, give no path."
            )
        files = opened.setdefault(path.parent / "*" if _is_file(path) else path, (path, {}))[1]
        if path.is_dir():
            files |= {each.relative_to(path).as_posix(): each for each in files_under(path)}
        elif _is_loose(path):
            files[path.name] = path
        else:
            into = Path(mkdtemp(dir=scratch))
            unpacked = unpack(path, into, InputLimits(config=course.config))
            files |= {each.relative_to(into).as_posix(): each for each in unpacked.files}
            files |= unpacked.refused
    return list(opened.values())


def _is_file(path: Path) -> bool:
    return path.is_file() and _is_loose(path)


def _store(course: Course, assignment: str, student: str, bundle: Bundle, scratch: Path) -> bool:
    """Keep one attempt, and say whether it is new."""
    attempt, kept = bundle.attempt, course.attempts(student, assignment)
    current = course.submitted(student, assignment)
    files = {name: each for name, each in bundle.files.items() if isinstance(each, Path)}
    attempt.refused = [
        f"{name} was not taken in: {why}."
        for name, why in bundle.files.items()
        if isinstance(why, str) and name.lower().endswith((".ipynb", ".py", ".zip"))
    ]
    facts = f"{digest_of(files)} {attempt.order} {attempt.refused}"
    attempt.digest = hashlib.sha256(facts.encode("utf-8", "replace")).hexdigest()[:16]
    history = History.read(kept)
    seen = next((each for each in history.attempts if each.digest == attempt.digest), None)
    if seen and (current.exists() or seen is not history.current):
        # Canvas stops saying LATE once the student is given longer there.
        if seen.late != attempt.late:
            seen.late = attempt.late
            history.write(kept)
        return False
    staged = Path(mkdtemp(dir=scratch), "files")
    staged.mkdir()
    if bundle.is_addition and current.exists():
        shutil.copytree(current, staged, dirs_exist_ok=True, symlinks=True)
    for name, path in files.items():
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).unlink(missing_ok=True)
        shutil.copyfile(path, staged / name)
    latest = history.current
    if latest and latest.lms == attempt.lms and attempt.order < latest.order:
        _keep(staged, kept)
        history.attempts.insert(-1, attempt)
    else:
        if current.exists():
            _keep(current, kept)
        current.parent.mkdir(parents=True, exist_ok=True)
        staged.rename(current)
        history.attempts += [] if seen else [attempt]
    history.write(kept)
    return True


def _keep(folder: Path, kept: Path) -> None:
    kept.mkdir(parents=True, exist_ok=True)
    folder.rename(kept / f"{len(list(kept.glob('*-*'))) + 1}-{hand_in_digest(folder)[:8]}")
