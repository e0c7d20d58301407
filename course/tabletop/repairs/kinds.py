"""The kinds of change that a repair can make, in the words that a student reads."""

from enum import Enum

from tabletop.verdicts.model import Remark


class Kind(Enum):
    """A title, and a hint that is filled in with names from the student's code.

    The hint for a slip in Python says what to type. The hint for a fault in the logic says only
    what to look at.
    """

    COLON = "A colon is missing", "This line needs a colon at its end."
    BRACKET = "Brackets do not pair up", "The brackets here do not pair up."
    QUOTE = "A quote is not closed", "The quotes on this line do not pair up."
    PUNCTUATION = "Python cannot read a line", "Python cannot read this line. It needs {}."
    TABS = "Tabs and spaces are mixed", "The indentation mixes tabs and spaces. Use only spaces."
    UNEVEN = "The indentation is uneven", "The indentation here does not line up with its block."
    UNREADABLE = "Python cannot read a method", "Python cannot read `{}`, so it was left out."
    OUTSIDE_CLASS = "A method is outside its class", "`{}` is outside the class: indent it."
    NESTED = (
        "A method is inside another method",
        "`{}` is indented so far that it is inside `{}`. Line it up with the other methods.",
    )
    NO_SELF = (
        "A method has no `self`",
        "`{}` has no `self`. Python passes the object as a method's first argument.",
    )
    SPARE_SELF = "`self` is given twice", "`self` does not belong in these brackets."
    NO_SELF_DOT = "An attribute is used without `self.`", "`{}` needs `self.` in front of it here."
    SPARE_SELF_DOT = "`self.` is put before a plain name", "`{}` needs no `self.` here."
    NO_CLASS_DOT = (
        "A static method is not reached through its class",
        "There is no `self` here, so reach `{0}` through the class: `{1}.{0}`.",
    )
    NO_DECORATOR = "A decorator is missing", "`{}` needs `@{}` on the line above it."
    SPARE_DECORATOR = "A method has the wrong decorator", "`{}` should not have this decorator."
    NO_CALL = (
        "A method is named but never called",
        "`{}` is named but never called. Only brackets after it run it.",
    )
    SPARE_CALL = "A value is called like a method", "`{}` is read without brackets after it."
    MISSPELT = "A name is misspelt", "`{}` should be spelt `{}`."
    CAPITAL = "A name has the wrong capitals", "`{}` should be `{}`: a capital letter matters."
    NAME_CLASH = (
        "An attribute and a method have one name",
        "`{0}` is both a method and an attribute. Store the value under another name, `_{0}`.",
    )
    NO_IMPORT = "An import is missing", "`{}` is used, but never imported."
    PRINTED = (
        "The answer is printed, not returned",
        "This prints its answer. Only `return` hands a value to the code that asked.",
    )
    NOT_RAISED = (
        "An error is told, not raised",
        "This only tells of the error. It takes `raise` to stop, and to let the caller know.",
    )
    LEFTOVER = "The outline's `raise` line is left in", "Delete this line, now that you have code."
    NO_RETURN = "A result is not returned", "This line works out a value, but does not return it."
    GIVES_NONE = (
        "A method that returns `None` is used as a value",
        "`{}` changes the list itself, and gives back `None`.",
    )
    ONE_PAIR = "Brackets are missing round a pair", "`{}` takes one pair, in brackets of its own."
    SQUARE = "The wrong kind of bracket is used", "Round brackets call, and square ones look up."
    NO_F = "A text has no `f`", "Braces in a text are filled in only if it has an `f` in front."
    COMPARES = "`==` is used to assign", "`==` only compares. To store a value, use `=`."

    SHARED = (
        "All objects share one value",
        "This exists once, for all objects together. Each needs its own, made in `__init__`.",
    )
    WRONG_NAME = "The wrong name is used", "`{}` is not the right thing to use here."
    WRONG_SIDE = "Left and right are mixed up", "Look at which side, left or right, is meant here."
    ONE_SIDE = "Only one side is looked at", "This looks at one side, and both matter."
    COMPARISON = "A comparison is wrong", "The comparison here is not the right one."
    HALF_COMPARISON = (
        "One side of `or` is not a comparison",
        "Each side of `or` and `and` must be a whole comparison.",
    )
    CONDITION = "A condition is wrong", "This condition is not true in just the right cases."
    ZERO_IS_FALSE = "0 is taken for nothing", "0 counts as false here, just as `None` does."
    TOO_FEW = "A value is not accepted", "This accepts fewer values than it should."
    OPERATOR = "An operator is wrong", "An operator here is not the right one."
    CONSTANT = "A constant is wrong", "A fixed value here, `{}`, is not right."
    OFF_BY_ONE = "A number is out by one", "A number here is out by one."
    TEXT = "A text is wrong", "The characters in this text are not the ones asked for."
    ORDER = "Things are in the wrong order", "Something here is in the wrong order."
    ARGUMENTS = "A call has the wrong arguments", "Look at what `{}` is given here."
    VALUE = "The wrong value is used", "`{}` is not quite the value that is needed here."
    SPARE_STEP = "Something is done that should not be", "This does something that it should not."
    RESULT_LOST = "A result is thrown away", "This line works out a value, but nothing keeps it."
    IN_LOOP = "A line is inside a loop", "This happens inside the loop. Should it, every time?"
    DEPTH = "A line is in the wrong block", "Look at the indentation: this is in the wrong block."
    MISPLACED = "A line is in the wrong place", "This line comes at the wrong moment."
    BRANCH = "The wrong keyword is used", "`{}` is not the right keyword here."
    NO_ENDING = (
        "A path ends without its result",
        "Below this line, `{}` can end without returning the right result.",
    )
    EMPTY_CASE = "The empty case is forgotten", "`{}` goes wrong when it has nothing to work on."
    MISSING_STEP = "A step is missing", "A step is missing beside this line."
    UNWRITTEN = "A function is not written", "`{}` is not written yet."
    LOOP = "A loop goes over the wrong things", "Look at what this loop goes over."
    RESULT = "The wrong result is returned", "What this line returns is not right."
    STATEMENT = "A line does the wrong thing", "This line does not do quite what is needed."
    LINES = "A few lines go wrong together", "The fault is in the marked lines, taken together."

    @property
    def is_slip(self) -> bool:
        """Is it a slip in Python itself? Those are listed first."""
        return _ORDER.index(self) < _ORDER.index(Kind.SHARED)

    def remark(self, *words: str) -> Remark:
        title, hint = self.value
        return Remark(self.name.lower().replace("_", "-"), title, hint.format(*words))


_ORDER = list(Kind)
