"""Reads a statement that only raises when a test fails."""

from __future__ import annotations

import ast
from typing import NamedTuple

from dynlint.core.fixes import Edit
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.code import Code
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.kit.statements import Line
from dynlint.rewrite.proof.risks import is_pure
from dynlint.rewrite.recipes.branches.predicates import enclosing_test
from dynlint.semantic.syntax import last_word


class Check(NamedTuple):
    test: ast.expr
    fails_when: bool
    message: ast.expr | None


def check_of(site: Site) -> Check:
    statement = site.statement
    for outer in site.scope.ancestors(statement):
        require(not getattr(outer, "handlers", None) and not _suppresses(site, outer))
    match statement:
        case ast.Assert(test=test, msg=message) if enclosing_test(site) is statement:
            site.changes("`python -O` no longer skips it")
            return Check(test, False, message)
        case ast.If(test=test, body=[*steps, ast.Raise(exc=ast.expr() as error)], orelse=[]):
            given = error.args if isinstance(error, ast.Call) else []
            require(all(_prepares_message(site, step) for step in steps))
            require(enclosing_test(site) is statement and all(is_pure(site, n) for n in given))
            raised = error.func if isinstance(error, ast.Call) else error
            kind = site.meaning(raised) or last_word(raised)
            require(kind.endswith(("Error", "Exception")))  # Not StopIteration or the like.
            return Check(test, True, next(iter(given), None))
        case ast.Expr(value=ast.Call(args=[test, *rest], keywords=[]) as check):
            require(site.callee(check) in ("torch._check", "torch._assert") and test is site.node)
            message = next(iter(rest), None)
            return Check(test, False, message.body if isinstance(message, ast.Lambda) else message)
    refuse()


def in_its_place(site: Site, plain: Code | None, check: Code) -> Edit:
    """`check`, under what is left of the statement's test."""
    statement = site.statement
    is_elif = statements.is_elif(site, statement)
    header = f"{'elif' if is_elif else 'if'} {plain.text}:" if plain else "else:" * is_elif
    lines = statements.under(header, [Line(check.text, statement)])
    return statements.rewrite(site, statement, statement, lines)


def _prepares_message(site: Site, statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            return name not in site.scope.shared and is_pure(site, value)
    return False


def _suppresses(site: Site, node: ast.AST) -> bool:
    managers = [item.context_expr for item in node.items] if isinstance(node, ast.With) else []
    return any(site.callee(each) == "contextlib.suppress" for each in managers)


def literal(site: Site, message: ast.expr | None) -> Code:
    """Formatting may read a tensor, so fields stay in the text as they were written."""
    if isinstance(message, ast.Name):
        message = site.scope.definition(message)
    text = _wording(
        message
    ) or f"failed: {ast.unparse(site.statement).partition(chr(10))[0]}".rstrip(":")
    if isinstance(message, ast.Constant) and message.value == text:
        written = site.code(message)
        if "\n" not in written.text:
            return written
    escaped = text.encode("unicode_escape").decode().replace('"', '\\"')
    return Code(f'"{escaped}"')


def _wording(node: ast.expr | None) -> str:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=parts):
            return "".join(map(_wording, parts))
        case ast.FormattedValue(value=value):
            return f"{{{ast.unparse(value)}}}"
        case (
            ast.BinOp(left=template, op=ast.Mod())
            | ast.Call(func=ast.Attribute(value=template, attr="format"))
        ):
            return _wording(template)
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return _wording(left) + (_wording(right) or f"{{{ast.unparse(right)}}}")
    return ""
