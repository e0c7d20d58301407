"""Puts idle stand-ins in the kit's place, and hides the rest of the project from imports."""

import sys
from collections.abc import Mapping
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

import tabletop
from tabletop.engine.observation import CourseImportError
from tabletop.engine.rehearsal import rehearse

HIDDEN = ("autograder", "solutions", "tabletop")


class _Hider:
    """A student may call a helper of their own `solutions`, so their folder is still searched."""

    def __init__(self) -> None:
        self._folder = str(Path.cwd())

    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in HIDDEN:
            return None
        if spec := PathFinder.find_spec(name, [self._folder] if path is None else path):
            return spec
        raise CourseImportError(f"{name} cannot be used in an answer: write this part yourself")


def install() -> None:
    """`check`, `draw` and the like do nothing here, so a student's call to one costs nothing."""
    kit = ModuleType("tabletop")
    vars(kit).update(dict.fromkeys(tabletop.__all__, _idle), rehearse=rehearse, __path__=[])
    for name in [name for name in sys.modules if name.partition(".")[0] in HIDDEN]:
        del sys.modules[name]
    sys.modules.update(tabletop=kit, __main__=ModuleType("__main__"))
    sys.meta_path.insert(0, _Hider())


def offer_earlier(names: Mapping[str, Any]) -> None:
    """Let a notebook's set-up cell fetch the student's earlier classes."""

    def earlier(*wanted: str) -> Any:
        found = tuple(names.get(name) for name in wanted)
        return found[0] if len(found) == 1 else found

    vars(sys.modules["tabletop"])["earlier"] = earlier


def _idle(*arguments: object, **options: object) -> None:
    return None
