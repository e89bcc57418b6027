"""Suggests that each expert of a mixture runs on every token, with no weight for the others.

The event stands on the `torch.where` of `slot, token = torch.where(routed[expert])`.
"""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.code import Code, alike, call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Plan, Site
from dynlint.rewrite.kit.statements import Line
from dynlint.rewrite.proof.calls import operation, user_of
from dynlint.rewrite.proof.masks import parts_of


def build(site: Site) -> Fix:
    called = operation(site, site.node)
    match statement := site.statement:
        case ast.Assign(targets=[ast.Tuple(elts=[ast.Name(id=first), ast.Name(id=second)])]):
            require(called.name == "where" and statement.value is site.node)
        case _:
            refuse()
    reads = {name: site.scope.reads_of(name, statement) for name in (first, second)}
    adds = [name for name in reads if any(_is_added_at(site, read) for read in reads[name])]
    token = adds[0] if len(adds) == 1 else refuse()
    slot = second if token == first else first
    routed = Code(site.new_local("routed"))
    plan: Plan = {}
    for read in reads[token]:
        _plan_use(site, read, slot, routed, plan)
    is_weighted = [any(site.scope.is_inside(r, node) for node in plan) for r in reads[slot]]
    require(is_weighted and all(is_weighted))
    site.doubt("each expert treats tokens apart, and is finite on those that it did not get")
    site.changes("every expert now runs on every token, which costs more")
    mask = site.code(called.subject or refuse())
    line = Line(f"{routed.text} = {(mask if token == first else mask.dot('T')).text}", statement)
    edits = [statements.rewrite(site, statement, statement, [line]), *site.carry_out(plan)]
    return site.fix("run each expert on every token", *edits)


def _is_added_at(site: Site, read: ast.Name) -> bool:
    name, given, keywords = operation(site, user_of(site, read))
    return name == "index_add_" and len(given) == 4 and given[2] is read and not keywords


def _plan_use(site: Site, read: ast.Name, slot: str, routed: Code, plan: Plan) -> None:
    user = site.parent(read)
    if isinstance(user, ast.Call) and _is_added_at(site, read):
        total, axis, _, terms = operation(site, user).operands
        require(alike(axis, ast.Constant(0)))
        plan[user] = lambda code: call(code(total).dot("add_").text, code(terms))
        return
    subscript = site.parent(user) if isinstance(user, ast.Tuple) else user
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
