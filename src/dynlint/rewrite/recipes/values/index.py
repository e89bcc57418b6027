"""A 0-d tensor that picks one row gets a dimension, so that Dynamo need not read it."""

from __future__ import annotations

import ast
from itertools import permutations

from dynlint.core.fixes import Fix
from dynlint.infer.domain.values import (
    Seq,
)
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.aliasing import check_may_be_copy
from dynlint.rewrite.proof.idle import Test
from dynlint.rewrite.proof.masks import axis_of, filled_with
from dynlint.rewrite.proof.numbers import reads_after
from dynlint.rewrite.proof.shapes import roots, same_shape

_MOST_ITEMS = 8


def build(site: Site) -> Fix:
    index = getattr(site.event, "part", None) or refuse()
    tensor = site.tensor(index)
    require(tensor and tensor.dtype == "int" and (tensor.rank == 0 or not roots(site, index)))
    node = site.node
    assert isinstance(node, ast.Subscript)
    site.assume(f"{site.quote(index)} is an int64 on the CPU or on that tensor's device")
    lifted = site.code(index).dot("reshape(1)")
    if isinstance(site.value(node.value), Seq):
        require(node.slice is index)
        check_may_be_copy(site, node)
        picked = Code(f"{_stacked(site, node.value, index).atom}[{lifted.text}]").dot("squeeze(0)")
        return site.fix("stack the items, and pick inside the graph", site.replace(node, picked))
    position = axis_of(site, index).position
    if filled_with(site, node):
        return site.fix("index with a tensor of one element", site.replace(index, lifted))
    check_may_be_copy(site, node)
    picked = site.code(node, {index: lifted}).dot(f"squeeze({position})")
    return site.fix("index with a tensor of one element", site.replace(node, picked))


def _stacked(site: Site, items: ast.expr, index: ast.expr) -> Code:
    listed = site.scope.definition(items) if isinstance(items, ast.Name) else items
    if not isinstance(listed, ast.List | ast.Tuple) or not 1 < len(listed.elts) <= _MOST_ITEMS:
        refuse()
    require(listed is items or reads_after(site, listed) == [items])
    require(
        all(site.tensor(each) and same_shape(site, each, listed.elts[0]) for each in listed.elts)
    )
    test = Test(site, index)
    for idle, taken in permutations(listed.elts, 2):
        test.check_idle([idle], [taken])
    site.assume("the items have one dtype")
    return call(site.spell("torch.stack"), site.code(items))
