"""A tensor that is made empty, only to be resized, is made at its size."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.refusal import require
from dynlint.rewrite.proof.calls import operation


def build(context: Context) -> Fix:
    name, given, keywords = operation(context, context.node)
    require(name in ("resize_", "resize_as_") and len(given) > 1 and not keywords)
    if name == "resize_as_":
        size = context.code(given[1]).dot("shape")
    else:
        size = (
            context.code(given[1]) if len(given) == 2 else call("", *map(context.code, given[1:]))
        )
    made = call(_template(context, given[0]).dot("new_empty").text, size)
    return context.fix("make it at its size", context.replace(context.node, made))


def _template(context: Context, made: ast.expr) -> Code:
    """A tensor of the same dtype and device as `made`, which must have no elements."""
    name, given, keywords = operation(context, made)
    sizes = [ast.unparse(each) for each in given[not context.callee(made) :]]
    if name == "new" and not (sizes or keywords):
        return context.code(given[0])
    require(name in ("empty", "new_empty") and sizes == ["0"])
    return context.code(made)
