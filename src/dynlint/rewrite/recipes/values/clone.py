"""`copy.deepcopy` of a tensor becomes `clone`."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.infer.domain.values import Trait
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.calls import operation


def build(site: Site) -> Fix:
    match site.node:
        case ast.Call(args=[subject], keywords=[]):
            tensor = site.tensor(subject) or refuse()
        case _:
            refuse()
    code = site.code(subject)
    if operation(site, subject).name != "detach":
        # The copy of a parameter is a parameter, with a gradient of its own.
        require(not tensor.traits & Trait.PARAMETER)
        state = site.assume if site.shows_tensor(subject) else site.doubt
        state(f"{site.quote(subject)} is a plain tensor that needs no gradient")
        code = code.dot("detach()")
    return site.fix("clone the tensor", site.replace(site.node, code.dot("clone()")))
