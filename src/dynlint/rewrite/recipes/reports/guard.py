"""Printing, logging and warnings, and checks that do no more, are skipped when compiling."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.infer.domain.events import Branch, Call
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.code import TERNARY
from dynlint.rewrite.kit.guards import is_compiling
from dynlint.rewrite.kit.logs import is_logging
from dynlint.rewrite.kit.refusal import require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof import library
from dynlint.rewrite.proof.risks import is_pure


def build(site: Site) -> Fix:
    statement = site.statement
    require(only_reports(site, statement))
    check = statement if isinstance(statement, ast.If) else None
    for outer in site.scope.ancestors(statement):
        if not isinstance(outer, ast.If) or not only_reports(site, outer):
            break
        if _reads_data(site, outer.test):
            check = outer
    if check:
        site.changes("this check no longer runs, or reports, when compiled")
        eager = is_compiling(site).negated()
        if check.orelse:
            require(not statements.is_elif(site, check))
            edit = statements.nest(site, check, check, f"if {eager.text}:")
        else:
            edit = site.replace(check.test, eager.op("and", site.code(check.test)))
        return site.fix("skip the check when compiling", edit)
    site.changes("this no longer prints or logs when compiled")
    header = f"if {is_compiling(site).negated().at(TERNARY)}:"
    return site.fix(
        "skip it when compiling", statements.nest(site, *_run_of(site, statement), header)
    )


def only_reports(site: Site, statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Call() as report) if is_report(site, report):
            return all(is_pure(site, part) for part in [*report.args, *report.keywords])
        case ast.If(test=test, body=body, orelse=orelse):
            inner = [*body, *orelse]
            return all(only_reports(site, each) for each in inner) and is_pure(site, test)
    return False


def is_report(site: Site, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    for keyword in node.keywords:
        if keyword.arg in ("file", "stream", None):
            return site.meaning(keyword.value) in library.STANDARD_STREAMS and _reports(site, node)
    return _reports(site, node)


def _reports(site: Site, node: ast.Call) -> bool:
    if site.callee(node) in library.REPORTERS:
        return True
    return any(isinstance(each, Call) and is_logging(each.name) for each in site.events_at(node))


def _reads_data(site: Site, test: ast.expr) -> bool:
    return any(
        isinstance(event, Branch) or getattr(event, "name", "").endswith(("equal", "allclose"))
        for event in site.events_in(test)
    )


def _run_of(site: Site, statement: ast.stmt) -> tuple[ast.stmt, ast.stmt]:
    """Neighbouring reports share one guard."""
    block = site.scope.block_of(statement)
    first = last = site.scope.index_of(statement)

    def joins(at: int) -> bool:
        is_call = 0 <= at < len(block) and isinstance(block[at], ast.Expr)
        return is_call and only_reports(site, block[at])

    while joins(first - 1):
        first -= 1
    while joins(last + 1):
        last += 1
    return block[first], block[last]
