"""Suggests running the steps that a random draw or an early exit skips, and picking afterwards.

It costs those steps, and a draw now comes from torch's stream.
"""

from __future__ import annotations

import ast

from dynlint.core.fixes import Edit, Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.choices import choice_of
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.statements import Line
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import arguments_of, literal
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.numbers import reads_after
from dynlint.rewrite.recipes.branches.predicates import conjuncts, enclosing_test, predicate, split

_UNIT_DRAWS = ("random.random", "numpy.random.rand", "numpy.random.random")
_RANGE_DRAWS = ("random.uniform", "numpy.random.uniform")


def build(context: Context) -> Fix:
    reads = reads_after(context, context.node) if _is_draw(context, context.node) else None
    construct = enclosing_test(context, reads[0] if reads and len(reads) == 1 else None)
    require(not (isinstance(construct, ast.If) and statements.is_elif(context, construct)))
    if isinstance(construct, ast.If) and isinstance(construct.body[0], ast.Break):
        return context.fix(
            "run every round of the loop, and keep the result of the early exit",
            *_exit(context, construct),
        )
    holds, edits = _drawn(context, construct.test)
    _doubt_skipped(context)
    context.changes("the draw now comes from torch's random stream")
    where = context.spell("torch.where")
    if isinstance(construct, ast.IfExp):
        picked = call(where, holds, context.code(construct.body), context.code(construct.orelse))
        return context.fix(
            "draw the number with torch, and pick with `torch.where`",
            *edits,
            context.replace(construct, picked),
        )
    choice = choice_of(context, construct)
    last, name = choice.last, context.new_local("drawn")
    match choice.taken, choice.otherwise:
        case [ast.Return(value=ast.expr() as one)], [ast.Return(value=ast.expr() as other)]:
            lines = [
                Line(f"return {call(where, holds, context.code(one), context.code(other)).text}")
            ]
        case [ast.Continue()], []:
            steps = _rest_of_loop(context, choice.statement)
            lines, last = _picked(context, steps, f"~{name}", choice.statement), steps[-1]
            lines.insert(0, Line(f"{name} = {holds.text}"))
        case steps, []:
            lines = [
                Line(f"{name} = {holds.text}"),
                *_picked(context, steps, name, choice.statement),
            ]
        case _:
            refuse()
    edits.append(statements.rewrite(context, choice.statement, last, lines))
    return context.fix("draw the number with torch, and pick with `torch.where`", *edits)


def _doubt_skipped(context: Context) -> None:
    context.doubt("the skipped steps have no effects, stay finite, and keep shapes and dtypes")
    context.changes("they now always run, which costs more")


def _is_draw(context: Context, node: ast.AST) -> bool:
    given = [literal(each) for each in arguments_of(node)]
    if not isinstance(node, ast.Call) or node.keywords:
        return False
    return (
        given == []
        if context.callee(node) in _UNIT_DRAWS
        else context.callee(node) in _RANGE_DRAWS and given == [0, 1]
    )


def _drawn(context: Context, test: ast.expr) -> tuple[Code, list[Edit]]:
    """The test as a tensor, and the edit of a draw that an earlier statement makes."""
    *plain, last = conjuncts(test, True)
    if not (last.holds and isinstance(last.node, ast.Compare)):
        refuse()
    require(all(context.number_type(each.node) == "bool" for each in plain))
    draw = last.node.left
    made = (context.scope.definition(draw) if isinstance(draw, ast.Name) else draw) or refuse()
    require(made is draw or reads_after(context, made) == [draw])
    fresh, edits = call(context.spell("torch.rand"), Code("()")), []
    if not _is_draw(context, made):
        require(operation(context, made).name == "rand")
        code = context.code(last.node)
    elif made is draw:
        code = context.code(last.node, {draw: fresh})
    else:
        code, edits = context.code(last.node), [context.replace(made, fresh)]
    for node, holds in plain:
        code = code.op("&", context.code(node) if holds else context.code(node).negated())
    return code, edits


def _exit(context: Context, test: ast.If) -> list[Edit]:
    loop = context.parent(test)
    if not isinstance(loop, ast.For) or loop.orelse or test.orelse or len(test.body) > 1:
        refuse()
    plain, terms = split(context, test.test)
    require(not plain)
    _doubt_skipped(context)
    name, at = context.new_local("running"), context.scope.index_of(test)
    goes_on = Code(name).op("&", predicate(context, terms).opposite.true)
    lines = [
        *_picked(context, loop.body[:at], name, loop),
        Line(f"{name} = {goes_on.text}", test),
        *_picked(context, loop.body[at + 1 :], name, loop),
    ]
    start = Line(f"{name} = {context.spell('torch.tensor')}(True)")
    return [
        statements.before(context, loop, [start]),
        statements.rewrite(context, loop.body[0], loop.body[-1], lines),
    ]


def _rest_of_loop(context: Context, test: ast.If) -> list[ast.stmt]:
    require(isinstance(context.parent(test), ast.For))
    return context.scope.block_of(test)[context.scope.index_of(test) + 1 :] or refuse()


def _picked(context: Context, steps: list[ast.stmt], runs: str, start: ast.stmt) -> list[Line]:
    """Assignments that leave a variable from before `start` as it is, unless `runs` holds."""
    lines = []
    for step in steps:
        match step:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                code = context.code(value)
            case _:
                refuse()
        if context.scope.is_bound(name, start):
            require(context.tensor(value) or not context.number_type(value))
            code = call(context.spell("torch.where"), Code(runs), code, Code(name))
        lines.append(Line(f"{name} = {code.text}", step))
    return lines
