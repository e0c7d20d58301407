"""Edits of one statement: what it returns, what it assigns, or its keyword."""

import ast
from collections.abc import Iterator

from tabletop.repairs.code import Code, Edit, Function, Site, last_line, on_self, walk
from tabletop.repairs.kinds import Kind
from tabletop.repairs.names import mirrored

_IN_PLACE = ("append", "extend", "insert", "remove", "reverse", "sort", "shuffle")


def results(function: Function) -> Iterator[tuple[str, float]]:
    """What a function might return, each with how much less likely it is than the likeliest."""
    yield from ((name, 0.1) for name in function.values if name not in function.parameters)
    given = [name for name in function.parameters if name != "self"]
    yield from ((text, 0) for name in given for text in (f"len({name})", name))
    yield from ((text, 0) for text in ("True", "False", "0", "[]"))
    yield from ((text, 0.4) for text in ("None", "-1", "''"))
    yield from ((f"{name} + 1", 1) for name in function.values)


def edits(code: Code) -> Iterator[Edit]:
    for site in code.sites:
        node = site.node
        if isinstance(node, ast.Expr):
            yield from _expression(code, site)
        elif isinstance(node, ast.Return):
            yield from _return(code, site)
        elif isinstance(node, ast.Assign | ast.AugAssign):
            yield from _assignment(code, site)
        elif isinstance(node, ast.If | ast.While):
            yield from _keyword(code, node)
        elif isinstance(node, ast.Break | ast.Continue | ast.Pass):
            for other in ("break", "continue", "return"):
                yield code.swap(node, other, Kind.BRANCH, 3.2, code.of(node))
        if isinstance(node, ast.Expr | ast.Return) and isinstance(site.parent, ast.If):
            yield from _raising(code, node)
        if isinstance(node, ast.stmt) and node.lineno == node.end_lineno:
            yield code.swap(node, mirrored(code.of(node)), Kind.WRONG_SIDE, 3.2)


def _expression(code: Code, site: Site) -> Iterator[Edit]:
    node, value = site.node, site.node.value
    text = code.of(node)
    match value:
        case ast.Call(ast.Name("print"), arguments):
            if arguments:
                printed = ", ".join(map(code.of, arguments))
                yield code.swap(node, f"return {printed}", Kind.PRINTED, 1.5)
                yield from _every_print(code, site)
            return
        case ast.Compare(left, [ast.Eq()], [right]):
            yield code.swap(node, f"{code.of(left)} = {code.of(right)}", Kind.COMPARES, 1.4)
        case ast.Call(ast.Attribute(kept)) | ast.Call(_, [kept, *_]) | ast.BinOp(kept):
            yield code.swap(node, f"{code.of(kept)} = {text}", Kind.RESULT_LOST, 2.2)
    yield code.swap(node, f"return {text}", Kind.NO_RETURN, 1.6)


def _raising(code: Code, node: ast.Expr | ast.Return) -> Iterator[Edit]:
    """A plain test does not say what it wants raised, so the usual errors are tried."""
    own = [owner.name for owner in code.owners if owner.node.bases and not owner.methods]
    usual = ["ValueError", "TypeError", *own] if code.clues.is_script else []
    errors = code.clues.owed_errors or usual
    match node.value:
        case ast.Call(ast.Name(name)) if name.endswith(("Error", "Exception")) or name in own:
            yield code.swap(node, f"raise {code.of(node.value)}", Kind.NOT_RAISED, 1.3)
        case ast.Call(ast.Name("print"), [said, *_]) | (
            ast.Constant(str()) | ast.JoinedStr() as said
        ):
            for error in errors:
                yield code.swap(node, f"raise {error}({code.of(said)})", Kind.NOT_RAISED, 1.4)
        case None | ast.Constant():
            for error in errors:
                yield code.swap(node, f"raise {error}", Kind.NOT_RAISED, 1.9)


def _every_print(code: Code, site: Site) -> Iterator[Edit]:
    prints = [
        (each, each.value.args[0])
        for each in walk(site.function.node)
        if isinstance(each, ast.Expr) and isinstance(each.value, ast.Call)
        if code.of(each.value.func) == "print" and len(each.value.args) == 1
    ]
    if len(prints) > 1:
        splice = code.joined((*code.span(x), f"return {code.of(value)}") for x, value in prints)
        yield Edit(splice, Kind.PRINTED, 1.7, tuple(sorted(x.lineno for x, _ in prints)))


def _in_place(value: ast.expr | None) -> ast.Attribute | None:
    called = getattr(value, "func", None)
    return called if isinstance(called, ast.Attribute) and called.attr in _IN_PLACE else None


def _return(code: Code, site: Site) -> Iterator[Edit]:
    node, function = site.node, site.function
    old = code.of(node.value) if node.value else "None"
    if method := _in_place(node.value):
        for result in [code.of(method.value), *map(code.of, node.value.args[:1]), "True"]:
            steps = f"{old}\n{code.indent(node.lineno)}return {result}"
            yield code.swap(node, steps, Kind.GIVES_NONE, 1.8, method.attr)
    if old.startswith("print("):
        yield code.swap(node.value, old.removeprefix("print"), Kind.PRINTED, 1.5)
    for result, extra in results(function):
        yield code.swap(node, f"return {result}", Kind.VALUE, 4 + extra, old)
    for name in function.values if old in ("True", "False") else ():
        if name not in function.parameters:
            yield code.swap(node.value, f"bool({name})", Kind.VALUE, 4.4, old)
    if node.value is None:
        return
    if function.owner and ("," in old or "[" in old):
        for form in ("{}({})", "{}(({}))"):
            made = form.format(function.owner.name, old)
            yield code.swap(node.value, made, Kind.VALUE, 3, old)
    yield code.swap(node.value, f"str({old})", Kind.VALUE, 3.9, old)
    yield code.swap(node, old, Kind.SPARE_STEP, 4.2)


def _assignment(code: Code, site: Site) -> Iterator[Edit]:
    node, function = site.node, site.function
    value = code.of(node.value)
    target = code.of(node.target if isinstance(node, ast.AugAssign) else node.targets[0])
    if method := _in_place(node.value):
        kept = code.of(node.value.args[0] if method.attr == "shuffle" else method.value)
        yield code.swap(node, value, Kind.GIVES_NONE, 1.8, method.attr)
        steps = f"{value}\n{code.indent(node.lineno)}{target} = {kept}"
        yield code.swap(node, steps, Kind.GIVES_NONE, 1.9, method.attr)
    for sign in ("=", "+=", "-=") if value != "0" else ():
        yield code.swap(
            node, f"{target} {sign} {value}", Kind.OPERATOR, 2.6 if sign != "-=" else 3.6
        )
    if isinstance(node, ast.AugAssign):
        yield code.swap(node, f"{target}.append({value})", Kind.OPERATOR, 3.8)
        return
    if isinstance(node.value, ast.Name | ast.Attribute | ast.Subscript):
        yield code.swap(node, f"{value} = {target}", Kind.ORDER, 3)
    if node is function.body[-1]:
        yield code.swap(node, f"return {value}", Kind.NO_RETURN, 3.2)
    if not isinstance(node.value, ast.Name) and not value.endswith("()"):
        for name in function.parameters[function.owner is not None :]:
            yield code.swap(node.value, name, Kind.VALUE, 4.4, value)
    if on_self(node.targets[0]) and function.owner:
        for size in (f"len(self.{name})" for name in function.owner.stored):
            yield code.swap(node.value, f"({value}) % {size}", Kind.VALUE, 5, value)


def _keyword(code: Code, node: ast.If | ast.While) -> Iterator[Edit]:
    start = code.span(node)[0]
    old = next(word for word in ("if", "elif", "while") if code.text.startswith(word, start))
    for new in {"if": ("elif", "while"), "elif": ("if",), "while": ("if",)}[old]:
        yield Edit((start, start + len(old), new), Kind.BRANCH, 3.1, (node.lineno,), (old,))
    if old == "elif" and not node.orelse:
        header = start, code.text.index(":", code.span(node.test)[1]), "else"
        yield Edit(header, Kind.CONDITION, 4, (node.lineno,))
    if old == "if" and not node.orelse and node.body[0].lineno > node.lineno:
        body = code.shifted(node.body[0].lineno, last_line(node), code.indent(node.lineno))
        splice = code.start_of(node.lineno), code.end_of(last_line(node)), body
        yield Edit(splice, Kind.CONDITION, 4.6, (node.lineno,))
