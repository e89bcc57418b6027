"""Reads a statement that only raises when a test fails, and gives it a twin for compiled code.

The statement itself stays for eager runs, which keep its exception and its message.
"""

from __future__ import annotations

import ast
import json
from typing import NamedTuple

from dynlint.core.fixes import Edit
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.guards import is_compiling
from dynlint.rewrite.edits.statements import Line
from dynlint.rewrite.kit.code import Code
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import handlers_of
from dynlint.rewrite.proof.risks import is_pure
from dynlint.rewrite.recipes.branches.predicates import enclosing_test
from dynlint.rewrite.recipes.reports.guard import only_reports
from dynlint.semantic.syntax import last_word

COMPILED_FAILURE = (
    "when compiled, a failure is a RuntimeError with a fixed message, "
    "and on a GPU a device assert that can't be caught"
)
_LONGEST_MESSAGE = 90


class Check(NamedTuple):
    test: ast.expr
    fails_when: bool
    message: ast.expr | None


def check_of(context: Context) -> Check:
    statement = context.statement
    for outer in context.scope.ancestors(statement):
        require(not handlers_of(outer) and not _suppresses(context, outer))
    match statement:
        case ast.Assert(test=test, msg=message) if enclosing_test(context) is statement:
            return Check(test, False, message)
        case ast.If(test=test, body=[*steps, ast.Raise(exc=ast.expr() as error)], orelse=[]):
            given = error.args if isinstance(error, ast.Call) else []
            require(all(_prepares_message(context, step) for step in steps))
            require(
                enclosing_test(context) is statement and all(is_pure(context, n) for n in given)
            )
            raised = error.func if isinstance(error, ast.Call) else error
            kind = context.meaning(raised) or last_word(raised)
            require(kind.endswith(("Error", "Exception")))  # Not StopIteration or the like.
            return Check(test, True, next(iter(given), None))
        case ast.Expr(value=ast.Call(args=[test, *rest], keywords=[]) as check):
            require(
                context.callee(check) in ("torch._check", "torch._assert") and test is context.node
            )
            message = next(iter(rest), None)
            return Check(test, False, message.body if isinstance(message, ast.Lambda) else message)
    refuse()


def in_its_place(context: Context, plain: Code | None, check: Code) -> Edit:
    """Runs `check` when compiling, if the plain part of the test passes, and else the statement."""
    statement = context.statement
    own = statements.text_of(context, statement, statement)
    is_elif = statements.is_elif(context, statement)
    guarded = statements.under(f"if {plain.text}:" if plain else "", [Line(check.text, statement)])
    lines = statements.under(
        f"{'elif' if is_elif else 'if'} {is_compiling(context).text}:", guarded
    )
    if isinstance(statement, ast.If):
        lines.append(Line(own if is_elif else f"el{own}", statement))
    else:
        lines += statements.under("else:", [Line(own, statement)])
    return statements.rewrite(context, statement, statement, lines)


def _prepares_message(context: Context, statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            return name not in context.scope.shared and is_pure(context, value)
    return only_reports(context, statement)


def _suppresses(context: Context, node: ast.AST) -> bool:
    managers = [item.context_expr for item in node.items] if isinstance(node, ast.With) else []
    return any(context.callee(each) == "contextlib.suppress" for each in managers)


def fixed_message(context: Context, check: Check) -> Code:
    """The message up to the clause of its first field, as formatting may read a tensor."""
    message = check.message
    if isinstance(message, ast.Name):
        message = context.scope.definition(message)
    text, is_whole = _opening_text(message)
    if not is_whole or len(text) > _LONGEST_MESSAGE:
        text = text[:_LONGEST_MESSAGE]
        text = text[: max(0, *(text.rfind(each) for each in (". ", ", ", ": ", "; ", " but ")))]
    if not text.strip():
        text = (
            f"{'unexpected' if check.fails_when else 'expected'}: {context.event.code(check.test)}"
        )
    return Code(json.dumps(text.rstrip(" ,"), ensure_ascii=False))


def _opening_text(node: ast.expr | None) -> tuple[str, bool]:
    """A message's literal text before its first field, and whether that is all of it."""
    match node:
        case ast.Constant(value=str(text)):
            return text, True
        case ast.JoinedStr(values=[first, *rest]):
            text, is_whole = _opening_text(first)
            return text, is_whole and not rest
        case ast.BinOp(left=first, op=op):
            text = _opening_text(first)[0]
            return text.partition("%")[0] if isinstance(op, ast.Mod) else text, False
        case ast.Call(func=ast.Attribute(value=template, attr="format")):
            return _opening_text(template)[0].partition("{")[0], False
    return "", False
