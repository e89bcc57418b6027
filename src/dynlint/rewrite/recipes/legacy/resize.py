"""A tensor that is made empty, only to be resized, is made at its size."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.kit.statements import Line
from dynlint.rewrite.proof.aliasing import is_private
from dynlint.rewrite.proof.calls import operation


def build(site: Site) -> Fix:
    name, given, keywords = operation(site, site.node)
    require(name in ("resize_", "resize_as_") and len(given) > 1 and not keywords)
    if name == "resize_as_":
        size = site.code(given[1]).dot("shape")
    else:
        size = site.code(given[1]) if len(given) == 2 else call("", *map(site.code, given[1:]))
    match given[0], site.statement:
        case ast.Name(id=held) as read, ast.Expr(value=value) as statement if value is site.node:
            _template(site, site.scope.definition(read) or refuse())
            require(is_private(site, held, statement))
            line = Line(f"{held} = {call(f'{held}.new_empty', size).text}", statement)
            edit = statements.rewrite(site, statement, statement, [line])
        case made, _:
            edit = site.replace(site.node, call(_template(site, made).dot("new_empty").text, size))
    return site.fix("make it at its size", edit)


def _template(site: Site, made: ast.expr) -> Code:
    """A tensor of the same dtype and device as `made`, which must have no elements."""
    name, given, keywords = operation(site, made)
    sizes = [ast.unparse(each) for each in given[not site.callee(made) :]]
    if name == "new" and not (sizes or keywords):
        return site.code(given[0])
    require(name in ("empty", "new_empty") and sizes == ["0"])
    return site.code(made)
