"""Gives each hand-in to its student, or to each member of its group."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.errors import BoneyardError
from autograder.folder.attempts import Attempt
from autograder.folder.students import safe_id, written_id
from autograder.intake.groups import Groups, group_key, ids_in
from autograder.intake.people import explained, match, new_ids
from autograder.intake.register import Register
from autograder.intake.sorting import HandIn
from autograder.sheets.sheet import folded
from autograder.sheets.who import Who

# What a source says of each member, by student.
Members = dict[str, Who]


@dataclass
class Share:
    """One student's copy of a hand-in. Its feedback goes back under the `sender`'s file name."""

    student: str
    who: Who
    hand_in: HandIn
    group: str = ""
    is_sender: bool = True

    def attempt(self) -> Attempt:
        sent, who = self.hand_in.attempt, self.who
        lms_id = who.lms_id if who.lms == sent.lms else ""
        prefix = sent.prefix if self.is_sender else ""
        return replace(sent, lms_id=lms_id, name=who.name, prefix=prefix, group=self.group)


class Owners:
    """`current` has each student's attempt so far. `vouched` has a student for a source's id."""

    def __init__(
        self,
        register: Register,
        current: Mapping[str, Attempt],
        groups: Groups,
        vouched: Mapping[str, str],
    ) -> None:
        self._register, self._vouched = register, vouched
        self.by_name: set[str] = set()
        self.strangers: set[str] = set()
        self.vouched_for: Members = {}
        self._remembered: dict[str, Members] = defaultdict(dict)
        # A group's hand-in that came before its members were known is under a student of its own.
        self.stand_ins: dict[str, Attempt] = {}
        # Canvas gives it one member's id. That member keeps the id, unless they have another.
        self._heirs: dict[Who, str] = {}
        for student, attempt in current.items():
            if attempt.group:
                who = Who(attempt.lms, attempt.lms_id, attempt.name)
                self._remembered[attempt.group][student] = who
            elif attempt.lms and attempt.name and folded(attempt.name) in groups:
                self.stand_ins[student] = attempt
                register.forget(student, attempt.lms)
                members = groups[folded(attempt.name)]
                own = (w for w in members if (w.lms, w.lms_id) == (attempt.lms, attempt.lms_id))
                self._heirs |= dict.fromkeys(own, student)
        found = self._identify(who for members in groups.values() for who in members)
        self.groups = {
            name: {found[who]: who for who in members} for name, members in groups.items() if name
        }

    def share_out(self, hand_ins: Sequence[HandIn]) -> list[Share]:
        """For the hand-ins of one source, oldest first."""
        named = [self.of_named_group(each) for each in hand_ins]
        rest = [each for each, shares in zip(hand_ins, named, strict=True) if not shares]
        people = [self._people(each) for each in rest]
        found = self._identify(who for each in people for who in each)
        senders = set(found.values())
        shares = [share for each in named for share in each]
        for hand_in, whos in zip(rest, people, strict=True):
            shares += self._of_members(hand_in, {found[who]: who for who in whos}, senders)
        _require_one_each(shares)
        return sorted(shares, key=lambda share: share.hand_in.attempt.order)

    def of_named_group(self, hand_in: HandIn) -> list[Share]:
        """Canvas and Moodle give a group's name where a student's would be."""
        label = hand_in.people[0]
        name = folded(label.name or ("" if label.lms else label.lms_id))
        key = group_key(label.lms, name)
        members = self.groups.get(name) or self._remembered.get(key, {})
        first = next((s for s, who in members.items() if who.lms_id == label.lms_id), None)
        sender = first or min(members, default="")
        return [Share(s, who, hand_in, key, s == sender) for s, who in members.items()]

    def _people(self, hand_in: HandIn) -> Sequence[Who]:
        label = hand_in.people[0]
        ids = ids_in(label.lms_id, self._register)
        if label.lms or len(ids) < 2 or label.lms_id in self._vouched:
            return hand_in.people
        register = self._register
        unknown = [each for each in ids if not (register.called(each) or register.with_name(each))]
        if register.has_roster and (unknown := [e for e in unknown if e not in self._vouched]):
            raise BoneyardError(
                f"{label.lms_id} looks like a group, but {unknown[0]} is not on the roster. "
                "Nothing was taken in. Correct the name, or add them to the roster."
            )
        return [Who(lms_id=each) for each in ids]

    def _of_members(self, hand_in: HandIn, members: Members, senders: set[str]) -> list[Share]:
        sender, who = next(iter(members.items()))
        key = group_key(who.lms, who.lms_id, "sender")
        if len(members) > 1:
            key = group_key(*sorted(members))
        elif listed := [group for group in self.groups.values() if sender in group]:
            # A member's hand-in is the group's, unless others in it handed in too.
            members = (listed[0] if len(listed[0].keys() & senders) == 1 else {}) | members
        else:
            if hand_in.is_by_hand:
                key = next((k for k, group in self._remembered.items() if sender in group), "")
            others = self._remembered.get(key, {}) if who.lms or hand_in.is_by_hand else {}
            members = {s: each for s, each in others.items() if s not in senders} | members
        group = key if len(members) > 1 else ""
        return [Share(s, each, hand_in, group, s == sender) for s, each in members.items()]

    def _identify(self, people: Iterable[Who]) -> dict[Who, str]:
        """Stops if anyone's id and name disagree."""
        register, listed = self._register, list(dict.fromkeys(people))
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
        students = self._heirs | found.students
        students = {who: students[who] for who in listed if who in students}
        students |= new_ids(register, (who for who in listed if who not in students))
        self.by_name |= {students[who] for who in found.by_name}
        self.strangers |= {each for each in students.values() if each not in register.students}
        self.vouched_for |= {student: who for who, student in given.items()}
        for who, student in students.items():
            register.learn(student, who)
        return students


def _require_one_each(shares: Iterable[Share]) -> None:
    """With nothing to say which is the later, neither of two hand-ins can be chosen."""
    seen: dict[tuple[str, int], HandIn] = {}
    for share in shares:
        other = seen.setdefault((share.student, share.hand_in.attempt.order), share.hand_in)
        if other is not share.hand_in:
            raise BoneyardError(
                f"{written_id(share.student)} has two hand-ins, under {other.people[0]} and under "
                f"{share.hand_in.people[0]}. Nothing was taken in. Move one of them out."
            )
