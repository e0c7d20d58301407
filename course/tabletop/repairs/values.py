"""Edits of constants, arithmetic, texts, calls and other values."""

import ast
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import combinations

from tabletop.repairs.code import Code, Edit, Site, on_self
from tabletop.repairs.kinds import Kind
from tabletop.repairs.names import mirrored

_OPERATOR = re.compile(r"//|\*\*|[-+*/%&|]")
_OPERATORS_INSTEAD = {
    "+": ["-", "*"],
    "-": ["+"],
    "*": ["+", "**", "//"],
    "/": ["//", "%", "*"],
    "//": ["/", "%"],
    "%": ["//", "/"],
    "**": ["*"],
}
_PLAIN = ast.Name | ast.Attribute | ast.Subscript | ast.Call


def edits(code: Code) -> Iterator[Edit]:
    for site in code.sites:
        node = site.node
        if isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "value", 0), str):
            yield from _text(code, node)
        elif isinstance(node, ast.Constant):
            yield from _constant(code, site)
        elif isinstance(node, ast.BinOp):
            yield from _arithmetic(code, site)
        elif isinstance(node, ast.Call):
            yield from edits_of_call(code, site)
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
            yield from _subscript(code, site)
        elif isinstance(node, ast.Tuple | ast.List):
            yield from _collection(code, node)
        elif isinstance(node, ast.IfExp):
            yield Edit(code.exchanging(node.body, node.orelse), Kind.ORDER, 3.5, (node.lineno,))
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            yield code.swap(node, code.atom(node.operand), Kind.OPERATOR, 3.5)
            yield code.swap(node, "0", Kind.CONSTANT, 3, code.of(node))
        if isinstance(node, _PLAIN) and not isinstance(getattr(node, "ctx", 0), ast.Store):
            yield from _value(code, site) if getattr(site.parent, "func", 0) is not node else ()


def _constant(code: Code, site: Site) -> Iterator[Edit]:
    node, function = site.node, site.function
    old = node.value
    if old is None or isinstance(old, bool):
        others = [
            (repr(x), 2.6 if x is not None else 3.5) for x in (True, False, None) if x is not old
        ]
        others += [("0", 4)]
    elif isinstance(old, int):
        others = [(repr(old + 1), 2.8), (repr(old - 1), 2.8), ("0", 3.6), ("-1", 3.8), ("None", 4)]
        others += [(name, 3.4 if old > 1 else 5) for name in function.values]
        fields = [f"self.{x}" for x in function.owner.stored] if function.owner else []
        others += [(name, 3.6) for name in fields if old > 1]
        others += [(f"len({name})", 4.4) for name in [*function.parameters, *fields]]
    else:
        return
    for new, cost in others:
        yield code.swap(node, new, Kind.CONSTANT, cost, repr(old))


def _text(code: Code, node: ast.Constant | ast.JoinedStr) -> Iterator[Edit]:
    """Make the changes that turn what was seen into what was owed."""
    text = code.of(node)
    if isinstance(node, ast.Constant) and re.search(r"\{[\w.]", text):
        yield code.swap(node, "f" + text, Kind.NO_F, 1.5)
    if not (parts := re.fullmatch(r"""(?s)(\w*['"])(.*)(['"])""", text)):
        return
    opening, inner, closing = parts.groups()
    changes = _differences(code.clues.was, code.clues.should)
    options, together = [inner.replace(" ", ""), inner.lower(), ""], inner
    for before, old, new in changes:
        if old:
            options += [inner.replace(old, new), inner.replace(old, new, 1)]
            together = together.replace(old, new)
        else:
            options += [inner + new, new + inner, inner.replace(before, before + new, 1)]
    inserted = [new for _, old, new in changes if not old]
    options += [together, inner.join(inserted) if len(inserted) == 2 else inner]
    for option in options:
        yield code.swap(node, opening + option + closing, Kind.TEXT, 3)


def _differences(was: str, should: str) -> list[tuple[str, str, str]]:
    """The character before each small difference, what was there, and what should be."""
    was, should = was[:200], should[:200]
    found = [
        (was[a - 1 : a], was[a:b], should[c:d])
        for change, a, b, c, d in SequenceMatcher(None, was, should, False).get_opcodes()
        if change != "equal" and max(b - a, d - c) < 14
    ]
    return list(dict.fromkeys(x for x in found if not re.search(r"[\d'\"\\]", x[1] + x[2])))[:4]


def _arithmetic(code: Code, site: Site) -> Iterator[Edit]:
    node = site.node
    left, right = code.atom(node.left), code.atom(node.right)
    if found := _OPERATOR.search(code.text, code.span(node.left)[1], code.span(node.right)[0]):
        for sign in _OPERATORS_INSTEAD.get(found[0], []):
            yield Edit((*found.span(), sign), Kind.OPERATOR, 3, (node.lineno,))
        yield code.swap(node, f"{right} {found[0]} {left}", Kind.ORDER, 3.8)
        if isinstance(inner := node.right, ast.BinOp):
            sign = code.text[code.span(inner.left)[1] : code.span(inner.right)[0]].strip("() ")
            first, last = code.atom(inner.left), code.atom(inner.right)
            yield code.swap(node, f"({left} {found[0]} {first}) {sign} {last}", Kind.OPERATOR, 3)
    for name in site.function.parameters if isinstance(node.op, ast.Sub) and left == "1" else ():
        yield code.swap(node, f"({right} + 1) % {name}", Kind.VALUE, 4, code.of(node))
    by_one = "1" in (left, right)
    for kept in (left, right):
        yield code.swap(
            node, kept, *((Kind.OFF_BY_ONE, 2.7) if by_one else (Kind.VALUE, 4.2)), code.of(node)
        )
    if isinstance(node.op, ast.Sub):
        yield code.swap(node, f"abs({code.of(node)})", Kind.VALUE, 3.8, code.of(node))
    if isinstance(node.op, ast.Add):
        for items in (f"[{right}]", f"({right},)"):
            yield code.swap(node.right, items, Kind.VALUE, 4.2, right)


def _subscript(code: Code, site: Site) -> Iterator[Edit]:
    node = site.node
    whole = code.atom(node.value)
    yield code.swap(node, whole, Kind.VALUE, 4, code.of(node))
    if not isinstance(node.slice, ast.Slice):
        yield code.swap(node, f"{whole}({code.of(node.slice)})", Kind.SQUARE, 3.5)
        yield code.swap(node, code.of(node.slice), Kind.VALUE, 4.8, code.of(node))
    elif ":" in (limits := code.of(node.slice)):
        first, _, last = limits.partition(":")
        yield code.swap(node.slice, f"{last}:{first}", Kind.ORDER, 3.8)


def _collection(code: Code, node: ast.Tuple | ast.List) -> Iterator[Edit]:
    for one, other in combinations(node.elts[:3], 2):
        yield Edit(code.exchanging(one, other), Kind.ORDER, 2.9, (one.lineno,))
    inner = "".join(f"{code.of(each)}, " for each in node.elts).rstrip()
    if isinstance(node.ctx, ast.Load):
        other_kind = f"[{inner}]" if isinstance(node, ast.Tuple) else f"({inner})"
        yield code.swap(node, other_kind, Kind.VALUE, 4, code.of(node))
        for each in node.elts if len(node.elts) == 1 else ():
            yield code.swap(node, code.atom(each), Kind.VALUE, 4, code.of(node))


def _value(code: Code, site: Site) -> Iterator[Edit]:
    """Something that could be done to a value before it is used."""
    node, parent, function = site.node, site.parent, site.function
    text = code.of(node)
    if text == "self" and on_self(parent):
        return
    if isinstance(node, ast.Attribute) or text in function.parameters:
        yield code.swap(node, f"{text}()", Kind.NO_CALL, 1.9, text.rpartition(".")[2])
    if isinstance(parent, ast.Attribute | ast.Expr):
        return
    for name in function.values if not isinstance(node, ast.Name) else ():
        if name not in re.findall(r"\w+", text):
            cost = 2.8 if f"{name} = {text}" in code.text else 5.4
            yield code.swap(node, name, Kind.VALUE, cost, text)
    forms = {"{} + 1": 4.3, "{} - 1": 4.3} if not isinstance(parent, ast.BinOp) else {}
    for form, cost in forms.items():
        yield code.swap(node, form.format(text), Kind.OFF_BY_ONE, cost)
    forms = {"str({})": 4, "len({})": 4.6, "{}[0]": 5, "{}[1]": 5}
    if getattr(parent, "iter", None) is node:
        forms = {
            "list({})": 3,
            "range({})": 3,
            "range(len({}))": 3.4,
            "enumerate({})": 3.6,
            "{}[::-1]": 4.5,
        }
    elif isinstance(parent, ast.Return | ast.Assign | ast.AugAssign):
        forms |= {"list({})": 3.6, "{}[::-1]": 4, "[{}]": 4.4, "({},)": 4.6}
        forms |= {f"{{}}[:{name}]": 5 for name in function.parameters if name != "self"}
    if function.owner and not function.name.startswith("__"):
        forms |= {f"{{}}.{name}()": 5.2 for name in _own_calls(code)}
    for form, cost in forms.items():
        yield code.swap(node, form.format(text), Kind.VALUE, cost, text)
    if mirrored(text) != text:
        yield code.swap(node, f"{text} + {mirrored(text)}", Kind.ONE_SIDE, 3.8)


def _own_calls(code: Code) -> list[str]:
    """The methods that the student calls with no arguments, on anything but `self`."""
    return list(dict.fromkeys(re.findall(r"(?<!self)\.(\w+)\(\)", code.text)))[:4]


def edits_of_call(code: Code, site: Site) -> Iterator[Edit]:
    node, function = site.node, site.function
    name = code.of(node.func)
    given = [code.of(each) for each in [*node.args, *node.keywords]]
    short = name.rpartition(".")[2]

    def calling(arguments: list[str], kind: Kind, cost: float) -> Edit:
        return code.swap(node, f"{name}({', '.join(arguments)})", kind, cost, short)

    if not given and not isinstance(site.parent, ast.Expr):
        yield code.swap(node, name, Kind.SPARE_CALL, 1.7, short)
    if len(node.args) == 1:
        yield code.swap(node, f"{name}[{given[0]}]", Kind.SQUARE, 2.5)
    if len(node.args) == 2:
        yield calling([f"({', '.join(given)})"], Kind.ONE_PAIR, 1.9)
    if short in ("sorted", "sort"):
        kept = [each for each in given if not each.startswith("reverse")]
        yield calling(kept if kept != given else [*given, "reverse=True"], Kind.ORDER, 2.8)
        for index in (1, 0):
            kept = [x for x in given if not x.startswith("key")]
            yield calling([*kept, f"key=lambda x: x[{index}]"], Kind.ORDER, 4)
    for index, argument in enumerate(given):
        kind, cost = (Kind.SPARE_SELF, 1.5) if argument == "self" else (Kind.ARGUMENTS, 4)
        yield calling(given[:index] + given[index + 1 :], kind, cost)
    for one, other in combinations(node.args[:4], 2):
        yield Edit(code.exchanging(one, other), Kind.ORDER, 3.3, (one.lineno,))
    for extra in function.values if len(given) < 3 and short != "print" else ():
        yield calling([*given, extra], Kind.ARGUMENTS, 3.6 if extra in function.parameters else 5.5)
    if short in ("filter", "map", "zip", "reversed"):
        yield code.swap(node, f"list({code.of(node)})", Kind.VALUE, 2, code.of(node))
    if short == "pop" and given:
        whole = name.removesuffix(".pop")
        yield calling([f"{whole}.index({given[0]})"], Kind.ARGUMENTS, 3.6)
    if short == "append":
        yield code.swap(
            node, f"{name[:-6]}insert(0, {', '.join(given)})", Kind.WRONG_NAME, 3.4, short
        )
    if short == "insert" and given:
        yield code.swap(node, f"{name[:-6]}append({given[-1]})", Kind.WRONG_NAME, 3.4, short)
    inner = [*node.args[:1], *([node.func.value] if isinstance(node.func, ast.Attribute) else [])]
    for each in inner if not isinstance(site.parent, ast.Expr) else ():
        yield code.swap(node, code.atom(each), Kind.SPARE_STEP, 3.7)
    if short == "set" and given:
        yield code.swap(node, f"dict.fromkeys({given[0]})", Kind.ORDER, 3.6)
    for index in (0, 1) if short in ("min", "max") and len(given) == 1 else ():
        yield code.swap(node, f"{code.atom(inner[0])}[{index}]", Kind.SPARE_STEP, 3.6)
    if short in ("sorted", "set") and given:
        yield code.swap(node, f"list({given[0]})", Kind.SPARE_STEP, 3.6)
    for parameter in function.parameters:
        # What was passed in to be called, such as `roll`, may have been passed over.
        if parameter != "self" and name not in (*function.variables, "print"):
            for arguments in dict.fromkeys([", ".join(given), ""]):
                yield code.swap(node, f"{parameter}({arguments})", Kind.WRONG_NAME, 3.2, name)
