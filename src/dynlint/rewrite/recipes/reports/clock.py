"""A clock that only measures time is not read when compiling."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.guards import asks_if_compiling, is_compiling
from dynlint.rewrite.kit.code import NUMBER, Code, ternary
from dynlint.rewrite.kit.facts import tensor_in
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.proof import library
from dynlint.rewrite.proof.numbers import reads_after
from dynlint.rewrite.recipes.reports.guard import only_reports
from dynlint.source.syntax.nodes import walk

_MOST_STEPS = 12


def build(context: Context) -> Fix:
    name = context.callee(context.node)
    _check_only_recorded(context, context.node, _MOST_STEPS)
    if name in library.FLOAT_CLOCKS | library.INT_CLOCKS:
        context.changes("times are recorded as zero when compiled")
        zero = Code("0.0" if name in library.FLOAT_CLOCKS else "0", NUMBER)
        guarded = ternary(zero, is_compiling(context), context.code(context.node))
        return context.fix("skip the clock when compiling", context.replace(context.node, guarded))
    match statement := context.statement:
        case ast.Assign(targets=[ast.Attribute() as target], value=value) if value is context.node:
            context.changes(f"{context.quote(target)} is no longer set when compiled")
            header = f"if {is_compiling(context).negated().text}:"
            edit = statements.nest(context, statement, statement, header)
            return context.fix("skip the clock when compiling", edit)
    refuse()


def _check_only_recorded(context: Context, node: ast.AST, steps: int) -> None:
    """The time must end up stored or reported, and never steer the model or divide."""
    require(steps)
    if only_reports(context, context.statement_of(node)):
        require(
            not any(_is_divisor(context, each) for each in (node, *context.scope.ancestors(node)))
        )
        return
    if (reads := reads_after(context, node)) is not None:
        for read in reads:
            require(isinstance(read.ctx, ast.Load))
            _check_only_recorded(context, read, steps - 1)
        return
    match parent := context.parent(node):
        case ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult() | ast.Div()):
            require(not _is_divisor(context, node) and not tensor_in(context.value(parent)))
            _check_only_recorded(context, parent, steps - 1)
        case ast.IfExp(test=test) if asks_if_compiling(context, test):
            _check_only_recorded(context, parent, steps - 1)
        case (
            ast.Assign(targets=[place])
            | ast.AugAssign(target=place)
            | ast.Call(func=ast.Attribute(value=place, attr="append"))
        ):
            held = place.value if isinstance(place, ast.Subscript) else place
            require(isinstance(held, ast.Attribute) and not tensor_in(context.value(held)))
            assert isinstance(held, ast.Attribute)
            _check_attribute(context, held.attr)
            context.assume(f"{context.quote(held)} only records time")
        case _:
            refuse()


def _is_divisor(context: Context, node: ast.AST) -> bool:
    parent = context.scope.parents.get(node)
    match parent:
        case ast.BinOp(op=ast.Div() | ast.FloorDiv(), right=divisor):
            return divisor is node
    return False


def _check_attribute(context: Context, name: str) -> None:
    """Whatever reads it back in this class must only store or report it too."""
    for statement in walk(context.enclosing[-1] if context.enclosing else context.function):
        if not isinstance(statement, ast.stmt):
            continue
        parts = [each for each in ast.iter_child_nodes(statement) if not isinstance(each, ast.stmt)]
        if any(
            isinstance(node, ast.Attribute) and node.attr == name and isinstance(node.ctx, ast.Load)
            for part in parts
            for node in walk(part)
        ):
            require(_records(statement, name))


def _records(statement: ast.stmt, name: str) -> bool:
    match statement:
        case ast.Assign(targets=[place], value=value) | ast.AugAssign(target=place, value=value):
            held = place.value if isinstance(place, ast.Subscript) else place
            is_time = isinstance(value, ast.BinOp) and isinstance(value.op, ast.Sub | ast.Add)
            return isinstance(held, ast.Attribute) and (held.attr == name or is_time)
        case ast.Expr(
            value=ast.Call(
                func=ast.Name(id="print") | ast.Attribute(attr="append" | "debug" | "info")
            )
        ):
            return True
    return False
