"""An untraceable computation on constants moves to `__init__`, or to the top level of its file."""

from __future__ import annotations

import ast
import re

from dynlint.core.fixes import Edit, Fix
from dynlint.infer.domain.values import Class, Instance, Tensor
from dynlint.rewrite.kit import blocks
from dynlint.rewrite.kit.code import TERNARY, Code, call
from dynlint.rewrite.kit.scope import scope_of
from dynlint.rewrite.kit.site import Site, refuse, require
from dynlint.rewrite.kit.tokens import reindented
from dynlint.rewrite.proof.constants import Inputs, is_exact_number, is_immutable, is_only_read
from dynlint.semantic.syntax import assigned_targets, first_line, scope_statements
from dynlint.source.syntax.nodes import walk

_NOT_RESULTS = (ast.Tuple, ast.List, ast.Dict, ast.Slice)


def build(site: Site) -> Fix:
    node, inputs = _largest_constant(site)
    parent = site.parent(node)
    require(not isinstance(parent, ast.Expr))
    # An operand that stays a Fraction or a Decimal would break just the same.
    require(isinstance(parent, ast.Assign) or not is_exact_number(site, node))
    _check_always_computable(site, node, inputs)
    value, suffix = site.code(node, inputs.swaps), ""
    if isinstance(parent, ast.If | ast.IfExp | ast.Assert) and parent.test is node:
        require(site.meaning(ast.Name("bool")) == "builtins.bool")
        value = call("bool", value)
    elif isinstance(site.value(node), Tensor):
        suffix = ".copy()"  # Each call gets an array of its own, as it did.
    else:
        require(is_immutable(site, node) or is_only_read(site, node))
    for name in [*(f"self.{each}" for each in inputs.settings), *inputs.variables]:
        site.assume(f"`{name}` does not change afterwards")
    top = next(each for each in site.source.tree.body if (each.end_lineno or 0) >= node.lineno)
    for name in inputs.names:
        require(all(b.statement.lineno < top.lineno for b in site.module.bindings.of(name)))
    owner = site.function.owner
    if owner and (constructor := _constructor(site, owner)):
        name, edit = _in_constructor(site, owner, constructor, node, inputs, value)
        return site.fix(
            "compute it once, in `__init__`", edit, site.replace(node, Code(name + suffix))
        )
    require(not inputs.settings)
    name, edit = _at_top_level(site, top, node, value)
    return site.fix("compute it once, on import", edit, site.replace(node, Code(name + suffix)))


def _largest_constant(site: Site) -> tuple[ast.expr, Inputs]:
    found = None
    for node in (site.node, *site.scope.ancestors(site.node)):
        inputs = Inputs(site)
        if not isinstance(node, ast.expr) or not inputs.take(node):
            break
        is_callee = getattr(site.parent(node), "func", None) is node
        if not is_callee and not isinstance(node, _NOT_RESULTS):
            found = (node, inputs)
    return found or refuse()


def _check_always_computable(site: Site, node: ast.expr, inputs: Inputs) -> None:
    """It will now be computed even when this path is never taken."""
    reads = {*(f"self.{name}" for name in inputs.settings), *inputs.names}
    for outer in site.scope.ancestors(node):
        require(not getattr(outer, "handlers", None))
        if isinstance(outer, ast.With):
            require(
                all(site.callee(item.context_expr).startswith("torch.") for item in outer.items)
            )
    for other in site.scope.parents:
        test = other if isinstance(other, ast.BoolOp) else getattr(other, "test", None)
        if test and test is not node and test.lineno <= node.lineno:
            mentions = [each for each in walk(test) if isinstance(each, ast.Name | ast.Attribute)]
            outside = [each for each in mentions if not site.scope.is_inside(each, node)]
            require(
                not any(ast.unparse(each) in reads and not site.meaning(each) for each in outside)
            )


def _constructor(site: Site, owner: Class) -> ast.FunctionDef | None:
    found = owner.bindings.of("__init__")
    if len(found) != 1 or not isinstance(constructor := found[0].statement, ast.FunctionDef):
        return None
    functions = (constructor, site.function.node)
    has_self = all([each.arg for each in f.args.args[:1]] == ["self"] for f in functions)
    return constructor if has_self and constructor is not site.function.node else None


def _in_constructor(
    site: Site,
    owner: Class,
    constructor: ast.FunctionDef,
    node: ast.expr,
    inputs: Inputs,
    value: Code,
) -> tuple[str, Edit]:
    scope = scope_of(site.module, constructor)
    require(not inputs.names & scope.bindings.keys())
    require(not any(isinstance(each, ast.Return) for each, _ in scope_statements(constructor.body)))
    setters = [_setters(constructor.body, name) for name in inputs.settings]
    require(all(any(isinstance(s, ast.Assign | ast.AnnAssign) for s in each) for each in setters))
    for subclass in _subclasses(site, owner):
        require(not any(_setters([subclass], name) for name in inputs.settings))
    after = max(
        (each[-1] for each in setters), key=lambda s: s.lineno, default=constructor.body[-1]
    )
    # A constructor that runs the model would need the value before it is there.
    for each in scope.parents:
        if isinstance(each, ast.Call) and each.lineno <= (after.end_lineno or 0):
            callee = ast.unparse(each.func)
            require(callee != "self" and callee.removeprefix("self.") not in owner.bindings)
    site.changes("it is computed when the model is built, so a pickled model must be built again")
    # A class and its subclass may each get a rewrite in one pass, so their names must differ.
    prefix = f"{owner.name.lower()}_" if len(owner.mro) > 1 or owner.opaque_base else ""
    texts = "\n".join(ancestor.module.source.text for ancestor in owner.mro)
    name = f"self.{site.unused_name(f'_fixed_{prefix}{_stem(site, node, inputs)}', texts)}"
    indent = blocks.indent_of(site, after)
    blocks.text_of(site, after, after)
    row = after.end_lineno or after.lineno
    end = len(site.source.lines[row - 1].encode())
    line = f"\n{indent}{name} = {_moved(site, node, value, indent)}"
    return name, Edit(site.source.location(row, end, row, end), line)


def _at_top_level(site: Site, top: ast.stmt, node: ast.expr, value: Code) -> tuple[str, Edit]:
    require(isinstance(top, ast.ClassDef | ast.FunctionDef))
    site.changes("it is computed when the file is imported")
    stem = f"_{getattr(top, 'name', '')}_{_stem(site, node, None)}".upper()
    name = site.unused_name(f"_{stem.lstrip('_')}", site.source.text)
    row = first_line(top)
    require(row == top.lineno or site.source.lines[row - 1].startswith("@"))
    cell = site.source.cell_row(row)[0]
    body = site.source.tree.body
    floor = (body[body.index(top) - 1].end_lineno or 0) if top is not body[0] else row
    while (
        row - 1 > floor
        and site.source.lines[row - 2].startswith("#")
        and site.source.cell_row(row - 1)[0] == cell
    ):
        row -= 1
    line = f"{name} = {_moved(site, node, value, '')}\n\n\n"
    return name, Edit(site.source.location(row, 0, row, 0), line)


def _moved(site: Site, node: ast.expr, value: Code, indent: str) -> str:
    line = site.source.lines[node.lineno - 1]
    return reindented(value.at(TERNARY), line[: len(line) - len(line.lstrip())], indent)


def _stem(site: Site, node: ast.expr, inputs: Inputs | None) -> str:
    match site.parent(node):
        case ast.Assign(targets=[ast.Name(id=name) | ast.Attribute(attr=name)]):
            return name.strip("_") or "constant"
    calls = [each.func for each in walk(node) if isinstance(each, ast.Call)]
    words = [*list(inputs.settings if inputs else ())[:1], *(ast.unparse(f) for f in calls[:1])]
    return "_".join(re.split(r"\W", word)[-1].strip("_").lower() for word in words) or "constant"


def _setters(body: list[ast.stmt], name: str) -> list[ast.stmt]:
    """The statements of a block in which `self.name` is assigned."""
    return [
        statement
        for statement in body
        if any(
            isinstance(target, ast.Attribute) and target.attr == name
            for inner in walk(statement)
            if isinstance(inner, ast.stmt)
            for target in assigned_targets(inner)
        )
    ]


def _subclasses(site: Site, owner: Class) -> list[ast.ClassDef]:
    """Those in the file, and those of the object that was seen here."""
    found, names = [], {owner.name}
    for statement, _ in scope_statements(site.source.tree.body):
        if isinstance(statement, ast.ClassDef) and names & set(map(ast.unparse, statement.bases)):
            found.append(statement)
            names.add(statement.name)
    for read in site.scope.reads.get("self", []):
        instance = site.value(read)
        if isinstance(instance, Instance) and instance.cls:
            found += [
                each.node for each in instance.cls.mro if each is not owner and owner in each.mro
            ]
            break
    return found
