"""A number that is read into a local, to be tested later, stays a tensor with its test."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.infer.domain.values import Value
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.numbers import feeds_tensors, reads_after
from dynlint.rewrite.proof.shapes import roots
from dynlint.rewrite.recipes.branches import async_assert, select
from dynlint.rewrite.recipes.branches.predicates import read_tensor, whole_read
from dynlint.rewrite.recipes.values.kept_tensor import detached, has_odd_width

_Test = ast.If | ast.IfExp | ast.Assert


def build(site: Site) -> Fix:
    read = whole_read(site, site.node)
    subject = read_tensor(site, read) or refuse()
    tensor = site.tensor(subject) or refuse()
    require(not roots(site, subject) and not has_odd_width(site, subject))
    require(tensor.dtype == "bool" or site.callee(read) != "builtins.bool")
    uses = reads_after(site, read) or refuse()
    require(all(site.scope.definition(use) is read for use in uses))
    tests = {use: test for use in uses if (test := _test_around(site, use))}
    require(len(set(tests.values())) == 1)
    first, construct = next(iter(tests.items()))

    def value(node: ast.AST) -> Value:
        return tensor if node is read or node in uses else site.value(node)

    is_check = isinstance(construct, ast.Assert) or (
        isinstance(construct, ast.If) and isinstance(construct.body[-1], ast.Raise)
    )
    view = Site(site.event, site.releases, value)
    view.node, view.scope = first, site.scope.with_stand_in(read, subject)
    for use in uses:
        is_message = is_check and site.scope.is_inside(use, construct)  # Its fields are dropped.
        require(use in tests or is_message or feeds_tensors(view, use, tensor.dtype))
    view.assume(
        f"{site.quote(subject)} is on the device of the tensors that it meets, "
        "and is compared and computed with in its own precision"
    )
    kept = view.replace(read, detached(site, subject, tensor.dtype, is_copied=False))
    fix = async_assert.build(view) if is_check else select.build(view)
    return fix._replace(edits=tuple(sorted([kept, *fix.edits])))


def _test_around(site: Site, use: ast.Name) -> _Test | None:
    """Only if the test compares the number, or takes its truth."""
    user = site.parent(use)
    if isinstance(user, ast.Compare):
        require(not any(isinstance(op, ast.In | ast.NotIn | ast.Is | ast.IsNot) for op in user.ops))
    term: ast.AST = user if isinstance(user, ast.Compare) else use
    while isinstance(outer := site.parent(term), ast.BoolOp | ast.UnaryOp):
        require(isinstance(outer.op, ast.And | ast.Or | ast.Not))
        term = outer
    return outer if isinstance(outer, _Test) and outer.test is term else None
