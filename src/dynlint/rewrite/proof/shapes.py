"""Shows that tensors have one shape, by tracing them through elementwise operations."""

from __future__ import annotations

import ast
from collections.abc import Hashable

from dynlint.infer.domain.values import UNMODELLED
from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.code import alike
from dynlint.rewrite.proof import operations as ops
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

Roots = dict[Hashable, ast.AST]
"""The tensors whose broadcast shape a value has. None, for a number or a 0-d tensor."""

_MOST_STEPS = 8


def roots(body: Body, node: ast.AST, steps: int = _MOST_STEPS) -> Roots:
    if ("roots", node, steps) not in body.memo:
        body.memo["roots", node, steps] = _roots(body, node, steps)
    found: Roots = body.memo["roots", node, steps]
    return found


def _roots(body: Body, node: ast.AST, steps: int) -> Roots:
    if is_number(body, node):
        return {}
    if isinstance(node, ast.Name) and steps and (given := body.scope.definition(node)):
        return roots(body, given, steps - 1)
    if (parts := operands(body, node)) is not None:
        found = {k: root for part in parts for k, root in roots(body, part, steps).items()}
        # A reduction that keeps its dimensions broadcasts back to what it reduced.
        return {k: v for k, v in found.items() if not (isinstance(k, frozenset) and k <= {*found})}
    called = operation(body, node)
    if called.name in ops.REDUCTIONS:
        if _reduces_all(called):
            return {}
        if any(
            k.arg == "keepdim" and getattr(k.value, "value", 0) is True for k in called.keywords
        ):
            return {frozenset(roots(body, called.operands[0], steps)): node}
    if _has_no_dimensions(body, called):
        return {}
    if steps and (passed := _through_helper(body, node, steps - 1)) is not None:
        return passed
    tensor = body.tensor(node)
    if tensor and tensor.rank == 0 and not isinstance(node, ast.Name):
        return {}
    if isinstance(node, ast.Call) and len(node.args) == 1 and (layer := layer_of(body, node)):
        if _keeps_shape(layer):
            return roots(body, node.args[0], steps)
        # Layers that are built alike give one shape.
        taken = frozenset(roots(body, node.args[0], steps))
        return {(identity(layer.maker, layer.made), taken): node}
    return {identity(body, node): node}


def _keeps_shape(layer: Layer) -> bool:
    sizes = layer.made.args[:2]
    is_square = layer.name == "Linear" and len(sizes) == 2 and alike(*sizes)
    is_plain = not any(isinstance(each, ast.Call) for size in sizes for each in walk(size))
    return (is_square and is_plain) or layer.name in ("LayerNorm", "GroupNorm")


def _has_no_dimensions(body: Body, called: Operation) -> bool:
    name, given, keywords = called
    if name in ("tensor", "as_tensor"):
        return bool(given) and is_number(body, given[0])
    if name in ops.PAIRWISE_LOSSES | {"cross_entropy", "nll_loss"}:
        is_plain = len(given) == 2 and all(
            k.arg not in ("reduce", "size_average") for k in keywords
        )
        reduction = called.argument(2, "reduction") or ast.Constant("mean")
        return is_plain and getattr(reduction, "value", "") in ("mean", "sum")
    size = given[name.startswith("new_") or name == "reshape" :][:1]
    is_shaped = name == "reshape" or name.removeprefix("new_") in ("zeros", "ones", "full")
    return is_shaped and [getattr(each, "elts", None) for each in size] == [[]]


def _through_helper(body: Body, node: ast.AST, steps: int) -> Roots | None:
    """Those of the arguments, for a helper that is elementwise in them."""
    helper = helper_of(body, node)
    result = helper and result_of(helper)
    if not (helper and result):
        return None
    inner = helper.body
    found: Roots = {}
    for root in roots(inner, result, steps).values():
        if (
            not isinstance(root, ast.Name)
            or inner.scope.version(root.id, root) is not inner.function
        ):
            return None
        if root.id not in helper.arguments:
            return None
        found |= roots(body, helper.arguments[root.id], steps)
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
    return roots(body, first).keys() == roots(body, second).keys()


def held_by(body: Body, name: str, statement: ast.stmt) -> ast.expr | None:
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
