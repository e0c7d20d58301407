"""Sorts the files of one download or folder into hand-ins."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from autograder.folder.attempts import Attempt
from autograder.folder.course import EXCHANGE_FILES, KIT
from autograder.intake.folders import Folders, may_hold_work
from autograder.intake.opening import Delivery, Files
from autograder.lms import RECEIPT, Lms, Named
from autograder.rebuild.documents import decoded
from autograder.sheets.who import Who


@dataclass
class HandIn:
    """One attempt of `people`. Those with `is_addition` join the files handed in before."""

    people: tuple[Who, ...]
    files: Files
    attempt: Attempt = field(default_factory=lambda: Attempt(""))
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
    hand_ins = [
        HandIn((Who(lms_id=student),), own, is_addition=source.is_loose)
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
        own = together[said.who.lms_id or said.who.name, said.local_time, said.partners]
        # A time stamp among a student's own files must not pass for the exchange's.
        is_taken = said.file in own or said.file in EXCHANGE_FILES
        own[path if is_taken else said.file] = path
    for own in together.values():
        last = named[list(own.values())[-1]]
        carrier = lms.carrier([name for name in own if name != RECEIPT] or own)
        attempt = Attempt(
            "",
            last.who.lms,
            prefix=named[own[carrier]].prefix,
            carrier=carrier,
            order=last.order,
            late=any(named[path].late for path in own.values()),
            local_time=last.local_time,
            downloaded=source.saved,
        )
        yield HandIn((last.who, *last.partners), {n: files[p] for n, p in own.items()}, attempt)
