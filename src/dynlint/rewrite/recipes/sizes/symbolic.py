"""Spellings that work on a symbolic size, for calls that need the actual number."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import Code, call, ternary
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.integers import proof
from dynlint.rewrite.proof.risks import is_pure


def build(site: Site) -> Fix:
    match node := site.node:
        case ast.Call(args=[left, right], keywords=[]) if site.callee(node) == "builtins.divmod":
            require(is_pure(site, left) and is_pure(site, right))
            for operand in (left, right):
                if not proof(site, operand):
                    site.assume(f"{site.quote(operand)} is a number")
            parts = [site.code(left).op(symbol, site.code(right)) for symbol in ("//", "%")]
            return site.fix("use `//` and `%`", site.replace(node, call("", *parts)))
        case ast.Call(keywords=keywords) if site.callee(node).endswith("dot_product_attention"):
            flag = next((each.value for each in keywords if each.arg == "is_causal"), None)
            require(flag and not isinstance(flag, ast.IfExp))
            assert flag
            decided = ternary(Code("True"), site.code(flag), Code("False"))
            return site.fix("decide the flag in Python", site.replace(flag, decided))
    refuse()
