"""Opens what an instructor gives, and sorts its files into hand-ins."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp

from autograder.course.clock import now
from autograder.course.files import by_name, decoded
from autograder.course.folder import EXCHANGE_FILES, KIT, Course
from autograder.course.settings import InputLimits
from autograder.errors import BoneyardError
from autograder.intake.folders import Files, Folders, may_hold_work
from autograder.ledger.facts import Upload
from autograder.lms.system import RECEIPT, Lms, Named
from autograder.lms.who import Who
from autograder.rebuild.archives import is_archive, unpack


@dataclass
class Delivery:
    """An archive, a folder, or the loose files from one folder. It was `saved` by then, in UTC."""

    path: Path
    saved: datetime
    files: Files = field(default_factory=dict)
    is_loose: bool = False

    @property
    def holder(self) -> Path:
        """The archive or the folder that the files are in."""
        return self.path.parent if self.is_loose else self.path


def open_all(course: Course, paths: Sequence[Path], scratch: Path) -> list[Delivery]:
    sources: dict[Path, Delivery] = {}
    for path in (each.resolve() for each in paths):
        _require_outside(course, path)
        if path.is_dir():
            sources[path] = Delivery(path, now(), dict(by_name(path)))
        elif is_archive(path.name):
            into = Path(mkdtemp(dir=scratch))
            files = unpack(path, into, InputLimits(config=course.config))
            saved = datetime.fromtimestamp(path.stat().st_mtime, UTC).replace(tzinfo=None)
            sources[path] = Delivery(path, min(now(), saved), files)
        else:
            loose = sources.setdefault(path.parent / "*", Delivery(path, now(), is_loose=True))
            loose.files[path.name] = path
    return list(sources.values())


def _require_outside(course: Course, path: Path) -> None:
    if not path.exists():
        raise BoneyardError(f"There is no {path}. Check the name; nothing was taken in.")
    if course.root.is_relative_to(path) or path.is_relative_to(course.step_folder("submitted")):
        raise BoneyardError(
            f"{path} is the course's own. To grade what is in submitted/, give no path."
        )


@dataclass
class HandIn:
    """One attempt of `people`. Those with `is_addition` join the files handed in before."""

    people: tuple[Who, ...]
    files: Files
    upload: Upload = field(default_factory=Upload)
    source: str = ""
    is_addition: bool = False
    # Given with --student, and so not part of any download.
    is_by_hand: bool = False


@dataclass
class Sorted:
    """`left_out` gives the reason for each file that is nobody's."""

    hand_ins: list[HandIn]
    left_out: dict[str, str]


def by_lms(
    source: Delivery, readers: Sequence[Lms], known_ids: set[str], folders: Folders
) -> Sorted | None:
    """The hand-ins of the first reader that can name most of the work."""
    for files in _namings(source, folders):
        for lms in readers:
            named = lms.read_names(files, known_ids, partial(_text_of, files))
            rest = [name for name in files if name not in named and name not in lms.own_files]
            if named and len(named) >= sum(map(may_hold_work, rest)) and _is_consistent(named):
                return Sorted(list(_hand_ins(lms, source, files, named)), _reasons(files, rest))
    return None


def by_folders(source: Delivery, folders: Folders) -> Sorted:
    """One student's files, or else a folder, a notebook or an archive for each student."""
    for label, files in _levels(source, folders.label_of(source.holder)):
        if folders.are_one_students(label, files):
            by_student, rest = {label: files}, list[str]()
            break
    else:
        by_student, rest = folders.one_each(files)
    folders.require_ids(by_student, source.path.name)
    sent = Upload(downloaded=source.saved)
    hand_ins = [
        HandIn((Who(lms_id=student),), own, sent, source.path.name, is_addition=source.is_loose)
        for student, own in by_student.items()
    ]
    return Sorted(hand_ins, _reasons(files, rest))


def _namings(source: Delivery, folders: Folders) -> Iterator[Files]:
    """One student's folder or zip, taken out of a download, has the LMS's name itself."""
    levels = [files for _, files in _levels(source, "")]
    yield from levels
    if not source.is_loose and not folders.may_be_a_class(levels[-1]):
        yield {f"{source.holder.name}/{name}": each for name, each in levels[0].items()}


def _levels(source: Delivery, label: str) -> Iterator[tuple[str, Files]]:
    """The files, and then those inside each folder that holds them all, with its name."""
    files = {name: each for name, each in source.files.items() if not _is_clutter(name)}
    while True:
        yield label, files
        tops = {name.partition("/")[0] for name in files}
        if len(tops) != 1 or tops & {*files, ".."}:
            return
        label = tops.pop()
        files = {name.partition("/")[2]: each for name, each in files.items()}


def _is_consistent(named: Mapping[str, Named]) -> bool:
    """A number that stands beside two names is not a person's id."""
    people = {(each.who.lms_id, each.who.name) for each in named.values() if each.who.name}
    ids = [lms_id for lms_id, _ in people if lms_id]
    return len(ids) == len(set(ids))


def _is_clutter(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return any(
        part in ("__MACOSX", "__pycache__", KIT) or part[0] == "." != part[-1] for part in parts
    )


def _text_of(files: Files, name: str) -> str:
    path = files[name]
    return decoded(path.read_bytes()) if isinstance(path, Path) else ""


def _reasons(files: Files, names: list[str]) -> dict[str, str]:
    unnamed = "its name does not say whose it is"
    return {name: why if isinstance(why := files[name], str) else unnamed for name in names}


def _hand_ins(
    lms: Lms, source: Delivery, files: Files, named: Mapping[str, Named]
) -> Iterator[HandIn]:
    together: dict[tuple[object, ...], dict[str, str]] = defaultdict(dict)
    for path, said in sorted(named.items(), key=lambda pair: pair[1].order):
        own = together[said.who.lms_id or said.who.name, said.time, said.partners]
        # A time stamp among a student's own files must not pass for the exchange's.
        is_taken = said.file in own or said.file in EXCHANGE_FILES
        own[path if is_taken else said.file] = path
    newest = max(each.order for each in named.values())
    for own in together.values():
        last = named[list(own.values())[-1]]
        carrier = lms.carrier([name for name in own if name != RECEIPT] or own)
        upload = Upload(
            last.who.lms,
            prefix=named[own[carrier]].prefix,
            carrier=carrier,
            order=last.order,
            as_of=newest if lms.gives_current_attempts else last.newest,
            time=last.time,
            late=any(named[path].late for path in own.values()),
            downloaded=source.saved,
            confirmed=source.saved,
        )
        theirs = {name: files[path] for name, path in own.items()}
        yield HandIn((last.who, *last.partners), theirs, upload, source.path.name)
