"""The ledger itself: two tables of ours in the gradebook's database, and the lock round them."""

import getpass
import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import msgspec
import sqlalchemy as sql
from filelock import FileLock, Timeout
from sqlalchemy.exc import DBAPIError

from autograder.course.assignment import Assignment, Lesson
from autograder.course.clock import now
from autograder.course.folder import Course
from autograder.errors import BoneyardError
from autograder.ledger.facts import AnyFact, Examined, Fact, Released, Renamed, Undone
from autograder.ledger.lateness import Rules
from autograder.ledger.record import Record
from autograder.ledger.results import Result
from autograder.ledger.standing import Standing, standing
from autograder.ledger.store import Store

F = TypeVar("F", bound=Fact)

BACKUPS = "backups"
_BACKUPS_KEPT = 5
_SCRATCH = ".scratch-"
_OURS = sql.MetaData()
FACTS = sql.Table(
    "boneyard_facts",
    _OURS,
    sql.Column("number", sql.Integer, primary_key=True, autoincrement=False),
    sql.Column("fact", sql.Text(2**24).with_variant(sql.Text, "sqlite", "postgresql")),
)
SHOWN = sql.Table(
    "boneyard_shown",
    _OURS,
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("student", sql.String(128), primary_key=True),
    sql.Column("shown", sql.Text),
)
_FACT: msgspec.json.Decoder[Fact] = msgspec.json.Decoder(AnyFact)


class CourseBusy(BoneyardError):
    """Another command holds the course."""


class Shown(msgspec.Struct, omit_defaults=True):
    """What we last put in the copies, so that a difference shows someone else's change.

    There is one for each student in each assignment, one for each assignment, and one for each
    student. It is no fact, and is replaced.
    """

    # The examination whose answers Formgrader shows.
    examined: int = 0
    # nbgrader's columns, and for each cell that has any: the score, extra credit and comment.
    columns: dict[str, str] = {}
    cells: dict[str, tuple[float | None, float, str]] = {}
    points: dict[str, float | None] = {}
    flagged: list[str] = []
    # For each folder: its `state_of`, and a digest of what it held.
    folders: dict[str, tuple[str, str]] = {}
    stamp: str = ""


_SHOWN = msgspec.json.Decoder(Shown)


class Ledger:
    """A fact that is added counts at once in `record`, and is stored by the next `flush`.

    Hold the course's lock to add any. One that `is_dry` changes nothing on disk.
    """

    def __init__(self, course: Course, is_dry: bool = False) -> None:
        self.course, self.is_dry = course, is_dry
        self.store = Store(course.root, is_dry)
        self.record = Record()
        self.shown: dict[tuple[str, str], Shown] = {}
        self.author = ""
        with suppress(OSError, KeyError):
            self.author = getpass.getuser()
        self._engine = engine_for(course.gradebook, is_dry)
        self._saved: dict[tuple[str, str], str] = {}
        self._stored = self._batch = 0
        self._is_backed_up = False
        self._releases: dict[int, Assignment] = {}
        self._rules: dict[str, Rules] = {}
        with self.transaction() as db:
            self.tables = self._prepare(db)
        self.catch_up()

    @contextmanager
    def transaction(self) -> Iterator[sql.Connection]:
        """Nobody else can write to the gradebook until it ends."""
        try:
            with self._engine.begin() as db:
                yield db
        except (DBAPIError, sqlite3.Error, msgspec.DecodeError) as error:
            raise self._trouble(getattr(error, "orig", error)) from error

    def catch_up(self) -> None:
        """Forget what was not stored, and read what others have stored since."""
        with self.transaction() as db:
            if not sql.inspect(db).has_table(FACTS.name):
                return
            known = self.record.facts[: self._stored]
            last = known[-1].number if known else 0
            count = sql.select(sql.func.count()).where(FACTS.c.number <= last)
            is_whole = db.scalar(count) == len(self.record.facts)
            query = sql.select(FACTS.c.fact).where(FACTS.c.number > (last if is_whole else 0))
            new = [*map(_FACT.decode, db.scalars(query.order_by(FACTS.c.number)))]
            saved = {(a, s): text for a, s, text in db.execute(sql.select(SHOWN))}
            same = {key for key in self.shown if saved.get(key) == self._saved.get(key)}
            self.shown = {
                k: self.shown[k] if k in same else _SHOWN.decode(t) for k, t in saved.items()
            }
            self._saved = saved
        if not is_whole or any(isinstance(each, Renamed | Undone) for each in new):
            self.record = Record([*known, *new] if is_whole else new)
        else:
            for fact in new:
                self.record.apply(fact)
        self._stored, self._batch = len(self.record.facts), 0

    def add(self, fact: F) -> F:
        facts = self.record.facts
        fact.number = facts[-1].number + 1 if facts else 1
        fact.batch = self._batch = self._batch or fact.number
        fact.at, fact.author = now() if fact.at.year == 1 else fact.at, fact.author or self.author
        if isinstance(fact, Renamed | Undone):
            self.record = Record([*facts, fact])
        else:
            self.record.apply(fact)
        return fact

    def end_batch(self) -> None:
        """What is added next is no part of what `undo` would take back with the last facts."""
        self._batch = 0

    def flush(self, db: sql.Connection, back_up: bool = True) -> None:
        """Store the new facts. Call it before anything else is written in this transaction."""
        if (new := self.record.facts[self._stored :]) and not self.is_dry:
            if back_up:
                self._back_up()
            rows = [{"number": f.number, "fact": msgspec.json.encode(f).decode()} for f in new]
            db.execute(FACTS.insert(), rows)
        self._stored, self._batch = len(self.record.facts), 0

    def save(self) -> None:
        """Store new facts that change no copy, or whose copies are written later."""
        with self.transaction() as db:
            self.flush(db)

    def flush_shown(self, db: sql.Connection, assignments: Collection[str]) -> None:
        keys = {key for key in (*self.shown, *self._saved) if key[0] in assignments}
        texts = {k: msgspec.json.encode(self.shown[k]).decode() for k in keys if k in self.shown}
        changed = [key for key in keys if texts.get(key) != self._saved.get(key)]
        if self.is_dry or not changed:
            return
        which = (SHOWN.c.assignment == sql.bindparam("a")) & (SHOWN.c.student == sql.bindparam("s"))
        db.execute(SHOWN.delete().where(which), [{"a": a, "s": s} for a, s in changed])
        rows = [
            {"assignment": a, "student": s, "shown": texts[a, s]}
            for a, s in changed
            if (a, s) in texts
        ]
        if rows:
            db.execute(SHOWN.insert(), rows)
        self._saved = {k: v for k, v in self._saved.items() if k not in keys} | texts

    def shown_for(self, assignment: str, student: str = "") -> Shown:
        if (assignment, student) not in self.shown:
            self.shown[assignment, student] = Shown()
        return self.shown[assignment, student]

    def release(self, name: str) -> Assignment:
        """The assignment as it was last released."""
        if name not in self.record.releases:
            self.course.require(name)
            raise BoneyardError(f"{name} has not been released. Run `boneyard release {name}`.")
        fact: Released = self.record.releases[name][-1]
        if fact.number not in self._releases:
            self._releases[fact.number] = Assignment(
                name,
                msgspec.json.decode(self.store.read(fact.lessons), type=list[Lesson]),
                self.store.paths(fact.released),
                self.store.paths(fact.private),
                self.store.path(fact.handout) if fact.handout else None,
                fact.basis,
            )
        return self._releases[fact.number]

    def rules(self, name: str) -> Rules:
        if name not in self._rules:
            self._rules[name] = Rules.of(self.course, name)
        return self._rules[name]

    def forget_rules(self) -> None:
        self._rules.clear()

    def standings(self, name: str, students: Collection[str] | None = None) -> list[Standing]:
        rubrics = self.record.rubrics[name]
        return standing(self.record, self.release(name), rubrics, self.rules(name), students)

    def result(self, examined: Examined | None) -> Result:
        if not (examined and examined.result):
            return Result()
        return msgspec.json.decode(self.store.read(examined.result), type=Result)

    def _prepare(self, db: sql.Connection) -> dict[str, sql.Table]:
        """Make the tables that are lacking, and give nbgrader's without importing it."""
        if (
            db.dialect.name == "sqlite"
            and (told := db.exec_driver_sql("PRAGMA quick_check").scalar()) != "ok"
        ):
            raise sqlite3.DatabaseError(" ".join(str(told).split())[:100])
        names = sql.inspect(db).get_table_names()
        if FACTS.name not in names and self.store.folder.exists():
            raise sqlite3.DatabaseError("it is missing, or has lost its ledger")
        if not names:
            _create_nbgraders_tables(db)
        if not self.is_dry:
            _OURS.create_all(db)
        return nbgraders_tables(db)

    def _back_up(self) -> None:
        if self._is_backed_up or not isinstance(file := self.course.gradebook, Path):
            return
        folder = self.course.root / BACKUPS
        copy_database(file, folder / f"before-{now():%Y%m%d-%H%M%S-%f}.db")
        for old in sorted(folder.glob("before-*.db"))[:-_BACKUPS_KEPT]:
            old.unlink()
        self._is_backed_up = True

    def _trouble(self, cause: BaseException) -> BoneyardError:
        file = self.course.gradebook
        code = getattr(cause, "sqlite_errorname", "")
        if code.startswith(
            ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")
        ) or not isinstance(file, Path):
            return BoneyardError(
                f"The gradebook cannot be used just now ({cause}). Let any other program finish "
                "with it, see that the disk has room and can be written, and run the command again."
            )
        copies = sorted(self.course.root.glob(f"{BACKUPS}/before-*.db"))
        way_back = f"copy {copies[-1]} to its place" if copies else "restore it from your backup"
        return BoneyardError(
            f"{file} is damaged ({cause}). Nothing was changed. Move it aside, {way_back}, and do "
            "again what was done since that copy was made."
        )


def engine_for(gradebook: Path | str, is_dry: bool = False) -> sql.Engine:
    if not isinstance(gradebook, Path):
        return sql.create_engine(gradebook, poolclass=sql.NullPool)
    # A URL's text cannot hold every path.
    file = ":memory:" if is_dry and not gradebook.exists() else str(gradebook)
    engine = sql.create_engine(
        sql.URL.create("sqlite"),
        creator=lambda: sqlite3.connect(file, 30, isolation_level=None, check_same_thread=False),
        poolclass=sql.StaticPool if file == ":memory:" else sql.NullPool,
    )
    sql.event.listen(engine, "begin", lambda db: db.exec_driver_sql("BEGIN IMMEDIATE"))
    return engine


def nbgraders_tables(db: sql.Connection) -> dict[str, sql.Table]:
    tables = sql.MetaData()
    # SQLite keeps a span as a date, so its type cannot be read from the table.
    sql.Table(
        "submitted_assignment", tables, sql.Column("extension", sql.Interval), autoload_with=db
    )
    tables.reflect(db)
    return dict(tables.tables)


def copy_database(file: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    (partial := copy.with_name(".partial")).unlink(missing_ok=True)
    with closing(sqlite3.connect(file)) as live, closing(sqlite3.connect(partial)) as new:
        live.backup(new)
    partial.replace(copy)


def _create_nbgraders_tables(db: sql.Connection) -> None:
    """As `Gradebook` does, but that starts `alembic` from PATH."""
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory
    from nbgrader.api import Base
    from nbgrader.dbutil import ALEMBIC_DIR

    Base.metadata.create_all(db)
    MigrationContext.configure(db).stamp(ScriptDirectory(ALEMBIC_DIR), "head")


@contextmanager
def exclusive(course: Course, wait: float = 2) -> Iterator[None]:
    """Hold the course for one command. It can be nested, and a killed process lets go.

    `wait` is in seconds, and outlasts the moment for which the marking page holds it.
    """
    lock = FileLock(course.root / ".boneyard.lock", is_singleton=True)
    try:
        lock.acquire(timeout=wait)
    except Timeout:
        raise CourseBusy(
            "Another boneyard command is working in this course folder. "
            "Wait for it to finish, and run this one again."
        ) from None
    try:
        for path in course.root.glob(f"{_SCRATCH}*") if lock.lock_counter == 1 else ():
            shutil.rmtree(path, ignore_errors=True)
        yield
    finally:
        lock.release()


@contextmanager
def scratch_folder(ledger: Ledger) -> Iterator[Path]:
    """A folder on the course's own disk. If this run is killed, the next command removes it."""
    with TemporaryDirectory(
        dir=None if ledger.is_dry else ledger.course.root, prefix=_SCRATCH
    ) as made:
        yield Path(made)
