"""A number that is read into a local, to be tested later, stays a tensor with its test."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.facts import Value
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.proof.numbers import feeds_tensors, reads_after
from dynlint.rewrite.proof.shapes import shape_sources
from dynlint.rewrite.recipes.branches import async_assert, select
from dynlint.rewrite.recipes.branches.predicates import read_tensor, whole_read
from dynlint.rewrite.recipes.values.kept_tensor import detached, has_odd_width

_Test = ast.If | ast.IfExp | ast.Assert


def build(context: Context) -> Fix:
    read = whole_read(context, context.node)
    subject = read_tensor(context, read) or refuse()
    tensor = context.tensor(subject) or refuse()
    require(not shape_sources(context, subject) and not has_odd_width(context, subject))
    require(tensor.dtype == "bool" or context.callee(read) != "builtins.bool")
    uses = reads_after(context, read) or refuse()
    require(all(context.scope.definition(use) is read for use in uses))
    tests = {use: test for use in uses if (test := _test_around(context, use))}
    require(len(set(tests.values())) == 1)
    first, construct = next(iter(tests.items()))

    def value(node: ast.AST) -> Value:
        return tensor if node is read or node in uses else context.value(node)

    is_check = isinstance(construct, ast.Assert) or (
        isinstance(construct, ast.If) and isinstance(construct.body[-1], ast.Raise)
    )
    view = Context(context.event, context.releases, value)
    view.node, view.scope = first, context.scope.with_stand_in(read, subject)
    for use in uses:
        # A tensor with no dimensions is formatted as its number is.
        field = context.parent(use)
        is_field = isinstance(field, ast.FormattedValue) and field.conversion == -1
        is_field &= context.callee(read) != "builtins.float" or tensor.dtype == "float"
        is_message = is_check and is_field and context.scope.is_inside(use, construct)
        require(use in tests or is_message or feeds_tensors(view, use, context.dtype(subject)))
    view.assume(
        f"{context.quote(subject)} is on the device of the tensors that it meets, "
        "and is compared and computed with in its own precision"
    )
    kept = view.replace(read, detached(view, subject, context.dtype(subject), is_copied=False))
    fix = async_assert.build(view) if is_check else select.build(view)
    return fix._replace(edits=tuple(sorted([kept, *fix.edits])))


def _test_around(context: Context, use: ast.Name) -> _Test | None:
    """The test that compares the number or takes its truth, if this use is in one."""
    user = context.parent(use)
    if isinstance(user, ast.Compare):
        require(not any(isinstance(op, ast.In | ast.NotIn | ast.Is | ast.IsNot) for op in user.ops))
    term: ast.AST = user if isinstance(user, ast.Compare) else use
    while isinstance(outer := context.parent(term), ast.BoolOp | ast.UnaryOp):
        require(isinstance(outer.op, ast.And | ast.Or | ast.Not))
        term = outer
    return outer if isinstance(outer, _Test) and outer.test is term else None
