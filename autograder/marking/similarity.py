"""Puts similar answers next to each other. It decides an order, and never a mark."""

import re
import zlib
from collections.abc import Sequence

import numpy as np

# Words are hashed into this many columns, which bounds the memory that a large class takes.
_COLUMNS = 2048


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
