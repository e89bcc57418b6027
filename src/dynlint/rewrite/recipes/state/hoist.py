"""An untraceable computation on constants moves out of the compiled code.

One that reads only literals goes to the top level of its file, and leaves the model as it was. One
that reads the model's settings goes to `__init__`, just after they are set. Either way it now runs
even if its old place is never reached, so it must be one that can't fail there.
"""

from __future__ import annotations

import ast

from dynlint.core.fixes import Edit, Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.classes import Constructor, constructor_of
from dynlint.rewrite.edits.context import Context, unused
from dynlint.rewrite.edits.statements import Line
from dynlint.rewrite.kit.changes import is_spelt
from dynlint.rewrite.kit.code import TERNARY, Code, call
from dynlint.rewrite.kit.facts import Tensor, Unknown, options_of
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import (
    arguments_of,
    attribute_of,
    function_of,
    handlers_of,
    literal,
    name_of,
)
from dynlint.rewrite.proof.constants import (
    Inputs,
    can_be_pickled,
    is_array,
    is_exact_number,
    is_immutable,
    is_only_read,
)
from dynlint.semantic.syntax import last_word
from dynlint.source.syntax.nodes import walk

_NOT_RESULTS = (ast.Tuple, ast.List, ast.Dict, ast.Slice)


def build(context: Context) -> Fix:
    node, inputs = _largest_constant(context)
    parent = context.parent(node)
    require(not isinstance(parent, ast.Expr))
    # An operand that stays a Fraction or a Decimal would break just the same.
    require(isinstance(parent, ast.Assign) or not is_exact_number(context, node))
    is_test = isinstance(parent, ast.If | ast.IfExp | ast.Assert) and parent.test is node
    _check_always_computable(context, node, inputs)
    value, suffix = context.code(node, inputs.swaps), ""
    if is_test:
        require(context.has_builtins("bool"))
        value = call("bool", value)
    elif is_array(context, node):
        suffix = ".copy()"  # Each call gets an array of its own, as it did.
    else:
        require(is_immutable(context, node) or is_only_read(context, node))
    for name in [*(f"{context.self_name}.{each}" for each in inputs.settings), *inputs.variables]:
        context.assume(f"`{name}` does not change afterwards")
    for text in inputs.texts:
        context.assume(f"{context.quote(text)} is a string")
    top = [*context.enclosing, context.function][0]
    for name in inputs.names:
        require(all(b.statement.lineno < top.lineno for b in context.module.bindings.of(name)))
    if constructor_of(context) and not _is_literal(inputs):
        require(is_test or can_be_pickled(context, node))
        message, (name, edit) = (
            "in `__init__`",
            _in_constructor(context, node, inputs, value, is_test),
        )
    else:
        require(not inputs.settings)
        message, (name, edit) = "on import", _at_top_level(context, node, value)
    return context.fix(
        f"compute it once, {message}", edit, context.replace(node, Code(name + suffix))
    )


def _largest_constant(context: Context) -> tuple[ast.expr, Inputs]:
    found = None
    for node in (context.node, *context.scope.ancestors(context.node)):
        inputs = Inputs(context)
        if not isinstance(node, ast.expr) or not inputs.take(node):
            break
        is_callee = function_of(context.parent(node)) is node
        if not is_callee and not isinstance(node, _NOT_RESULTS):
            found = (node, inputs)
    return found or refuse()


def _check_always_computable(context: Context, node: ast.expr, inputs: Inputs) -> None:
    """The constant will now be computed even when this path is never taken."""
    for outer in context.scope.ancestors(node):
        require(not handlers_of(outer))
        if isinstance(outer, ast.With):
            require(
                all(context.callee(item.context_expr).startswith("torch.") for item in outer.items)
            )
    if _never_raises(context, node):
        return
    # A caller, too, may be skipping it for the settings on which it fails.
    condition = "it never raises, as it is computed even if this code is not reached"
    # On import, a failure would stop all the other code in the file too.
    is_contained = constructor_of(context) or not inputs.reads_environment
    is_needed = context.scope.always_runs(node) and is_contained
    (context.assume if _is_literal(inputs) or is_needed else context.doubt)(condition)


def _is_literal(inputs: Inputs) -> bool:
    return not (inputs.settings or inputs.variables or inputs.reads_environment)


def _never_raises(context: Context, node: ast.expr) -> bool:
    """Whether an expression only compares values that are known to be numbers."""
    sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else [node]
    return all(
        isinstance(side, ast.Constant | ast.Attribute)
        and all(
            not isinstance(each, Tensor) or each.rank == 0
            for each in options_of(context.value(side))
        )
        and not isinstance(context.value(side), Unknown)
        for side in sides
    )


def _in_constructor(
    context: Context, node: ast.expr, inputs: Inputs, value: Code, is_test: bool
) -> tuple[str, Edit]:
    constructor = Constructor(context)
    require(not inputs.names & constructor.scope.bindings.keys())
    after, latest = constructor.steps[-1], ""
    for name in inputs.settings:
        setters = constructor.setters(name)
        require(any(isinstance(each, ast.Assign | ast.AnnAssign) for each in setters))
        require(not constructor.is_overridden(name))
        # A setting may also be changed by its name, as by a method that takes `**options`.
        require(not any(map(_sets_by_name, walk(context.enclosing[-1]))))
        if not latest or setters[-1].lineno > after.lineno:
            after, latest = setters[-1], name
    # Rewrites that choose one name also choose one place, so a pass applies only one of them.
    setting, stem = latest.strip("_"), _stem(context, node)
    places = [str(literal(n.slice)) for n in walk(node) if isinstance(n, ast.Subscript)]
    words = ["uses", setting] if is_test and setting and not stem else [setting, stem]
    words = [*dict.fromkeys(filter(None, [*words, *(each for each in places if each.isdigit())]))]
    name = f"{context.self_name}.{constructor.new_attribute('_'.join(words) or 'constant')}"
    return name, constructor.add(after, Line(f"{name} = {value.at(TERNARY)}", context.statement))


def _at_top_level(context: Context, node: ast.expr, value: Code) -> tuple[str, Edit]:
    top = [*context.enclosing, context.function][0]
    if isinstance(top, ast.Lambda):
        refuse()
    context.changes("it is computed when the file is imported")
    stem = f"_{top.name.lstrip('_')}_{_stem(context, node) or 'constant'}".upper()
    name = unused(stem, lambda name: is_spelt(context.module, name))
    line = Line(f"{name} = {value.at(TERNARY)}", context.statement)
    return name, statements.above(context, top, [line])


def _stem(context: Context, node: ast.expr) -> str:
    match context.parent(node):
        case ast.Assign(targets=[ast.Name(id=name) | ast.Attribute(attr=name)]):
            return name.strip("_")
    words = (last_word(each.func) for each in walk(node) if isinstance(each, ast.Call))
    return next(words, "").strip("_").lower()


def _sets_by_name(node: ast.AST) -> bool:
    if name_of(function_of(node)) == "setattr":
        return name_of(arguments_of(node)[0]) == "self" if arguments_of(node) else True
    return attribute_of(node) == "__dict__" or name_of(function_of(node)) == "vars"
