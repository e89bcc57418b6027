"""The positions of a mask's elements, where the mask itself or its count would do."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.aliasing import writes_to
from dynlint.rewrite.proof.calls import operation, user_of
from dynlint.rewrite.proof.kinds import is_tensor
from dynlint.rewrite.proof.masks import Masked, count_of, covers, filled_with, is_mask
from dynlint.rewrite.proof.numbers import plan_for_tensor, reads_after


def build(site: Site) -> Fix:
    name, given, keywords = operation(site, site.node)
    options = [(each.arg, getattr(each.value, "value", None)) for each in keywords]
    require(len(given) == 1)
    if name == "nonzero" and options in ([], [("as_tuple", False)]):
        return _counted(site, given[0])
    require((name, options) in (("where", []), ("nonzero", [("as_tuple", True)])))
    mask, reads = given[0], reads_after(site, site.node)
    require(is_mask(site, mask) and reads != [])
    require(reads is None or not writes_to(site, mask))  # The positions were a copy.
    uses: list[ast.AST] = [*(reads or ())]
    read: list[ast.expr] = []
    for use in uses or [site.node]:
        require(not isinstance(use, ast.Name) or site.scope.definition(use) is site.node)
        target = site.parent(use)
        if not (isinstance(target, ast.Subscript) and target.slice is use):
            refuse()
        require(isinstance(target.ctx, ast.Load) or filled_with(site, target))
        read += [target.value] * isinstance(target.ctx, ast.Load)
        if not is_tensor(site, target.value):
            site.assume(f"{site.quote(target.value)} is a tensor")
        site.assume(f"{site.quote(mask)} has the first sizes of {site.quote(target.value)}")
    # Positions also fit a larger tensor, where a mask raises. So one read must show the shape.
    require(not read or any(covers(site, Masked(each, mask, 0)) for each in read))
    return site.fix("index with the mask itself", site.replace(site.node, site.code(mask)))


def _counted(site: Site, tensor: ast.expr) -> Fix:
    count = user_of(site, site.node)
    count = site.parent(count) if isinstance(count, ast.Attribute) else count
    require(count_of(site, count) == (site.node, True) and site.tensor(site.node))
    plan = plan_for_tensor(site, count, "int")
    site.assume("the count, now a tensor, is on the device of the tensors that it meets")
    plan[count] = lambda code: call(site.spell("torch.count_nonzero"), code(tensor))
    return site.fix("count inside the graph", *site.carry_out(plan))
