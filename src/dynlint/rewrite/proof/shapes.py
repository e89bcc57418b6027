"""Shows that tensors have one shape, by tracing them through elementwise operations.

No size is ever known here, since a rewrite must hold for every caller. Instead an expression is
traced back to its *shape sources*: the tensors whose shapes, broadcast together, give its own. Two
expressions with the same sources have the same shape.
"""

from __future__ import annotations

import ast
from collections.abc import Hashable
from typing import NamedTuple

from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.code import alike
from dynlint.rewrite.kit.facts import UNMODELLED
from dynlint.rewrite.kit.syntax import attribute_of, is_target, items_of, literal, name_of
from dynlint.rewrite.proof.calls import (
    Layer,
    Operation,
    helper_of,
    layer_kind,
    layer_of,
    operation,
    result_of,
)
from dynlint.rewrite.proof.kinds import is_number, is_tensor
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb import operators as ops
from dynlint.torchdb.tables import names

ShapeSources = dict[Hashable, ast.AST]
"""The expressions whose shapes broadcast to a value's shape. A number or a 0-d tensor has none."""


class _KeptDimensions(NamedTuple):
    """The key of a reduction with `keepdim=True`, which broadcasts back to what it reduced."""

    sources: frozenset[Hashable]
    axes: tuple[Hashable, ...]


_MOST_STEPS = 8


def shape_sources(body: Body, node: ast.AST, steps: int = _MOST_STEPS) -> ShapeSources:
    if ("shape sources", node, steps) not in body.memo:
        body.memo["shape sources", node, steps] = _shape_sources(body, node, steps)
    found: ShapeSources = body.memo["shape sources", node, steps]
    return found


def _shape_sources(body: Body, node: ast.AST, steps: int) -> ShapeSources:
    if is_number(body, node):
        return {}
    if _may_change_shape(body, node):
        return {node: node}
    if isinstance(node, ast.Name) and steps and (given := body.scope.definition(node)):
        return shape_sources(body, given, steps - 1)
    if (parts := operands(body, node)) is not None:
        found = {k: root for part in parts for k, root in shape_sources(body, part, steps).items()}
        return {
            k: v
            for k, v in found.items()
            if not (isinstance(k, _KeptDimensions) and k.sources <= found.keys())
        }
    called = operation(body, node)
    if template := _shaped_like(body, called):
        return shape_sources(body, template, steps)
    if called.name in ops.REDUCTIONS:
        if _reduces_all(called):
            return {}
        if any(k.arg == "keepdim" and literal(k.value) is True for k in called.keywords):
            reduced = frozenset(shape_sources(body, called.operands[0], steps))
            options = [
                *called.operands[1:],
                *(k.value for k in called.keywords if k.arg != "keepdim"),
            ]
            return {_KeptDimensions(reduced, tuple(identity(body, n) for n in options)): node}
    if _has_no_dimensions(body, called):
        return {}
    if steps and (passed := _through_helper(body, node, steps - 1)) is not None:
        return passed
    tensor = body.tensor(node)
    if tensor and tensor.rank == 0 and not isinstance(node, ast.Name):
        return {}
    if isinstance(node, ast.Call) and len(node.args) == 1 and (layer := layer_of(body, node)):
        if _keeps_shape(layer):
            return shape_sources(body, node.args[0], steps)
        # Layers that are built alike give one shape.
        taken = frozenset(shape_sources(body, node.args[0], steps))
        return {(identity(layer.maker, layer.made), taken): node}
    return {identity(body, node): node}


def _may_change_shape(body: Body, node: ast.AST) -> bool:
    """Whether two reads of a variable or an attribute may differ, with no assignment in sight."""
    if isinstance(node, ast.Attribute):
        return bool(body.scope.attribute_stores(node.attr))
    users = (body.parent(read) for read in body.scope.reads.get(name_of(node), []))
    return any(
        f"Tensor.{attribute_of(user)}" in names("reshape-in-place")
        or attribute_of(user) in ("resize_", "resize_as_", "set_")
        or (attribute_of(user) == "data" and is_target(user))
        for user in users
    )


def _shaped_like(body: Body, called: Operation) -> ast.expr | None:
    """The tensor whose shape a cast, a move or a factory's result has."""
    name, given, _ = called
    if name in ("expand_as", "view_as") and len(given) == 2:
        return given[1]
    if given and name in ("to", "type_as", "cpu", "cuda", "empty_like", "rand_like", "randn_like"):
        return given[0] if is_tensor(body, given[0]) else None
    sizes = given[name.startswith("new_") :]
    if name.removeprefix("new_") in ("zeros", "ones", "empty") and len(sizes) == 1:
        match sizes[0]:
            case ast.Attribute(owner, "shape") | ast.Call(ast.Attribute(owner, "size"), [], []):
                return owner
    return None


def _keeps_shape(layer: Layer) -> bool:
    sizes = layer.made.args[:2]
    is_square = layer.name == "Linear" and len(sizes) == 2 and alike(*sizes)
    is_plain = not any(isinstance(each, ast.Call) for size in sizes for each in walk(size))
    return (is_square and is_plain) or layer.name in ("LayerNorm", "GroupNorm")


def _has_no_dimensions(body: Body, called: Operation) -> bool:
    name, given, keywords = called
    if name in ("tensor", "as_tensor"):
        return bool(given) and is_number(body, given[0])
    if name in ops.PAIRWISE_LOSSES | ops.CLASS_LOSSES:
        is_plain = len(given) == 2 and all(
            k.arg not in ("reduce", "size_average") for k in keywords
        )
        reduction = called.argument(2, "reduction") or ast.Constant("mean")
        return is_plain and literal(reduction) in ("mean", "sum")
    size = given[name.startswith("new_") or name == "reshape" :][:1]
    is_shaped = name == "reshape" or name.removeprefix("new_") in ("zeros", "ones", "full")
    return is_shaped and [items_of(each) for each in size] == [[]]


def _through_helper(body: Body, node: ast.AST, steps: int) -> ShapeSources | None:
    """The sources of the arguments, for a helper that is elementwise in them."""
    helper = helper_of(body, node)
    result = helper and result_of(helper)
    if not (helper and result):
        return None
    inner = helper.body
    found: ShapeSources = {}
    for root in shape_sources(inner, result, steps).values():
        if (
            not isinstance(root, ast.Name)
            or inner.scope.version(root.id, root) is not inner.function
        ):
            return None
        if root.id not in helper.arguments:
            return None
        found |= shape_sources(body, helper.arguments[root.id], steps)
    return found


def operands(body: Body, node: ast.AST) -> list[ast.expr] | None:
    """What an elementwise expression broadcasts together; None for any other expression."""
    match node:
        case ast.BinOp(left=left, op=op, right=right) if not isinstance(op, ast.MatMult):
            return [left, right]
        case ast.UnaryOp(op=ast.USub() | ast.Invert(), operand=operand):
            return [operand]
        case ast.Compare(left=left, ops=[op], comparators=[right]):
            return (
                None if isinstance(op, ast.In | ast.NotIn | ast.Is | ast.IsNot) else [left, right]
            )
        case ast.Attribute(value=owner, attr="data") if is_tensor(body, owner):
            return [owner]
        case ast.Call(args=[only], keywords=[]) if layer_kind(body, node) == "pointwise":
            return [only]
    called = operation(body, node)
    if called.name in ("max", "min") and len(called.operands) == 2:
        return list(called.operands) if is_tensor(body, called.operands[1]) else None
    if called.name not in ops.ELEMENTWISE or any(k.arg == "dtype" for k in called.keywords):
        return None
    if not called.operands or (called.name == "where" and len(called.operands) < 3):
        return None
    if called.name in ops.SETTINGS_FOLLOW:
        return [called.operands[0]]
    given = [*called.operands, *(keyword.value for keyword in called.keywords)]
    return [each for each in given if not isinstance(each, ast.Constant)]


def identity(body: Body, node: ast.AST) -> Hashable:
    """Equal for expressions that are spelt alike and read the same variables."""
    reads = [each for each in walk(node) if isinstance(each, ast.Name)]
    text = ast.unparse(node)
    return (text, *[body.scope.version(read.id, read) for read in reads])


def same_shape(body: Body, first: ast.AST, second: ast.AST) -> bool:
    return shape_sources(body, first).keys() == shape_sources(body, second).keys()


def value_before(body: Body, name: str, statement: ast.stmt) -> ast.expr | None:
    """An expression of the function that has the value which `name` has before `statement`."""
    version = body.scope.version(name, statement)
    for read in reversed(body.scope.reads_since(name, version, statement)):
        if body.value(read) is not UNMODELLED and body.scope.version(name, read) is version:
            return read
    match version:
        case ast.Assign(targets=[ast.Name()], value=value):
            return value
    return None


def _reduces_all(called: Operation) -> bool:
    return len(called.operands) == 1 and all(
        keyword.arg in ("p", "unbiased", "correction") for keyword in called.keywords
    )
