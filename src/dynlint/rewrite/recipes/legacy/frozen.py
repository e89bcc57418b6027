"""`t.requires_grad = False` is done only if it changes something, which it seldom does."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.infer.domain.values import (
    Trait,
    tensor_in,
)
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.code import alike
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.kinds import shows_tensor
from dynlint.rewrite.proof.risks import is_pure


def build(site: Site) -> Fix:
    match statement := site.statement:
        case ast.Assign(
            targets=[ast.Attribute(value=tensor, attr="requires_grad") as flag],
            value=ast.Constant(False),
        ):
            require(flag is site.node and is_pure(site, tensor))
        case _:
            refuse()
    outer = site.parent(statement)
    require(not (isinstance(outer, ast.If) and alike(outer.test, flag)))
    # A parameter does need a gradient, so the test would spare nothing.
    held = tensor_in(site.value(tensor))
    require(not (held and held.traits & Trait.PARAMETER))
    if not shows_tensor(site, tensor):
        site.assume(f"{site.quote(tensor)} is a tensor")
    edit = statements.nest(site, statement, statement, f"if {site.code(flag).text}:")
    return site.fix("set it only where it is on", edit)
