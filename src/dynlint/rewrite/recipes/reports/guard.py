"""Printing, logging and warnings, and checks that do no more, are skipped when compiling."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.guards import is_compiling
from dynlint.rewrite.kit.code import TERNARY
from dynlint.rewrite.kit.facts import Branch, Call
from dynlint.rewrite.kit.logs import is_logging
from dynlint.rewrite.kit.refusal import require
from dynlint.rewrite.proof import library
from dynlint.rewrite.proof.risks import is_pure


def build(context: Context) -> Fix:
    statement = context.statement
    require(only_reports(context, statement))
    check = statement if isinstance(statement, ast.If) else None
    for outer in context.scope.ancestors(statement):
        if not isinstance(outer, ast.If) or not only_reports(context, outer):
            break
        if _reads_data(context, outer.test):
            check = outer
    if check:
        context.changes("this check no longer runs, or reports, when compiled")
        eager = is_compiling(context).negated()
        if check.orelse:
            require(not statements.is_elif(context, check))
            edit = statements.nest(context, check, check, f"if {eager.text}:")
        else:
            edit = context.replace(check.test, eager.op("and", context.code(check.test)))
        return context.fix("skip the check when compiling", edit)
    context.changes("this no longer prints or logs when compiled")
    header = f"if {is_compiling(context).negated().at(TERNARY)}:"
    return context.fix(
        "skip it when compiling", statements.nest(context, *_run_of(context, statement), header)
    )


def only_reports(context: Context, statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Call() as report) if is_report(context, report):
            return all(is_pure(context, part) for part in [*report.args, *report.keywords])
        case ast.If(test=test, body=body, orelse=orelse):
            inner = [*body, *orelse]
            return all(only_reports(context, each) for each in inner) and is_pure(context, test)
    return False


def is_report(context: Context, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    for keyword in node.keywords:
        if keyword.arg in ("file", "stream", None):
            return context.meaning(keyword.value) in library.STANDARD_STREAMS and _reports(
                context, node
            )
    return _reports(context, node)


def _reports(context: Context, node: ast.Call) -> bool:
    if context.callee(node) in library.REPORTERS:
        return True
    return any(isinstance(each, Call) and is_logging(each.name) for each in context.events_at(node))


def _reads_data(context: Context, test: ast.expr) -> bool:
    return any(
        isinstance(event, Branch)
        or (isinstance(event, Call) and event.name.endswith(("equal", "allclose")))
        for event in context.events_in(test)
    )


def _run_of(context: Context, statement: ast.stmt) -> tuple[ast.stmt, ast.stmt]:
    """Neighbouring reports share one guard."""
    block = context.scope.block_of(statement)
    first = last = context.scope.index_of(statement)

    def joins(at: int) -> bool:
        is_call = 0 <= at < len(block) and isinstance(block[at], ast.Expr)
        return is_call and only_reports(context, block[at])

    while joins(first - 1):
        first -= 1
    while joins(last + 1):
        last += 1
    return block[first], block[last]
