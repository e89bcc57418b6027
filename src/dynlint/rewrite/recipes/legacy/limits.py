"""Before `torch.finfo`, the limits of a dtype were asked of numpy."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.code import call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import owner_of
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.risks import is_pure


def build(context: Context) -> Fix:
    whole = next(
        (
            each
            for each in context.scope.ancestors(context.node)
            if context.callee(each) == "builtins.float"
        ),
        None,
    )
    match whole:
        case ast.Call(args=[ast.Attribute(ast.Call(args=[asked]) as limits, attr=name)]):
            require(
                context.callee(limits) == "numpy.finfo" and name in ("min", "max", "eps", "tiny")
            )
        case _:
            refuse()
    require(isinstance(asked, ast.Attribute) and asked.attr == "dtype")
    array = operation(context, owner_of(asked) or asked)
    tensor = array.subject if array.name == "numpy" and array.subject else refuse()
    require(is_pure(context, tensor))
    made = operation(context, tensor)
    given = [each.value for each in made.keywords if each.arg == "dtype"]
    dtype = (
        context.code(given[0])
        if made.name == "tensor" and given
        else context.code(tensor).dot("dtype")
    )
    context.changes("a dtype that numpy lacks, such as bfloat16, is no longer an error")
    code = call(context.spell("torch.finfo"), dtype).dot(name)
    return context.fix("ask torch for the limit", context.replace(whole, code))
