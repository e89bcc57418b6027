"""`Variable(t)` has been another spelling of `t.detach()` since torch 0.4."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.code import alike
from dynlint.rewrite.kit.facts import (
    NONE,
    options_of,
)
from dynlint.rewrite.kit.imports import imported_as
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.scope import start_of
from dynlint.rewrite.kit.syntax import literal, name_of
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.kinds import is_certainly_tensor, is_used_as_tensor
from dynlint.rewrite.proof.risks import is_pure
from dynlint.torchdb import operators as ops


def build(context: Context) -> Fix:
    match node := context.node:
        case ast.Call(args=[subject, *flags]) if _is_variable(context, node):
            require(not isinstance(subject, ast.Starred) and len(flags) <= 1)
        case _:
            refuse()
    for keyword in node.keywords:
        if keyword.arg == "volatile":
            require(is_pure(context, keyword.value))
            context.changes("the warning that `volatile` has no effect is gone")
        else:
            require(keyword.arg == "requires_grad")
            flags.append(keyword.value)
    require(all(alike(each, ast.Constant(False)) for each in flags))
    code = context.code(subject)
    if not _is_detached(context, subject):
        # The call takes only a tensor, or None, of which it makes an empty one.
        require(NONE not in options_of(context.value(subject)))
        if not (is_certainly_tensor(context, subject) or _is_never_none(context, subject)):
            # A test for None that only comes later shows that one may get here.
            tests = _tests_for_none(context, name_of(subject))
            require(not tests or start_of(tests[0]) < start_of(node))
            context.assume(f"{context.quote(subject)} is not None")
        code = code.dot("detach()")
    return context.fix("`Variable` only detaches", context.replace(node, code))


def _is_variable(context: Context, node: ast.Call) -> bool:
    """A file may import it from both of its modules."""
    name = name_of(node.func)
    bindings = context.module.bindings.of(name) if name and context.is_global(name) else []
    meanings = {imported_as(each.statement, name) for each in bindings} or {context.callee(node)}
    return meanings <= {"torch.autograd.Variable", "torch.autograd.variable.Variable"}


def _is_detached(context: Context, node: ast.expr) -> bool:
    """Whether an expression is a new tensor that needs no gradient."""
    name, _, keywords = operation(context, node)
    is_factory = name in ops.FACTORIES | ops.UNREPEATABLE_FACTORIES | ops.LIKE
    return (
        is_factory
        and bool(context.callee(node))
        and all(k.arg != "requires_grad" for k in keywords)
    )


def _is_never_none(context: Context, node: ast.expr) -> bool:
    given = context.scope.definition(node) if isinstance(node, ast.Name) else node
    is_computed = isinstance(given, ast.BinOp | ast.UnaryOp | ast.Compare)
    if isinstance(given, ast.Subscript):
        return is_used_as_tensor(context, given.value)
    is_torchs = operation(context, given or node).name or context.callee(given or node).startswith(
        "torch."
    )
    return is_computed or bool(is_torchs and context.tensor(given or node))


def _tests_for_none(context: Context, name: str) -> list[ast.AST]:
    users = (context.parent(each) for each in context.scope.reads.get(name, []))
    tests = [
        each
        for each in users
        if isinstance(each, ast.Compare) and literal(each.comparators[0]) is None
    ]
    return sorted(tests, key=start_of)
