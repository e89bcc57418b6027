"""Suggests that a mask which the constructor builds is turned into indices there."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.infer.domain.values import NONE, options_of
from dynlint.rewrite.kit.changes import changes_of
from dynlint.rewrite.kit.classes import Constructor
from dynlint.rewrite.kit.code import Code
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.kit.statements import Line
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.masks import masked


def build(site: Site) -> Fix:
    use = masked(site, site.node) or refuse()
    require(getattr(site.node, "slice", None) is use.mask)
    require(isinstance(getattr(site.node, "ctx", None), ast.Load))
    called = operation(site, use.mask)
    match called.subject if called.name == "bool" else use.mask:
        case ast.Attribute(value=owner, attr=name) as held if site.is_self(owner):
            pass
        case _:
            refuse()
    require(not site.module.stores_of(name).exist and not changes_of(site.module, name).in_place)
    constructor = Constructor(site)
    setters = constructor.setters(name)
    require(len(setters) == 1 and isinstance(setters[0], ast.Assign | ast.Expr))
    require(not constructor.is_overridden(name))
    require(NONE not in options_of(site.value(held)))
    site.doubt(f"{site.quote(held)} does not change after `__init__`, even by `load_state_dict`")
    site.assume("the model is not built on the meta device")
    indices = f"{site.self_name}.{constructor.new_attribute(f'{name}_indices')}"
    line = Line(f"{indices} = {site.code(held).text}.nonzero(as_tuple=True)")
    edit = constructor.add(setters[0], line)
    return site.fix(
        "find its indices once, in `__init__`", edit, site.replace(use.mask, Code(indices))
    )
