"""Says where an exception came from in the student's code, and what it means."""

from tabletop.engine.observation import STOPPED, Observation

_MEANINGS = {
    "AttributeError": "The code asks an object for an attribute that it does not have, or that "
    "cannot be set. Check the spelling, and that `__init__` stores it on `self`.",
    "EOFError": "Nobody can type a reply while the code is being checked.",
    "ImportError": "The code imports something that is not installed here, "
    "or that an answer may not use.",
    "IndexError": "The code asks a list for a position that it does not have. "
    "An empty list has none at all.",
    "KeyError": "The code asks a dictionary for a key that it does not have.",
    "NameError": "The code uses a name that has not been given a value.",
    "NotImplementedError": "This part is not written yet: it still has the outline's `raise` line.",
    "PermissionError": "Graded code cannot use other files, programs or the network.",
    "RecursionError": "A function keeps calling itself, and never gets to an answer.",
    "SyntaxError": "Python cannot read this, so it could not be run. Look for a missing "
    "colon, bracket or quote, or uneven indentation, here or on the line above.",
    "SystemExit": "`exit()` ends the whole program. To leave a function, use `return`.",
    "TypeError": "A value of the wrong kind was used, or a call has the wrong number of arguments.",
    "UnboundLocalError": "A variable is read before this function has given it a value.",
    "ValueError": "A value is of the right kind, but is not one that this step can use.",
    "ZeroDivisionError": "The code divides by 0.",
}


def error_text(seen: Observation) -> str:
    """The exception itself, in one line."""
    if seen.error == STOPPED:
        return f"stopped: {seen.message}"
    return f"{seen.error}: {seen.message}" if seen.message else seen.error


def error_sentences(seen: Observation) -> list[str]:
    """The student's line, and a plain explanation."""
    inside = f", in `{seen.function}`" if seen.function not in ("", "<module>") else ""
    place = f"This was at line {seen.line_number} of your cell{inside}: `{seen.line}`"
    return [each for each in (seen.line and place, _MEANINGS.get(seen.error)) if each]
