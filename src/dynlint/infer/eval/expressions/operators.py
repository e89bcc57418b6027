"""Arithmetic on Python's own values."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

from dynlint.infer.domain.events import Call, Operation
from dynlint.infer.domain.lattice import as_scalar, join_all, pooled_traits, without_none
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.summary import WITH_DYNAMO
from dynlint.infer.domain.values import (
    STR,
    Arguments,
    Const,
    Dict,
    External,
    Instance,
    OneOf,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    has_role,
    held_by,
    items_of,
    lost_with,
    options_of,
    scalar_with,
    tensor_in,
)
from dynlint.infer.eval.expressions import folding, formatting, sizing
from dynlint.infer.eval.objects import containers, iteration, protocols
from dynlint.infer.eval.state import pinning, support
from dynlint.infer.eval.state.frame import Frame

_FOLDS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
}
BITWISE = (ast.BitAnd, ast.BitOr, ast.BitXor)
_MAX_EXPONENT = 64
_UNARY: dict[type, str] = {ast.USub: "__neg__", ast.UAdd: "__pos__", ast.Invert: "__invert__"}


def evaluate_binary(frame: Frame, node: ast.BinOp) -> Value:
    left = frame.evaluate(node.left)
    return binary(frame, node, node.op, left, frame.evaluate(node.right))


def binary(frame: Frame, node: ast.AST, op: ast.operator, left: Value, right: Value) -> Value:
    if size := sizing.compute(op, left, right):
        return size
    if type(op) is ast.Mod and type(constant(left)) is str:
        pinning.formatted(frame, node, right)
        for number in filter(None, [scalar_with(each, Trait.READ) for each in held_by(right)]):
            frame.leave_gap(node, "number", Unknown(Why.CAPTURED, number.origin))
        for shown in held_by(right) if frame.is_traced else ():
            formatting.as_text(frame, shown, "str", node)
    if frame.is_traced and type(op) is ast.Mult and _repeats_text_by_data(left, right):
        frame.leave_gap(node, "number", frame.unknown(Why.CAPTURED, node))
    if type(left) is Scalar and type(right) is Scalar:
        return _on_scalars(op, left, right)
    if type(left) is Instance or type(right) is Instance:
        return _on_objects(frame, node, op, left, right)
    if known := _on_opaque(frame, node, op, left, right):
        return known
    if frame.is_traced and not (type(left) is Tensor and type(right) in (Tensor, Const, Scalar)):
        unread = [each for side in (left, right) for each in options_of(side) if is_unread(each)]
        protocols.check_operands(frame, "operator", node, *unread)
    if tensor_in(left) or tensor_in(right):
        return frame.library.operate(frame, node, op, left, right) or lost_with(left, right)
    left, right = without_none(left), without_none(right)
    if objects := library_objects(left, right):
        frame.emit(Operation(node, (left, right)))
        protocols.check_operands(frame, "operator", node, *objects)
        return frame.library.operate(frame, node, op, left, right) or objects[0]
    if type(left) is OneOf or type(right) is OneOf:
        pairs = [(a, b) for a in options_of(left) for b in options_of(right)]
        return join_all([binary(frame, node, op, a, b) for a, b in pairs])
    if type(left) is Seq and left.maker:
        protocols.check_modelled(frame, _word(op), left, node)
    if folded := _fold(frame, op, left, right):
        return folded
    if type(left) is Seq or type(right) is Seq:
        if count := scalar_with(left, Trait.READ) or scalar_with(right, Trait.READ):
            frame.emit(Call(node, "list.__mul__", Arguments([count])))
        return _on_sequences(frame, node, op, left, right)
    if type(left) is Dict:
        return containers.updated(left, right)
    if (
        type(op) is ast.BitOr
        and not as_scalar(left)
        and not as_scalar(right)
        and Unknown not in (type(left), type(right))
    ):  # a union of classes
        return frame.sequence("tuple", [*(items_of(left) or [left]), right])
    masks = [each for each in (left, right) if has_role(each, "comparison")]
    if masks and (isinstance(op, BITWISE) or (isinstance(op, ast.Mult) and len(masks) == 2)):
        return lost_with(left, right).as_role("comparison")
    return _on_scalars(op, left, right)


def _repeats_text_by_data(*operands: Value) -> bool:
    scalars = [scalar for scalar in map(as_scalar, operands) if scalar]
    return any(each.type == "str" for each in scalars) and any(
        each.traits & Trait.READ for each in scalars
    )


def is_unread(value: Value) -> bool:
    """Whether it is unknown, or an attribute of a library's object."""
    return type(value) is Unknown or (type(value) is External and "()." in value.name)


def _on_opaque(
    frame: Frame, node: ast.AST, op: ast.operator, left: Value, right: Value
) -> Value | None:
    if (
        type(left) is Unknown
        and left.kind
        and not (type(right) is Tensor and not right.traits & Trait.NUMPY)
    ):
        return protocols.fall_through(frame, "operator", left, node, _word(op))
    if type(left) is External and left.name.endswith("()") and not tensor_in(right):
        return (
            frame.library.apply(frame, _word(op), left, node)
            if frame.tracer in WITH_DYNAMO
            else None
        )
    if type(right) is Unknown and right.kind and type(left) is Tensor:
        return protocols.fall_through(frame, "operator", right, node, "with-tensor")
    return None


def _on_objects(frame: Frame, node: ast.AST, op: ast.operator, left: Value, right: Value) -> Value:
    for receiver, other, prefix in ((left, right, ""), (right, left, "r")):
        if own := protocols.call_special(frame, receiver, f"__{prefix}{_word(op)}__", node, other):
            if type(other) is Tensor:
                support.check_form(frame, "python", "tensor-with-object", node, "operator")
            return own
    if known := frame.library.operate(frame, node, op, left, right):
        return known
    if type(left) is Instance and type(right) is not Tensor:
        return protocols.fall_through(frame, "operator", left, node, _word(op))
    if type(left) is Tensor:
        return protocols.fall_through(frame, "operator", right, node, "with-tensor")
    protocols.check_operands(frame, "operator", node, left, right)
    return lost_with(left, right)


def library_objects(*operands: Value) -> list[External]:
    return [
        option
        for operand in operands
        for option in options_of(operand)
        if type(option) is External and option.name.endswith("()")
    ]


def _fold(frame: Frame, op: ast.operator, left: Value, right: Value) -> Value | None:
    a, b = constant(left), constant(right)
    function = _FOLDS.get(type(op))
    if isinstance(a, (int, float)) and isinstance(b, (int, float)):
        is_huge = isinstance(op, (ast.Pow, ast.LShift)) and abs(b) > _MAX_EXPONENT
        if is_huge or max(abs(a), abs(b)) > folding.MAX_NUMBER:
            return None
    elif isinstance(op, ast.Mult) or (
        isinstance(op, ast.Mod) and not formatting.is_modest_format(str(a))
    ):
        return None
    elif type(left) is Seq and left.kind != "set":
        return None  # `_on_sequences` keeps the items themselves
    made = function and folding.fold(frame, function, [left, right])
    return None if isinstance(constant(made), complex) else made


def _on_scalars(op: ast.operator, left: Value, right: Value) -> Value:
    known = [scalar for scalar in (as_scalar(left), as_scalar(right)) if scalar]
    types = [scalar.type for scalar in known]
    if "str" in types and isinstance(op, ast.Div):  # a path
        return lost_with(left, right, Unknown(Why.PLAIN))
    if "str" in types:
        return STR
    traits, origin = pooled_traits(known)
    if len(known) < 2:
        if has_role(left, "input") or has_role(right, "input"):
            return lost_with(left, right).as_role("input")
        if not traits:
            is_constant = External in (type(left), type(right))  # such as `math.pi`
            return Unknown(Why.PLAIN) if is_constant and known else lost_with(left, right)
    if isinstance(op, ast.Div) or "float" in types:
        kind = "float"
    else:
        kind = "int" if len(known) == 2 and all(types) else ""
    return Scalar(kind, traits, origin)


def _on_sequences(
    frame: Frame, node: ast.AST, op: ast.operator, left: Value, right: Value
) -> Value:
    if isinstance(op, (ast.Add, ast.BitOr)):
        if type(left) is Seq:
            return containers.extended(left, iteration.elements(frame, right, node))
        assert type(right) is Seq
        return right.like((), join_all([lost_with(left), *containers.values_in(right)]))
    repeated, count = (left, right) if type(left) is Seq else (right, left)
    assert type(repeated) is Seq
    if not isinstance(op, ast.Mult):
        if type(left) is Seq and left.kind == "set":
            return left.like((), containers.any_item(left))
        return STR if as_scalar(left) else lost_with(left, right)
    pinning.pin(frame, node, "count", count)
    times = constant(count)
    is_short = type(times) is int and max(times, times * len(repeated.items)) <= folding.MAX_LENGTH
    if is_short and repeated.rest is None:
        return frame.sequence(repeated.kind, repeated.items * times)
    return repeated.like((), containers.any_item(repeated))


def unary(frame: Frame, node: ast.AST, op: ast.unaryop, value: Value) -> Value:
    if tensor_in(value):
        return frame.library.operate(frame, node, op, value, None) or value
    if type(value) is Const:
        if isinstance(op, ast.USub) and isinstance(value.value, (int, float)):
            return Const(-value.value)
        return as_scalar(value) or lost_with(value)
    if type(value) is Scalar:
        if isinstance(op, ast.USub) and (size := sizing.compute(ast.Sub(), Const(0), value)):
            return size
        return Scalar(value.type, value.traits, value.origin)
    if own := protocols.call_special(frame, value, _UNARY[type(op)], node):
        return own
    if type(value) is Unknown and value.kind:
        return protocols.fall_through(frame, "operator", value, node, _UNARY[type(op)].strip("_"))
    protocols.check_operands(frame, "operator", node, value)
    return lost_with(value).as_role("comparison") if isinstance(op, ast.Invert) else value


def in_place(frame: Frame, node: ast.AST, op: ast.operator, left: Value, right: Value) -> Value:
    """Of an augmented assignment, such as `left += right`."""
    own = protocols.call_special(frame, left, f"__i{_word(op)}__", node, right)
    if own and type(right) is Tensor:  # Dynamo hands it to the tensor, and not to the method
        support.check_form(frame, "python", "in-place-with-tensor", node, "operator")
    if type(left) is Tensor and frame.state.calls.subgraph:
        frame.library.apply(frame, "change", left, node)
    return own or binary(frame, node, op, left, right)


def _word(op: ast.operator) -> str:
    return _FOLDS.get(type(op), operator.matmul).__name__.rstrip("_")
