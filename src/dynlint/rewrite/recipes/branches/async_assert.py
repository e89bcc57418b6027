"""A check of a tensor that only raises becomes `torch._assert_async`."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.calls import has_no_effects
from dynlint.rewrite.recipes.branches.predicates import (
    Term,
    enclosing_test,
    predicate,
    read_tensor,
    split,
)
from dynlint.semantic.syntax import last_word

_CHECKS = ("torch._check", "torch._assert")


def build(site: Site) -> Fix:
    statement = site.statement
    plain, terms, message = _failure(site, statement)
    for outer in site.scope.ancestors(statement):
        require(not getattr(outer, "handlers", None) and not _suppresses(site, outer))
    site.changes(
        "a failure is now a RuntimeError with a fixed message, "
        "and on a GPU a device assert that can't be caught"
    )
    site.needs((2, 1))
    passes = predicate(site, terms).opposite.true
    check = call(site.spell("torch._assert_async"), passes, _literal(site, message, statement))
    is_elif = statements.is_elif(site, statement)
    header = f"{'elif' if is_elif else 'if'} {plain.text}:" if plain else "else:" * is_elif
    lines = statements.under(header, [statements.Line(check.text, statement)])
    edit = statements.rewrite(site, statement, statement, lines)
    return site.fix("check it inside the graph", edit)


def _failure(site: Site, statement: ast.stmt) -> tuple[Code | None, list[Term], ast.expr | None]:
    """When the statement raises, and with what message."""
    match statement:
        case ast.Assert(test=test, msg=message) if enclosing_test(site) is statement:
            site.changes("`python -O` no longer skips it")
            return *split(site, test, holds=False), message
        case ast.If(test=test, body=[*steps, ast.Raise(exc=ast.expr() as error)], orelse=[]):
            require(all(_prepares_message(site, step) for step in steps))
            require(enclosing_test(site) is statement and has_no_effects(site, _given(error)))
            raised = error.func if isinstance(error, ast.Call) else error
            kind = site.meaning(raised) or last_word(raised)
            require(kind.endswith(("Error", "Exception")))  # Not StopIteration or the like.
            return *split(site, test), next(iter(_given(error).elts), None)
        case ast.Expr(value=ast.Call(args=[test, *rest], keywords=[]) as check):
            require(site.callee(check) in _CHECKS and test is site.node and read_tensor(site, test))
            given = next(iter(rest), None)
            return None, [Term(test, False)], given.body if isinstance(given, ast.Lambda) else given
    refuse()


def _prepares_message(site: Site, statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            return name not in site.scope.shared and has_no_effects(site, value)
    return False


def _given(error: ast.expr) -> ast.Tuple:
    return ast.Tuple(error.args if isinstance(error, ast.Call) else [], ast.Load())


def _suppresses(site: Site, node: ast.AST) -> bool:
    managers = [item.context_expr for item in node.items] if isinstance(node, ast.With) else []
    return any(site.callee(each) == "contextlib.suppress" for each in managers)


def _literal(site: Site, message: ast.expr | None, statement: ast.stmt) -> Code:
    """Formatting may read a tensor, so fields stay in the text as they were written."""
    if isinstance(message, ast.Name):
        message = site.scope.definition(message)
    text = _wording(message) or f"failed: {ast.unparse(statement).partition(chr(10))[0]}".rstrip(
        ":"
    )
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
