"""The positions of a mask's elements, where the mask itself or its count would do."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.code import call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import literal
from dynlint.rewrite.proof.aliasing import writes_to
from dynlint.rewrite.proof.calls import operation, user_of
from dynlint.rewrite.proof.kinds import is_tensor
from dynlint.rewrite.proof.masks import count_of, filled_with, is_mask
from dynlint.rewrite.proof.numbers import plan_for_tensor, reads_after


def build(context: Context) -> Fix:
    name, given, keywords = operation(context, context.node)
    options = [(each.arg, literal(each.value)) for each in keywords]
    require(len(given) == 1)
    if name == "nonzero" and options in ([], [("as_tuple", False)]):
        return _counted(context, given[0])
    require((name, options) in (("where", []), ("nonzero", [("as_tuple", True)])))
    mask, reads = given[0], reads_after(context, context.node)
    require(is_mask(context, mask) and reads != [])
    # The positions were a copy, which later writes to the mask did not reach.
    require(reads is None or not writes_to(context, mask))
    uses: list[ast.AST] = [*(reads or ())]
    for use in uses or [context.node]:
        require(not isinstance(use, ast.Name) or context.scope.definition(use) is context.node)
        target = context.parent(use)
        # A read through the mask would break the graph just the same.
        if not (
            isinstance(target, ast.Subscript)
            and target.slice is use
            and filled_with(context, target)
        ):
            refuse()
        if not is_tensor(context, target.value):
            context.assume(f"{context.quote(target.value)} is a tensor")
        context.assume(
            f"{context.quote(mask)} has the first sizes of {context.quote(target.value)}"
        )
    return context.fix(
        "index with the mask itself", context.replace(context.node, context.code(mask))
    )


def _counted(context: Context, tensor: ast.expr) -> Fix:
    count = user_of(context, context.node)
    count = context.parent(count) if isinstance(count, ast.Attribute) else count
    require(count_of(context, count) == (context.node, True) and context.tensor(context.node))
    plan = plan_for_tensor(context, count, "int")
    context.assume("the count, now a tensor, is on the device of the tensors that it meets")
    plan[count] = lambda code: call(context.spell("torch.count_nonzero"), code(tensor))
    return context.fix("count inside the graph", *context.carry_out(plan))
