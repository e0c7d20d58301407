"""Writes each student's feedback page, and the other copies that follow from the ledger."""

import hashlib
import os
import secrets
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from autograder.course.assignment import cell_key
from autograder.course.clock import now
from autograder.course.files import installed_digest, write_whole
from autograder.course.folder import EXCHANGE_FILES, SECRET
from autograder.course.questions import Question, questions_of
from autograder.course.settings import Totals
from autograder.course.stock_settings import set_permissions
from autograder.ledger.copies import commit, write_folders
from autograder.ledger.database import Ledger
from autograder.ledger.lateness import last_deadline
from autograder.ledger.opening import released
from autograder.ledger.standing import Standing
from autograder.reports.answers import answer_cells
from autograder.reports.html import page
from autograder.reports.sections import first_to_fix, sections_of, without_hidden_case
from tabletop.notebooks import Cell

_OURS = b'<meta name="generator" content="Boneyard">'


def bring_up_to_date(ledger: Ledger, name: str) -> list[Standing]:
    """What a command ends with: store its facts, and write every copy again."""
    ledger.release(name)
    # Slip days that one assignment uses are not there for the next.
    return bring_all_up_to_date(
        ledger, {name, *(released(ledger) if ledger.rules(name).late.slip_days else ())}
    )[name]


def bring_all_up_to_date(ledger: Ledger, names: Collection[str] = ()) -> dict[str, list[Standing]]:
    written, students = commit(ledger, names or released(ledger)), {*ledger.record.students()}
    standings = {n: [e for e in found if e.student in students] for n, found in written.items()}
    # A course's late plugin may look at the rows, which are only now stored.
    standings |= {name: ledger.standings(name) for name in written if ledger.rules(name).plugin}
    for name, everyone in standings.items():
        write_folders(ledger, name)
        FeedbackPages(ledger, name).write_all(everyone)
        set_permissions(ledger.course, name, [each.student for each in everyone])
    return standings


class FeedbackPages:
    """One assignment's. A page says what it was made from, and is left alone while that holds."""

    def __init__(self, ledger: Ledger, name: str) -> None:
        self._ledger, self._release = ledger, ledger.release(name)
        self._questions = questions_of(ledger.course, self._release)
        closes = last_deadline(ledger.record, name, ledger.rules(name))
        self._is_open = bool(closes and now() <= closes)
        self._dropped = Totals(config=ledger.course.config).drop_lowest
        number = ledger.record.releases[name][-1].number
        self._shared = installed_digest(), number, self._is_open, self._dropped

    def write_all(self, everyone: Iterable[Standing]) -> None:
        for standing in everyone:
            if standing.attempt:
                self.write(standing)

    def write(self, standing: Standing) -> Path:
        course, name = self._ledger.course, self._release.name
        submitted, folder = (
            course.submitted(standing.student, name),
            course.feedback(standing.student, name),
        )
        handed_in, there = _names_in(submitted), _names_in(folder)
        paths = [folder / f"{each}.html" for each in self._page_names(handed_in)]
        for old in there - {path.name for path in paths}:
            if old.endswith(".html") and _OURS in (folder / old).read_bytes():
                (folder / old).unlink()
        made_from = hashlib.sha256(msgspec.json.encode([self._shared, standing])).hexdigest()
        current = (p for p in paths if p.name in there and made_from.encode() in p.read_bytes())
        if stale := {*paths}.difference(current):
            content = self._page(standing, made_from)
            for path in stale:
                write_whole(path, content)
        # `nbgrader release_feedback` stops at the first student who lacks either file.
        for file in EXCHANGE_FILES:
            if file in handed_in:
                write_whole(folder / file, (submitted / file).read_bytes())
            elif file not in there:
                (folder / file).write_text(secrets.token_hex(32) * (file == SECRET), "utf-8")
        return paths[0]

    def _page(self, standing: Standing, made_from: str) -> bytes:
        result = self._ledger.result(standing.examined)
        for lesson, verdicts in result.verdicts.items() if self._is_open else ():
            for cell in verdicts:
                if cell_key(lesson, cell) not in result.seen_failures:
                    verdicts[cell] = without_hidden_case(verdicts[cell])
        # Where nothing could be read, the notebooks are the blank outlines, and not the student's.
        marks = standing.marks if result.gradable else ()
        sections = sections_of(self._release, self._questions, marks, result)
        return page(
            "feedback.html",
            assignment=self._release.name,
            made_from=made_from,
            standing=standing,
            result=result,
            sections=sections,
            written={each.key: self._written(standing, each) for each in self._questions},
            first=first_to_fix(sections),
            dropped=self._dropped,
        )

    def _written(self, standing: Standing, question: Question) -> list[Cell]:
        """An output could tell of a hidden test that ran before it."""
        examined, store = standing.examined, self._ledger.store
        cells = (examined and answer_cells(store, examined, question)) or []
        return [{**cell, "outputs": []} for cell in cells] if self._is_open else cells

    def _page_names(self, files: set[str]) -> list[str]:
        """Assignment List offers feedback only once every submitted notebook has a page."""
        handed_in = sorted(name.removesuffix(".ipynb") for name in files if name.endswith(".ipynb"))
        if handed_in and files.issuperset(EXCHANGE_FILES):
            return handed_in
        lessons = [lesson.name for lesson in self._release.lessons]
        return ([name for name in lessons if name in handed_in] or lessons)[:1]


def _names_in(folder: Path) -> set[str]:
    """Of its ordinary files. A link could lead anywhere."""
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        return {each.name for each in entries if each.is_file(follow_symlinks=False)}
    return set()
