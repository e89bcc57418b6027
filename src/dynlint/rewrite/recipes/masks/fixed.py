"""Suggests that a mask which the constructor builds is turned into indices there."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.classes import Constructor
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.statements import Line
from dynlint.rewrite.kit.changes import changes_of
from dynlint.rewrite.kit.code import Code
from dynlint.rewrite.kit.facts import NONE, options_of
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import is_target
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.masks import masked


def build(context: Context) -> Fix:
    use = masked(context, context.node) or refuse()
    require(context.parent(use.mask) is context.node and isinstance(context.node, ast.Subscript))
    require(not is_target(context.node))
    called = operation(context, use.mask)
    match called.subject if called.name == "bool" else use.mask:
        case ast.Attribute(value=owner, attr=name) as held if context.is_self(owner):
            pass
        case _:
            refuse()
    require(
        not context.module.stores_of(name).exist and not changes_of(context.module, name).in_place
    )
    constructor = Constructor(context)
    setters = constructor.setters(name)
    require(len(setters) == 1 and isinstance(setters[0], ast.Assign | ast.Expr))
    require(not constructor.is_overridden(name))
    require(NONE not in options_of(context.value(held)))
    context.doubt(
        f"{context.quote(held)} does not change after `__init__`, even by `load_state_dict`"
    )
    context.assume("the model is not built on the meta device")
    indices = f"{context.self_name}.{constructor.new_attribute(f'{name}_indices')}"
    line = Line(f"{indices} = {context.code(held).text}.nonzero(as_tuple=True)")
    edit = constructor.add(setters[0], line)
    return context.fix(
        "find its indices once, in `__init__`", edit, context.replace(use.mask, Code(indices))
    )
