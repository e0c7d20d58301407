"""Slips in Python itself, which can happen in any exercise."""

import re
from difflib import get_close_matches

from tabletop.engine.guard import PrintedTooMuch, RanTooLong
from tabletop.engine.observation import OUT_OF_MEMORY, STOPPED
from tabletop.verdicts.diagnosis import Case, Guide, NoEvidence


def _members(case: Case, mark: str = "") -> list[str]:
    members = case.guide.members.get(case.check, "").split()
    return [name.lstrip("@") for name in members if name.startswith(mark)]


def _sample(case: Case) -> str:
    if not case.guide.sample:
        raise NoEvidence
    return case.guide.sample


def _defined(case: Case) -> list[str]:
    _sample(case)
    return list(map(str, case.value(f"[n for c in {case.exercise}.__mro__[:-1] for n in vars(c)]")))


def _misspelt(case: Case, name: str) -> bool:
    defined = _defined(case)
    known = " ".join(case.guide.members.values()).replace("@", "").split()
    others = [each for each in defined if each not in known and not hasattr(object, each)]
    # A private name such as `_left` is storage, and no attempt at `left`.
    bare = [each.strip("_").lower() for each in others if each != f"_{name}"]
    return name not in defined and bool(get_close_matches(name.strip("_"), bare, cutoff=0.74))


def _is_kind(case: Case, names: list[str], kind: str) -> bool:
    return any(
        case.holds(f"type(getattr({case.exercise}, {name!r}, None)).__name__ == {kind!r}")
        for name in names
    )


def _never_returns(case: Case, prints: bool) -> bool:
    """No path through the method returns a value, going by its compiled code."""
    if not (names := _members(case)):
        return False
    returns, printing = case.value(
        "import dis",
        f"member = {case.exercise}.{names[0]}",
        "steps = list(dis.get_instructions(getattr(member, 'fget', member)))",
        "ends = [(a, b) for a, b in zip(steps, steps[1:]) if b.opname == 'RETURN_VALUE']",
        "some = [a for a, b in ends if (a.opname, a.argval) != ('LOAD_CONST', None)]",
        "some += [b for a, b in ends if b.is_jump_target]",
        "some += [s for s in steps if s.opname == 'RETURN_CONST' and s.argval is not None]",
        "bool(some), any(s.argval == 'print' for s in steps)",
    )
    quiet = not case.seen.error or "NoneType" in case.seen.message
    return quiet and not returns and printing == prints


GUIDE = Guide()


@GUIDE.mistake("*", "A loop never ends")
def endless_loop(case: Case) -> object:
    """Look at what should end the loop. Does something inside it change that, every time round?"""
    return (
        case.guide.sample
        and case.seen.error == STOPPED
        and case.seen.message in (RanTooLong.reason, PrintedTooMuch.reason, OUT_OF_MEMORY)
    )


@GUIDE.mistake("*", "A method has no `self`")
def self_forgotten(case: Case) -> object:
    """Python passes the object itself as a method's first argument, so list `self` first."""
    found = re.match(r"(\w+)\.(\w+)\(\) takes", case.seen.message)
    if not (case.raised("TypeError") and found and found[1] == case.exercise):
        return case.raised("NameError", "'self'")
    code = f"{found[1]}.{found[2]}.__code__"
    return case.holds(f"'self' not in {code}.co_varnames[:1]") and found[2] not in (
        "deal",
        "full_set",
    )


@GUIDE.mistake("*", "`__init__` is misspelt")
def init_misspelt(case: Case) -> object:
    """Python looks for exactly `__init__`, with two underscores on each side."""
    return case.seen.error and _misspelt(case, "__init__")


@GUIDE.mistake("*", "A method's name is misspelt")
def method_misspelt(case: Case) -> object:
    """Compare its name with the lesson's, letter by letter, and count the underscores."""
    return any(_misspelt(case, name) for name in _members(case))


@GUIDE.mistake("*", "`__init__` sets a local variable, not an attribute")
def local_for_attribute(case: Case) -> object:
    """A plain name is gone when the method ends. To keep a value, put `self.` before its name."""
    found = re.match(rf"'{case.exercise}' object has no attribute '(\w+)'", case.seen.message)
    if not (found and "__init__" in _defined(case)):
        return False
    code = f"{case.exercise}.__init__.__code__"
    assigned = case.value(f"{code}.co_varnames[{code}.co_argcount:]")
    return found[1].strip("_") in [str(name).strip("_") for name in assigned]


@GUIDE.mistake("*", "An attribute is used without `self.`")
def self_dot_missing(case: Case) -> object:
    """Inside a method, the object's attributes and other methods are reached through `self`."""
    found = re.search(r"'(\w+)'", case.seen.message)
    if not (found and case.seen.error in ("NameError", "UnboundLocalError")):
        return False
    return case.holds(
        f"x = {_sample(case)}", f"bool({{'{found[1]}', '_{found[1]}'}} & set(dir(x)))"
    )


@GUIDE.mistake("*", "A read-only property is assigned to")
def property_assigned(case: Case) -> object:
    """A property has no room of its own. Keep the value under another name, such as `_left`."""
    return case.raised("AttributeError", "has no setter") and case.seen.line


@GUIDE.mistake("*", "A property reads itself")
def property_reads_itself(case: Case) -> object:
    """Reading `self.left` inside `left` calls `left` again. Return the stored value instead."""
    return (
        case.raised("RecursionError")
        and (name := case.seen.function.rpartition(".")[2])
        and f"self.{name}" in case.seen.line
        and _is_kind(case, [name], "property")
    )


@GUIDE.mistake("*", "`@property` is missing")
def property_missing(case: Case) -> object:
    """Without `@property` on the line above, the name gives the method and not its result."""
    return _is_kind(case, _members(case, "@"), "function")


@GUIDE.mistake("*", "An attribute hides a method")
def attribute_hides_method(case: Case) -> object:
    """An attribute and a method have one name, and the attribute wins. Rename the attribute."""
    if not case.raised("TypeError", "is not callable"):
        return False
    return case.holds(
        f"x = {_sample(case)}", "any(callable(getattr(type(x), n, None)) for n in vars(x))"
    )


@GUIDE.mistake("*", "A property is called like a method")
def property_called(case: Case) -> object:
    """A property is read without brackets: `d.left`, and not `d.left()`."""
    return case.raised("TypeError", "is not callable") and re.search(
        r"\.(left|right|empty|over|winner|score)\(\)", case.seen.line
    )


@GUIDE.mistake("*", "A method is named but never called")
def method_never_called(case: Case) -> object:
    """`d.invert` is the method itself. Only `d.invert()`, with brackets, runs it."""
    told = f"{case.failure.was} {case.seen.message}"
    return bool(re.search(r"'(builtin_function_or_)?method'|<(bound )?method", told))


@GUIDE.mistake(
    "domino* hand-* board-* game-* pig_strategy-*", "The answer is printed, not returned"
)
def print_for_return(case: Case) -> object:
    """`print` shows a value to a person. Only `return` hands it to the code that asked."""
    seen = case.seen
    if not seen.printed.strip():
        return False
    if not case.guide.sample:
        return seen.value is None and not seen.error
    return _never_returns(case, prints=True)


@GUIDE.mistake(
    "*-repr *-ends *-equality *-contains hand-* board-extend game-set game-deal game-moves",
    "A method returns nothing",
)
def return_missing(case: Case) -> object:
    """A method that ends without `return` gives `None`, whatever it worked out on the way."""
    return _never_returns(case, prints=False)


@GUIDE.mistake("*-repr", "There is a `__str__` but no `__repr__`")
def str_without_repr(case: Case) -> object:
    """A notebook and a list both use `__repr__`. Write that one: `str` and `print` use it too."""
    return "__str__" in _defined(case) and "__repr__" not in _defined(case)
