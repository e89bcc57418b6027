"""A mask that the constructor builds is turned into indices there, whose number is fixed."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.changes import changes_of
from dynlint.rewrite.kit.classes import Constructor
from dynlint.rewrite.kit.code import Code
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.kit.statements import Line
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.masks import masked
from dynlint.rewrite.proof.risks import is_pure
from dynlint.source.syntax.nodes import walk

_PATTERNS = ("triu", "tril", "eye")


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
    state = site.assume if _outlasts_loading(constructor, setters[0]) else site.doubt
    state(f"{site.quote(held)} does not change after `__init__`, even by `load_state_dict`")
    site.assume("the model is not built on the meta device")
    indices = f"{site.self_name}.{constructor.new_attribute(f'{name}_indices')}"
    line = Line(f"{indices} = {site.code(held).text}.nonzero(as_tuple=True)")
    edit = constructor.add(setters[0], line)
    return site.fix(
        "find its indices once, in `__init__`", edit, site.replace(use.mask, Code(indices))
    )


def _outlasts_loading(constructor: Constructor, setter: ast.stmt) -> bool:
    """A saved buffer may hold a mask that was pruned or drawn, unless it is a plain pattern."""
    match setter:
        case ast.Assign(value=value):
            return not any(
                constructor.callee(n).endswith(("Parameter", "Buffer")) for n in walk(value)
            )
        case ast.Expr(value=ast.Call(args=[_, value, *rest], keywords=keywords)):
            flags = [*rest, *(each.value for each in keywords)]
            is_pattern = any(operation(constructor, n).name in _PATTERNS for n in walk(value))
            is_saved = not any(getattr(each, "value", None) is False for each in flags)
            return not is_saved or (is_pattern and is_pure(constructor, value))
    return False
