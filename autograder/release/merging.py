"""Merges a newer lesson into an instructor's copy, cell by cell. Their edits always win."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.release.shipped import Fingerprints, fingerprints
from tabletop.notebooks import Cell, id_of, nbgrader_of


@dataclass
class Merged:
    """`taken` counts the changes made. `clashes` are their cells that stood in the way of one."""

    cells: list[Cell] = field(default_factory=list)
    taken: int = 0
    clashes: list[Cell] = field(default_factory=list)


def merge(base: Fingerprints, theirs: Sequence[Cell], ours: Sequence[Cell]) -> Merged:
    """`base` is our lesson as they first had it."""
    merged = Merged()
    newer = {cell["id"]: cell for cell in ours}
    their_names = {id_of(cell): cell for cell in theirs if id_of(cell)}
    known = {cell.get("id") for cell in theirs}.union(base)
    for cell in theirs:
        name = cell.get("id", "")
        if name in newer:
            merged.cells.append(_merge_cell(base.get(name), cell, newer[name], merged))
        elif fingerprints([cell]).get(name, ()) == base.get(name):
            merged.taken += 1  # We have dropped it, and they never changed it.
        else:
            merged.cells.append(cell)
            merged.clashes += [cell] if name in base else []
    if (kept := [c["id"] for c in theirs if c.get("id") in base]) == [n for n in base if n in kept]:
        in_order = _in_our_order(merged.cells, list(newer))
        merged.taken += sum(a is not b for a, b in zip(in_order, merged.cells, strict=True))
        merged.cells = in_order
    at = 0
    for cell in ours:
        places = [n for n, each in enumerate(merged.cells) if each.get("id") == cell["id"]]
        if places:
            at = places[0] + 1
        elif cell["id"] not in known and id_of(cell) in their_names:
            merged.clashes.append(their_names[id_of(cell)])
        elif cell["id"] not in known:
            merged.cells.insert(at, cell)
            merged.taken, at = merged.taken + 1, at + 1
    return merged


def _in_our_order(cells: list[Cell], order: list[str]) -> list[Cell]:
    """A cell of their own moves with the one above it."""
    places, place = {}, -1
    for cell in cells:
        places[id(cell)] = place = order.index(cell["id"]) if cell.get("id") in order else place
    return sorted(cells, key=lambda cell: places[id(cell)])


def _merge_cell(
    base: tuple[str, float | None] | None, theirs: Cell, ours: Cell, merged: Merged
) -> Cell:
    """The text and the points are merged apart, so that changed marks block no fix."""
    (their_text, their_points), (our_text, our_points) = (
        fingerprints([cell])[cell["id"]] for cell in (theirs, ours)
    )
    old_text, old_points = base or ("", our_points)
    cell, clash = dict(theirs), False
    if our_text not in (old_text, their_text):
        if their_text == old_text and theirs["cell_type"] == ours["cell_type"]:
            cell = {**ours, "metadata": {**ours["metadata"], **theirs.get("metadata", {})}}
        else:
            clash = True
    if our_points not in (old_points, their_points):
        if their_points == old_points:
            cell["metadata"] = {**cell.get("metadata", {}), "nbgrader": nbgrader_of(ours)}
        else:
            clash = True
    merged.taken += cell != theirs
    merged.clashes += [theirs] if clash else []
    return cell
