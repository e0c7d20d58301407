"""The kinds of fact. Their names and fields are the stored format, so add to them and no more."""

from datetime import datetime

from msgspec import Struct

from autograder.course.rubrics import Point

# Each file's hash in the store, by its name.
Hashes = dict[str, str]
# The authors that are not a person.
FORMGRADER, NBGRADER, MIGRATION = "Formgrader", "nbgrader", "the move to format 2"


class Fact(Struct, tag=True, kw_only=True, omit_defaults=True):
    """`number` is its place in the ledger, and `batch` that of the first fact added with it.

    A fact is about one student at most, so that removing them takes nothing from another.
    """

    assignment: str = ""
    student: str = ""
    number: int = 0
    batch: int = 0
    at: datetime = datetime.min
    author: str = ""


class Enrolled(Fact):
    """`details` are nbgrader's columns, and `ids` all others by kind. Both add to what is known.

    `listed` says whether they are on the roster, where that changes.
    """

    details: dict[str, str] = {}
    ids: dict[str, str] = {}
    listed: bool | None = None


class Renamed(Fact):
    """All earlier facts about `old` are about this student."""

    old: str


class Removed(Fact):
    """A student's facts were deleted. It does not say whose, but which batches had their work."""

    intakes: dict[str, list[int]] = {}


class Released(Fact):
    """An `Assignment`, with hashes in place of its lessons and files."""

    lessons: str
    released: Hashes
    private: Hashes
    handout: str
    basis: str


class RubricEdited(Fact):
    question: str
    points: tuple[Point, ...]


class Grouped(Fact):
    """`group` is a digest, or empty for none. The rest is how an LMS knows them."""

    group: str
    lms: str = ""
    lms_id: str = ""
    name: str = ""


class Upload(Struct, frozen=True, omit_defaults=True):
    """How and when some work was sent. The instructor's mended copies share it."""

    lms: str = ""
    lms_id: str = ""
    name: str = ""
    # What the names of its files start with in the download, and which file that was taken from.
    prefix: str = ""
    carrier: str = ""
    # Grows from one attempt to the next. `as_of` is the highest that its download knew of.
    order: int = 0
    as_of: int = 0
    # As it was written. With no zone, it is the course's, but a time stamp's is UTC.
    time: str = ""
    is_stamp: bool = False
    late: bool = False
    draft: bool = False
    # A time that the instructor gave.
    received: datetime | None = None
    # When the first download that held it was made, and the last that told anything new.
    downloaded: datetime | None = None
    confirmed: datetime | None = None
    # The time of a later attempt that the LMS's sheet shows, and that has not been taken in.
    replaced_at: str = ""


class HandedIn(Fact):
    """One attempt. With a `group`, it counts only while the student is in that group."""

    files: Hashes
    digest: str
    upload: Upload
    source: str = ""
    refused: list[str] = []
    group: str = ""
    # The attempt whose upload it shares, and the one whose place it took in submitted/.
    mends: int = 0
    overwrites: int = 0
    # It came after an attempt that was made later.
    is_older: bool = False


class Updated(Fact):
    """More is known of an attempt's upload."""

    attempt: int
    upload: Upload


class Chosen(Fact):
    """This attempt counts, and those after it are passed over."""

    attempt: int
    by_download: bool = False


class Withdrawn(Fact):
    """What was under this id has turned out to be a group's, and has gone to its members."""


class Undone(Fact):
    """The facts of that batch no longer count."""

    intake: int


class Examined(Fact):
    """What the checks gave. Its tables are by cell key.

    It holds while the digests of the `work`, the release's `basis` and the `settings` do.
    A new `engine`, which is the installed software, is worth grading again for but holds no mark.
    """

    work: str
    basis: str
    settings: str
    engine: str
    hand_in: str
    # A score of None is for a person to give.
    scores: dict[str, float | None]
    # What a mark by hand belongs to: an `answer_key`, or else the whole `hand_in`.
    texts: dict[str, str]
    notebooks: Hashes
    # The hash of the `Result`. nbgrader's own grading has none.
    result: str = ""
    gradable: bool = True
    # The other assignments whose hand-ins are part of the `work`.
    builds_on: list[str] = []
    attention: list[str] = []
    notices: list[str] = []
    has_notes: bool = False
    # Failed tests that read otherwise in the student's copy, which may be another course's.
    changed_tests: list[str] = []
    is_foreign: bool = False


class Marked(Fact):
    """All that a person says of one answer. It holds for any of the texts that it was `given_on`.

    `ticked` are ids of points in version number `rubric`, or None for a plain number. `seen` is
    the mark that it replaces. It `is_shared` if it was given to a partner.
    """

    question: str
    given_on: tuple[str, ...]
    out_of: float | None
    score: float | None = None
    ticked: tuple[str, ...] | None = None
    rubric: int = 0
    comment: str = ""
    extra_credit: float = 0
    seen: int = 0
    is_shared: bool = False
    # From an assistant's sheet: the row's key, a digest of what it said, and when it was saved.
    row_key: str = ""
    row: str = ""
    saved: datetime | None = None


class Flagged(Fact):
    question: str
    given_on: str
    is_flagged: bool


class Dealt(Fact):
    """An answer went into `marker`'s sheet, under this `key`, with `letters` for these points."""

    question: str
    fingerprint: str
    key: str
    marker: str
    out_of: float
    letters: tuple[str, ...]


class Accepted(Fact):
    """These causes hold this attempt back no longer. Nor do the grader's, at the same `scores`."""

    hand_in: str
    causes: list[str]
    scores: str


class Due(Fact):
    when: datetime | None


class Extended(Fact):
    """By `seconds` on the wall, which move with the due date, or `until` an LMS's time."""

    seconds: float = 0
    until: str = ""


class Excused(Fact):
    is_excused: bool
    why: str = ""


class Adjusted(Fact):
    by: float
    why: str


class Exported(Fact):
    """With no `total`, they were excused."""

    total: float | None
    out_of: float
    file: str = ""


class Wrote(Fact):
    """A file with these `students` in it. One for an assistant may come back marked."""

    path: str
    hash: str
    students: list[str]
    is_for_marking: bool = False


AnyFact = (
    Enrolled
    | Renamed
    | Removed
    | Released
    | RubricEdited
    | Grouped
    | HandedIn
    | Updated
    | Chosen
    | Withdrawn
    | Undone
    | Examined
    | Marked
    | Flagged
    | Dealt
    | Accepted
    | Due
    | Extended
    | Excused
    | Adjusted
    | Exported
    | Wrote
)
