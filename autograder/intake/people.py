"""Decides which student each person in a download or a sheet is.

Equal digits prove nothing unless the two ids are of one kind. So the evidence is weighed in this
order: an id of the same kind; any equal id, with a name that agrees; a name that only one person
has; and an equal id where one side gives no name. A name that contradicts an id is a conflict.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count

from autograder.intake.register import Register, Student, loosely
from autograder.lms import SYSTEMS
from autograder.lms.sheet import folded
from autograder.lms.who import Who, names_agree, names_overlap, safe_id

_MOST_SHOWN = 20


@dataclass(frozen=True)
class Conflict:
    who: Who
    students: frozenset[str]
    reason: str


@dataclass
class Matches:
    """Anyone who is in neither `students` nor `conflicts` is new to the course."""

    students: dict[Who, str] = field(default_factory=dict)
    by_name: set[Who] = field(default_factory=set)
    conflicts: list[Conflict] = field(default_factory=list)


def match(register: Register, people: Iterable[Who], given: Mapping[Who, str]) -> Matches:
    """`given` are matches that are settled already."""
    return _Matcher(register, people, given).matches


def explained(conflicts: Sequence[Conflict]) -> str:
    lines = [f"  {each.reason}" for each in conflicts[:_MOST_SHOWN]]
    if more := conflicts[_MOST_SHOWN:]:
        lines.append(f"  And {len(more)} more.")
    return "\n".join(["It is not clear who these are:", *lines])


def new_ids(register: Register, people: Iterable[Who]) -> dict[Who, str]:
    """An id for each stranger: the source's own, with the source's name if another has that."""
    ids: dict[Who, str] = {}
    taken: set[str] = set()
    for who in people:
        own = who.lms_id or next(iter(who.other_ids), who.name)
        longer = f"{own}-{who.lms or 'other'}"
        choices = chain([own, longer], (f"{longer}-{n}" for n in count(2)))
        text = next(c for c in choices if not register.with_own_id(c) and loosely(c) not in taken)
        taken.add(loosely(text))
        ids[who] = safe_id(text)
    return ids


class _Matcher:
    def __init__(self, register: Register, people: Iterable[Who], given: Mapping[Who, str]) -> None:
        self._register = register
        self.matches = Matches(dict(given))
        self._open = [who for who in dict.fromkeys(people) if who not in given]
        self._taken = {(who.lms, student): who for who, student in given.items()}
        namesakes = Counter((who.lms, folded(who.name)) for who in [*self._open, *given])
        self._shared_names = {pair for pair, times in namesakes.items() if times > 1}
        for evidence in (self._same_kind, self._equal_and_named, self._named, self._equal):
            self._settle(evidence)
        for who in self._open:
            if doubted := self._free(who, self._of_possible_kind(who)):
                self._contradicted(who, doubted)

    def _settle(self, evidence: Callable[[Who], set[str]]) -> None:
        claims = {who: found for who in self._open if (found := evidence(who))}
        self._open = [who for who in self._open if who not in claims]
        for who, found in claims.items():
            student = min(found)
            if len(found) > 1:
                self._conflict(who, found, f"could be {self._register.listed(found)}")
            elif evidence == self._same_kind and self._is_someone_else(who, student):
                self._contradicted(who, found)
            elif (rival := self._taken.setdefault((who.lms, student), who)) != who:
                self._conflict(who, found, f"and {rival} are both {self._register.listed(found)}")
            else:
                self.matches.students[who] = student
                if evidence == self._named:
                    self.matches.by_name.add(who)

    def _same_kind(self, who: Who) -> set[str]:
        if student := self._register.by_lms_id.get((who.lms, who.lms_id)):
            return {student}
        if not who.lms and who.lms_id:
            return self._register.called(who.lms_id)
        return self._free(who, self._register.with_plain_id([who.email]))

    def _equal_and_named(self, who: Who) -> set[str]:
        register = self._register
        equal = self._free(who, register.with_plain_id([who.lms_id, *who.other_ids]))
        if named := {s for s in equal if any(names_agree(who.name, n) for n in self._names(s))}:
            return named
        # The institution's own id allows for a nickname. Two such ids need no name at all.
        is_number = who.lms and SYSTEMS[who.lms].numbers_people
        ids = {*who.other_ids, "" if is_number else who.lms_id}
        hits = Counter(student for each in ids for student in register.with_plain_id([each]))
        enough = {s: 1 if _has_name(who) and self._names(s) else 2 for s in equal}
        likely = (s for s in equal if hits[s] >= enough[s] or self._is_listed_as(who, s))
        return {each for each in likely if not self._is_someone_else(who, each)}

    def _named(self, who: Who) -> set[str]:
        # A folder may be called by its owner's name.
        found = self._register.with_name(who.name or ("" if who.lms else who.lms_id))
        if len(found) > 1 or (who.name and (who.lms, folded(who.name)) in self._shared_names):
            return set()
        return {s for s in self._free(who, found) if who.lms not in self._get(s).lms_ids}

    def _equal(self, who: Who) -> set[str]:
        equal = self._free(who, self._of_possible_kind(who))
        return {s for s in equal if not (_has_name(who) and self._names(s))}

    def _of_possible_kind(self, who: Who) -> set[str]:
        """Those with an equal id that is not known to be of another kind."""
        found = self._register.with_plain_id(who.other_ids)
        if who.lms and SYSTEMS[who.lms].ids_on_rosters:
            for each in self._register.with_plain_id([who.lms_id]):
                listed = self._get(each).lms_user_id
                is_other = listed.isdecimal() and listed != who.lms_id
                found |= set() if is_other and SYSTEMS[who.lms].numbers_people else {each}
        return {s for s in found if not (who.lms_id and who.lms in self._get(s).lms_ids)}

    def _is_listed_as(self, who: Who, student: str) -> bool:
        """Is this the roster's `lms_user_id` for them?"""
        is_usable = who.lms and who.lms_id and SYSTEMS[who.lms].ids_on_rosters
        return bool(is_usable) and self._get(student).lms_user_id == who.lms_id

    def _is_someone_else(self, who: Who, student: str) -> bool:
        names = self._names(student)
        if not _has_name(who) or not names or any(names_agree(who.name, n) for n in names):
            return False
        # A number that lasts one assignment may be a group's, so there a shared word is too little.
        is_a_persons = not who.lms or SYSTEMS[who.lms].ids_last or who.email or who.other_ids
        is_like = is_a_persons and any(names_overlap(who.name, each) for each in names)
        return not is_like or bool(self._register.with_name(who.name))

    def _free(self, who: Who, students: set[str]) -> set[str]:
        return {each for each in students if (who.lms, each) not in self._taken}

    def _names(self, student: str) -> list[str]:
        return self._get(student).names

    def _get(self, student: str) -> Student:
        return self._register.students[student]

    def _contradicted(self, who: Who, students: set[str]) -> None:
        self._conflict(who, students, f"has the id of {self._register.listed(students)}")

    def _conflict(self, who: Who, students: set[str], what: str) -> None:
        self.matches.conflicts.append(Conflict(who, frozenset(students), f"{who} {what}."))


def _has_name(who: Who) -> bool:
    return len(folded(who.name)) > 1
