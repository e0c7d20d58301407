"""Decides which file each answer comes from, and lays them into a fresh copy of the lesson."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from autograder.course.assignment import Lesson, role_of
from autograder.errors import with_step
from autograder.rebuild.documents import Document, FileCell
from autograder.rebuild.lesson_copy import LessonCopy, StudentCell, essence
from autograder.rebuild.reading import read_as, sets_out_to_define
from tabletop.notebooks import SKIP_TAG, Cell, id_of, statements_in, text_of

Notebook = list[dict[str, Any]]


def lay_out(lesson: Lesson, own: Sequence[StudentCell], has_free_cells: bool = False) -> Notebook:
    """Answers go in their own places, and the student's other cells keep their order round them.

    With `has_free_cells`, those take the place of the lesson's code cells that have no id.
    """
    homes = lesson.place_of
    filled: dict[int, FileCell] = {}
    extra: dict[int, list[FileCell]] = defaultdict(list)
    for each, after in zip(own, _anchors(own, homes), strict=True):
        home = homes.get(each.answers)
        if home is None or (home in filled and each.content.kind == "code"):
            extra[after].append(each.content)
        elif home in filled:
            first, text = filled[home], f"{filled[home].text}\n\n{each.content.text}"
            both = first.attachments | each.content.attachments
            filled[home] = FileCell(first.kind, text, attachments=both)
        else:
            filled[home] = each.content
    cells = [_new_cell(content) for content in extra[-1]]
    for place, cell in enumerate(lesson.cells):
        if has_free_cells and cell["cell_type"] == "code" and not id_of(cell):
            cells += _lost_imports(text_of(cell), own)
        else:
            cells.append(cell | _content(filled[place]) if place in filled else dict(cell))
        cells += map(_new_cell, extra[place])
    return [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)]


def _lost_imports(code: str, own: Sequence[StudentCell]) -> Notebook:
    """A deleted import went on working for the student until their kernel was restarted."""
    theirs = {statement for each in own for statement in statements_in(each.content.text)}
    lost = [
        s for s in statements_in(code) if s.startswith(("import ", "from ")) and s not in theirs
    ]
    return [_new_cell(FileCell("code", "\n".join(lost)))] if lost else []


def _anchors(own: Sequence[StudentCell], homes: dict[str, int]) -> list[int]:
    """The lesson's cell that each follows. Code stays on its own side of each answer."""
    anchors = [homes.get(each.answers, each.after) for each in own]
    code = [n for n, each in enumerate(own) if each.content.kind == "code"]
    ceiling = max(homes.values(), default=0) + len(own) + 10_000
    for n in reversed(code):
        defined = [homes[name] for name in homes if sets_out_to_define(own[n].content.text, name)]
        if own[n].answers:
            ceiling = anchors[n] - (not any(own[m].answers == own[n].answers for m in range(n)))
        else:
            anchors[n] = ceiling = min([anchors[n], ceiling, *defined])
    floor = -1
    for n in code:
        floor = max(floor, anchors[n])
        anchors[n] = anchors[n] if own[n].answers else floor
    return anchors


def _content(content: FileCell) -> dict[str, Any]:
    has_pictures = content.attachments and content.kind == "markdown"
    return {"source": content.text} | ({"attachments": content.attachments} if has_pictures else {})


def _new_cell(content: FileCell) -> dict[str, Any]:
    if content.kind == "code":
        never_run: dict[str, Any] = {"outputs": [], "execution_count": None}
        metadata = {"tags": [SKIP_TAG]} if content.is_skipped else {}
        return {"cell_type": "code", "metadata": metadata} | never_run | _content(content)
    return {"cell_type": "markdown", "metadata": {}} | _content(content)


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
            with_step(
                f"{files} hold different answers for {name}. The marks shown are for the first.",
                "Remove the one that should not count, and grade again.",
            )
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
