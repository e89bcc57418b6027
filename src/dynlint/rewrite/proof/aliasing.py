"""Whether anything else can see a tensor, so that a copy may stand in for it."""

from __future__ import annotations

import ast

from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof import operations as ops
from dynlint.rewrite.proof.calls import is_dense_layer, operation

_COPYING = (ops.ELEMENTWISE | ops.REDUCTIONS | ops.ALLOCATING) - ops.MAY_ALIAS


def is_new(site: Site, node: ast.AST) -> bool:
    """Whether an expression gives a tensor that shares no memory with another."""
    if isinstance(node, ast.UnaryOp):
        return not isinstance(node.op, ast.UAdd)
    if isinstance(node, ast.BinOp | ast.Compare) or is_dense_layer(site, node):
        return True
    called = operation(site, node)
    if called.name in ops.MAY_ALIAS and called.operands:
        return is_new(site, called.operands[0])
    return called.name in _COPYING


def is_private(site: Site, name: str, statement: ast.stmt) -> bool:
    """Whether, on reaching `statement`, a local holds a new tensor that has no other name."""
    scope = site.scope
    match version := scope.version(name, statement):
        case ast.Assign(targets=[ast.Name()], value=value) if is_new(site, value):
            pass
        case _:
            return False
    last = [statement, *scope.loops_around(statement)][-1]
    return name not in scope.shared and all(
        _only_reads(site, read)
        for read in scope.reads_since(name, version, last)
        if scope.version(name, read) is version
        and isinstance(read.ctx, ast.Load)
        and (read.lineno < statement.lineno or last is not statement)
    )


def is_changed_later(site: Site, name: str, statement: ast.stmt) -> bool:
    """Whether the function may write into the tensor of that name after `statement`."""
    scope = site.scope
    if ("writes", name) not in site.memo:
        uses = scope.reads_since(name, site.function, site.function)
        site.memo["writes", name] = [use for use in uses if _is_written(site, use)]
    start = [statement, *scope.loops_around(statement)][-1].lineno
    return any(
        use.lineno >= start and not scope.is_inside(use, statement)
        for use in site.memo["writes", name]
    )


def _is_written(site: Site, node: ast.AST) -> bool:
    while isinstance(node, ast.Name | ast.Subscript | ast.Attribute):
        if not isinstance(node.ctx, ast.Load) or _is_in_place(node):
            return True
        parent = site.parent(node)
        if getattr(parent, "value", None) is not node:
            break
        node = parent
    return False


def _is_in_place(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and node.attr.endswith("_") and node.attr[0] != "_"


def _only_reads(site: Site, read: ast.Name) -> bool:
    user = site.parent(read)
    if isinstance(user, ast.Subscript):
        return isinstance(user.ctx, ast.Store)
    if isinstance(user, ast.Attribute):
        if user.attr in ops.METADATA | ops.METADATA_ATTRIBUTES:
            return True
        user = site.parent(user)
        return operation(site, user).name in _COPYING
    return is_new(site, user)
