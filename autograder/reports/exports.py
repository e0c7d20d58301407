"""`boneyard export` and `totals`. The ledger hears of a file only once it is written."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from autograder.course.files import hash_of, write_asked_for, zipped
from autograder.intake.lms_sheets import MatchedSheet, as_known_to, unshown_extensions
from autograder.intake.register import Register
from autograder.ledger.database import Ledger
from autograder.ledger.facts import Exported, Wrote
from autograder.ledger.standing import Standing
from autograder.ledger.totals import Term, add_up
from autograder.lms import SYSTEMS, WITH_SHEETS
from autograder.lms.who import Who, written_id
from autograder.reports.feedback import FeedbackPages, bring_up_to_date
from autograder.reports.sheets import Filled, fill, marks_csv, marks_json, totals_csv


@dataclass(frozen=True)
class ExportOptions:
    """`to` is csv or an LMS. With no `sheet`, `column` and `out_of` shape a new one."""

    to: str = "csv"
    sheet: MatchedSheet | None = None
    output: Path | None = None
    column: str = ""
    out_of: float | None = None


class ChangedMark(NamedTuple):
    """Ready to show. `now` is a mark, or the status of a student who no longer has one."""

    student: str
    name: str
    was: str
    now: str


@dataclass(frozen=True)
class HandedBack:
    """`changes` are the marks that differ from those of the export before."""

    marks: Path
    feedback: Path
    filled: Filled
    changes: list[ChangedMark]
    advice: list[str]


def hand_back(ledger: Ledger, name: str, asked: ExportOptions) -> HandedBack:
    course, everyone = ledger.course, bring_up_to_date(ledger, name)
    output = asked.output or course.exported(f"{name}-{asked.to.replace('csv', 'marks')}.csv")
    feedback, register = course.exported(f"{name}-feedback.zip"), Register(ledger.record, name)
    changes, filled = (
        changed_since_export(ledger, name, everyone),
        _sheet(ledger, name, everyone, asked, register),
    )
    rows = asked.sheet.rows.items() if asked.sheet else ()
    in_sheet = {student: asked.sheet.marks.people[key] for student, key in rows if asked.sheet}
    pages = _feedback_zip(ledger, name, everyone, register, in_sheet)
    # The marks go last, so that they are never out without the ledger knowing.
    write_export(ledger, feedback, pages, [each.student for each in everyone if each.attempt])
    write_asked_for(output, filled.content)
    note_written(ledger, output, [each.student for each in everyone])
    for each in [*filled.written, *(each for each in everyone if each.status == "excused")]:
        was = ledger.record.work(name, each.student).exported
        total, out_of = each.total and round(each.total, 2), round(each.possible, 2)
        if not was or (was.total, was.out_of, was.file) != (total, out_of, output.name):
            ledger.add(Exported(total, out_of, output.name, assignment=name, student=each.student))
    ledger.save()
    advice = []
    if lms := WITH_SHEETS.get(asked.to):
        advice = [lms.steps, lms.on_late_marks if any(e.lateness for e in filled.written) else ""]
    rules = ledger.rules(name)
    if count := sum(not e.timing.is_known and rules.charges(e.student) for e in filled.written):
        advice.append(
            f"No time is known for {count} of the hand-ins, so they have no late penalty. "
            "See `boneyard received`."
        )
    if asked.sheet and (kept := ", ".join(unshown_extensions(ledger, name, asked.sheet))):
        advice.append(
            f"An extension that another sheet gave still counts for {kept}. "
            "If this sheet is the newer, change it with `boneyard extend`."
        )
    return HandedBack(output, feedback, filled, changes, [*filter(None, advice)])


def export_json(ledger: Ledger, name: str, output: Path | None) -> tuple[int, Path]:
    everyone, output = (
        bring_up_to_date(ledger, name),
        output or ledger.course.exported(f"{name}-marks.json"),
    )
    write_export(ledger, output, marks_json(ledger, name, everyone), [e.student for e in everyone])
    return len(everyone), output


def export_totals(ledger: Ledger, output: Path | None, missing_as_zero: bool) -> tuple[Term, Path]:
    term, output = add_up(ledger, missing_as_zero), output or ledger.course.exported("totals.csv")
    write_export(ledger, output, totals_csv(ledger, term), [e.student for e in term.totals])
    return term, output


def changed_since_export(
    ledger: Ledger, name: str, everyone: Iterable[Standing]
) -> list[ChangedMark]:
    """A student whose mark was left blank keeps their last one, as they do in the LMS."""
    changes = []
    for each in everyone:
        if exported := ledger.record.work(name, each.student).exported:
            was, now = (
                _in_words(exported.total, exported.out_of),
                _in_words(each.total, each.possible),
            )
            if was != now:
                changes.append(
                    ChangedMark(
                        written_id(each.student), each.name, was or "excused", now or each.status
                    )
                )
    return changes


def write_export(ledger: Ledger, path: Path, content: bytes, students: Sequence[str]) -> None:
    write_asked_for(path, content)
    note_written(ledger, path, students)
    ledger.save()


def note_written(
    ledger: Ledger, path: Path, students: Sequence[str], is_for_marking: bool = False
) -> None:
    """So that `student remove` knows which files are ours, and who is in them."""
    path, root = path.resolve(), ledger.course.root
    place = (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
    was, fact = (
        ledger.record.written.get(place),
        Wrote(place, hash_of(path), [*students], is_for_marking),
    )
    if not was or (was.hash, was.students) != (fact.hash, fact.students):
        ledger.add(fact)


def _in_words(total: float | None, out_of: float) -> str:
    return "" if total is None else f"{round(total, 2):g} / {round(out_of, 2):g}"


def _sheet(
    ledger: Ledger,
    name: str,
    everyone: Sequence[Standing],
    asked: ExportOptions,
    register: Register,
) -> Filled:
    if asked.to == "csv":
        return marks_csv(ledger, name, everyone)
    lms = WITH_SHEETS[asked.to]
    if asked.sheet:
        no_row = f"has no row of their own in {asked.sheet.marks.sheet.name}"
        return fill(asked.sheet, everyone, no_row, lms.excused)
    present = [each for each in everyone if each.status != "missing"]
    people = {e.student: as_known_to(register, asked.to, e.student, e.name) for e in present}
    marks = lms.new_sheet(
        asked.column or name, people, asked.out_of or ledger.release(name).possible
    )
    no_id = f"{asked.to.title()}'s id for them is not certain; give its own sheet with --sheet"
    filled = fill(
        MatchedSheet(marks, {each: each for each in marks.rows}), everyone, no_id, lms.excused
    )
    filled.left += [(written_id(e.student), e.status) for e in everyone if e.status == "missing"]
    return filled


def _feedback_zip(
    ledger: Ledger,
    name: str,
    everyone: Sequence[Standing],
    register: Register,
    in_sheet: Mapping[str, Who],
) -> bytes:
    """Each page has the name by which the LMS finds its student. Its own sheet knows best."""
    pages, files = FeedbackPages(ledger, name), dict[str, bytes]()
    for each in everyone:
        if each.attempt is None:
            continue
        page, work = pages.write(each).read_bytes(), ledger.record.work(name, each.student)
        # The LMS takes feedback on the attempt that it holds.
        sent, file = work.upload(work.current or each.attempt), None
        who = in_sheet.get(each.student) or as_known_to(register, sent.lms, each.student, sent.name)
        if who.lms:
            prefix = sent.prefix if sent.lms == who.lms else ""
            carrier = sent.carrier or min(each.attempt.files, default="")
            file = SYSTEMS[who.lms].feedback_file(who, prefix, carrier, page)
        files.update([file or (f"{each.student}_feedback.html", page)])
    return zipped(files)
