"""Spellings that work on a symbolic size, for calls that need the actual number."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.code import Code, call, ternary
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.proof.integers import int_range
from dynlint.rewrite.proof.risks import is_pure


def build(context: Context) -> Fix:
    match node := context.node:
        case ast.Call(args=[left, right], keywords=[]) if context.callee(node) == "builtins.divmod":
            require(is_pure(context, left) and is_pure(context, right))
            for operand in (left, right):
                if not int_range(context, operand):
                    context.assume(f"{context.quote(operand)} is a number")
            parts = [context.code(left).op(symbol, context.code(right)) for symbol in ("//", "%")]
            return context.fix("use `//` and `%`", context.replace(node, call("", *parts)))
        case ast.Call(keywords=keywords) if context.callee(node).endswith("dot_product_attention"):
            flag = next((each.value for each in keywords if each.arg == "is_causal"), None)
            require(flag and not isinstance(flag, ast.IfExp))
            assert flag
            decided = ternary(Code("True"), context.code(flag), Code("False"))
            return context.fix("turn the flag into a plain bool", context.replace(flag, decided))
    refuse()
