"""`copy.deepcopy` of a tensor becomes `clone`."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.infer.domain.values import Trait
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.aliasing import is_new
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.kinds import shows_tensor
from dynlint.rewrite.proof.operations import VIEWS
from dynlint.source.syntax.nodes import walk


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
        state = site.assume if shows_tensor(site, subject) else site.doubt
        state(f"{site.quote(subject)} is a plain tensor that needs no gradient")
        code = code.dot("detach()")
    if not is_new(site, subject) or any(operation(site, n).name in VIEWS for n in walk(subject)):
        site.changes("the copy of a view no longer keeps its strides")
    return site.fix("clone the tensor", site.replace(site.node, code.dot("clone()")))
