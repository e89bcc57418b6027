"""`len(x)` must give a Python int, where `x.shape[0]` stays symbolic.

The event stands on the call of `len`.
"""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import name_of
from dynlint.rewrite.proof.kinds import is_certainly_tensor, is_used_as_tensor


def build(context: Context) -> Fix:
    match context.node:
        case ast.Call(args=[subject], keywords=[]) if (
            context.callee(context.node) == "builtins.len"
        ):
            require(context.tensor(subject))
        case _:
            refuse()
    if not is_certainly_tensor(context, subject):
        parameter = context.scope.parameter(name_of(subject))
        require(not (parameter and parameter.annotation) or is_used_as_tensor(context, subject))
        # Another caller may pass a list, unless the function could not take one.
        (context.assume if is_used_as_tensor(context, subject) else context.doubt)(
            f"{context.quote(subject)} is always a tensor"
        )
    return context.fix(
        "read the size from the shape",
        context.replace(context.node, context.code(subject).dot("shape[0]")),
    )
