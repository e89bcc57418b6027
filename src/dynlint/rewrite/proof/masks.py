"""Reads `x[mask]`, and lines a mask up with the tensor that it indexes."""

from __future__ import annotations

import ast
from typing import NamedTuple

from dynlint.rewrite.kit.code import Code
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof import operations as ops
from dynlint.rewrite.proof.calls import has_no_effects, operation
from dynlint.rewrite.proof.shapes import roots, same_shape
from dynlint.source.syntax.nodes import walk


class Masked(NamedTuple):
    base: ast.expr
    mask: ast.expr
    skipped: int | None
    """How many dimensions come before the mask's; None after `...`, where it takes the last."""


def masked(site: Site, node: ast.AST) -> Masked:
    if not isinstance(node, ast.Subscript):
        refuse()
    parts = list(node.slice.elts) if isinstance(node.slice, ast.Tuple) else [node.slice]
    texts = [ast.unparse(part) for part in parts]
    while texts[-1] in (":", "...") and "..." not in texts[:-1] and len(texts) > 1:
        texts.pop()
    mask, before = parts[len(texts) - 1], texts[:-1]
    require(before == ["..."] or set(before) <= {":"})
    tensor = site.tensor(mask)
    require(tensor and tensor.dtype == "bool" and site.tensor(node.value))
    require(has_no_effects(site, node) and roots(site, mask))
    return Masked(node.value, mask, None if before == ["..."] else len(before))


def is_aligned(site: Site, use: Masked) -> bool:
    """Indexing lines a mask up with the first dimensions, but `where` with the last."""
    return use.skipped is None or (not use.skipped and same_shape(site, use.base, use.mask))


def aligned(site: Site, use: Masked, mask: Code) -> Code:
    if is_aligned(site, use):
        return mask
    require(not any(isinstance(node, ast.Call | ast.BinOp) for node in walk(use.base)))
    require(
        site.meaning(ast.Name("list")) == "builtins.list"
    )  # TorchScript has no `shape + tuple`.
    missing = f"{site.code(use.base).dot('dim()').text} - {mask.dot('dim()').text}"
    missing += f" - {use.skipped}" if use.skipped else ""
    return mask.dot(f"reshape(list({mask.dot('shape').text}) + [1] * ({missing}))")


def is_view_of(site: Site, node: ast.expr, mask: ast.expr) -> bool:
    """Whether it is `mask`, or a view of it."""
    if ast.unparse(node) == ast.unparse(mask):
        return True
    if isinstance(node, ast.Subscript):
        parts = getattr(node.slice, "elts", [node.slice])
        is_view = all(ast.unparse(part) in (":", "None", "...") for part in parts)
        return is_view and is_view_of(site, node.value, mask)
    called = operation(site, node)
    return (
        called.name in ops.MASK_VIEWS
        and has_no_effects(site, node)
        and is_view_of(site, called.operands[0], mask)
    )


def count_selected(site: Site, node: ast.AST) -> Code | None:
    """`x[mask].numel()`, `len(x[mask])` or `x[mask].shape[0]`, as a tensor."""
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Subscript() as chosen, attr="numel"), args=[]):
            counts_rows = False
        case (
            ast.Call(func=ast.Name(id="len"), args=[ast.Subscript() as chosen])
            | ast.Subscript(
                value=ast.Attribute(value=ast.Subscript() as chosen, attr="shape"),
                slice=ast.Constant(0),
            )
        ):
            counts_rows = True
        case _:
            return None
    tensor = site.tensor(chosen.slice)
    if not tensor or tensor.dtype != "bool":
        return None
    use = masked(site, chosen)
    return site.code(use.mask).dot("sum()") if counts_rows else elements_selected(site, use)


def elements_selected(site: Site, use: Masked) -> Code:
    mask = site.code(use.mask)
    if not use.skipped and same_shape(site, use.base, use.mask):
        return mask.dot("sum()")
    if use.skipped != 0:
        return aligned(site, use, mask).dot(f"expand_as({site.code(use.base).text}).sum()")
    row = site.code(use.base).dot(f"shape[{mask.dot('dim()').text} :].numel()")
    return mask.dot("sum()").op("*", row)
