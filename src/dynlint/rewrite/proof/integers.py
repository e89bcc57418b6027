"""Proves from a function's own text that an expression is an int, and what its sign is."""

from __future__ import annotations

import ast

from dynlint.infer.domain.values import Tensor, Trait, Unknown
from dynlint.rewrite.kit.site import Site
from dynlint.semantic.syntax import assigned_targets

UNPROVED, INTEGER, NATURAL, POSITIVE = range(4)

_MOST_STEPS = 8


def proof(site: Site, node: ast.AST, steps: int = _MOST_STEPS) -> int:
    """The most that is certain of it, whoever calls the function."""
    match node:
        case ast.Constant(value=value) if type(value) is int:
            return POSITIVE if value else NATURAL
        case ast.Subscript(value=shape, slice=index) if not isinstance(index, ast.Slice):
            is_item = proof(site, index, steps) and is_shape(site, shape, steps)
            return NATURAL if is_item else UNPROVED
        case ast.Call(func=ast.Attribute(value=owner, attr="size"), args=[_]):
            return NATURAL if _has_sizes(site, owner) else UNPROVED
        case ast.Call(func=ast.Attribute(value=owner, attr="numel" | "dim"), args=[]):
            return NATURAL if _has_sizes(site, owner) else UNPROVED
        case ast.Attribute(value=owner, attr="ndim"):
            return NATURAL if _has_sizes(site, owner) else UNPROVED
        case ast.Call() if site.callee(node) == "builtins.len":
            return NATURAL
        case ast.Call() if site.callee(node) == "builtins.int":
            return INTEGER
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return min(proof(site, operand, steps), INTEGER)
        case ast.BinOp(left=left, op=op, right=right):
            return _combined(op, proof(site, left, steps), proof(site, right, steps))
        case ast.Name() if steps and node.id not in site.scope.shared:
            return _of_name(site, node, steps - 1)
    return UNPROVED


def is_shape(site: Site, node: ast.AST, steps: int = _MOST_STEPS) -> bool:
    """Whether it is certainly a sequence of sizes."""
    match node:
        case (
            ast.Attribute(value=owner, attr="shape")
            | ast.Call(func=ast.Attribute(value=owner, attr="size"), args=[], keywords=[])
        ):
            return _has_sizes(site, owner)
        case ast.Subscript(value=shape, slice=ast.Slice()):
            return is_shape(site, shape, steps)
        case ast.Tuple(elts=items) | ast.List(elts=items):
            return all(proof(site, item, steps) >= NATURAL for item in items)
        case ast.Call(args=[shape]) if site.callee(node) in ("builtins.list", "builtins.tuple"):
            return is_shape(site, shape, steps)
        case ast.Name() if steps and (given := site.scope.definition(node)):
            is_mutable = isinstance(given, ast.List) or site.callee(given) == "builtins.list"
            return not is_mutable and is_shape(site, given, steps - 1)
    return False


def _has_sizes(site: Site, node: ast.AST) -> bool:
    value = site.value(node)
    return isinstance(value, Unknown) or (
        isinstance(value, Tensor) and not value.traits & Trait.SPARSE
    )


def _combined(op: ast.operator, left: int, right: int) -> int:
    least = min(left, right)
    if isinstance(op, ast.Add):
        return max(left, right) if least >= NATURAL else least
    if isinstance(op, ast.Mult):
        return least
    if isinstance(op, ast.FloorDiv | ast.Mod):
        return min(least, NATURAL)
    return min(least, INTEGER) if isinstance(op, ast.Sub) else UNPROVED


def _of_name(site: Site, read: ast.Name, steps: int) -> int:
    if given := site.scope.definition(read):
        return proof(site, given, steps)
    bindings = site.scope.bindings.get(read.id, [])
    if isinstance(version := site.scope.version(read.id, read), ast.Assign):
        own = [each for each in assigned_targets(version) if getattr(each, "id", "") == read.id]
        if len(own) == 1 and not site.scope.is_deferred(read):
            return _of_binding(site, own[0], steps)
    if len(bindings) > _MOST_STEPS:
        return UNPROVED
    return min((_of_binding(site, each, steps // 2) for each in bindings), default=UNPROVED)


def _of_binding(site: Site, target: ast.AST, steps: int) -> int:
    parent = site.parent(target)
    if isinstance(target, ast.arg):
        return (
            INTEGER
            if target.annotation and site.meaning(target.annotation) == "builtins.int"
            else UNPROVED
        )
    if isinstance(parent, ast.Assign):
        return proof(site, parent.value, steps)
    if isinstance(parent, ast.Tuple | ast.List):
        match site.parent(parent):
            case ast.Assign(value=value) if is_shape(site, value, steps):
                return NATURAL
            case ast.Assign(value=ast.Tuple(elts=items)) if len(items) == len(parent.elts):
                if not any(isinstance(each, ast.Starred) for each in [*items, *parent.elts]):
                    return proof(site, items[[*parent.elts].index(target)], steps)  # type: ignore[arg-type]
    return UNPROVED
