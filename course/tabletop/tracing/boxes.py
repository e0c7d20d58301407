"""Describes objects as boxes. It reads what they store, and calls none of their methods."""

import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from numbers import Number
from pathlib import Path
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any, NamedTuple

MOST_BOXES = 80
# A whole set of dominoes fits. Of anything longer, only the two ends are drawn.
_MOST_ROWS, _EACH_END = 28, 4
_MOST_CHARACTERS = 60
_COLLECTIONS: tuple[Any, ...] = (list, tuple, deque, set, frozenset, dict)
_WRITTEN_OUT = (bool, int, float, complex, str, bytes, range, type(None))

Named = Iterable[tuple[str, object]]


class Box(NamedTuple):
    """A row has a label, and then a value's text or the number of the box that it points to.

    `kind` is "names", "object", "class" or "items". `tile` has a domino's two ends.
    """

    kind: str
    title: str
    rows: tuple[tuple[str, str | int], ...]
    is_cut: bool = False
    tile: str = ""


def is_by_student(module: Mapping[str, Any]) -> bool:
    """Are these the globals of a notebook, or of a file of the student's beside it?"""
    file = module.get("__file__")
    return module.get("__name__") == "__main__" or bool(file and Path(file).parent == Path.cwd())


def text_of(value: Any) -> str | None:
    """What is written in place of a value, if it is not worth a box."""
    kind = type(value)
    if kind is tuple and len(value) < 9 and all(type(x) in _WRITTEN_OUT for x in value):
        return f"({', '.join(str(text_of(x)) for x in value)}{',' * (len(value) == 1)})"
    if base := next((each for each in _WRITTEN_OUT if issubclass(kind, each)), None):
        try:
            text = base.__repr__(value)  # type: ignore[call-arg]
        except ValueError:
            return "a huge number"
        return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"
    if issubclass(kind, type):
        return f"class {value.__name__}"
    if kind.__name__ in ("function", "method", "builtin_function_or_method", "module"):
        return f"{kind.__name__.rpartition('_')[2]} {getattr(value, '__name__', '')}"
    if _is_own_class(kind) or kind.__module__ == "types":
        return None
    if issubclass(kind, Number):
        return str(value)[:_MOST_CHARACTERS]
    is_kits = kind.__module__.startswith("tabletop")
    return None if issubclass(kind, _COLLECTIONS) and not is_kits else f"<{kind.__name__}>"


def is_definition(value: object) -> bool:
    return issubclass(type(value), (type, FunctionType, ModuleType, property))


def shared_by(thing: Any) -> Iterator[tuple[str, object]]:
    """What a class or function keeps for all its uses: attributes, and defaults that can change."""
    if type(thing) is FunctionType:
        code, defaults = thing.__code__, thing.__defaults__ or ()
        names = code.co_varnames[code.co_argcount - len(defaults) :]
        by_keyword = thing.__kwdefaults__ or {}
        for name, value in [*zip(names, defaults, strict=False), *by_keyword.items()]:
            if text_of(value) is None:
                yield f"default for {name}", value
    elif _is_own_class(thing):
        yield from _class_attributes(thing)
        for member in vars(thing).values():
            yield from shared_by(member) if type(member) is FunctionType else ()


class Picture:
    """Numbers each object once, so that it is the same box at every step."""

    def __init__(self) -> None:
        # The object is kept, or its id could pass to another.
        self._known: dict[int, tuple[int, object]] = {}
        self._waiting: list[object] = []
        self._met: set[int] = set()
        self._bases: list[type] = []

    def number(self, thing: object) -> int:
        return self._known.setdefault(id(thing), (len(self._known), thing))[0]

    def take(self, scopes: list[tuple[object, str, Named]], loose: list[object]) -> dict[int, Box]:
        """A box of names for each scope, then the `loose` things, then all that those lead to."""
        self._waiting, self._met, self._bases = list(loose), set(map(id, loose)), []
        boxes = {self.number(key): self._box("names", *scope) for key, *scope in scopes}
        for thing in self._waiting:
            boxes[self.number(thing)] = self._describe(thing)
        return boxes

    def _describe(self, thing: Any) -> Box:
        kind = type(thing)
        if kind is FunctionType:
            return self._box("class", f"function {thing.__name__}", shared_by(thing))
        if issubclass(kind, type):
            box = self._box("class", f"class {thing.__name__}", shared_by(thing))
            return box._replace(rows=(*box.rows, *self._lineage(thing)))
        held = _attributes(thing)
        if base := next((each for each in _COLLECTIONS if issubclass(kind, each)), None):
            size = base.__len__(thing)
            title = f"{kind.__name__} of {size:,} item{'s' * (size != 1)}"
            box = self._box("items", title, [*_items(thing, base), *held])
            return box._replace(is_cut=box.is_cut or size > _MOST_ROWS)
        box = self._box("object", f"{kind.__name__} object", held)
        own = [each for each in kind.__mro__ if _is_own_class(each)]
        if len(own) > 1 or any(map(_class_attributes, own)):
            box = box._replace(rows=(*box.rows, ("its class", self._arrow(kind))))
        return box._replace(tile=_ends(held) if any(x.__name__ == "domino" for x in own) else "")

    def _lineage(self, kind: type) -> Iterator[tuple[str, str | int]]:
        """Which class has which method matters only when one inherits from another."""
        bases = list(filter(_is_own_class, kind.__bases__))
        self._bases += bases
        if bases or kind in self._bases:
            methods = [n for n, x in vars(kind).items() if type(x) in (FunctionType, property)]
            yield "methods", ", ".join(methods) or "none"
        yield from (("inherits from", self._arrow(base)) for base in bases)

    def _box(self, kind: str, title: Any, named: Any) -> Box:
        every = list(named)
        rows = tuple(
            (label, "…" if value is ... else text_of(value) or self._arrow(value))
            for label, value in every[: 2 * _MOST_ROWS]
        )
        return Box(kind, title, rows, len(every) > len(rows) or any(x == "…" for _, x in rows))

    def _arrow(self, thing: object) -> str | int:
        if id(thing) not in self._met:
            if len(self._met) >= MOST_BOXES:
                return "…"
            self._met.add(id(thing))
            self._waiting.append(thing)
        return self.number(thing)


def _is_own_class(thing: Any) -> bool:
    module = sys.modules.get(thing.__module__) if issubclass(type(thing), type) else None
    return module is not None and is_by_student(vars(module))


def _class_attributes(kind: type) -> list[tuple[str, object]]:
    return [
        (name, value)
        for name, value in vars(kind).items()
        if not name.startswith(("__", "_abc_")) and not hasattr(type(value), "__get__")
    ]


def _attributes(thing: object) -> list[tuple[str, object]]:
    """Read through Python's own descriptors, past any property or `__getattribute__`."""
    found: dict[str, object] = {}
    for kind in type(thing).__mro__:
        for name, member in vars(kind).items():
            is_slot = type(member) is MemberDescriptorType
            if name == "__dict__" and (is_slot or type(member) is GetSetDescriptorType):
                found |= member.__get__(thing)
            elif is_slot and _is_own_class(kind):
                with suppress(AttributeError):
                    found[name] = member.__get__(thing)
    return list(found.items())


def _items(thing: Any, base: Any) -> Iterator[tuple[str, object]]:
    items = list(dict.items(thing) if base is dict else base.__iter__(thing))
    size = len(items)
    ends = [*range(_EACH_END), -1, *range(size - _EACH_END, size)]
    for n in ends if size > _MOST_ROWS else range(size):
        if n < 0:
            yield "", ...
        elif base is dict:
            yield text_of(items[n][0]) or f"<{type(items[n][0]).__name__}>", items[n][1]
        else:
            yield "" if base in (set, frozenset) else str(n), items[n]


def _ends(held: list[tuple[str, object]]) -> str:
    """The two ends as a domino stores them, by whatever names: "1|3"."""
    values = [value for name, value in sorted(held, key=lambda each: "right" in each[0])]
    if len(values) == 1 and type(pair := values[0]) in (list, tuple):
        values = [*pair][:3]  # type: ignore[misc]
    named = [x for side in ("left", "right") for name, x in held if side in name.lower()]
    text = "|".join(str(text_of(each)) for each in (named if len(named) == 2 else values))
    return text if re.fullmatch(r"\d\|\d", text) else ""
