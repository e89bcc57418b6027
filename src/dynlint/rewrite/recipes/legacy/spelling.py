"""Deprecated and private spellings, for which torch has one that traces."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import literal
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.risks import is_pure

_FACTORS = {("add_", 3): "alpha", ("addcmul_", 4): "value", ("addcdiv_", 4): "value"}
_SHAPES = ("torch._shape_as_tensor", "torch.onnx.operators.shape_as_tensor")


def build(context: Context) -> Fix:
    node = context.node
    if not isinstance(node, ast.Call):
        refuse()
    if context.callee(node).startswith("torch.nn.") and context.callee(node).endswith("Loss"):
        return _with_reduction(context, node)
    require(not node.keywords)
    if context.callee(node) == "torch._C._is_tracing":
        code = call(context.spell("torch.jit.is_tracing"))
    elif context.callee(node) in _SHAPES and len(node.args) == 1:
        # Code calls this so that a traced model takes any size.
        context.doubt("the model is not traced for ONNX, which would record the sizes as constants")
        long = Code(f"dtype={context.spell('torch.long')}")
        code = call(context.spell("torch.tensor"), context.code(node.args[0]).dot("shape"), long)
    else:
        name, given, _ = operation(context, node)
        keyword = _FACTORS.get((name, len(given))) or refuse()
        require(all(is_pure(context, each) for each in node.args))  # Their order changes.
        context.changes("the deprecation warning is gone")
        factor = Code(f"{keyword}={context.code(given[1]).text}")
        code = call(context.code(node.func).text, *map(context.code, given[2:]), factor)
    return context.fix("write the same call in a form that traces", context.replace(node, code))


def _with_reduction(context: Context, made: ast.Call) -> Fix:
    """A loss's `size_average=` and `reduce=` become the `reduction=` that torch makes of them."""
    old = {k.arg: literal(k.value) for k in made.keywords if k.arg in ("size_average", "reduce")}
    others = [each for each in made.keywords if each.arg not in old]
    require(old and all(isinstance(flag, bool) for flag in old.values()) and not made.args)
    require(all(each.arg not in (None, "reduction") for each in others))
    reduction = (
        "none"
        if old.get("reduce") is False
        else "sum"
        if old.get("size_average") is False
        else "mean"
    )
    context.changes("the deprecation warning is gone")
    options = [Code(f"{each.arg}={context.code(each.value).text}") for each in others]
    code = call(context.code(made.func).text, *options, Code(f'reduction="{reduction}"'))
    return context.fix("name the reduction", context.replace(made, code))
