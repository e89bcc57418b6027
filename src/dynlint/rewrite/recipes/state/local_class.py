"""A class that uses nothing of the function that defines it moves to the top level."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.statements import Line
from dynlint.rewrite.kit.changes import mentions, own_nodes
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.scope import start_of
from dynlint.rewrite.kit.syntax import assigned_value, is_target, spelt_names
from dynlint.source.syntax.nodes import walk


def build(context: Context) -> Fix:
    cls, top = context.node, [*context.enclosing, context.function][0]
    if not isinstance(cls, ast.ClassDef) or isinstance(top, ast.Lambda):
        refuse()
    require(not (cls.decorator_list or cls.keywords) and len(context.scope.bindings[cls.name]) == 1)
    require(all(isinstance(each, ast.FunctionDef) or _is_literal(each) for each in cls.body))
    for node in walk(cls):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id != cls.name:
            bindings = context.scope.bindings.get(node.id, [])
            require(
                all(context.scope.is_inside(each, cls) for each in bindings)
                or _is_own(context, node, cls)
            )
            require(not context.is_captured(node.id))
            require(
                all(b.statement.lineno < top.lineno for b in context.module.bindings.of(node.id))
            )
    require(
        all(
            each in context.scope.parents
            for each in mentions(context.module, cls.name)
            if _spells(each, cls.name)
        )
    )
    for read in context.scope.reads.get(cls.name, []):
        require(not is_target(context.parent(read)))
    context.changes("every call now shares one class")
    moved = Line(statements.text_of(context, cls, cls), cls)
    return context.fix(
        "define it once, at the top level",
        statements.above(context, top, [moved]),
        statements.remove(context, cls),
    )


def _is_literal(statement: ast.stmt) -> bool:
    """Whether a statement only names an immutable constant, or is a docstring."""
    value = statement.value if isinstance(statement, ast.Expr) else assigned_value(statement)
    allowed = (ast.Constant, ast.UnaryOp, ast.Tuple)
    is_plain = isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr | ast.Pass)
    return is_plain and (value is None or all(isinstance(each, allowed) for each in walk(value)))


def _is_own(context: Context, read: ast.Name, cls: ast.ClassDef) -> bool:
    """Whether a name is a parameter of the method that reads it."""
    method = next((each for each in cls.body if context.scope.is_inside(read, each)), None)
    if not isinstance(method, ast.FunctionDef) or start_of(read) < start_of(method.body[0]):
        return False
    return any(isinstance(each, ast.arg) and each.arg == read.id for each in walk(method.args))


def _spells(statement: ast.stmt, name: str) -> bool:
    nodes = [statement, *own_nodes(statement)]
    return any(
        name in spelt_names(n) for n in nodes if not isinstance(n, ast.Attribute | ast.Constant)
    )
