"""An untraceable computation on constants moves to `__init__`, or to the top level of its file."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Edit, Fix
from dynlint.infer.domain.values import Unknown, options_of
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.changes import is_spelt
from dynlint.rewrite.kit.classes import Constructor, constructor_of
from dynlint.rewrite.kit.code import TERNARY, Code, call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site, unused
from dynlint.rewrite.kit.statements import Line
from dynlint.rewrite.proof.constants import (
    Inputs,
    is_array,
    is_exact_number,
    is_immutable,
    is_only_read,
)
from dynlint.semantic.syntax import last_word
from dynlint.source.syntax.nodes import walk

_REPEATS = (ast.For, ast.While, ast.Lambda, ast.match_case, ast.ListComp, ast.GeneratorExp)
_NOT_RESULTS = (ast.Tuple, ast.List, ast.Dict, ast.Slice)


def build(site: Site) -> Fix:
    node, inputs = _largest_constant(site)
    parent = site.parent(node)
    require(not isinstance(parent, ast.Expr))
    # An operand that stays a Fraction or a Decimal would break just the same.
    require(isinstance(parent, ast.Assign) or not is_exact_number(site, node))
    is_test = isinstance(parent, ast.If | ast.IfExp | ast.Assert) and parent.test is node
    _check_always_computable(site, node, inputs)
    value, suffix = site.code(node, inputs.swaps), ""
    if is_test:
        require(site.has_builtins("bool"))
        value = call("bool", value)
    elif is_array(site, node):
        suffix = ".copy()"  # Each call gets an array of its own, as it did.
    else:
        require(is_immutable(site, node) or is_only_read(site, node))
    for name in [*(f"{site.self_name}.{each}" for each in inputs.settings), *inputs.variables]:
        site.assume(f"`{name}` does not change afterwards")
    for text in inputs.texts:
        site.assume(f"{site.quote(text)} is a string")
    top = [*site.enclosing, site.function][0]
    for name in inputs.names:
        require(all(b.statement.lineno < top.lineno for b in site.module.bindings.of(name)))
    if constructor_of(site):
        message, (name, edit) = "in `__init__`", _in_constructor(site, node, inputs, value)
    else:
        require(not inputs.settings)
        message, (name, edit) = "on import", _at_top_level(site, node, value)
    return site.fix(f"compute it once, {message}", edit, site.replace(node, Code(name + suffix)))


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
    for outer in site.scope.ancestors(node):
        require(not getattr(outer, "handlers", None))
        if isinstance(outer, ast.With):
            require(
                all(site.callee(item.context_expr).startswith("torch.") for item in outer.items)
            )
    if _never_raises(site, node):
        return
    # A caller, too, may be skipping it for the settings on which it fails.
    condition = "it never raises, as it is computed even if this code is not reached"
    is_literal = not (inputs.settings or inputs.variables)
    (site.assume if is_literal or _always_runs(site, node) else site.doubt)(condition)


def _never_raises(site: Site, node: ast.expr) -> bool:
    """Whether it only compares values that are known to be numbers."""
    sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else [node]
    return all(
        isinstance(side, ast.Constant | ast.Attribute)
        and all(getattr(each, "rank", 0) == 0 for each in options_of(site.value(side)))
        and not isinstance(site.value(side), Unknown)
        for side in sides
    )


def _always_runs(site: Site, node: ast.AST) -> bool:
    """Whether every call of the function that does not raise evaluates it."""
    for outer in site.scope.ancestors(node):
        first = getattr(outer, "test", None) or getattr(outer, "values", [node])[0]
        if isinstance(outer, ast.If | ast.IfExp | ast.BoolOp | ast.Assert) and first is not node:
            return False
        if isinstance(outer, _REPEATS) and getattr(outer, "iter", None) is not node:
            return False
        node = outer
    exits = (each for each in site.scope.parents if isinstance(each, ast.Return))
    return all(each.lineno >= site.statement.lineno for each in exits)


def _in_constructor(site: Site, node: ast.expr, inputs: Inputs, value: Code) -> tuple[str, Edit]:
    constructor = Constructor(site)
    require(not inputs.names & constructor.scope.bindings.keys())
    after, latest = constructor.steps[-1], ""
    for name in inputs.settings:
        setters = constructor.setters(name)
        require(any(isinstance(each, ast.Assign | ast.AnnAssign) for each in setters))
        require(not constructor.is_overridden(name))
        if not latest or setters[-1].lineno > after.lineno:
            after, latest = setters[-1], name
    # Rewrites that choose one name also choose one place, so a pass applies only one of them.
    words = dict.fromkeys(filter(None, [latest.strip("_"), _stem(site, node)]))
    name = f"{site.self_name}.{constructor.new_attribute('_'.join(words))}"
    return name, constructor.add(after, Line(f"{name} = {value.at(TERNARY)}", site.statement))


def _at_top_level(site: Site, node: ast.expr, value: Code) -> tuple[str, Edit]:
    top = [*site.enclosing, site.function][0]
    if isinstance(top, ast.Lambda):
        refuse()
    site.changes("it is computed when the file is imported")
    stem = f"_{top.name.lstrip('_')}_{_stem(site, node)}".upper()
    name = unused(stem, lambda name: is_spelt(site.module, name))
    line = Line(f"{name} = {value.at(TERNARY)}", site.statement)
    return name, statements.above(site, top, [line])


def _stem(site: Site, node: ast.expr) -> str:
    match site.parent(node):
        case ast.Assign(targets=[ast.Name(id=name) | ast.Attribute(attr=name)]):
            return name.strip("_") or "constant"
    words = (last_word(each.func) for each in walk(node) if isinstance(each, ast.Call))
    return next(words, "").strip("_").lower() or "constant"
