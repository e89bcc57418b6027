"""Reads `x[mask]`, and lines a mask up with the tensor that it indexes."""

from __future__ import annotations

import ast
from typing import NamedTuple

from dynlint.rewrite.calls import has_no_effects
from dynlint.rewrite.code import Code
from dynlint.rewrite.shapes import roots, same_shape
from dynlint.rewrite.site import Site, refuse, require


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
    missing = f"{site.code(use.base).dot('dim()').text} - {mask.dot('dim()').text}"
    missing += f" - {use.skipped}" if use.skipped else ""
    return mask.dot(f"reshape({mask.dot('shape').text} + (1,) * ({missing}))")
