"""Moves a course folder from format 1 to format 2. No other module knows anything of format 1.

Format 1 kept its records as JSON files in attempts/, and was written by releases 024311a and
0b570f2. Every step here can be done twice, and the folder's format changes last.
"""

import csv
import hashlib
import json
import math
import re
import sqlite3
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from autograder.course.assignment import Assignment, answer_key, cell_key
from autograder.course.clock import as_utc
from autograder.course.files import (
    by_name,
    decoded,
    digest_of,
    hash_of,
    hashes_of,
    short_digest,
    state_of,
    write_whole,
)
from autograder.course.folder import (
    DECKS,
    EXERCISES,
    MARKER,
    SETTINGS,
    STAMP,
    Course,
    allow_plugins_in,
    connect_settings,
    read_settings,
    settings_files,
    write_marker,
)
from autograder.course.questions import questions_of
from autograder.course.rubrics import Point, Rubric, with_lasting_ids
from autograder.errors import BoneyardError, cause_of
from autograder.ledger import facts
from autograder.ledger.copies import commit
from autograder.ledger.database import BACKUPS, Ledger, copy_database, exclusive
from autograder.ledger.facts import FORMGRADER, MIGRATION, Examined, HandedIn, Marked, Upload
from autograder.ledger.noticing import (
    UNMARKED,
    by_hand_in,
    hand_in_digest,
    notice_rubrics,
    share_mark,
)
from autograder.ledger.releases import record_release, release_on_disk, tests_in, working_cells
from autograder.ledger.results import Result, examination_of
from autograder.ledger.rows import Changes, Rows
from autograder.ledger.standing import NOTES, scores_digest
from autograder.lms import SYSTEMS
from autograder.lms.sheet import folded
from autograder.lms.who import safe_id
from tabletop.notebooks import cells_of

Json = dict[str, Any]
_LESSONS = Path(__file__).with_name("format_1_lessons.json")
# What every folder had to carry, with the comments that came with it.
_CARRIED = re.compile(
    r"""(?mx)
    ^(?:from\ autograder\.stock\.paths\ import\ allow_brackets | allow_brackets\(\)
    | c\.Mistakes\.carry_forward\ *=\ *True.*
    | c\.\w+\.(?:plugin|exporter)_class\ *=\ *["']autograder\.(?:record\.late|stock\.takeover)\..*
    | c\.GenerateFeedback\.preprocessors\ =\ \[\s*"nbgrader\.preprocessors\.GetGrades",
      \s*"autograder\.explain\.stock\.HideTests",\s*"[\w.]+CSSHTMLHeaderPreprocessor",\s*\]
    | \#\ (?:Without\ this,\ nbgrader\ finds | A\ mistake\ costs\ (?:only\ )?the\ check
      | Formgrader's\ Generate, | Without\ HideTests).*
    )\r?\n"""
)
_MOVED = re.compile(r"autograder\.(record\.late|explain\.stock|stock\.takeover)")
_SECTIONS = "Mistakes RunLimits InputLimits Autograde Execute ExecutePreprocessor IgnorePattern"
_STEP = re.compile(r"(?<=\.) (?=(?:Check|Raise|Install|Remove|Grade|Set) )")
_EXPORTS = "marks.csv marks.json feedback.zip canvas.csv moodle.csv brightspace.csv report.html"


def migrate(course: Course) -> None:
    root, backup = course.root, course.root / BACKUPS / "format-1"
    with exclusive(course):
        if (marker := Course.open(root).marker)["format"] != 1:
            return
        _copy_and_rewrite_settings(course, backup)
        gradebook, copy = Course(root).gradebook, backup / "gradebook.db"
        if isinstance(gradebook, Path) and gradebook.exists() and not copy.exists():
            with suppress(sqlite3.DatabaseError):  # The ledger says what is wrong with it.
                copy_database(gradebook, copy)
        if not (ledger := Ledger(Course(root))).record.facts:
            _Reader(ledger, backup.glob(f"*{SETTINGS}")).read_all()
        if not course.is_adopted:
            shipped = json.loads(_LESSONS.read_bytes()) | _read(root / "shipped.json", {})
            write_whole(root / "shipped.json", json.dumps(shipped).encode())
        if (root / "attempts").is_dir():
            (root / "attempts").rename(backup / "attempts")
        seed = marker.get("seed", _read(root / DECKS / "house_pig.json", {}).get("seed"))
        write_marker(root, seed, course.working_folder if course.is_adopted else None)
    print(
        f"This course folder now has format 2, and keeps its marks in one ledger. What was changed "
        f"is in {backup}, as it was.",
        file=sys.stderr,
    )


def as_if_migrated(course: Course) -> Ledger:
    """For a dry run: the facts and the rewritten settings are in memory alone."""
    own, working = _own_settings(course), course.working_folder
    allow_plugins_in(working)
    with TemporaryDirectory() as aside:
        copies = {path: Path(aside, f"{number}.py") for number, path in enumerate(own)}
        for path, copy in copies.items():
            copy.write_bytes(_rewritten(path))
        files = settings_files(working, course.root) if course.is_adopted else own
        config = vars(course)["config"] = read_settings((copies.get(f, f) for f in files), working)
    config.CourseDirectory.root = str(course.root)
    if not (ledger := Ledger(course, is_dry=True)).record.facts:
        _Reader(ledger, own).read_all()
    return ledger


def _own_settings(course: Course) -> list[Path]:
    paths = dict.fromkeys([course.settings_file, course.working_folder / SETTINGS])
    return [*filter(Path.exists, paths)]


def _rewritten(settings: Path) -> bytes:
    text = settings.read_bytes().decode("latin-1")
    return _MOVED.sub("autograder.takeover", _CARRIED.sub("", text)).encode("latin-1")


def _copy_and_rewrite_settings(course: Course, backup: Path) -> None:
    files = _own_settings(course)
    if not (backup / MARKER).exists():
        backup.mkdir(parents=True, exist_ok=True)
        for path in [*files, *course.root.glob("shipped.json"), course.root / MARKER]:
            name = path.name if path.parent == course.root else f"outer-{path.name}"
            write_whole(backup / name, path.read_bytes())
    for path in files:
        write_whole(path, _rewritten(path))
    connect_settings(course.working_folder / SETTINGS)


def _read(path: Path, default: Any) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return default
    except ValueError as error:
        raise BoneyardError(
            f"{path} is damaged ({error}), so the folder was not moved to format 2. Restore that "
            "file or delete it, and run the command again."
        ) from error


def _time(text: str | None) -> datetime | None:
    return as_utc(datetime.fromisoformat(text), "UTC") if text else None


class _Reader:
    """Adds a fact for each record, and stores them all in one transaction."""

    def __init__(self, ledger: Ledger, old_settings: Iterable[Path]) -> None:
        self._ledger, self._course, self._record = ledger, ledger.course, ledger.record
        self._carried_forward = any(b"carry_forward = True" in p.read_bytes() for p in old_settings)
        self._seed = ledger.course.marker.get("seed")
        self._attempts = ledger.course.root / "attempts"
        self._group_keys: dict[str, dict[str, str]] = {}
        ledger.author = MIGRATION

    def read_all(self) -> None:
        ledger, course = self._ledger, self._course
        with ledger.transaction() as db:
            changes = Changes(db, ledger.tables)
            names = {*course.assignments(), *(row.name for row in changes.select("assignment"))}
            tables = {name: Rows(changes, name) for name in sorted(names)}
            releases = {
                n: r for n, rows in tables.items() if (r := release_on_disk(course, n, rows))
            }
        for path in self._attempts.glob("*/ids.json"):
            ledger.add(facts.Enrolled(ids=_read(path, {}), student=path.parent.name))
        for name in tables:
            kept = {path.parent.name for path in self._attempts.glob("*/*") if path.name == name}
            for student in sorted(kept | {*course.students_with_work(name)}):
                self._read_attempts(name, student)
        results = {n: {s: self._result(n, s) for s in self._record.with_work(n)} for n in releases}
        digests = {name: self._release_digests(release) for name, release in releases.items()}
        if any(releases[n].checks and any(found.values()) for n, found in results.items()):
            self._keep_the_charging()
        accepted = {}
        for name, release in releases.items():
            is_proved = any(r and r.get("release") in digests[name] for r in results[name].values())
            self._add_release(release, is_proved)
            self._read_rubrics(name)
            for student, result in results[name].items():
                examined = result and self._add_examination(name, student, result, digests[name])
                self._read_marks(name, student, examined or None, tables[name])
                if result and result.get("accepted"):
                    accepted[name, student] = result.get("lateness_accepted", True)
            for student in results[name]:
                own = [m for ms in self._record.work(name, student).marks.values() for m in ms[-1:]]
                for partner in self._record.partners(name, student):
                    for mark in (each for each in own if not each.is_shared):
                        share_mark(ledger, mark, partner)
        # Dates and students are noticed as anyone's changes are. The last steps need them.
        commit(ledger, tables, before_storing=lambda: self._finish(accepted))

    def _keep_the_charging(self) -> None:
        """Carrying a mistake forward is now the default, and must not change this term's marks."""
        if not self._carried_forward and "carry_forward" not in self._course.config.Mistakes:
            self._course.config.Mistakes.carry_forward = False
            if self._ledger.is_dry:
                return
            with self._course.settings_file.open("a", encoding="utf-8") as file:
                file.write(
                    "\n# As this course has been marked so far. Take it out between terms.\n"
                )
                file.write("c.Mistakes.carry_forward = False\n")

    def _read_attempts(self, name: str, student: str) -> None:
        ledger, kept = self._ledger, self._attempts / student / name
        history, submitted = (
            _read(kept / "attempts.json", {}),
            self._course.submitted(student, name),
        )
        listed = _with_folders(history, kept, submitted)
        current = next((each for each in reversed(listed) if not each.get("set_aside")), {})
        about: Json = {"assignment": name, "student": student}
        if group := current.get("group", ""):
            known_as = (current.get(key, "") for key in ("lms", "lms_id", "name"))
            ledger.add(facts.Grouped(self._group_key(name, group), *known_as, **about))
        last = in_play = None
        for each in (each for each in listed if each["path"].is_dir()):
            work, files = self._record.work(name, student), by_name(each["path"])
            upload = _upload(each, files.pop(STAMP, None))
            hashes = ledger.store.add_all(files)
            fact = HandedIn(hashes, hand_in_digest(hashes), upload, "format 1", **about)
            fact.refused = each.get("refused", [])
            fact.group = work.group if each.get("group") == group else ""
            # The first release did not say which were repairs, and dropped their ids and times.
            if last and each.get("is_repair", last.upload.lms and not upload.lms):
                fact.mends = last.number
                if not upload.lms and (known := work.upload(last)).lms:
                    received = upload.received or known.received
                    fact.upload = msgspec.structs.replace(known, received=received)
            last = ledger.add(fact)
            if fact.mends and each is current:
                ledger.add(facts.Updated(fact.number, fact.upload, **about))
            if each.get("digest") and each["digest"] == history.get("delivered"):
                ledger.add(facts.Chosen(fact.number, by_download=True, **about))
            if not each.get("set_aside"):
                in_play = fact
            elif in_play:
                ledger.add(facts.Chosen(in_play.number, **about))
        if submitted.is_dir():
            shown, found = ledger.shown_for(name, student), hashes_of(by_name(submitted))
            shown.folders["submitted"] = state_of(submitted), digest_of(found)
            shown.stamp = found.get(STAMP, "")
        elif last and not current["path"].is_dir():
            ledger.add(facts.Withdrawn(**about))

    def _group_key(self, name: str, old: str) -> str:
        """A group that an LMS named is known by that name, which its files' names still hold."""
        if name not in self._group_keys:
            keys = self._group_keys[name] = {}
            for path in (
                p for p in self._attempts.glob("*/*/attempts.json") if p.parent.name == name
            ):
                for each in (
                    a for a in _read(path, {})["attempts"] if a.get("group") and a["prefix"]
                ):
                    file = each["prefix"] + ("/x" if each["lms"] == "moodle" else "x")
                    for named in SYSTEMS[each["lms"]].read_names([file], (), lambda _: "").values():
                        label = folded(named.who.name)
                        keys[short_digest((each["lms"], label))] = short_digest(label)
        return self._group_keys[name].get(old, old)

    def _result(self, name: str, student: str) -> Json:
        first_releases = self._course.autograded(student, name) / "boneyard.json"
        for path in (self._attempts / student / name / "result.json", first_releases):
            with suppress(BoneyardError):
                if found := _read(path, {}):
                    return dict(found)
        return {}

    def _release_digests(self, release: Assignment) -> set[str]:
        """What a result of 0b570f2 has if it is current, with `exporter_class` and without."""
        course, digests = self._course, set()
        lessons = [(lesson.name, working_cells(lesson)) for lesson in release.lessons]
        files = {n: hashlib.sha256(content).hexdigest() for n, content in release.files.items()}
        own = {f"{EXERCISES}/{n}": p for n, p in by_name(course.root / EXERCISES).items()}
        is_used = any(
            f"{EXERCISES}/{check.partition('-')[0]}.py" in own for check in release.checks
        )
        own = {n: p for n, p in own.items() if is_used and p.suffix != ".pyc"}
        for exporter in ({}, {"exporter_class": "autograder.stock.takeover.Notebooks"}):
            sections = {name: dict(course.config[name]) for name in _SECTIONS.split()}
            sections["Mistakes"] |= {"carry_forward": True} if self._carried_forward else {}
            if sections["Autograde"].get("exporter_class") == "autograder.takeover.Notebooks":
                del sections["Autograde"]["exporter_class"]
            sections["Autograde"] = exporter | sections["Autograde"]
            given = {name: sorted(values.items()) for name, values in sections.items() if values}
            text = ascii([lessons, files, given, self._seed, digest_of(hashes_of(own))])
            digests.add(hashlib.sha256(text.encode()).hexdigest()[:16])
        return digests

    def _add_release(self, release: Assignment, is_proved: bool) -> None:
        """An exercise that was edited after its release is left out, and needs another."""
        handout = self._course.handout(release.name)
        made = handout.stat().st_mtime if handout.exists() else math.inf
        private = {
            name: path
            for name, path in release.private.items()
            if is_proved or not name.startswith(EXERCISES) or path.stat().st_mtime <= made
        }
        release = replace(release, private=private, handout=handout if handout.exists() else None)
        record_release(self._ledger, release)
        folder = self._course.release(release.name)
        state = state_of(folder), digest_of(hashes_of(release.released))
        self._ledger.shown_for(release.name).folders["release"] = state

    def _notes(self, name: str, student: str) -> Json:
        return dict(_read(self._attempts / student / name / "marking.json", {}))

    def _read_rubrics(self, name: str) -> None:
        """Those that ticks were given on, oldest first, and then the one in the source."""
        givens = [
            (given["when"], question, given)
            for student in self._record.with_work(name)
            for question, texts in self._notes(name, student).get("answers", {}).items()
            for note in texts.values()
            if (given := note.get("given")) and given.get("rubric")
        ]
        for _, question, given in sorted(givens, key=lambda each: each[0]):
            versions = self._record.rubrics[name].get(question, [])
            if (rubric := _rubric_of(given)) not in versions:
                points = with_lasting_ids(rubric, versions, {}).points
                self._ledger.add(facts.RubricEdited(question, points, assignment=name))
        notice_rubrics(self._ledger, name)

    def _add_examination(self, name: str, student: str, old: Json, digests: set[str]) -> Examined:
        ledger, release = self._ledger, self._ledger.release(name)
        attention = [_STEP.sub("\n", each, count=1) for each in old.get("attention", [])]
        result = msgspec.convert(old | {"notes": old["repairs"], "attention": attention}, Result)
        folder = self._course.autograded(student, name)
        paths = {each.name: folder / f"{each.name}.ipynb" for each in release.lessons}
        paths = {lesson: path for lesson, path in paths.items() if path.is_file()}
        sizes = {lesson: path.stat().st_size for lesson, path in paths.items()}
        is_intact = old.get("sizes", {}).items() <= sizes.items()
        attempt, builds_on = self._record.work(name, student).current, old.get("builds_on", [])
        assert attempt
        drawn_on = self._record.drawn_on(attempt, builds_on).values()
        earlier = short_digest([each.digest for attempts in drawn_on for each in attempts][1:])
        has_our_tests = all(
            each.name in paths and tests_in(cells_of(paths[each.name])) == tests_in(each.cells)
            for each in release.lessons
        )
        # The first release stored neither `earlier` nor `release`.
        is_same_release = has_our_tests and not self._carried_forward
        is_current = (
            (old["release"] in digests if old.get("release") else is_same_release)
            and (old["hand_in"], old.get("earlier") or earlier) == (attempt.digest, earlier)
            and (is_intact or not paths)
        )
        examined = examination_of(
            ledger.store, release, result, old["hand_in"], _texts(release, old)
        )
        examined.notebooks = ledger.store.add_all(paths) if is_intact else {}
        examined.student, examined.engine, examined.builds_on = student, MIGRATION, builds_on
        if is_current:
            examined.work = self._record.work_digest(attempt, builds_on)
            examined.settings = ledger.rules(name).grading
        ledger.shown_for(name, student).examined = ledger.add(examined).number
        return examined

    def _read_marks(self, name: str, student: str, examined: Examined | None, rows: Rows) -> None:
        """Those that were set aside, and then those in the gradebook, if their text is known."""
        ledger, release = self._ledger, self._ledger.release(name)
        notes, texts = self._notes(name, student), examined.texts if examined else {}
        about: Json = {"assignment": name, "student": student}
        result = self._result(name, student)

        def note_on(key: str, text: str) -> Json:
            """Notes were filed under an answer's words, and a task has none."""
            lesson, _, cell = key.rpartition("/")
            words = result.get("answers", {}).get(lesson, {}).get(cell, "").split()
            filed_under = short_digest(words) if text == texts.get(key) or not words else text[:16]
            return dict(notes.get("answers", {}).get(key, {}).get(filed_under, {}))

        def add(key: str, text: str, out_of: float | None, *said: Any, also: str = "") -> None:
            mark = Marked(
                key, (text, also) if also else (text,), out_of, author=FORMGRADER, **about
            )
            mark.score, mark.extra_credit, mark.comment = said
            given = note_on(key, text).get("given")
            if given and given["score"] == mark.score:
                mark.author, mark.at = given["marker"], _time(given["when"]) or mark.at
                if given.get("ticked") is not None:
                    versions = self._record.rubrics[name][key]
                    mark.rubric = versions.index(_rubric_of(given))
                    points = versions[mark.rubric].points
                    mark.ticked = tuple(each.id for each in points if each.words in given["ticked"])
            ledger.add(mark)

        aside = _read(self._attempts / student / name / "set_aside.json", [])
        places = [(cell_key(each["lesson"], each["cell"]), each) for each in aside]
        places = [
            (key, each | {"given_on": each["given_on"] or texts.get(key, "")})
            for key, each in places
        ]
        comments = {(key, e["given_on"]): e["comment"] for key, e in places if e.get("comment")}
        for key, each in sorted(places, key=lambda place: place[1].get("out_of") is not None):
            comment = comments.get((key, text := each["given_on"]), "")
            add(
                key,
                text,
                each.get("out_of"),
                each.get("score"),
                each.get("extra_credit") or 0,
                comment,
            )
        if examined and examined.notebooks:
            for key, cell in release.cells.items():
                note = getattr(rows.comments[student].get(key), "auto_comment", "") or ""
                if note.startswith(NOTES) and not aside:
                    add(key, "", cell.points, None, 0, note)  # All that the first release kept.
                if (said := by_hand_in(rows, student, key)) != UNMARKED:
                    add(key, texts[key], cell.points, *said, also=examined.hand_in)
                    ledger.shown_for(name, student).cells[key] = said
        for question in questions_of(self._course, release):
            key, versions = question.key, self._record.rubrics[name].get(question.key, [Rubric()])
            text = texts.get(key, "")
            if flagged_by := note_on(key, text).get("flagged_by"):
                ledger.add(facts.Flagged(key, text, True, author=flagged_by, **about))
            worth = short_digest(question.out_of)[:4] + short_digest(question.rubric.words)[:4]
            for fingerprint, marker in notes.get("dealt", {}).get(key, {}).items():
                row_key, letters = f"k{fingerprint}{worth}", (*versions[-1].ids,)
                ledger.add(
                    facts.Dealt(
                        key, fingerprint, row_key, marker, question.out_of, letters, **about
                    )
                )

    def _finish(self, accepted: dict[tuple[str, str], bool]) -> None:
        """What was accepted and what was exported, which need the standings."""
        ledger = self._ledger
        for (name, student), with_lateness in accepted.items():
            (it,) = ledger.standings(name, [student])
            examined = self._record.work(name, student).examined[0]
            causes = [
                *(it.attempt.refused if it.attempt else ()),
                *map(cause_of, examined.attention),
            ]
            causes += [cause_of(it.timing.doubt)] * with_lateness
            fact = facts.Accepted(examined.hand_in, causes, scores_digest(examined))
            ledger.add(msgspec.structs.replace(fact, assignment=name, student=student))
        everyone, files = self._record.students(), {"totals.csv"}
        for name in self._record.releases:
            for student, (total, out_of) in self._exported(name).items():
                if student in everyone:
                    ledger.add(facts.Exported(total, out_of, assignment=name, student=student))
            files |= {f"{name}-{kind}" for kind in _EXPORTS.split()}
        for path in by_name(exports := self._course.exported("")).values():
            owner = [path.stem] if path.parent.name == "students" else []
            is_for_marking = "-marking-" in path.name and path.parent == exports
            if path.name in files or owner or is_for_marking:
                place = path.relative_to(self._course.root).as_posix()
                ledger.add(facts.Wrote(place, hash_of(path), owner or everyone, is_for_marking))

    def _exported(self, name: str) -> dict[str, tuple[float, float]]:
        """The first release kept no record but the sheet itself, and the feedback zip."""
        found = {}
        if self._course.exported(f"{name}-feedback.zip").exists():
            for it in self._ledger.standings(name):
                if it.total is not None and not self._result(name, it.student).get("release"):
                    found[it.student] = round(it.total, 2), it.possible
        sheet = self._course.exported(f"{name}-marks.csv")
        with suppress(OSError, ValueError, KeyError, TypeError, csv.Error):
            for row in csv.DictReader(sheet.read_text(encoding="utf-8-sig").splitlines()):
                if row["total"]:
                    found[safe_id(row["student"])] = float(row["total"]), float(row["out_of"])
        for student in self._record.with_work(name):
            if stored := _read(self._attempts / student / name / "exported.json", None):
                found[student] = stored[0], stored[1]
        return found


def _with_folders(history: Json, kept: Path, submitted: Path) -> list[Json]:
    """Each attempt, oldest first, with the `path` of its files."""
    listed: list[Json] = history.get("attempts", [])
    named = {kept / each["folder"] for each in listed if each.get("folder")}
    spare = [path for path in kept.glob("[0-9]*-*") if path.is_dir() and path not in named]
    spare.sort(key=lambda path: (path.name.index("-"), path.name))
    # The first release did not say which folder was whose.
    unnamed = [each for each in listed[:-1] if not each.get("folder")]
    for each in unnamed:
        same = [path for path in spare if _attempt_digest(path, each) == each["digest"]]
        each["folder"] = spare.pop(spare.index(same[0])).name if same else ""
    for each in reversed(unnamed):
        each["folder"] = each["folder"] or (spare.pop().name if spare else "lost")
    for each in listed:
        is_placed = each.get("folder", "") in ("", history.get("placed"))
        folder = kept / (each.get("folder") or "placed")
        each["path"] = submitted if is_placed and not folder.is_dir() else folder
    return [{"path": path} for path in spare] + (listed or [{"path": submitted}])


def _attempt_digest(folder: Path, attempt: Json) -> str:
    text = f"{digest_of(hashes_of(by_name(folder)))} {attempt['order']} {attempt['refused']}"
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:16]


def _upload(old: Json, stamp_file: Path | None) -> Upload:
    kept = {key: old[key] for key in ("lms", "lms_id", "name", "prefix", "carrier") if key in old}
    stamp = decoded(stamp_file.read_bytes()) if stamp_file else ""
    # The exchange may have put newer work in the attempt's place.
    ours = _time(old.get("stamped"))
    is_newer = ours and stamp and not stamp.startswith(f"{ours:%Y-%m-%d %H:%M:%S}")
    if stamp and (is_newer or not (old.get("received") or old.get("local_time"))):
        return Upload(**kept, order=old.get("order", 0), time=stamp, is_stamp=True)
    downloaded = _time(old.get("downloaded"))
    return Upload(
        **kept,
        order=old.get("order", 0),
        time=old.get("local_time") or "",
        late=old.get("late", False),
        received=_time(old.get("received")),
        downloaded=downloaded,
        confirmed=downloaded,
        replaced_at=old.get("replaced_at") or "",
    )


def _rubric_of(given: Json) -> Rubric:
    return Rubric(tuple(Point(each["words"], each["worth"]) for each in given["rubric"]))


def _texts(release: Assignment, result: Json) -> dict[str, str]:
    """Each answer's key, by its cell's."""
    texts = {}
    for lesson in release.lessons:
        pictures = result.get("pictures", {}).get(lesson.name, {})
        for name, text in result["answers"].get(lesson.name, {}).items():
            if name in lesson.place_of:
                cell = {
                    "cell_type": lesson.cells[lesson.place_of[name]]["cell_type"],
                    "source": text,
                }
                texts[cell_key(lesson.name, name)] = answer_key(cell) + pictures.get(name, "")
    return texts
