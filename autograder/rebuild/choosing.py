"""Decides, within one attempt, which file each lesson and each answer comes from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.folder.assignment import Lesson, role_of
from autograder.rebuild.documents import Document
from autograder.rebuild.finding import sets_out_to_define
from autograder.rebuild.layout import Notebook, lay_out
from autograder.rebuild.lesson_copy import LessonCopy, essence
from autograder.rebuild.reading import read_as
from tabletop.notebooks import Cell, id_of


@dataclass
class LessonWork:
    """`copies` are all the documents, read as this lesson. `main` is its best likeness."""

    lesson: Lesson
    copies: list[LessonCopy]
    main: LessonCopy | None = None
    chosen: dict[str, LessonCopy] = field(default_factory=dict)
    attention: list[str] = field(default_factory=list)

    @property
    def used(self) -> list[LessonCopy]:
        """The copies whose cells count. None do, if the lesson was not handed in."""
        return list(dict.fromkeys([*self.chosen.values(), *self._with_own_cells]))

    @property
    def lacking(self) -> list[Cell]:
        """The answer cells, of either kind, that have no work in them."""
        return [
            cell
            for cell in self.lesson.with_role("answer", "written")
            if not (id_of(cell) in self.chosen and self.chosen[id_of(cell)].has_work(cell))
        ]

    @property
    def is_untouched(self) -> bool:
        return len(self.lacking) == len(self.lesson.with_role("answer", "written")) > 0

    def notebook(self) -> Notebook:
        whole = self._with_own_cells
        own = [
            each
            for copy in self.used
            for each in copy.own
            if (self.chosen.get(each.answers) is copy if each.answers else copy in whole)
        ]
        return lay_out(self.lesson, own, any(copy.has_free_cells for copy in whole))

    @property
    def _with_own_cells(self) -> list[LessonCopy]:
        """Each copy that supplied code brings its other cells along."""
        code = (self.chosen.get(id_of(cell)) for cell in self.lesson.with_role("answer"))
        supplied = [*filter(None, code)] or [*self.chosen.values()][:1]
        return supplied or [*filter(None, [self.main])]


def choose(lessons: Sequence[Lesson], documents: Sequence[Document]) -> list[LessonWork]:
    works = [LessonWork(lesson, []) for lesson in lessons]
    for document in documents:
        _share_out(document, works)
    claimed = {copy.document for work in works for copy in work.copies if copy.is_lesson}
    for work in works:
        if any(copy.is_lesson and not copy.is_doubtful for copy in work.copies):
            work.copies = [copy for copy in work.copies if not copy.is_doubtful]
        work.copies.sort(key=lambda copy: _rank(copy, work.lesson))
        work.main = next((copy for copy in work.copies if copy.is_lesson), None)
        for cell in [*work.lesson.with_role("answer"), *work.lesson.with_role("written")]:
            _choose_answer(work, cell, claimed)
    return works


def _share_out(document: Document, works: list[LessonWork]) -> None:
    """Two lessons may use the same cell ids. A cell then counts for the one it is most like."""
    copies = [(work, read_as(work.lesson, document)) for work in works]
    taken: set[int] = set()
    for work, copy in sorted(copies, key=lambda e: (-e[1].likeness, _rank(e[1], e[0].lesson))):
        if not copy.is_lesson or not copy.telling <= taken:
            work.copies.append(copy)
            taken |= copy.telling


def _choose_answer(work: LessonWork, cell: Cell, claimed: set[Document]) -> None:
    """A copy pasted into another lesson comes last."""
    name, chosen = id_of(cell), work.chosen.values()
    able = [each for each in work.copies if each.is_lesson or role_of(cell) == "answer"]
    # Prose in a blank notebook is a written answer only if that notebook has the code too.
    able += [
        each for each in dict.fromkeys(chosen) if each not in able and each.document not in claimed
    ]
    worked = [each for each in able if each.has_work(cell)]
    rivals = [each for each in worked if each.is_lesson]
    rivals = rivals or [each for each in worked if each.document not in claimed]
    if len(rivals) > 1 and len({_essence(copy, cell) for copy in rivals}) > 1:
        files = " and ".join(copy.document.name for copy in rivals)
        work.attention.append(
            f"{files} hold different answers for {name}. The marks shown are for the first. "
            "Remove the one that should not count, and grade again."
        )
    # An answer that is untouched everywhere comes from a copy that is in use already.
    untouched = [each for each in (*chosen, *able) if each.is_lesson]
    if best := [*rivals, *worked, *untouched]:
        work.chosen[name] = best[0]


def _rank(copy: LessonCopy, lesson: Lesson) -> tuple[bool, bool, int, str]:
    name = copy.document.name
    return copy.document.is_script, PurePosixPath(name).stem != lesson.name, len(name), name


def _essence(copy: LessonCopy, cell: Cell) -> tuple[str, ...]:
    texts = [content.text for content in copy.answer(id_of(cell))]
    if role_of(cell) != "answer":
        return tuple(word for text in texts for word in text.split())
    texts += [
        each.content.text
        for each in copy.own
        if not each.answers and sets_out_to_define(each.content.text, id_of(cell))
    ]
    return tuple(part for text in texts for part in essence(text))
