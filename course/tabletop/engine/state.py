"""Puts back what an answer keeps between calls, such as a class's count of its instances.

Defining the answer again for each scenario would take longer than most scenarios do, and would
repeat whatever else its cells do.
"""

import dis
import gc
import os
import random
import sys
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from functools import cached_property, lru_cache, partial
from itertools import chain, tee
from operator import is_
from types import (
    CellType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
)
from typing import Any

# All of it is looked at before each scenario. What is larger is taken for a fixed table.
_MOST_ITEMS = 5_000
_PLAIN = {type(None), bool, int, float, str, bytes}
_ABSENT = object()
# It follows each collection, so that a change of size is seen as a change of items.
_END = (object(),)
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep  # noqa: PTH120
_COLLECTIONS = (OrderedDict, dict, list, set, deque, tuple, frozenset)
# Their objects are containers that are written in Python.
_CONTAINERS = ("collections", "types", "weakref", "_weakrefset", "queue")
_WRAPPED = ("fget", "fset", "__func__", "func", "args", "__self__", "__wrapped__")
_CACHE: Any = type(lru_cache(len))
_WRAPPERS = (property, staticmethod, classmethod, cached_property, partial, MethodType, _CACHE)
_IMMUTABLE_TYPE = 1 << 8
_STORE_GLOBAL = dis.opmap["STORE_GLOBAL"]


class Snapshot:
    """Of all that `roots` can reach, short of libraries. Making one runs none of their code."""

    def __init__(self, roots: Iterable[Any]) -> None:
        # A change in one of these collections is undone by all of `_if_changed`.
        self._watched: list[Any] = []
        self._if_changed: list[Callable[[], object]] = []
        self._always: list[Callable[[], object]] = []
        # An iterator cannot go back, so each of these makes an unused copy to take its place.
        self._iterators: dict[int, Callable[[], Any]] = {}
        self._room, self._has_finalizer = _MOST_ITEMS, False
        self._visited: dict[int, Any] = {}
        waiting = deque(roots)
        while waiting:
            if type(thing := waiting.popleft()) not in _PLAIN and id(thing) not in self._visited:
                self._visited[id(thing)] = thing
                waiting += self._note(thing)
        self._is_restless = self._has_finalizer or bool(self._iterators)
        self._items = [*chain(*self._watched)]

    def restore(self) -> None:
        for undo in self._always:
            undo()
        if self._is_restless or not all(map(is_, chain(*self._watched), self._items)):
            # Members come before what holds them, which may hash them.
            for undo in reversed(self._if_changed):
                undo()
            if self._has_finalizer:
                # A `__del__` must run now, and not in the middle of the next scenario.
                gc.collect(1)
                for undo in (*self._always, *reversed(self._if_changed)):
                    undo()
            self._items = [*chain(*self._watched)]

    def _note(self, thing: Any) -> Iterator[Any]:
        """Note how to put this back, and give what it holds."""
        kind = type(thing)
        if kind is FunctionType:
            if is_own(thing.__globals__):
                yield from self._note_function(thing)
            if vars(thing) or "." not in thing.__qualname__:
                yield vars(thing)
        elif issubclass(kind, type):
            if _is_own_class(thing):
                yield from self._note_class(thing)
        elif kind is ModuleType:
            yield from _members(vars(thing)) if is_own(vars(thing)) else ()
        elif kind is CellType:
            yield from self._note_field(vars(CellType)["cell_contents"], thing)
        elif kind in _WRAPPERS:
            yield from (getattr(thing, name, None) for name in _WRAPPED)
            if kind is _CACHE and not thing.cache_info().currsize:
                self._always.append(thing.cache_clear)
        elif kind is random.Random:
            self._always.append(partial(thing.setstate, thing.getstate()))
        elif _is_iterator(thing):
            unused = copy(tee(thing.__self__ if callable(thing) else thing, 1)[0])
            self._iterators[id(thing)] = lambda: (
                copy(unused).__next__ if callable(thing) else copy(unused)
            )
        elif kind.__name__ == "ndarray" and thing.flags.writeable and thing.size < _MOST_ITEMS:
            self._always.append(partial(thing.__setitem__, ..., thing.copy()))
        else:
            yield from self._note_items(thing, kind)
            if _is_own_class(kind) or kind.__module__ in _CONTAINERS:
                yield from self._note_instance(thing, kind)

    def _note_function(self, function: FunctionType) -> Iterator[Any]:
        yield from (function.__defaults__, function.__kwdefaults__, function.__closure__)
        namespace, (named, assigned) = function.__globals__, _names_in(function.__code__)
        for name in named:
            value = namespace.get(name, _ABSENT)
            if name in assigned or (value is not _ABSENT and _is_iterator(value)):
                self._always.append(partial(self._bind, namespace, name, value))
            yield value

    def _note_class(self, kind: type) -> Iterator[Any]:
        held = vars(kind)
        self._watched += held.values(), _END
        self._if_changed.append(partial(self._reset_class, kind, dict(held)))
        self._has_finalizer |= "__del__" in held
        yield from (type(kind), *kind.__mro__, *_members(held))

    def _note_instance(self, thing: Any, kind: type) -> Iterator[Any]:
        yield kind
        with suppress(AttributeError):
            yield object.__getattribute__(thing, "__dict__")
        for base in filter(_is_own_class, kind.__mro__):
            for slot in (x for x in vars(base).values() if type(x) is MemberDescriptorType):
                yield from self._note_field(slot, thing)

    def _note_field(self, field: Any, owner: Any) -> Iterator[Any]:
        with suppress(AttributeError, ValueError):
            yield (value := field.__get__(owner))
            self._always.append(lambda: field.__set__(owner, self._as_it_was(value)))

    def _note_items(self, thing: Any, kind: Any) -> Iterator[Any]:
        base: Any = next((each for each in kind.__mro__ if each in _COLLECTIONS), None)
        if base is None or base.__len__(thing) > self._room:
            return
        is_dict = issubclass(base, dict)
        views = [base.keys(thing), base.values(thing)] if is_dict else [thing]
        if not is_dict and (kind.__iter__, kind.__len__) != (base.__iter__, base.__len__):
            return
        saved = [[*view] for view in views]
        self._room -= len(saved[0])
        if base not in (tuple, frozenset):
            self._watched += *views, _END
            self._if_changed.append(partial(self._refill, base, thing, saved))
        yield from chain(*saved)

    def _as_it_was(self, value: Any) -> Any:
        return self._iterators[id(value)]() if id(value) in self._iterators else value

    def _bind(self, namespace: dict[str, Any], name: str, value: Any) -> None:
        if value is _ABSENT:
            namespace.pop(name, None)
        else:
            namespace[name] = self._as_it_was(value)

    def _reset_class(self, kind: type, saved: dict[str, Any]) -> None:
        for name in vars(kind).keys() - saved:
            with suppress(AttributeError, TypeError):
                type.__delattr__(kind, name)
        for name, value in saved.items():
            if vars(kind).get(name, _ABSENT) is not (value := self._as_it_was(value)):
                type.__setattr__(kind, name, value)

    def _refill(self, base: Any, thing: Any, saved: list[list[Any]]) -> None:
        items = [*map(self._as_it_was, saved[-1])]
        base.clear(thing)
        if issubclass(base, dict):
            for key, value in zip(saved[0], items, strict=True):
                base.__setitem__(thing, key, value)
        else:
            (base.update if base is set else base.extend)(thing, items)


def _is_iterator(thing: Any) -> bool:
    """One of Python's own, such as `itertools.count()`, or its `__next__`."""
    if type(thing) is MethodWrapperType and thing.__name__ == "__next__":
        thing = thing.__self__
    return type(thing).__module__ in ("builtins", "itertools") and hasattr(type(thing), "__next__")


def _members(namespace: Mapping[str, Any]) -> list[Any]:
    """But for Python's own records, such as `__builtins__` and `__annotations__`."""
    return [value for name, value in namespace.items() if name[-2:] != "__" or callable(value)]


@lru_cache(maxsize=1000)
def _names_in(code: CodeType) -> tuple[frozenset[str], frozenset[str]]:
    """The names that may be global, and those that it assigns as such."""
    named, assigned = set(code.co_names), set[str]()
    if _STORE_GLOBAL in code.co_code[::2]:
        assigned = {x.argval for x in dis.get_instructions(code) if x.opcode == _STORE_GLOBAL}
    for inner in (_names_in(each) for each in code.co_consts if type(each) is CodeType):
        named |= inner[0]
        assigned |= inner[1]
    return frozenset(named), frozenset(assigned)


def is_own(module: Mapping[str, Any]) -> bool:
    """Are these the globals of a notebook, or of a file beside it?"""
    if (spec := module.get("__spec__")) is None:
        return True
    is_library = str(spec.origin).startswith(_STANDARD_LIBRARY) or "-packages" in str(spec.origin)
    return spec.has_location and not is_library and not spec.name.startswith("tabletop.")


def _is_own_class(kind: type) -> bool:
    # In the sandbox the kit's modules are hidden, and its count of steps must never be put back.
    if str(kind.__module__).startswith(("tabletop.", "autograder.")):
        return False
    module = getattr(sys.modules.get(kind.__module__), "__dict__", {})
    # An exercise may have the name of one of Python's modules.
    is_not_there = module.get(kind.__name__) is not kind
    return not kind.__flags__ & _IMMUTABLE_TYPE and (is_not_there or is_own(module))
