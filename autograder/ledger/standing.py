"""Where each student stands. It reads no file and no clock, so every command gets the same."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from autograder.course.assignment import Assignment, MarkedCell
from autograder.course.files import short_digest
from autograder.course.rubrics import Rubric
from autograder.errors import BoneyardError, cause_of, in_a_line, with_step
from autograder.ledger.facts import Adjusted, Examined, HandedIn, Marked
from autograder.ledger.lateness import Counted, Rules, Timing, counted, late_story, with_slip_days
from autograder.ledger.record import Record, Work
from autograder.lms.sheet import number
from autograder.lms.who import written_id

Status = Literal["graded", "waiting for manual marks", "needs attention", "excused", "missing"]
# By cell key: each version of a question's rubric, oldest first.
Rubrics = Mapping[str, Sequence[Rubric]]

_UNGRADED = "This hand-in is not graded as it now stands."
_RELEASED = "The release or the grading settings have changed since this was graded."
_CHANGED = "The answer has changed since it was marked."
_REPRICED = "Its points have changed since it was marked."
NOTES = _CHANGED, _REPRICED


class Mark(Struct):
    """One cell. `earned` is None while it waits for a person, and includes the `extra_credit`.

    `score` is by hand, from the fact `given`. With ticks, `rubric` is the version that they follow.
    `text` is what a mark here belongs to. `before` is a mark that no longer holds, if none does.
    """

    cell: MarkedCell
    text: str
    auto: float | None
    earned: float | None
    score: float | None = None
    extra_credit: float = 0
    comment: str = ""
    given: Marked | None = None
    rubric: Rubric | None = None
    before: Marked | None = None

    @property
    def by_hand(self) -> bool:
        return self.score is not None

    @property
    def is_waiting(self) -> bool:
        return self.earned is None and self.cell.points is not None

    @property
    def ticked(self) -> tuple[str, ...] | None:
        return self.given.ticked if self.given and self.by_hand else None

    @property
    def note(self) -> str:
        """What became of the mark from `before`."""
        if (old := self.before) is None:
            return ""
        is_repriced = self.text in old.given_on
        said = [_REPRICED if is_repriced else _CHANGED]
        if old.score is not None:
            out_of = f" of {old.out_of:g}" if is_repriced else ""
            said.append(f"{self.cell.id} had {old.score:g}{out_of} by hand.")
        elif old.extra_credit:
            said.append(f"{self.cell.id} had {old.extra_credit:g} of extra credit.")
        if old.comment and not is_repriced:
            said.append(f"The comment was: {old.comment}")
        return " ".join(said)


@dataclass
class Standing:
    """One student in one assignment. `total` is None unless the status is `graded`.

    `attention` holds the mark back, and `accepted` would but for the instructor. `notes` do not.
    `on_time` is what a resubmission is compared with. `penalties` are by lesson.
    `lateness` tells a late student when, and by what rule.
    `rule_applied` says what slip days or a resubmission did, and is among the `notes` too.
    """

    student: str
    name: str
    status: Status
    possible: float
    total: float | None = None
    marks: Sequence[Mark] = ()
    attention: Sequence[str] = ()
    accepted: Sequence[str] = ()
    notes: Sequence[str] = ()
    attempt: HandedIn | None = None
    examined: Examined | None = None
    on_time: Examined | None = None
    timing: Timing = field(default_factory=Timing)
    lateness: Sequence[str] = ()
    rule_applied: str = ""
    penalties: Mapping[str, float] = field(default_factory=dict)
    adjustments: Sequence[Adjusted] = ()

    @property
    def penalty(self) -> float:
        return round(sum(self.penalties.values()), 6)

    @property
    def adjustment(self) -> float:
        return round(sum(each.by for each in self.adjustments), 6)

    @property
    def so_far(self) -> float:
        return sum(mark.earned or 0 for mark in self.marks)

    @property
    def reasons(self) -> list[str]:
        """All that the instructor should know of it."""
        adjusted = (f"Adjusted by {each.by:+g}: {each.why}" for each in self.adjustments)
        notices = self.examined.notices if self.examined else []
        return [*map(in_a_line, self.attention), *self.notes, *adjusted, *notices]

    def earned_in(self, exercise: str) -> float | None:
        """None while any mark of the exercise is unfinished."""
        marks = [mark for mark in self.marks if mark.cell.exercise == exercise]
        is_shown = self.status in ("graded", "waiting for manual marks")
        if not is_shown or any(mark.is_waiting for mark in marks):
            return None
        return sum(mark.earned or 0 for mark in marks)


def standing(
    facts: Record,
    release: Assignment,
    rubrics: Rubrics,
    settings: Rules,
    students: Collection[str] | None = None,
) -> list[Standing]:
    """Of these students, or of the whole class, in order of their ids."""
    term = _Assessment(facts, release, rubrics, settings)
    return [term.of(each) for each in (facts.students() if students is None else sorted(students))]


def marks_of(
    work: Work,
    examined: Examined,
    release: Assignment,
    rubrics: Rubrics,
    only: Collection[str] = (),
) -> list[Mark]:
    """Each cell's mark, or `only` those with these keys, for the answers that were `examined`."""
    is_accepted = any(each.hand_in == examined.hand_in for each in work.accepted)
    marks = []
    for key in only or release.cells:
        cell = release.cells[key]
        # Work that could not be graded has no marks, and not zeros, until it is accepted.
        auto = examined.scores.get(key) if examined.gradable else 0.0 if is_accepted else None
        auto = None if cell.points is None else auto
        marks.append(mark := Mark(cell, examined.texts.get(key, examined.hand_in), auto, auto))
        if key in work.marks:
            _add_by_hand(mark, work, examined.hand_in, rubrics.get(key, ()))
    return marks


def scores_digest(examined: Examined) -> str:
    return short_digest([examined.gradable, examined.scores])


def _add_by_hand(mark: Mark, work: Work, hand_in: str, rubrics: Sequence[Rubric]) -> None:
    """A mark belongs to a text and to what its cell was worth. A comment belongs to the text."""
    cell, facts = mark.cell, work.marks[mark.cell.key]
    own = [each for each in facts if mark.text in each.given_on or hand_in in each.given_on]
    mark.comment = own[-1].comment if own else ""
    if given := next((each for each in reversed(own) if each.out_of == cell.points), None):
        mark.given, mark.score, mark.extra_credit = given, given.score, given.extra_credit
    if given and given.ticked is not None and given.score is not None:
        # If a point that was ticked is gone, the last rubric that had it stands.
        first, *later = rubrics[given.rubric :]
        fits = (r for r in later if r.points and r.deducts == first.deducts)
        mark.rubric = [first, *(r for r in fits if {*given.ticked} <= {*r.ids})][-1]
        mark.score = mark.rubric.score(given.ticked, cell.points or 0)
    if mark.score is None:
        repriced = [each for each in own if each.out_of != cell.points and each.score is not None]
        old = next(reversed(repriced or [each for each in facts if each not in own]), None)
        is_said = old and (old.score is not None or old.extra_credit or old.comment)
        if old and is_said and (old.score is not None or not mark.comment):
            mark.before = old
            # A test that was overruled on readable code deserves a second look.
            wholes = {each.hand_in for each in work.examined if not each.gradable}
            if cell.role == "test" and old.score is not None and wholes.isdisjoint(old.given_on):
                mark.earned = None
                return
    earned = mark.auto if mark.score is None else mark.score
    mark.earned = None if earned is None else earned + mark.extra_credit


class _Assessment:
    def __init__(self, record: Record, release: Assignment, rubrics: Rubrics, rules: Rules) -> None:
        self._record, self._release, self._rubrics, self._rules = record, release, rubrics, rules
        self._name = release.name
        self._groups = record.groups(release.name)
        # The place in the ledger from which the tests have been as they are.
        self._since = 0
        for each in reversed(record.releases.get(release.name, [])):
            if each.basis != release.basis:
                break
            self._since = each.number

    def of(self, student: str) -> Standing:
        record, rules = self._record, self._rules
        work = record.work(self._name, student)
        it = Standing(student, record.name_of(student), "missing", self._release.possible)
        it.adjustments = work.adjustments
        if found := counted(record, work, rules):
            it.attempt, it.timing = found.attempt, found.timing
            it.examined = self._examination(found.attempt)
            if it.examined and (not found.on_time or self._examination(found.on_time)):
                self._add_marks(it, work, found, it.examined)
            else:
                digest = found.attempt.digest
                is_known = any(each.hand_in == digest for each in work.examined)
                is_new = not is_known or work.examined[-1].basis == self._release.basis
                is_new = is_new and not (is_known and work.examined[-1].settings != rules.grading)
                step = f"Run `boneyard grade {self._name}`."
                it.status, it.examined = "needs attention", None
                it.attention = [with_step(_UNGRADED if is_new else _RELEASED, step)]
        elif work.left:
            it.notes = ["The work that they shared in stays with the group that they have left."]
        if work.excused.is_excused:
            it.status, it.total, it.attention, it.penalties = "excused", None, (), {}
            it.notes = [f"Excused: {work.excused.why}" if work.excused.why else "Excused."]
        return it

    def _examination(self, attempt: HandedIn) -> Examined | None:
        return self._record.examination(attempt, self._release.basis, self._rules.grading)

    def _marks(self, work: Work, examined: Examined) -> list[Mark]:
        return marks_of(work, examined, self._release, self._rubrics)

    def _add_marks(self, it: Standing, work: Work, found: Counted, examined: Examined) -> None:
        rules = self._rules
        it.marks = marks = self._marks(work, examined)
        charged, slip_note = with_slip_days(self._record, found, rules)
        reasons = [*self._doubts(work, found.attempt, examined, marks), charged.doubt]
        first: list[Mark] = []
        if found.on_time and (earlier := self._examination(found.on_time)):
            it.on_time, first = earlier, self._marks(work, earlier)
            doubts = self._doubts(work, found.on_time, earlier, first)
            reasons += [f"In the attempt that was on time: {each}" for each in doubts]
        accepted = [each for each in work.accepted if each.hand_in == examined.hand_in]
        lifted = {cause for each in accepted for cause in each.causes}
        if accepted and accepted[-1].scores == scores_digest(examined):
            lifted.update(map(cause_of, examined.attention))
        it.accepted = [each for each in reasons if each and cause_of(each) in lifted]
        it.attention = [each for each in reasons if each and cause_of(each) not in lifted]
        it.attention = [*it.attention, *_above_their_points([*marks, *first])]

        is_waiting = any(mark.is_waiting for mark in (*marks, *first))
        it.status = "waiting for manual marks" if is_waiting else "graded"
        it.status = "needs attention" if it.attention else it.status
        it.rule_applied = slip_note
        if first and not it.attention:
            it.rule_applied = self._cap_resubmission(it, first)
        elif not it.attention:
            earned: dict[str, float] = {}
            for mark in marks if charged.seconds_late else ():
                earned[mark.cell.lesson] = earned.get(mark.cell.lesson, 0) + (mark.earned or 0)
            late = charged.seconds_late
            try:
                it.penalties = {n: rules.penalty(it.student, s, late, n) for n, s in earned.items()}
            except BoneyardError as error:
                it.status, it.attention = "needs attention", [str(error)]
        if it.status == "graded":
            it.total = round(max(0, it.so_far - it.penalty + it.adjustment), 6)
        if story := late_story(found.timing, rules):
            it.lateness = [story] if first else [story, rules.in_words]
        changes = (f"{mark.cell.id}: {mark.note}" for mark in marks if mark.before)
        notes = [found.timing.note, it.rule_applied, found.note or which_counts(work), *changes]
        it.notes = [*filter(None, notes)]

    def _cap_resubmission(self, it: Standing, first: Sequence[Mark]) -> str:
        """Work that was on time is never worth less for a second try."""
        cap, before = self._rules.late.resubmission["cap"], sum(m.earned or 0 for m in first)
        won = max(0, min(it.so_far - before, cap * (it.possible - before)))
        it.penalties = {self._release.lessons[0].name: it.so_far - before - won}
        rule = f"A resubmission can win back {100 * cap:g}% of the marks that were lost."
        if it.status != "graded":
            return rule
        earned = f"The attempt that was on time earned {number(before)}"
        return f"{rule} {earned}, and this one wins back {number(won)}."

    def _doubts(
        self, work: Work, attempt: HandedIn, examined: Examined, marks: Sequence[Mark]
    ) -> Iterator[str]:
        """Why a person should look. The grader's reasons go once every test is marked by hand."""
        yield from attempt.refused
        tests = [mark for mark in marks if mark.cell.role == "test"]
        if not (tests and all(mark.by_hand for mark in tests)):
            yield from examined.attention
        accept = f"`boneyard grade {self._name} --accept {written_id(attempt.student)}`"
        # A release that came after the work is the instructor's own correction of it.
        if examined.is_foreign or attempt.number > self._since:
            changed = [
                m.cell.id for m in tests if m.cell.key in examined.changed_tests and not m.by_hand
            ]
            if changed:
                yield with_step(
                    f"This was done on another version of {', '.join(changed)}.",
                    f"Mark that by hand, or let the marks stand with {accept}.",
                )
        if work.upload(attempt).draft:
            step = f"Export with a newer worksheet once it is, or count it with {accept}."
            yield with_step("The LMS has this as a draft, which was not submitted.", step)
        if attempt is work.current and any(
            self._differs(attempt, examined, other) for other in self._groups.get(work.group, ())
        ):
            choose = f"`boneyard grade {self._name} --student ID --attempt N`"
            step = f"Choose one for them all with {choose}, or let this one stand with {accept}."
            yield with_step("The members of this group handed in different work.", step)

    def _differs(self, attempt: HandedIn, examined: Examined, other: str) -> bool:
        theirs = self._record.work(self._name, other).current
        if theirs is None or theirs.digest == attempt.digest:
            return False
        found = self._examination(theirs)
        answers = [key for key, cell in self._release.cells.items() if cell.role != "task"]
        return (
            not found
            or found.scores != examined.scores
            or any(found.texts.get(key) != examined.texts.get(key) for key in answers)
        )


def which_counts(work: Work) -> str:
    if len(attempts := work.attempts) < 2 or not (current := work.current):
        return ""
    place = attempts.index(current) + 1
    which = "The latest" if place == len(attempts) else f"Number {place}"
    return f"{which} of {len(attempts)} attempts counts."


def _above_their_points(marks: Sequence[Mark]) -> Iterator[str]:
    for mark in marks:
        if mark.score is not None and round(mark.score, 6) > (points := mark.cell.points or 0):
            yield with_step(
                f"{mark.cell.id} has {mark.score:g} by hand, but is worth {points:g}.",
                "Mark it again, and give any more as extra credit.",
            )
