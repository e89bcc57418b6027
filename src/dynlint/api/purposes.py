"""What the code around an event does with its value, so that a rule's advice can fit."""

from __future__ import annotations

import ast
from typing import Literal

from dynlint.rewrite.kit import facts
from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.code import Code, level_of
from dynlint.rewrite.kit.facts import Event, Index
from dynlint.rewrite.kit.logs import is_logging
from dynlint.rewrite.kit.syntax import is_target
from dynlint.semantic.syntax import last_word
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.tables import names

Purpose = Literal["", "check", "report", "exit", "effect", "choice", "size", "index", "count"]


_KEEP_NUMBERS = ("int", "float", "bool", "min", "max", "abs", "round")
_MOST_USES = 40


def purpose_of(event: Event) -> Purpose:
    """The first use of the event's value that needs Python; "" if it finds none.

    A test is a "check" if it only raises, a "report" if it only prints, an "exit" from a loop, an
    "effect" if it guards a change of state, and otherwise a "choice" between values.
    """
    if (body := _body_of(event)) is None:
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
            return "count" if name == "range" else "size" if name in names("take-sizes") else ""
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
    """Whether a statement assigns to the model's state, or calls its method for no result."""
    for node in walk(step):
        is_bare_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        if is_bare_call or is_target(node):
            while isinstance(node, ast.Expr | ast.Call | ast.Attribute | ast.Subscript):
                node = node.func if isinstance(node, ast.Call) else node.value
            if body.is_self(node):
                return True
    return False


def window_positions(use: Index) -> str:
    """For a bound of `start : start + length`, the code of its positions; else ""."""
    from dynlint.rewrite.proof.masks import window_length

    body = _body_of(use)
    window = body.scope.parents.get(use.part) if body else None
    if not (body and isinstance(window, ast.Slice) and (length := window_length(body, window))):
        return ""
    steps = ast.parse(f"torch.arange({ast.unparse(length)})", mode="eval").body
    return ast.unparse(ast.BinOp(window.lower or steps, ast.Add(), steps))


def lined_up_mask(use: Index) -> str:
    """The code of an event's mask as `torch.where` needs it; "" if that isn't known."""
    from dynlint.rewrite.proof.masks import masked, missing_axes, with_axes

    body = _body_of(use)
    selection = masked(body, use.node) if body else None
    missing = missing_axes(body, selection) if body and selection else None
    if missing is None:
        return ""
    return with_axes(Code(use.code(use.part), level_of(use.part)), missing).text


def _body_of(event: Event) -> Body | None:
    function = facts.function_of(event)
    body = Body(facts.module_of(event), function, event.value_of) if function else None
    return body if body and event.node in body.scope.parents else None
