"""A tensor that is made empty, only to be resized, is made at its size."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.refusal import require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.calls import operation


def build(site: Site) -> Fix:
    name, given, keywords = operation(site, site.node)
    require(name in ("resize_", "resize_as_") and len(given) > 1 and not keywords)
    if name == "resize_as_":
        size = site.code(given[1]).dot("shape")
    else:
        size = site.code(given[1]) if len(given) == 2 else call("", *map(site.code, given[1:]))
    made = call(_template(site, given[0]).dot("new_empty").text, size)
    return site.fix("make it at its size", site.replace(site.node, made))


def _template(site: Site, made: ast.expr) -> Code:
    """A tensor of the same dtype and device as `made`, which must have no elements."""
    name, given, keywords = operation(site, made)
    sizes = [ast.unparse(each) for each in given[not site.callee(made) :]]
    if name == "new" and not (sizes or keywords):
        return site.code(given[0])
    require(name in ("empty", "new_empty") and sizes == ["0"])
    return site.code(made)
