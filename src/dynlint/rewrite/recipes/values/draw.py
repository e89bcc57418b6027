"""Suggests that a numpy draw which only meets tensors is made by torch."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.numbers import feeds_tensors

_WRAPPERS = ("torch.from_numpy", "torch.tensor", "torch.as_tensor")


def build(site: Site) -> Fix:
    node = site.node
    if not isinstance(node, ast.Call) or node.keywords:
        refuse()
    name = site.callee(node)
    require(name.startswith("numpy.random."))
    given, outer = [site.code(each) for each in node.args], site.parent(node)
    is_wrapped = site.callee(outer) in _WRAPPERS and not getattr(outer, "keywords", None)
    match name.removeprefix("numpy.random."), given:
        case "rand" | "randn" as kind, _:
            code = call(site.spell(f"torch.{kind}"), *given or [Code("()")])
        case "random", []:
            code = call(site.spell("torch.rand"), Code("()"))
        case "uniform" | "normal" as kind, [one, other]:
            code = call(
                call(site.spell("torch.empty"), Code("()")).dot(f"{kind}_").text, one, other
            )
        case "randint", [_] | [_, _]:
            code = call(site.spell("torch.randint"), *given, Code("()"))
        case "beta", [_, _]:
            floats = [call("float", each) for each in given]
            code = call(site.spell("torch.distributions.Beta"), *floats).dot("sample()")
        case "permutation", [size] if site.number_type(node.args[0]) == "int":
            code = call(site.spell("torch.randperm"), size)
            is_wrapped = is_wrapped or refuse()
        case _:
            refuse()
    require(is_wrapped or feeds_tensors(site, node))
    site.doubt("the draw may come from torch's random stream, in torch's default dtype")
    return site.fix("draw with torch", site.replace(outer if is_wrapped else node, code))
