"""One student's answer to one question, as a marker sees it, and the order to read answers in."""

import json
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.course.files import short_digest
from autograder.course.questions import Question
from autograder.ledger.facts import Examined
from autograder.ledger.store import Store
from autograder.reports.answers import answer_cells
from tabletop.notebooks import Cell, text_of

_LINK = re.compile(r"\]\(\s*<?(?!attachment:|data:|https?:)|<img", re.IGNORECASE)
_SHOWN = ("cell_type", "source", "attachments", "outputs")
# Words are hashed into this many columns, which bounds the memory that a large class takes.
_COLUMNS = 2048


@dataclass(frozen=True)
class Answer:
    """Answers with one `fingerprint` are identical. Assistants' sheets hold it, so it must last."""

    cells: list[Cell]
    fingerprint: str

    @property
    def words(self) -> str:
        return "\n\n".join(map(text_of, self.cells))


def read_answer(store: Store, examined: Examined, question: Question) -> Answer | None:
    if (cells := answer_cells(store, examined, question)) is None:
        return None
    content: list[Any] = [question.key, *map(_content, cells)]
    if question.is_task or _LINK.search(text_of(cells[0])):
        # These can rest on anything that was handed in, so only a group's copies are identical.
        content.append(examined.hand_in)
    shown: list[Cell] = [{name: cell[name] for name in _SHOWN if name in cell} for cell in cells]
    return Answer(shown, short_digest(json.dumps(content, sort_keys=True)))


def _content(cell: Cell) -> Any:
    """Spacing means nothing in prose, unless it holds code."""
    text = text_of(cell).rstrip()
    if cell["cell_type"] == "markdown" and not re.search(r"(?m)^(\s*```|\s*~~~| {4}|\t)", text):
        text = " ".join(text.split())
    outputs = [
        [output.get(part) for part in ("data", "text", "ename", "evalue")]
        for output in cell.get("outputs") or ()
    ]
    return [text, cell.get("attachments") or {}, outputs]


def similar_together(texts: Sequence[str]) -> list[int]:
    """The texts' indexes: first the most typical, and after each the nearest that is left."""
    counts = np.zeros((len(texts), _COLUMNS), dtype=np.float32)
    for row, text in enumerate(texts):
        words = set(re.findall(r"\w+", text.casefold()))
        counts[row, [zlib.crc32(word.encode()) % _COLUMNS for word in words]] = 1
    # A word that few students use says more than one that all do.
    weighted = counts * np.log1p(len(texts) / (1 + counts.sum(axis=0)))
    weighted /= np.linalg.norm(weighted, axis=1, keepdims=True) + 1e-9
    likeness = weighted @ weighted.T
    order: list[int] = []
    candidates = likeness.sum(axis=1)
    for _ in texts:
        order.append(chosen := int(candidates.argmax()))
        likeness[:, chosen] = -1
        candidates = likeness[chosen]
    return order
