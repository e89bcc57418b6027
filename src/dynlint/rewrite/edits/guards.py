"""Tests of whether the code is being compiled."""

from __future__ import annotations

import ast

from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit import facts
from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.facts import constant
from dynlint.rewrite.kit.refusal import require
from dynlint.source.syntax.nodes import walk

_GUARDS = ("is_compiling", "is_dynamo_compiling")


def is_compiling(context: Context) -> Code:
    # Code that is there for compiling alone would never run again.
    for outer in context.scope.ancestors(context.node):
        if isinstance(outer, ast.If | ast.IfExp):
            require(not asks_if_compiling(context, outer.test))
    context.needs((2, 3))
    return call(context.spell("torch.compiler.is_compiling"))


def asks_if_compiling(body: Body, test: ast.expr) -> bool:
    for node in walk(test):
        given = body.scope.definition(node) if isinstance(node, ast.Name) else node
        if isinstance(given, ast.Call) and not given.args:
            is_wrapper = constant(body.value(given)) is True and facts.callee_of(
                body.value(given.func)
            )
            if is_wrapper or body.callee(given).endswith(_GUARDS):
                return True
    return False
