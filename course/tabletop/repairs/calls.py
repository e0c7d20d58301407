"""Edits of a call: its brackets, its arguments, or what is called."""

import ast
from collections.abc import Iterator
from itertools import combinations

from tabletop.repairs.code import Code, Site
from tabletop.repairs.kinds import Kind
from tabletop.repairs.text import Edit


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
