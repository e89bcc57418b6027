"""Suggests that each expert of a mixture runs on every token, with no weight for the others.

The event stands on the `torch.where` of `slot, token = torch.where(routed[expert])`.
"""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context, Plan
from dynlint.rewrite.edits.statements import Line
from dynlint.rewrite.kit.code import Code, alike, call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.proof.calls import operation, user_of
from dynlint.rewrite.proof.masks import parts_of


def build(context: Context) -> Fix:
    called = operation(context, context.node)
    match statement := context.statement:
        case ast.Assign(targets=[ast.Tuple(elts=[ast.Name(id=first), ast.Name(id=second)])]):
            require(called.name == "where" and statement.value is context.node)
        case _:
            refuse()
    reads = {name: context.scope.reads_of(name, statement) for name in (first, second)}
    adds = [name for name in reads if any(_is_added_at(context, read) for read in reads[name])]
    token = adds[0] if len(adds) == 1 else refuse()
    slot = second if token == first else first
    routed = Code(context.new_local("routed"))
    plan: Plan = {}
    for read in reads[token]:
        _plan_use(context, read, slot, routed, plan)
    is_weighted = [any(context.scope.is_inside(r, node) for node in plan) for r in reads[slot]]
    require(is_weighted and all(is_weighted))
    context.doubt("each expert treats tokens apart, and is finite on those that it did not get")
    context.changes("every expert now runs on every token, which costs more")
    mask = context.code(called.subject or refuse())
    line = Line(f"{routed.text} = {(mask if token == first else mask.dot('T')).text}", statement)
    edits = [statements.rewrite(context, statement, statement, [line]), *context.carry_out(plan)]
    return context.fix("run each expert on every token", *edits)


def _is_added_at(context: Context, read: ast.Name) -> bool:
    name, given, keywords = operation(context, user_of(context, read))
    return name == "index_add_" and len(given) == 4 and given[2] is read and not keywords


def _plan_use(context: Context, read: ast.Name, slot: str, routed: Code, plan: Plan) -> None:
    user = context.parent(read)
    if isinstance(user, ast.Call) and _is_added_at(context, read):
        total, axis, _, terms = operation(context, user).operands
        require(alike(axis, ast.Constant(0)))
        plan[user] = lambda code: call(code(total).dot("add_").text, code(terms))
        return
    subscript = context.parent(user) if isinstance(user, ast.Tuple) else user
    if not (isinstance(subscript, ast.Subscript) and isinstance(subscript.ctx, ast.Load)):
        refuse()
    whole, form = subscript.value, [ast.unparse(each) for each in parts_of(subscript)]
    if form == [read.id]:
        plan[subscript] = lambda code: code(whole)
    elif form == ["None", read.id]:
        plan[subscript] = lambda code: Code(f"{code(whole).atom}[None]")
    else:
        require(form in ([read.id, slot], [read.id, slot, "None"]))
        total_over = "sum(1, keepdim=True)" if len(form) == 3 else "sum(1)"
        plan[subscript] = lambda code: code(whole).op("*", routed).dot(total_over)
