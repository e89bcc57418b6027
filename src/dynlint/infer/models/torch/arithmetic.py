"""Operators on tensors and arrays."""

from __future__ import annotations

import ast

from dynlint.infer.domain.events import Call, Format
from dynlint.infer.domain.lattice import as_scalar
from dynlint.infer.domain.values import (
    STR,
    UNMODELLED,
    Arguments,
    OneOf,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Value,
    options_of,
    tensor_in,
)
from dynlint.infer.eval.expressions.operators import BITWISE
from dynlint.infer.eval.state.frame import Frame, Operator

_DTYPE_ORDER = ("bool", "int", "float")


def operate(frame: Frame, node: ast.AST, op: Operator, left: Value, right: Value | None) -> Value:
    """One of the operands is a tensor on some path."""
    if right is None:
        tensor = tensor_in(left)
        assert tensor
        # `~` also inverts integers, but model code applies it to masks.
        dtype = tensor.dtype or ("bool" if isinstance(op, ast.Invert) else "")
        return elementwise(frame, node, [tensor], dtype)
    if isinstance(op, ast.cmpop):
        return elementwise(frame, node, [left, right], "bool")
    if isinstance(op, ast.Mod) and (text := as_scalar(left)) and text.type == "str":
        frame.emit(Format(node, right, "%"))
        return STR
    times = tensor_in(left) or tensor_in(right)
    if isinstance(op, ast.Mult) and Seq in (type(left), type(right)) and times and times.rank == 0:
        frame.emit(Call(node, "list.__mul__", Arguments([times])))
        return UNMODELLED
    dtype = "float" if isinstance(op, ast.Div) else promoted([left, right])
    if isinstance(op, BITWISE) and "bool" in (dtype_of(left), dtype_of(right)):
        dtype = dtype or "bool"
    for operand in filter(None, (tensor_in(left), tensor_in(right))):
        if operand.traits & Trait.SPARSE:
            frame.emit(Call(node, "sparse operand", Arguments([operand])))
    result = elementwise(frame, node, [left, right], dtype)
    if Tensor not in (type(left), type(right)) and all(map(_may_be_a_number, (left, right))):
        return OneOf([result, Scalar("")])
    return result


def _may_be_a_number(value: Value) -> bool:
    return not tensor_in(value) or any(as_scalar(option) for option in options_of(value))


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
            carried |= tensor.traits & (Trait.UNBACKED | Trait.SIZE)
        elif not as_scalar(operand):
            shared &= ~Trait.CONSTANT
            rank = rank or None
    if not shared & Trait.NUMPY:
        carried &= ~Trait.SIZE
    return Tensor(frame.origin(node), dtype, rank, shared | carried)
