"""Gives a result its shape. Each function returns `result` itself where it knows no more."""

from __future__ import annotations

import ast

from dynlint.infer.domain.values import Arguments, Instance, Tensor, Value
from dynlint.infer.eval.state.frame import Frame, Operator


def of_call(frame: Frame, name: str, given: Arguments, result: Value, node: ast.AST) -> Value:
    """A method is named like "Tensor.view", and its receiver is the first argument."""
    return result


def of_layer(
    frame: Frame, layer: Instance, given: Arguments, result: Value, node: ast.AST
) -> Value:
    return result


def of_attribute(frame: Frame, owner: Value, name: str, result: Value) -> Value:
    """Such as a tensor's `T`, or a layer's `weight`."""
    return result


def of_operator(
    frame: Frame, op: Operator, left: Value, right: Value | None, result: Value, node: ast.AST
) -> Value:
    return result


def of_index(frame: Frame, base: Tensor, index: Value, result: Value, node: ast.AST) -> Value:
    return result
