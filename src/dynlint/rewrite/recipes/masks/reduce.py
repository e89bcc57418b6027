"""`x[mask].sum()` and `x[mask].mean()` keep the shape, with zeros for what is left out."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import call, number
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof import operations as ops
from dynlint.rewrite.proof.calls import has_no_effects, operation
from dynlint.rewrite.proof.masks import Masked, aligned, elements_selected, masked
from dynlint.rewrite.proof.number_flow import reads_after
from dynlint.rewrite.proof.shapes import same_shape

_MESSAGE = "keep the shape, with zeros for what the mask leaves out"


def build(site: Site) -> Fix:
    use = _selection(site)
    site.changes("the terms are added in another order, which can change the last digits")
    base, mask = site.code(use.base), aligned(site, use, site.code(use.mask))
    zeroed = call(site.spell("torch.where"), mask, base, number(0))
    dtype = (site.tensor(use.base) or refuse()).dtype
    end = _through_elementwise(site, site.node)
    if (reads := reads_after(site, end)) is not None:
        require(reads and dtype != "bool")
        for read in reads:
            require(_reduction(site, _through_elementwise(site, read))[0] == "sum")
        return site.fix(_MESSAGE, site.replace(site.node, zeroed))
    name, reduction = _reduction(site, end)
    if name == "sum":
        require(dtype != "bool" or end is site.node)
        return site.fix(_MESSAGE, site.replace(site.node, zeroed))
    is_indexed = isinstance(site.node, ast.Subscript)
    require(name == "mean" and (is_indexed or same_shape(site, use.base, use.mask)))
    site.assume("the sum and the count fit the dtype, which float16 may not")
    total = site.code(end, {site.node: zeroed}).dot("sum()")
    return site.fix(_MESSAGE, site.replace(reduction, total.op("/", elements_selected(site, use))))


def _selection(site: Site) -> Masked:
    name, given, keywords = operation(site, site.node)
    if name != "masked_select":
        require(isinstance(getattr(site.node, "ctx", None), ast.Load))
        return masked(site, site.node)
    require(len(given) == 2 and not keywords and has_no_effects(site, site.node))
    return Masked(given[0], given[1], None)


def _user(site: Site, node: ast.AST) -> ast.AST:
    parent = site.parent(node)
    return site.parent(parent) if isinstance(parent, ast.Attribute) else parent


def _through_elementwise(site: Site, node: ast.AST) -> ast.AST:
    """The largest expression around `node` that is still zero where `node` is."""
    while True:
        user = _user(site, node)
        name, given, keywords = operation(site, user)
        if isinstance(user, ast.BinOp) and isinstance(user.op, ast.Pow):
            name, given = "pow", (user.left, user.right)
        is_square = name == "pow" and [getattr(each, "value", 0) for each in given[1:]] == [2]
        keeps_zero = is_square or (name in ops.ZERO_AT_ZERO and len(given) == 1)
        if not keeps_zero or keywords or given[0] is not node:
            return node
        node = user


def _reduction(site: Site, node: ast.AST) -> tuple[str, ast.AST]:
    user = _user(site, node)
    called = operation(site, user)
    require(called.subject is node)
    return called.name, user
