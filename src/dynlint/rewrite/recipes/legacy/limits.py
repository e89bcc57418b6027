"""Before `torch.finfo`, the limits of a dtype were asked of numpy."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.risks import is_pure


def build(site: Site) -> Fix:
    whole = next(
        (each for each in site.scope.ancestors(site.node) if site.callee(each) == "builtins.float"),
        None,
    )
    match whole:
        case ast.Call(args=[ast.Attribute(ast.Call(args=[asked]) as limits, attr=name)]):
            require(site.callee(limits) == "numpy.finfo" and name in ("min", "max", "eps", "tiny"))
        case _:
            refuse()
    require(isinstance(asked, ast.Attribute) and asked.attr == "dtype")
    array = operation(site, getattr(asked, "value", asked))
    tensor = array.subject if array.name == "numpy" and array.subject else refuse()
    require(is_pure(site, tensor))
    made = operation(site, tensor)
    given = [each.value for each in made.keywords if each.arg == "dtype"]
    dtype = (
        site.code(given[0]) if made.name == "tensor" and given else site.code(tensor).dot("dtype")
    )
    site.changes("a dtype that numpy lacks, such as bfloat16, is no longer an error")
    code = call(site.spell("torch.finfo"), dtype).dot(name)
    return site.fix("ask torch for the limit", site.replace(whole, code))
