"""`copy.deepcopy` of a tensor becomes `clone`."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.facts import Trait
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.proof.aliasing import is_new
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.kinds import is_certainly_tensor, is_used_as_tensor
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.operators import VIEWS


def build(context: Context) -> Fix:
    match context.node:
        case ast.Call(args=[subject], keywords=[]):
            tensor = context.tensor(subject) or refuse()
        case _:
            refuse()
    code = context.code(subject)
    if operation(context, subject).name != "detach":
        # The copy of a parameter is a parameter, with a gradient of its own.
        require(not tensor.traits & Trait.PARAMETER)
        state = context.assume if is_used_as_tensor(context, subject) else context.doubt
        state(f"{context.quote(subject)} is a plain tensor that needs no gradient")
        code = code.dot("detach()")
    if not is_certainly_tensor(context, subject):
        context.assume(f"{context.quote(subject)} is a tensor")
    if not is_new(context, subject) or any(
        operation(context, n).name in VIEWS for n in walk(subject)
    ):
        context.changes("the copy of a view no longer keeps its strides")
    return context.fix("clone the tensor", context.replace(context.node, code.dot("clone()")))
