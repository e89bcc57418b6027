"""Suggests that a numpy draw which only meets tensors is made by torch."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.proof.numbers import feeds_tensors

_WRAPPERS = ("torch.from_numpy", "torch.tensor", "torch.as_tensor")


def build(context: Context) -> Fix:
    node = context.node
    if not isinstance(node, ast.Call) or node.keywords:
        refuse()
    name = context.callee(node)
    require(name.startswith("numpy.random."))
    given, outer = [context.code(each) for each in node.args], context.parent(node)
    is_wrapped = (
        isinstance(outer, ast.Call) and context.callee(outer) in _WRAPPERS and not outer.keywords
    )
    match name.removeprefix("numpy.random."), given:
        case "rand" | "randn" as kind, _:
            code = call(context.spell(f"torch.{kind}"), *given or [Code("()")])
        case "random", []:
            code = call(context.spell("torch.rand"), Code("()"))
        case "uniform" | "normal" as kind, [one, other]:
            code = call(
                call(context.spell("torch.empty"), Code("()")).dot(f"{kind}_").text, one, other
            )
        case "randint", [_] | [_, _]:
            code = call(context.spell("torch.randint"), *given, Code("()"))
        case "beta", [_, _]:
            floats = [call("float", each) for each in given]
            code = call(context.spell("torch.distributions.Beta"), *floats).dot("sample()")
        case "permutation", [size] if context.number_type(node.args[0]) == "int":
            # Inductor crashes on `x[torch.randperm(len(x))]` in torch 2.13.
            code = call(context.spell("torch.rand"), size).dot("argsort()")
            is_wrapped = is_wrapped or refuse()
        case _:
            refuse()
    require(is_wrapped or feeds_tensors(context, node))
    context.doubt("the draw may come from torch's random stream, in torch's default dtype")
    return context.fix("draw with torch", context.replace(outer if is_wrapped else node, code))
