"""Judges the case that a student has shrunk, without looking at their repair."""

import inspect

from tabletop.exercises.test_fives import probe
from tabletop.verdicts.model import Failure, Finding, Subject

_CALL = "shrunk_case()"
_ASK = f"""{inspect.getsource(probe)}
theirs = students_globals(vars(fives), "__init__")
list(eval({_CALL!r}, dict(theirs)))"""


def is_shrunk(subject: Subject, most_tiles: int) -> Finding:
    (seen,) = subject.observe([_ASK])
    should = f"tiles and ends that crashed draw_for, with at most {most_tiles} tiles"
    match seen.value:
        case [[*tiles], [*ends]] if all(map(_is_tile, tiles)):
            was = f"a case of {len(tiles)} tiles"
            if not tiles or any(pips in ends for tile in tiles[:-2] for pips in tile):
                was += " that did not crash it"
            elif len(tiles) <= most_tiles:
                return Finding()
        case _:
            was = "" if seen.error else "not a list of tiles and a list of ends"
    return Finding(Failure(_CALL, should, was, observed=seen))


def _is_tile(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2
