"""A check of an int that depends on data becomes `torch._check`, which needs no branch."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.infer.domain.values import Trait, scalar_with
from dynlint.rewrite.kit.code import COMPARISON, TERNARY, Code, call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.recipes.branches.checks import check_of, in_its_place, literal

# Each comparison, and its opposite. `not` would ask for the truth, which is a branch.
_SYMBOLS = {
    ast.Eq: ("==", "!="),
    ast.NotEq: ("!=", "=="),
    ast.Lt: ("<", ">="),
    ast.LtE: ("<=", ">"),
    ast.Gt: (">", "<="),
    ast.GtE: (">=", "<"),
}


def build(site: Site) -> Fix:
    require(not isinstance(site.statement, ast.Expr))
    test, fails_when, message = check_of(site)
    match test:
        case ast.Compare(left=left, ops=[op], comparators=[right]) if type(op) in _SYMBOLS:
            sides = (left, right)
        case _:
            refuse()
    require(all(site.number_type(side) == "int" for side in sides))
    require(any(scalar_with(site.value(side), Trait.READ | Trait.RAGGED) for side in sides))
    require(getattr(site.event, "operand", None) is test)
    site.changes("a failure is now a RuntimeError with a fixed message")
    site.needs((2, 1))
    symbol = _SYMBOLS[type(op)][fails_when]
    passes = Code(f" {symbol} ".join(site.code(s).at(COMPARISON + 1) for s in sides), COMPARISON)
    text = Code(f"lambda: {literal(site, message).text}", TERNARY)
    check = call(site.spell("torch._check"), passes, text)
    return site.fix("state it with `torch._check`", in_its_place(site, None, check))
