"""Deprecated and private spellings, for which torch has one that traces."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.risks import is_pure

_FACTORS = {("add_", 3): "alpha", ("addcmul_", 4): "value", ("addcdiv_", 4): "value"}
_SHAPES = ("torch._shape_as_tensor", "torch.onnx.operators.shape_as_tensor")


def build(site: Site) -> Fix:
    node = site.node
    if not isinstance(node, ast.Call) or node.keywords:
        refuse()
    if site.callee(node) == "torch._C._is_tracing":
        code = call(site.spell("torch.jit.is_tracing"))
    elif site.callee(node) in _SHAPES and len(node.args) == 1:
        site.changes("`torch.jit.trace` now records the sizes as constants")
        long = Code(f"dtype={site.spell('torch.long')}")
        code = call(site.spell("torch.tensor"), site.code(node.args[0]).dot("shape"), long)
    else:
        name, given, _ = operation(site, node)
        keyword = _FACTORS.get((name, len(given))) or refuse()
        require(all(is_pure(site, each) for each in node.args))  # Their order changes.
        site.changes("the deprecation warning is gone")
        factor = Code(f"{keyword}={site.code(given[1]).text}")
        code = call(site.code(node.func).text, *map(site.code, given[2:]), factor)
    return site.fix("use the spelling that traces", site.replace(node, code))
