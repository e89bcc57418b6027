"""Proves from a function's own text that an expression is an int, and what its sign is."""

from __future__ import annotations

import ast

from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.facts import Tensor, Trait, Unknown
from dynlint.rewrite.kit.syntax import name_of, owner_of
from dynlint.semantic.syntax import assigned_targets

UNPROVED, INTEGER, NATURAL, POSITIVE = range(4)

_MOST_STEPS = 8


def int_range(context: Context, node: ast.AST, steps: int = _MOST_STEPS) -> int:
    """The most that is certain of an expression, whoever calls the function."""
    match node:
        case ast.Constant(value=value) if type(value) is int:
            return POSITIVE if value else NATURAL
        case ast.Subscript(value=shape, slice=index) if not isinstance(index, ast.Slice):
            is_item = int_range(context, index, steps) and is_shape(context, shape, steps)
            return NATURAL if is_item else UNPROVED
        case ast.Call(func=ast.Attribute(value=owner, attr="size"), args=[_]):
            return NATURAL if _has_sizes(context, owner) else UNPROVED
        case ast.Call(func=ast.Attribute(value=owner, attr="numel" | "dim"), args=[]):
            return NATURAL if _has_sizes(context, owner) else UNPROVED
        case ast.Attribute(value=owner, attr="ndim"):
            return NATURAL if _has_sizes(context, owner) else UNPROVED
        case ast.Call() if context.callee(node) == "builtins.len":
            return NATURAL
        case ast.Call() if context.callee(node) == "builtins.int":
            return INTEGER
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return min(int_range(context, operand, steps), INTEGER)
        case ast.BinOp(left=left, op=op, right=right):
            return _combined(op, int_range(context, left, steps), int_range(context, right, steps))
        case ast.Name() if steps and node.id not in context.scope.shared:
            return _of_name(context, node, steps - 1)
    return UNPROVED


def is_shape(context: Context, node: ast.AST, steps: int = _MOST_STEPS) -> bool:
    """Whether an expression is certainly a sequence of sizes."""
    match node:
        case (
            ast.Attribute(value=owner, attr="shape")
            | ast.Call(func=ast.Attribute(value=owner, attr="size"), args=[], keywords=[])
        ):
            return _has_sizes(context, owner)
        case ast.Subscript(value=shape, slice=ast.Slice()):
            return is_shape(context, shape, steps)
        case ast.Tuple(elts=items) | ast.List(elts=items):
            return all(int_range(context, item, steps) >= NATURAL for item in items)
        case ast.Call(args=[shape]) if context.callee(node) in ("builtins.list", "builtins.tuple"):
            return is_shape(context, shape, steps)
        case ast.Name() if steps and (given := context.scope.definition(node)):
            is_mutable = isinstance(given, ast.List) or context.callee(given) == "builtins.list"
            return not is_mutable and is_shape(context, given, steps - 1)
    return False


def _has_sizes(context: Context, node: ast.AST) -> bool:
    # A configuration's `shape` may hold -1, or floats.
    value = context.value(node)
    is_guess = isinstance(value, Unknown) or (
        isinstance(value, Tensor) and value.traits & Trait.GUESSED
    )
    if is_guess:
        return not context.is_self(owner_of(node) or node)
    return isinstance(value, Tensor) and not value.traits & Trait.SPARSE


def _combined(op: ast.operator, left: int, right: int) -> int:
    least = min(left, right)
    if isinstance(op, ast.Add):
        return max(left, right) if least >= NATURAL else least
    if isinstance(op, ast.Mult):
        return least
    if isinstance(op, ast.FloorDiv | ast.Mod):
        return min(least, NATURAL)
    return min(least, INTEGER) if isinstance(op, ast.Sub) else UNPROVED


def _of_name(context: Context, read: ast.Name, steps: int) -> int:
    if given := context.scope.definition(read):
        return int_range(context, given, steps)
    bindings = context.scope.bindings.get(read.id, [])
    if isinstance(version := context.scope.version(read.id, read), ast.Assign):
        own = [each for each in assigned_targets(version) if name_of(each) == read.id]
        if len(own) == 1 and not context.scope.is_deferred(read):
            return _of_binding(context, own[0], steps)
    if len(bindings) > _MOST_STEPS:
        return UNPROVED
    return min((_of_binding(context, each, steps // 2) for each in bindings), default=UNPROVED)


def _of_binding(context: Context, target: ast.AST, steps: int) -> int:
    parent = context.parent(target)
    if isinstance(target, ast.arg):
        return (
            INTEGER
            if target.annotation and context.meaning(target.annotation) == "builtins.int"
            else UNPROVED
        )
    if isinstance(parent, ast.Assign):
        return int_range(context, parent.value, steps)
    if isinstance(parent, ast.Tuple | ast.List):
        match context.parent(parent):
            case ast.Assign(value=value) if is_shape(context, value, steps):
                return NATURAL
            case ast.Assign(value=ast.Tuple(elts=items)) if len(items) == len(parent.elts):
                if not any(isinstance(each, ast.Starred) for each in [*items, *parent.elts]):
                    return int_range(context, items[[*parent.elts].index(target)], steps)  # type: ignore[arg-type]
    return UNPROVED
