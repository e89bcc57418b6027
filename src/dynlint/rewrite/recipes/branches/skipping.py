"""Suggests running the steps that a random draw or an early exit skips, and picking afterwards.

It costs those steps, and a draw now comes from torch's stream.
"""

from __future__ import annotations

import ast

from dynlint.core.fixes import Edit, Fix
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.choices import choice_of
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.kit.statements import Line
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.numbers import reads_after
from dynlint.rewrite.recipes.branches.predicates import conjuncts, enclosing_test, predicate, split

_UNIT_DRAWS = ("random.random", "numpy.random.rand", "numpy.random.random")
_RANGE_DRAWS = ("random.uniform", "numpy.random.uniform")


def build(site: Site) -> Fix:
    reads = reads_after(site, site.node) if _is_draw(site, site.node) else None
    construct = enclosing_test(site, reads[0] if reads and len(reads) == 1 else None)
    require(not (isinstance(construct, ast.If) and statements.is_elif(site, construct)))
    if isinstance(construct, ast.If) and isinstance(construct.body[0], ast.Break):
        return site.fix("finish the loop, and keep the early result", *_exit(site, construct))
    holds, edits = _drawn(site, construct.test)
    _doubt_skipped(site)
    site.changes("the draw now comes from torch's random stream")
    where = site.spell("torch.where")
    if isinstance(construct, ast.IfExp):
        picked = call(where, holds, site.code(construct.body), site.code(construct.orelse))
        return site.fix("draw with torch, and pick", *edits, site.replace(construct, picked))
    choice = choice_of(site, construct)
    last, name = choice.last, site.new_local("drawn")
    match choice.taken, choice.otherwise:
        case [ast.Return(value=ast.expr() as one)], [ast.Return(value=ast.expr() as other)]:
            lines = [Line(f"return {call(where, holds, site.code(one), site.code(other)).text}")]
        case [ast.Continue()], []:
            steps = _rest_of_loop(site, choice.statement)
            lines, last = _picked(site, steps, f"~{name}", choice.statement), steps[-1]
            lines.insert(0, Line(f"{name} = {holds.text}"))
        case steps, []:
            lines = [Line(f"{name} = {holds.text}"), *_picked(site, steps, name, choice.statement)]
        case _:
            refuse()
    edits.append(statements.rewrite(site, choice.statement, last, lines))
    return site.fix("draw with torch, and pick", *edits)


def _doubt_skipped(site: Site) -> None:
    site.doubt("the skipped steps have no effects, stay finite, and keep shapes and dtypes")
    site.changes("they now always run, which costs more")


def _is_draw(site: Site, node: ast.AST) -> bool:
    given = [getattr(each, "value", None) for each in getattr(node, "args", ())]
    if not isinstance(node, ast.Call) or node.keywords:
        return False
    return (
        given == []
        if site.callee(node) in _UNIT_DRAWS
        else site.callee(node) in _RANGE_DRAWS and given == [0, 1]
    )


def _drawn(site: Site, test: ast.expr) -> tuple[Code, list[Edit]]:
    """The test as a tensor, and the edit of a draw that an earlier statement makes."""
    *plain, last = conjuncts(test, True)
    require(last.holds and isinstance(last.node, ast.Compare))
    require(all(site.number_type(each.node) == "bool" for each in plain))
    draw = getattr(last.node, "left", test)
    made = (site.scope.definition(draw) if isinstance(draw, ast.Name) else draw) or refuse()
    require(made is draw or reads_after(site, made) == [draw])
    fresh, edits = call(site.spell("torch.rand"), Code("()")), []
    if not _is_draw(site, made):
        require(operation(site, made).name == "rand")
        code = site.code(last.node)
    elif made is draw:
        code = site.code(last.node, {draw: fresh})
    else:
        code, edits = site.code(last.node), [site.replace(made, fresh)]
    for node, holds in plain:
        code = code.op("&", site.code(node) if holds else site.code(node).negated())
    return code, edits


def _exit(site: Site, test: ast.If) -> list[Edit]:
    loop = site.parent(test)
    if not isinstance(loop, ast.For) or loop.orelse or test.orelse or len(test.body) > 1:
        refuse()
    plain, terms = split(site, test.test)
    require(not plain)
    _doubt_skipped(site)
    name, at = site.new_local("running"), site.scope.index_of(test)
    goes_on = Code(name).op("&", predicate(site, terms).opposite.true)
    lines = [
        *_picked(site, loop.body[:at], name, loop),
        Line(f"{name} = {goes_on.text}", test),
        *_picked(site, loop.body[at + 1 :], name, loop),
    ]
    start = Line(f"{name} = {site.spell('torch.tensor')}(True)")
    return [
        statements.before(site, loop, [start]),
        statements.rewrite(site, loop.body[0], loop.body[-1], lines),
    ]


def _rest_of_loop(site: Site, test: ast.If) -> list[ast.stmt]:
    require(isinstance(site.parent(test), ast.For))
    return site.scope.block_of(test)[site.scope.index_of(test) + 1 :] or refuse()


def _picked(site: Site, steps: list[ast.stmt], runs: str, start: ast.stmt) -> list[Line]:
    """Assignments that leave a variable from before `start` as it is, unless `runs` holds."""
    lines = []
    for step in steps:
        match step:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                code = site.code(value)
            case _:
                refuse()
        if site.scope.is_bound(name, start):
            require(site.tensor(value) or not site.number_type(value))
            code = call(site.spell("torch.where"), Code(runs), code, Code(name))
        lines.append(Line(f"{name} = {code.text}", step))
    return lines
