"""Small questions about statements and scopes."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from dynlint.source.syntax.nodes import children

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_BLOCK_FIELDS = ("body", "handlers", "orelse", "finalbody", "cases")
_SIMPLE = frozenset({ast.Assign, ast.Expr, ast.Return, ast.AugAssign, ast.AnnAssign, ast.Raise})


def last_word(node: ast.expr) -> str:
    """The `c` of `a.b.c` or of `c`; empty for any other expression."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def is_name(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def bound_name(alias: ast.alias) -> str:
    """The name that one item of an import statement binds."""
    return alias.asname or alias.name.partition(".")[0]


def first_line(node: ast.stmt | ast.expr) -> int:
    """Where a node starts, its decorators included."""
    if isinstance(node, DEFINITIONS) and node.decorator_list:
        return min(node.lineno, node.decorator_list[0].lineno)
    return node.lineno


def inner_statements(statement: ast.AST) -> list[ast.stmt]:
    """The statements directly inside a compound statement, in source order."""
    found: list[ast.stmt] = []
    for field in _BLOCK_FIELDS:
        for child in getattr(statement, field, ()):
            found += [child] if isinstance(child, ast.stmt) else child.body
    return found


def scope_statements(body: list[ast.stmt]) -> Iterator[tuple[ast.stmt, bool]]:
    """Every statement of one scope, and whether it is nested in another."""
    pending = [(statement, False) for statement in reversed(body)]
    while pending:
        statement, nested = pending.pop()
        yield statement, nested
        if type(statement) not in _SIMPLE and not isinstance(statement, DEFINITIONS):
            pending += [(child, True) for child in reversed(inner_statements(statement))]


def _flatten(targets: Iterable[ast.expr]) -> Iterator[ast.expr]:
    for target in targets:
        if isinstance(target, (ast.Tuple, ast.List)):
            yield from _flatten(target.elts)
        else:
            yield target


def assigned_targets(statement: ast.stmt) -> Iterable[ast.expr]:
    if isinstance(statement, ast.Assign):
        return _flatten(statement.targets)
    if isinstance(statement, (ast.AnnAssign, ast.AugAssign, ast.For)):
        return _flatten([statement.target])
    return ()


def is_docstring(node: ast.AST) -> bool:
    return type(node) is ast.Expr and type(node.value) is ast.Constant


def is_generator(facts: dict[tuple[str, ast.AST], object], function: FunctionNode) -> bool:
    if ("generator", function) not in facts:
        pending, found = children(function), False
        while pending and not found:
            node = pending.pop()
            found = isinstance(node, (ast.Yield, ast.YieldFrom))
            pending += [] if isinstance(node, (*DEFINITIONS, ast.Lambda)) else children(node)
        facts["generator", function] = found
    return facts["generator", function] is True


def literal_of(node: ast.AST | None) -> object:
    """The value of a literal, or None for any other node."""
    return node.value if isinstance(node, ast.Constant) else None
