"""What a test, or a number that was read from a tensor, is there for. Advice depends on it."""

from __future__ import annotations

import ast
from typing import Literal

from dynlint.infer.domain.events import Event
from dynlint.rewrite.kit import facts
from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.logs import is_logging
from dynlint.semantic.syntax import last_word
from dynlint.source.syntax.nodes import walk

Purpose = Literal["", "check", "report", "exit", "effect", "choice", "size", "index", "count"]

_TAKE_SIZES = frozenset(
    {"view", "reshape", "expand", "repeat", "zeros", "ones", "empty", "arange", "topk", "split"}
    | {"new_zeros", "new_ones", "new_empty", "narrow", "rand", "randn", "eye", "one_hot"}
)
_KEEP_NUMBERS = ("int", "float", "bool", "min", "max", "abs", "round")
_MOST_USES = 40


def purpose_of(event: Event) -> Purpose:
    """The first use of the event's value that needs Python; "" if it finds none.

    A test is a "check" if it only raises, a "report" if it only prints, an "exit" from a loop, an
    "effect" if it guards a change of state, and otherwise a "choice" between values.
    """
    function = facts.function_of(event)
    body = Body(facts.module_of(event), function) if function else None
    if body is None or event.node not in body.scope.parents:
        return ""
    pending = [event.node]
    for node in pending:
        user = body.scope.parents[node]
        if found := _of_use(body, node, user):
            return found
        if len(pending) < _MOST_USES:
            pending += [each for each in _onwards(body, user) if each not in pending]
    return ""


def _of_use(body: Body, node: ast.AST, user: ast.AST) -> Purpose:
    match user:
        case ast.Assert(test=test) if test is node:
            return "check"
        case ast.If() if user.test is node:
            return _of_block(body, user)
        case ast.IfExp(test=test) if test is node:
            return "choice"
        case ast.While(test=test) if test is node:
            return "exit"
        case ast.Slice():
            return "size"
        case ast.Subscript(slice=index) if index is node:
            return "index"
        case ast.Call(func=function) if function is not node:
            name = last_word(function)
            return "count" if name == "range" else "size" if name in _TAKE_SIZES else ""
    return ""


def _onwards(body: Body, user: ast.AST) -> list[ast.AST]:
    match user:
        case ast.Assign(targets=[ast.Name(id=name)]):
            return list(body.scope.reads_of(name, user))
        case ast.BinOp() | ast.UnaryOp() | ast.Compare() | ast.BoolOp() | ast.IfExp():
            return [user]
        case ast.Tuple() | ast.List() | ast.keyword():
            return [user]
        case ast.Call(func=ast.Name(id=name)) if name in _KEEP_NUMBERS:
            return [user]
    return []


def _of_block(body: Body, test: ast.If) -> Purpose:
    last, steps = test.body[-1], [*test.body, *test.orelse]
    if isinstance(last, ast.Raise):
        return "check"
    if isinstance(last, ast.Break | ast.Continue):
        return "exit"
    if all(_reports(step) for step in steps):
        return "report"
    has_no_result = isinstance(last, ast.Return) and last.value is None
    return (
        "effect" if has_no_result or any(_changes_self(body, step) for step in steps) else "choice"
    )


def _reports(step: ast.stmt) -> bool:
    match step:
        case ast.Expr(value=ast.Call(func=function)):
            name = last_word(function)
            return name in ("print", "warn") or is_logging(f"logging.{name}")
    return False


def _changes_self(body: Body, step: ast.stmt) -> bool:
    """Whether it assigns to the model's state, or calls one of its methods for no result."""
    for node in walk(step):
        is_bare_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        if is_bare_call or isinstance(getattr(node, "ctx", None), ast.Store):
            while isinstance(node, ast.Expr | ast.Call | ast.Attribute | ast.Subscript):
                node = node.func if isinstance(node, ast.Call) else node.value
            if body.is_self(node):
                return True
    return False
