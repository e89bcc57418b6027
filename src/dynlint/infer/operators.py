"""Arithmetic."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

from dynlint.infer import attributes, calls, conditions, containers, expressions
from dynlint.infer.domain.events import Call, Format, Operation
from dynlint.infer.domain.lattice import as_scalar, join_all, pooled_traits, sequence, without_none
from dynlint.infer.domain.values import (
    MAX_ITEMS,
    STR,
    UNKNOWN,
    UNKNOWN_COMPARISON,
    UNKNOWN_INPUT,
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
    Value,
    constant,
    options_of,
    tensor_in,
)
from dynlint.infer.frame import Frame

_FOLDS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
_METHODS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.MatMult: "matmul",
}
_BITWISE = (ast.BitAnd, ast.BitOr, ast.BitXor)
_MAX_FOLDED, _MAX_EXPONENT = 1 << 64, 64
_DTYPE_ORDER = ("bool", "int", "float")


def evaluate_binary(frame: Frame, node: ast.BinOp) -> Value:
    left = expressions.evaluate(frame, node.left)
    return binary(frame, node, node.op, left, expressions.evaluate(frame, node.right))


def binary(frame: Frame, node: ast.AST, op: ast.operator, left: Value, right: Value) -> Value:
    if type(left) is Scalar and type(right) is Scalar:
        return _on_scalars(frame, node, op, left, right)
    if type(left) is Instance or type(right) is Instance:
        return _on_objects(frame, node, op, left, right)
    if tensor_in(left) or tensor_in(right):
        if isinstance(op, ast.Mod) and (text := as_scalar(left)) and text.type == "str":
            frame.emit(Format(node, right, "%"))
            return STR
        times = tensor_in(left) or tensor_in(right)
        repeats = isinstance(op, ast.Mult) and Seq in (type(left), type(right))
        if repeats and times and times.rank == 0:
            frame.emit(Call(node, "list.__mul__", Arguments([times])))
            return UNKNOWN
        dtype = "float" if isinstance(op, ast.Div) else promoted([left, right])
        if isinstance(op, _BITWISE) and "bool" in (dtype_of(left), dtype_of(right)):
            dtype = dtype or "bool"
        for operand in filter(None, (tensor_in(left), tensor_in(right))):
            if operand.traits & Trait.SPARSE:
                frame.emit(Call(node, "sparse operand", Arguments([operand])))
        result = elementwise(frame, node, [left, right], dtype)
        if Tensor not in (type(left), type(right)) and all(map(_may_be_a_number, (left, right))):
            return OneOf([result, Scalar("")])
        return result
    left, right = without_none(left), without_none(right)
    if objects := library_objects(left, right):
        frame.emit(Operation(node, (left, right)))
        return objects[0]
    if type(left) is OneOf or type(right) is OneOf:
        pairs = [(a, b) for a in options_of(left)[:3] for b in options_of(right)[:3]]
        return join_all([binary(frame, node, op, a, b) for a, b in pairs])
    if type(left) is Seq or type(right) is Seq:
        return _on_sequences(frame, node, op, left, right)
    if type(left) is Dict:
        return containers.updated(left, right)
    if type(left) is Const and type(right) is Const and (folded := _fold(op, left, right)):
        return folded
    is_product_of_masks = isinstance(op, ast.Mult) and left is right
    if (is_product_of_masks or isinstance(op, _BITWISE)) and UNKNOWN_COMPARISON in (left, right):
        return UNKNOWN_COMPARISON
    return _on_scalars(frame, node, op, left, right)


def _on_objects(frame: Frame, node: ast.AST, op: ast.operator, left: Value, right: Value) -> Value:
    for receiver, other, prefix in ((left, right, ""), (right, left, "r")):
        name = f"__{prefix}{_METHODS.get(type(op))}__"
        if type(receiver) is Instance and (
            method := attributes.special_method(frame, receiver, name)
        ):
            return calls.call(frame, method, Arguments([other]), node)
    return UNKNOWN


def _may_be_a_number(value: Value) -> bool:
    return not tensor_in(value) or any(as_scalar(option) for option in options_of(value))


def library_objects(*operands: Value) -> list[External]:
    return [
        option
        for operand in operands
        for option in options_of(operand)
        if type(option) is External and option.name.endswith("()")
    ]


def _fold(op: ast.operator, left: Const, right: Const) -> Const | None:
    a, b = left.value, right.value
    if type(op) not in _FOLDS or not all(isinstance(n, (int, float)) for n in (a, b)):
        return None
    if max(abs(a), abs(b)) > _MAX_FOLDED or (isinstance(op, ast.Pow) and abs(b) > _MAX_EXPONENT):
        return None
    try:
        result = _FOLDS[type(op)](a, b)
    except ArithmeticError:
        return None
    return Const(result) if isinstance(result, (int, float)) else None


def _on_scalars(frame: Frame, node: ast.AST, op: ast.operator, left: Value, right: Value) -> Value:
    known = [scalar for scalar in (as_scalar(left), as_scalar(right)) if scalar]
    types = [scalar.type for scalar in known]
    if "str" in types:
        return STR
    traits, origin = pooled_traits(known)
    if len(known) < 2 and (not traits or UNKNOWN_INPUT in (left, right)):
        return UNKNOWN_INPUT if UNKNOWN_INPUT in (left, right) else UNKNOWN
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
            return containers.extended(frame, left, right, node, stored=False)
        assert type(right) is Seq
        return Seq(right.kind, (), join_all([UNKNOWN, *right.items]))
    repeated, count = (left, right) if type(left) is Seq else (right, left)
    if not isinstance(op, ast.Mult) or type(repeated) is not Seq:
        return STR if as_scalar(left) else UNKNOWN
    times = constant(count)
    if type(times) is int and repeated.rest is None and 0 <= times <= MAX_ITEMS:
        return sequence(repeated.kind, list(repeated.items) * times)
    return Seq(repeated.kind, (), containers.element_of(frame, repeated, node))


def dtype_of(value: Value) -> str:
    if tensor := tensor_in(value):
        return tensor.dtype
    scalar = as_scalar(value)
    return scalar.type if scalar and scalar.type != "str" else ""


def promoted(operands: list[Value]) -> str:
    dtypes = [dtype_of(operand) for operand in operands]
    if "float" in dtypes:
        return "float"
    return max(dtypes, key=_DTYPE_ORDER.index) if dtypes and all(dtypes) else ""


def elementwise(frame: Frame, node: ast.AST, operands: list[Value], dtype: str) -> Tensor:
    rank: int | None = 0
    shared, carried = Trait.NUMPY | Trait.CONSTANT, 0
    for operand in operands:
        if tensor := tensor_in(operand):
            rank = None if rank is None or tensor.rank is None else max(rank, tensor.rank)
            shared &= tensor.traits
            carried |= tensor.traits & (Trait.RAGGED | Trait.SIZE)
        elif not as_scalar(operand):
            shared &= ~Trait.CONSTANT
            rank = rank or None
    if not shared & Trait.NUMPY:
        carried &= ~Trait.SIZE
    return Tensor(frame.origin(node), dtype, rank, shared | carried)


def evaluate_unary(frame: Frame, node: ast.UnaryOp) -> Value:
    if isinstance(node.op, ast.Not):
        return conditions.evaluate_boolean(frame, node)
    value = expressions.evaluate(frame, node.operand)
    if tensor := tensor_in(value):
        # `~` also inverts integers, but model code applies it to masks.
        dtype = tensor.dtype or ("bool" if isinstance(node.op, ast.Invert) else "")
        return elementwise(frame, node, [tensor], dtype)
    if type(value) is Const:
        if isinstance(node.op, ast.USub) and isinstance(value.value, (int, float)):
            return Const(-value.value)
        return as_scalar(value) or UNKNOWN
    if type(value) is Scalar:
        return Scalar(value.type, value.traits, value.origin)
    return UNKNOWN_COMPARISON if isinstance(node.op, ast.Invert) else value
