"""A 0-d tensor that picks one row gets a dimension, so that Dynamo need not read it."""

from __future__ import annotations

import ast
from itertools import permutations

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.facts import (
    Index,
    Seq,
)
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.proof.aliasing import check_may_be_copy
from dynlint.rewrite.proof.masks import axis_of, filled_with
from dynlint.rewrite.proof.numbers import reads_after
from dynlint.rewrite.proof.shapes import same_shape, shape_sources
from dynlint.rewrite.proof.untaken import Condition

_MOST_ITEMS = 8


def build(context: Context) -> Fix:
    index = context.event.part if isinstance(context.event, Index) else refuse()
    tensor = context.tensor(index)
    require(
        tensor and tensor.dtype == "int" and (tensor.rank == 0 or not shape_sources(context, index))
    )
    node = context.node
    assert isinstance(node, ast.Subscript)
    # A read gets much harder to follow, so only a write is applied.
    state = context.assume if filled_with(context, node) else context.doubt
    state(f"{context.quote(index)} is an int64 on the CPU or on that tensor's device")
    lifted = context.code(index).dot("reshape(1)")
    if isinstance(context.value(node.value), Seq):
        require(node.slice is index)
        check_may_be_copy(context, node)
        picked = Code(f"{_stacked(context, node.value, index).atom}[{lifted.text}]").dot(
            "squeeze(0)"
        )
        return context.fix(
            "stack the items, and pick inside the graph", context.replace(node, picked)
        )
    position = axis_of(context, index).position
    if filled_with(context, node):
        return context.fix("index with a tensor of one element", context.replace(index, lifted))
    check_may_be_copy(context, node)
    picked = context.code(node, {index: lifted}).dot(f"squeeze({position})")
    return context.fix("index with a tensor of one element", context.replace(node, picked))


def _stacked(context: Context, items: ast.expr, index: ast.expr) -> Code:
    listed = context.scope.definition(items) if isinstance(items, ast.Name) else items
    if not isinstance(listed, ast.List | ast.Tuple) or not 1 < len(listed.elts) <= _MOST_ITEMS:
        refuse()
    require(listed is items or reads_after(context, listed) == [items])
    require(
        all(
            context.tensor(each) and same_shape(context, each, listed.elts[0])
            for each in listed.elts
        )
    )
    test = Condition(context, index)
    for untaken, taken in permutations(listed.elts, 2):
        test.check_untaken([untaken], [taken])
    context.assume("the items have one dtype")
    return call(context.spell("torch.stack"), context.code(items))
