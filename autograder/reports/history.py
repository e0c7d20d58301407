"""`boneyard history` and `status`: one student's whole story, and the term on one screen."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from textwrap import shorten

from autograder.course.clock import in_words
from autograder.errors import BoneyardError
from autograder.ledger import facts
from autograder.ledger.database import Ledger
from autograder.ledger.lateness import deadline, time_of
from autograder.ledger.opening import every_assignment
from autograder.ledger.standing import Standing
from autograder.lms.sheet import number
from autograder.lms.who import written_id
from autograder.reports.exports import changed_since_export

_QUOTED = 200


@dataclass(frozen=True)
class Overview:
    """One assignment's. `extensions` are deadlines, by student, and `counts` are by status."""

    name: str
    due: str
    extensions: dict[str, str]
    counts: Counter[str]
    next_step: str


def status(ledger: Ledger, standings: Mapping[str, list[Standing]]) -> Iterator[Overview]:
    record = ledger.record
    for name in every_assignment(ledger):
        zone, extensions = ledger.rules(name).zone, {}
        for student, work in sorted(record.works[name].items()):
            if work.extensions and (last := work.extensions[-1]) and (last.seconds or last.until):
                extensions[written_id(student)] = last.until or _days(last.seconds)
                with suppress(BoneyardError):
                    if own := deadline(record, name, student, zone):
                        extensions[written_id(student)] = in_words(own, zone)
        everyone = standings.get(name, [])
        due = in_words(when, zone) if (when := record.due.get(name)) else ""
        counts = Counter[str](each.status for each in everyone)
        yield Overview(name, due, extensions, counts, _next_step(ledger, name, everyone))


def _next_step(ledger: Ledger, name: str, everyone: list[Standing]) -> str:
    if name not in ledger.record.releases:
        return f"boneyard release {name}"
    if not any(each.attempt for each in everyone):
        return f"boneyard grade {name} DOWNLOAD"
    if any(each.attention and not each.examined for each in everyone):
        return f"boneyard grade {name}"
    if any(each.status == "waiting for manual marks" for each in everyone):
        return f"boneyard mark {name}"
    if held := [each.student for each in everyone if each.attention]:
        return f"boneyard grade {name} --student {written_id(held[0])}"
    final = (ledger.record.work(name, each.student) for each in everyone if each.total is not None)
    is_out = all(work.exported for work in final) and not changed_since_export(
        ledger, name, everyone
    )
    return "" if is_out else f"boneyard export {name}"


def history(ledger: Ledger, student: str) -> Iterator[str]:
    """Each fact that bears on their marks, in order, and then where they now stand."""
    record = ledger.record
    names = [name for name in sorted(record.releases) if student in record.works[name]]
    undone = {each.batch for each in record.facts if each.student == student} & record.undone
    for fact in record.facts:
        is_shared = not fact.student and fact.assignment in names
        if isinstance(fact, facts.Undone):
            is_shared = fact.intake in undone
        if (fact.student == student or is_shared) and (told := _told(ledger, fact)):
            when = in_words(fact.at, ledger.rules(fact.assignment).zone)
            parts = when, fact.assignment, told, fact.author and f"[{fact.author}]"
            yield "  ".join(filter(None, parts)) + (" (undone)" if fact.batch in undone else "")
    for name in sorted(record.releases):
        (it,) = ledger.standings(name, [student])
        if record.with_work(name) or it.status != "missing":
            mark = "" if it.total is None else f", {number(it.total)} of {number(it.possible)}"
            penalty = [f"The late penalty is {number(it.penalty)}."] if it.penalty > 0 else []
            yield " ".join(
                [f"Now, {name}: {it.status}{mark}.", *it.lateness, *penalty, *it.reasons]
            )


def _told(ledger: Ledger, fact: facts.Fact) -> str:
    zone = ledger.rules(fact.assignment).zone
    match fact:
        case facts.Enrolled(details, ids, listed=listed):
            known = ", ".join(f"{kind} {each}" for kind, each in (details | ids).items() if each)
            what = {True: "On the roster", False: "Taken off the roster", None: "Identified"}[
                listed
            ]
            return f"{what}: {known}." if known else f"{what}."
        case facts.Renamed(old):
            return f"Their id was {written_id(old)} until now."
        case facts.Released():
            return "Released."
        case facts.RubricEdited(question, points):
            return (
                f"The rubric of {question}: {'; '.join(f'({p.worth:g}) {p.words}' for p in points)}"
            )
        case facts.Grouped(group):
            return "Put in a group." if group else "Taken out of their group."
        case facts.HandedIn():
            what = "Mended by the instructor" if fact.mends else "Handed in"
            source = f" from {fact.source}" if fact.source else ""
            files = shorten(", ".join(fact.files), _QUOTED)
            return f"{what}, #{fact.number}{source}: {files}. {_sent(fact.upload, zone)}".strip()
        case facts.Updated(attempt, upload):
            return f"More is known of #{attempt}. {_sent(upload, zone)}".strip()
        case facts.Chosen(attempt, by_download):
            return f"#{attempt} counts, as {'the LMS has it' if by_download else 'chosen'}."
        case facts.Withdrawn():
            return "The work under this id was a group's, and went to its members."
        case facts.Undone():
            return "The last intake was taken back."
        case facts.Examined(gradable=False):
            return f"Could not be graded. {' '.join(fact.attention)}".replace("\n", " ")
        case facts.Examined(scores=scores):
            cells = ledger.release(fact.assignment).cells
            lost = [
                c.id
                for k, c in cells.items()
                if (s := scores.get(k)) is not None and s < (c.points or 0)
            ]
            total = number(sum(filter(None, scores.values())))
            return f"The checks gave {total}" + (
                f", with marks lost in {', '.join(lost)}." if lost else "."
            )
        case facts.Marked():
            return _marked(ledger, fact)
        case facts.Flagged(question, is_flagged=is_flagged):
            return f"{question} {'flagged' if is_flagged else 'no longer flagged'}."
        case facts.Dealt(question, marker=marker):
            return f"{question} went into a sheet for {marker}."
        case facts.Accepted(causes=causes):
            return f"Accepted as it stands. {' '.join(causes)}".strip()
        case facts.Due(when):
            return f"Due on {in_words(when, zone)}." if when else "No longer has a due date."
        case facts.Extended(seconds, until):
            return f"Extended until {until}." if until else f"Extended by {_days(seconds)}."
        case facts.Excused(is_excused, why):
            return f"{'Excused' if is_excused else 'No longer excused'}. {why}".strip()
        case facts.Adjusted(by, why):
            return f"Adjusted by {by:+g}: {why}"
        case facts.Exported(total, out_of, file):
            mark = "excused" if total is None else f"{number(total)} of {number(out_of)}"
            return f"Exported as {mark}" + (f", in {file}." if file else ".")
    return ""


def _marked(ledger: Ledger, fact: facts.Marked) -> str:
    said = [f"{fact.question}: no mark by hand"]
    if fact.score is not None:
        said = [f"{fact.question} marked {number(fact.score)} of {number(fact.out_of or 0)}"]
    if fact.ticked is not None:
        points = ledger.record.rubrics[fact.assignment][fact.question][fact.rubric].points
        said.append(
            f"ticking {'; '.join(p.words for p in points if p.id in fact.ticked) or 'nothing'}"
        )
    said += [f"with {number(fact.extra_credit)} of extra credit"] if fact.extra_credit else []
    said += [f"with the comment “{' '.join(fact.comment.split())}”"] if fact.comment else []
    lesson, _, cell = fact.question.rpartition("/")
    for examined in reversed(ledger.record.work(fact.assignment, fact.student).examined):
        if examined.texts.get(fact.question) in fact.given_on:
            text = ledger.result(examined).answers.get(lesson, {}).get(cell)
            said += [f"on the answer “{shorten(text, _QUOTED)}”"] if text else []
            break
    return ", ".join(said) + (", as given to a partner." if fact.is_shared else ".")


def _sent(upload: facts.Upload, zone: str) -> str:
    try:
        when = in_words(time, zone) if (time := time_of(upload, zone)) else ""
    except BoneyardError:
        when = repr(upload.time.strip())
    flags = {
        f"Received on {when}.": when,
        "The LMS marks it late.": upload.late,
        "A draft.": upload.draft,
    }
    return " ".join(words for words, applies in flags.items() if applies)


def _days(seconds: float) -> str:
    days = number(seconds / 86_400)
    return f"{days} day{'' if days == '1' else 's'}"
