"""A counter that is a Python int becomes a buffer, which is not saved, so the `state_dict` stays.

The event stands on the `self.steps` of `self.steps += 1`, or of `self.steps = self.steps + 1`.
"""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.callers import reads_of_name
from dynlint.rewrite.kit.changes import changes_of, mentions
from dynlint.rewrite.kit.classes import Constructor
from dynlint.rewrite.kit.code import Code, alike, call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Plan, Site
from dynlint.rewrite.kit.statements import Line
from dynlint.rewrite.proof.numbers import plan_for_tensor
from dynlint.semantic.syntax import last_word
from dynlint.source.syntax.nodes import walk


def build(site: Site) -> Fix:
    counter, statement = site.node, site.statement
    if not (isinstance(counter, ast.Attribute) and site.is_self(counter.value)):
        refuse()
    name = counter.attr
    match statement:
        case ast.AugAssign(op=ast.Add() | ast.Sub() as op, value=step):
            pass
        case ast.Assign(
            targets=[_], value=ast.BinOp(left=old, op=ast.Add() | ast.Sub() as op, right=step)
        ) if alike(old, counter):
            pass
        case _:
            refuse()
    require(site.number_type(step) == "int")
    constructor = Constructor(site)
    start = _start(constructor, name)
    others = {*changes_of(site.module, name).assignments} - {start, statement}
    stores = [
        s
        for s in mentions(site.module, name)
        if isinstance(s, ast.AugAssign) and last_word(s.target) == name
    ]
    require(not others and {*stores} <= {statement} and not constructor.is_overridden(name))

    plan: Plan = {}
    for reader, read in reads_of_name(site, name):
        if isinstance(read, ast.Attribute) and not site.scope.is_inside(read, statement):
            require(reader is site and site.is_self(read.value))
            plan |= plan_for_tensor(site, read)
            # A gradient may need this value after the next call has changed the buffer.
            plan[read] = lambda _: site.code(counter).dot("clone()")
    site.assume(f"no other file reads or sets `{name}`")
    site.changes("arithmetic on it is now in a tensor's dtype, and DDP copies it from rank 0")
    site.changes("a model that was pickled whole must be built again")
    tensor = call(site.spell("torch.tensor"), Code(site.source.segment(start.value or start)))
    made = f'{site.self_name}.register_buffer("{name}", {tensor.text}, persistent=False)'
    method = "add_" if isinstance(op, ast.Add) else "sub_"
    update = call(site.code(counter).dot(method).text, site.code(step))
    return site.fix(
        "count in a buffer",
        statements.rewrite(constructor, start, start, [Line(made)]),
        statements.rewrite(site, statement, statement, [Line(update.text, statement)]),
        *site.carry_out(plan),
    )


def _start(constructor: Constructor, name: str) -> ast.Assign | ast.AnnAssign:
    """The one statement that sets it to an int, once the object can take a buffer."""
    match constructor.setters(name):
        case [ast.Assign(targets=[ast.Attribute()]) | ast.AnnAssign() as start]:
            require(type(getattr(start.value, "value", None)) is int)
        case _:
            refuse()
    earlier = constructor.steps[: constructor.scope.index_of(start)]
    require(any(getattr(n, "attr", "") == "__init__" for step in earlier for n in walk(step)))
    return start
