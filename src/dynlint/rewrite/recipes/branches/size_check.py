"""A check of an int that depends on data becomes `torch._check`, which needs no branch."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.code import COMPARISON, TERNARY, Code, call
from dynlint.rewrite.kit.facts import Branch, Trait, scalar_with
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.recipes.branches.checks import check_of, fixed_message, in_its_place

# Each comparison, and its opposite. `not` would ask for the truth, which is a branch.
_SYMBOLS = {
    ast.Eq: ("==", "!="),
    ast.NotEq: ("!=", "=="),
    ast.Lt: ("<", ">="),
    ast.LtE: ("<=", ">"),
    ast.Gt: (">", "<="),
    ast.GtE: (">=", "<"),
}


def build(context: Context) -> Fix:
    require(not isinstance(context.statement, ast.Expr))
    check = test, fails_when, _ = check_of(context)
    match test:
        case ast.Compare(left=left, ops=[op], comparators=[right]) if type(op) in _SYMBOLS:
            sides = (left, right)
        case _:
            refuse()
    require(all(context.number_type(side) == "int" for side in sides))
    require(any(scalar_with(context.value(side), Trait.READ | Trait.UNBACKED) for side in sides))
    require(isinstance(context.event, Branch) and context.event.operand is test)
    context.changes("when compiled, a failure is a RuntimeError with a fixed message")
    symbol = _SYMBOLS[type(op)][fails_when]
    passes = Code(f" {symbol} ".join(context.code(s).at(COMPARISON + 1) for s in sides), COMPARISON)
    text = Code(f"lambda: {fixed_message(context, check).text}", TERNARY)
    stated = call(context.spell("torch._check"), passes, text)
    return context.fix("state it with `torch._check`", in_its_place(context, None, stated))
