"""`len(x)` must give a Python int, where `x.shape[0]` stays symbolic.

The event stands on the call of `len`.
"""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.kinds import shows_tensor


def build(site: Site) -> Fix:
    match site.node:
        case ast.Call(args=[subject], keywords=[]) if site.callee(site.node) == "builtins.len":
            require(site.tensor(subject))
        case _:
            refuse()
    if not shows_tensor(site, subject):
        site.assume(f"{site.quote(subject)} is always a tensor")
    return site.fix(
        "read the size from the shape", site.replace(site.node, site.code(subject).dot("shape[0]"))
    )
