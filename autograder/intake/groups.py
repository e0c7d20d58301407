"""Gives each hand-in to its student, or to each member of its group, who gets a copy."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from autograder.course.files import short_digest
from autograder.errors import BoneyardError
from autograder.intake.attempts import copy_for, is_older
from autograder.intake.people import explained, match, new_ids
from autograder.intake.register import Register
from autograder.intake.roster import ID_HEADINGS, entries_in, has_ids
from autograder.intake.sorting import HandIn
from autograder.ledger.database import Ledger
from autograder.ledger.facts import Chosen, Enrolled, Grouped, HandedIn, Upload, Withdrawn
from autograder.ledger.noticing import share_mark
from autograder.ledger.record import Work
from autograder.lms import WITH_SHEETS
from autograder.lms.sheet import Sheet, folded
from autograder.lms.who import Who, safe_id, written_id

# Each group's members, by its `folded` name. Those in no group are under the empty name.
Groups = dict[str, list[Who]]
# What a source says of each member, by student.
Members = dict[str, Who]

_HEADINGS = ("group", "groupname", "team", "pair", "gruppe", "groupe", "grupo")


def read_groups(path: Path) -> Groups:
    """From an LMS's own sheet, or from any with a column of ids and a column of groups."""
    readings = (lms.read_groups(path) for lms in WITH_SHEETS.values())
    if (found := next((each for each in readings if each is not None), None)) is None:
        sheet = Sheet.read(path, has_ids, "an `id` column and a `group` column")
        found = defaultdict(list)
        for entry in entries_in(sheet, ID_HEADINGS):
            if group := sheet.cell(entry.row, *_HEADINGS):
                found[group].append(entry.who)
        if not found:
            raise BoneyardError(
                f"{path.name} puts nobody in a group. It needs a `group` column beside the ids."
            )
    return by_folded_name(found)


def by_folded_name(groups: dict[str, list[Who]]) -> Groups:
    """A download drops the spaces and signs from a group's name, so two may become one."""
    names: dict[str, str] = {}
    for name in groups:
        if (other := names.setdefault(folded(name), name)) != name:
            raise BoneyardError(
                f"The groups {other!r} and {name!r} cannot be told apart in a download. "
                "Spell one group the same throughout, or give two groups different names."
            )
    return {key: groups[name] for key, name in names.items()}


@dataclass
class Share:
    """One student's copy of a hand-in. Its feedback goes back under the `sender`'s file name."""

    student: str
    who: Who
    hand_in: HandIn
    group: str = ""
    is_sender: bool = True

    @property
    def upload(self) -> Upload:
        sent, who = self.hand_in.upload, self.who
        lms_id = who.lms_id if who.lms == sent.lms else ""
        prefix = sent.prefix if self.is_sender else ""
        return replace(sent, lms_id=lms_id, name=who.name, prefix=prefix)


class Owners:
    """It records the `groups` as it is made. `vouched` has a student for a source's id."""

    def __init__(
        self, ledger: Ledger, assignment: str, groups: Groups, vouched: Mapping[str, str]
    ) -> None:
        self._ledger, self._name, self._vouched = ledger, assignment, vouched
        self.by_name: set[str] = set()
        self.strangers: set[str] = set()
        self._declared = {short_digest(name) for name in groups if name}
        stand_ins = self._withdraw_stand_ins()
        self.register = Register(ledger.record, assignment)
        found = self._identify(who for name, members in groups.items() if name for who in members)
        for name, members in groups.items():
            if name:
                self._group(short_digest(name), {found[who]: who for who in members})
        for who, student in match(self.register, groups.get("", ()), {}).students.items():
            self._group("", {student: who})
        # Those who have joined a group get what it has handed in.
        self.joined = [
            member
            for key in sorted(self._declared)
            for member in self._give_the_groups_work(key, stand_ins.get(key))
        ]

    def share_out(self, hand_ins: Sequence[HandIn]) -> list[Share]:
        """For the hand-ins of one source, oldest first."""
        named = [self._of_named_group(each) for each in hand_ins]
        rest = [each for each, shares in zip(hand_ins, named, strict=True) if not shares]
        people = [self._people(each) for each in rest]
        found = self._identify(who for each in people for who in each)
        senders = set(found.values())
        shares = [share for each in named for share in each]
        for hand_in, whos in zip(rest, people, strict=True):
            shares += self._of_members(hand_in, {found[who]: who for who in whos}, senders)
        _require_one_each(shares)
        return sorted(shares, key=lambda share: share.hand_in.upload.order)

    def _members(self, key: str) -> Members:
        works = sorted(self._ledger.record.works[self._name].items()) if key else []
        known = ((student, work.grouped) for student, work in works if work.group == key)
        return {student: Who(each.lms, each.lms_id, each.name) for student, each in known}

    def _group(self, key: str, members: Members) -> None:
        for student, who in members.items():
            if self._ledger.record.work(self._name, student).group != key:
                fact = Grouped(key, who.lms, who.lms_id, who.name)
                self._ledger.add(replace(fact, assignment=self._name, student=student))

    def _withdraw_stand_ins(self) -> dict[str, Work]:
        """Until its members are known, a group's hand-in is under a student with its name."""
        found = {}
        for student, work in list(self._ledger.record.works[self._name].items()):
            sent = work.upload(work.current) if work.current and not work.group else Upload()
            if (
                sent.lms
                and sent.name
                and (key := short_digest(folded(sent.name))) in self._declared
            ):
                found[key] = work
                self._ledger.add(Withdrawn(assignment=self._name, student=student))
        return found

    def _give_the_groups_work(self, key: str, source: Work | None) -> list[str]:
        ledger, name = self._ledger, self._name
        works = {member: ledger.record.work(name, member) for member in self._members(key)}
        held = {member: work.current for member, work in works.items() if work.current}
        if not source and len({each.digest for each in held.values()}) == 1:
            source = works[min(held)]
        source = source or (None if held else self._work_from_before(key, works.keys()))
        joined = [member for member in works if member not in held]
        for member in joined if source else ():
            _copy_work(ledger, source or Work(), member)
        share_marks(ledger, name, works)
        return joined if source else []

    def _work_from_before(self, key: str, members: Set[str]) -> Work | None:
        """Of a group whose members are all together again, under any name, or else of this name."""
        record, former = self._ledger.record, dict[str, dict[str, Work]]()
        for student, work in record.works[self._name].items():
            for old, was in work.left.items():
                former.setdefault(old, {})[student] = was
        now = record.groups(self._name)
        whole = [w for old, w in former.items() if {*w, *now.get(old, ())} <= members]
        works = [work for each in whole or [former.get(key, {})] for work in each.values()]
        return max(works, key=lambda work: work.attempts[-1].number, default=None)

    def _of_named_group(self, hand_in: HandIn) -> list[Share]:
        """Canvas and Moodle give a group's name where a student's would be."""
        label = hand_in.people[0]
        key = short_digest(folded(label.name or ("" if label.lms else label.lms_id)))
        members = self._members(key) if key in self._keys else {}
        first = next((s for s, who in members.items() if who.lms_id == label.lms_id), None)
        sender = first or min(members, default="")
        return [Share(s, who, hand_in, key, s == sender) for s, who in members.items()]

    @cached_property
    def _keys(self) -> set[str]:
        return {*self._ledger.record.groups(self._name)}

    def _people(self, hand_in: HandIn) -> Sequence[Who]:
        label, register = hand_in.people[0], self.register
        ids = register.ids_in(label.lms_id)
        if label.lms or len(ids) < 2 or label.lms_id in self._vouched:
            return hand_in.people
        unknown = [each for each in ids if not (register.called(each) or register.with_name(each))]
        if register.has_roster and (unknown := [e for e in unknown if e not in self._vouched]):
            raise BoneyardError(
                f"{label.lms_id} looks like a group, but {unknown[0]} is not on the roster. "
                "Nothing was taken in. Correct the name, or add them to the roster."
            )
        return [Who(lms_id=each) for each in ids]

    def _of_members(self, hand_in: HandIn, named: Members, senders: set[str]) -> list[Share]:
        sender, who = next(iter(named.items()))
        key = self._ledger.record.work(self._name, sender).group
        group = self._members(key)
        # Gradescope, like a folder's name, lists all who share a hand-in.
        lists_them_all = len(named) > 1 or (who.lms == "gradescope" and key not in self._declared)
        works = (self._ledger.record.work(self._name, each) for each in named)
        sent = (work.upload(work.last_delivered) for work in works if work.last_delivered)
        if lists_them_all and any(is_older(hand_in.upload, each, None) for each in sent):
            key = key if group.keys() == named.keys() else ""
        elif lists_them_all and group.keys() != named.keys():
            key = short_digest(sorted(named)) if len(named) > 1 else ""
            self._group(key, named)
        elif not lists_them_all:
            # A member's hand-in is the group's, unless others in it handed in too.
            speaks_for_it = who.lms or hand_in.is_by_hand or key in self._declared
            is_shared = speaks_for_it and group.keys() & senders == {sender}
            key, named = (key, group | named) if is_shared else ("", named)
        return [Share(s, each, hand_in, key, s == sender) for s, each in named.items()]

    def _identify(self, people: Iterable[Who]) -> dict[Who, str]:
        """Stops if anyone's id and name disagree."""
        register, listed = self.register, list(dict.fromkeys(people))
        given = {
            who: min(register.with_own_id(student), default=safe_id(student))
            for who in listed
            if (student := self._vouched.get(who.lms_id or who.name))
        }
        found = match(register, listed, given)
        if found.conflicts:
            first = found.conflicts[0]
            raise BoneyardError(
                f"{explained(found.conflicts)}\nNothing was taken in. Say whose each one is, with "
                f"--match {first.who.lms_id or first.who.name}=STUDENT, where STUDENT is an id "
                "from the roster or a new one. If one is a group, give its members with --sheet."
            )
        students = found.students | new_ids(
            register, (w for w in listed if w not in found.students)
        )
        self.by_name |= {students[who] for who in found.by_name}
        self.strangers |= {each for each in students.values() if each not in register.students}
        for who, student in given.items():
            if who.name:
                self._ledger.add(Enrolled(ids={"name": who.name}, student=student))
        for who, student in students.items():
            register.learn(student, who)
        return students


def share_marks(ledger: Ledger, name: str, students: Iterable[str]) -> None:
    """What was given to any of them holds for a partner who has the same text."""
    for student in students:
        marks = [m for each in ledger.record.work(name, student).marks.values() for m in each]
        for partner in ledger.record.partners(name, student) if marks else ():
            for mark in marks:
                share_mark(ledger, mark, partner)


def _copy_work(ledger: Ledger, source: Work, member: str) -> None:
    copies: dict[int, HandedIn] = {}
    for each in source.attempts:
        new = copy_for(ledger, each, member, source.upload(each))
        new.mends, new.overwrites = (
            copies[n].number if n in copies else 0 for n in (each.mends, each.overwrites)
        )
        copies[each.number] = ledger.add(new)
    for each in source.in_play if source.in_play != source.attempts else ():
        ledger.add(Chosen(copies[each.number].number, assignment=each.assignment, student=member))
    for fact in (*source.examined[-1:], *source.accepted):
        ledger.add(replace(fact, student=member))
    for mark in (mark for each in source.marks.values() for mark in each):
        share_mark(ledger, mark, member)


def _require_one_each(shares: Iterable[Share]) -> None:
    """With nothing to say which is the later, neither of two hand-ins can be chosen."""
    seen: dict[tuple[str, int], HandIn] = {}
    for share in shares:
        other = seen.setdefault((share.student, share.hand_in.upload.order), share.hand_in)
        if other is not share.hand_in:
            raise BoneyardError(
                f"{written_id(share.student)} has two hand-ins, under {other.people[0]} and under "
                f"{share.hand_in.people[0]}. Nothing was taken in. Move one of them out."
            )
