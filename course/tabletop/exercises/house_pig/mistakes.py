"""The slips of inheritance. A sign may mend the class, and play the failed game again."""

import re
from difflib import get_close_matches
from functools import partial

from tabletop.verdicts.diagnosis import Case, Guide, Mistake, Sign
from tabletop.verdicts.model import Remark

_ALL = "house_pig-*"
_SUPER = "Adding to a method"
_QUESTIONS = ("is_bust", "points", "must_stop", "may_hold")
_ACTIONS = ("bust", "bank")
_OVERRIDDEN = ("__init__", "__repr__", *_QUESTIONS, *_ACTIONS)
_ATTRIBUTES = ("target", "scores", "player", "turn_total", "throws", "winner")


def _is_mended_by(case: Case, method: str, *body: str) -> bool:
    """With this body for `method`. In it, `theirs` is their class and `base` is the one above."""
    seen = case.probe(
        "theirs, base = house_pig, house_pig.__mro__[1]",
        "class house_pig(theirs):",
        f"    def {method}(self, *given):",
        *(f"        {line}" for line in body),
        case.failure.scenario,
    )
    return not seen.error and seen.value == case.failure.expected.value is not None


def _own_methods(case: Case) -> list[str]:
    return [*map(str, case.value("[n for n, m in vars(house_pig).items() if callable(m)]"))]


def _lacks_attribute(case: Case) -> bool:
    return any(f"no attribute '{name}'" in case.seen.message for name in _ATTRIBUTES)


def _in_its_line(case: Case, pattern: str) -> bool:
    return bool(re.search(pattern, case.seen.line))


GUIDE = Guide()


@GUIDE.mistake(_ALL, "`house_pig` inherits from nothing", "A class made from another")
def no_base_class(case: Case) -> object:
    """Name the base class in brackets: `class house_pig(dice_game):`."""
    return case.holds("house_pig.__bases__ == (object,) and not hasattr(house_pig, 'roll')")


@GUIDE.mistake(_ALL, "`super` has no brackets of its own", _SUPER)
def super_not_called(case: Case) -> object:
    """Write `super().` and then the method's name: only a call of `super` finds the base class."""
    return _in_its_line(case, r"\bsuper\s*\.")


@GUIDE.mistake(_ALL, "`self` is passed to `super()`", _SUPER)
def self_given_to_super(case: Case) -> object:
    """`super()` already knows the object, and passes it on. Leave `self` out of both brackets."""
    return case.raised("TypeError") and _in_its_line(case, r"\bsuper\((\)\.\w+\()?self\s*[,)]")


@GUIDE.mistake(_ALL, "An attribute is looked for on `super()`", _SUPER)
def attribute_of_super(case: Case) -> object:
    """`super()` finds only methods. There is one object, so its attributes are all on `self`."""
    return case.raised("AttributeError", "'super'") and _lacks_attribute(case)


@GUIDE.mistake(_ALL, "The base class's `__init__` has not run", "Rule 3")
def base_not_initialised(case: Case) -> object:
    """It makes the attributes, and yours replaces it. Begin with `super().__init__(target)`."""
    is_lacking = case.raised("AttributeError", "'house_pig' object") and _lacks_attribute(case)
    return is_lacking and "__init__" in _own_methods(case)


@GUIDE.mistake(_ALL, "`__init__` has lost its default", "Rule 3")
def default_lost(case: Case) -> object:
    """`house_pig()` must work with no arguments. An override needs its own `target=50`."""
    return case.raised("TypeError", "house_pig.__init__() missing")


@GUIDE.mistake(_ALL, "An override has other parameters", "Rule 1")
def parameters_differ(case: Case) -> object:
    """It is called just as the method that it replaces. Give it `self`, and those in the table."""
    calls = (f"house_pig.{name}() " for name in _QUESTIONS + _ACTIONS)
    return not case.seen.line and any(case.raised("TypeError", call) for call in calls)


@GUIDE.mistake(_ALL, "An override calls itself", _SUPER)
def self_for_super(case: Case) -> object:
    """`self` starts its search in your own class. Reach the base class's method with `super()`."""
    name = re.escape(case.seen.function.rpartition(".")[2])
    return case.raised("RecursionError") and _in_its_line(case, rf"self\.{name}\(|[({{]self[)}}]")


@GUIDE.mistake(_ALL, "The next player pays for the bust", "Rule 2")
def super_too_early(case: Case) -> object:
    """`super().bust()` passes the turn on, and changes `self.player`. Put your own lines first."""
    mine, theirs = case.value("g = house_pig()", "g.scores = [30, 30]", "g.bust()", "g.scores[:2]")
    return mine == 30 != theirs


def _is_misspelt(method: str, case: Case) -> bool:
    own = _own_methods(case)
    strays = [
        name for name in own if name.isidentifier() and name not in (*_OVERRIDDEN, "roll", "hold")
    ]
    return method not in own and any(
        _is_idle(case, name)
        if get_close_matches(name.lower(), _OVERRIDDEN, 1, 0.8) == [method]
        else _is_mended_by(case, method, f"return vars(theirs)[{name!r}](self, *given)")
        for name in strays
    )


def _is_idle(case: Case, name: str) -> bool:
    """Does no other method of theirs mention it?"""
    return case.holds(
        f"others = [m for n, m in vars(house_pig).items() if n != {name!r}]",
        f"not any({name!r} in m.__code__.co_names for m in others if hasattr(m, '__code__'))",
    )


def _lacks_base(method: str, case: Case) -> bool:
    ours = f"base.{method}(self, *given)"
    then = f"return {ours} if answer is None else answer" if method in _QUESTIONS else ours
    return method in _own_methods(case) and _is_mended_by(
        case, method, f"answer = theirs.{method}(self, *given)", then
    )


def _add(name: str, title: str, hint: str, section: str, sign: Sign) -> None:
    GUIDE.mistakes.append(Mistake(Remark(name, title, hint, section), _ALL, sign))


for _method in _OVERRIDDEN:
    _add(
        "override-misspelt",
        f"Your method for `{_method}` has another name",
        f"So it overrides nothing, and is never called. Name it exactly `{_method}`.",
        "A class made from another",
        partial(_is_misspelt, _method),
    )
for _method in _QUESTIONS:
    _add(
        "override-returns-nothing",
        f"Your `{_method}` can end without an answer",
        f"Leave each case that is not yours to `super().{_method}`, with `return` in front of it.",
        "Rule 1",
        partial(_lacks_base, _method),
    )
for _method in _ACTIONS:
    _add(
        "base-not-called",
        f"The base class's `{_method}` is never run",
        f"Yours replaces it, so call `super().{_method}`, with brackets after it, to do its work.",
        "Rule 2",
        partial(_lacks_base, _method),
    )
