"""Calls that trace in their usual form, made in one that Dynamo was seen to refuse at times.

Source can't tell which times, so each is a gap, and never a finding.
"""

from __future__ import annotations

import ast

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.summary import WITH_DYNAMO
from dynlint.infer.domain.values import (
    Arguments,
    Const,
    Dict,
    External,
    Instance,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Value,
    held_by,
    name_of,
    reason_of,
    scalar_with,
    tensor_in,
    unknown_in,
)
from dynlint.infer.eval.objects import containers
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame
from dynlint.torchdb.tables import names

_MAX_NESTING = 3


def check_call(frame: Frame, name: str, given: Arguments, node: ast.AST) -> None:
    first = given.first
    match name, node:
        case _ if name.endswith(".kl_divergence"):  # it traces only once an eager call has run
            is_odd = True
        case "builtins.iter", _:
            is_odd = len(given.positional) > 1
        case "copy.copy", _:
            is_odd = bool(tensor_in(first) or unknown_in(first, "input"))
        case "numpy.array" | "numpy.asarray", _:
            is_odd = type(first) is Seq and any(map(_is_no_number, held_by(first)))
        case "torch.where", _:  # eager mode only warns of a condition of bytes
            is_odd = type(first) is Tensor and first.dtype == "int" and len(given.positional) > 1
        case _ if name in names("reads-its-arguments"):
            held = [each for value in given.positional for each in held_by(value)]
            is_odd = any(tensor_in(each) or scalar_with(each, Trait.READ) for each in held)
        case _ if name.startswith("math."):
            has_object = Instance in map(type, given.positional)
            is_odd = has_object or bool(scalar_with(first, Trait.RANDOM))
        case "builtins.max" | "builtins.min", _ if given.keywords:  # only constants are folded
            is_odd = any(map(_is_no_constant, given.positional))
        case _ if name.startswith("torch.") and name.endswith("Tensor"):
            is_odd = type(first) is Seq and first.kind == "shape"
        case "builtins.issubclass", _:
            if any(name_of(each).startswith("typing.") for each in held_by(given.at(1))):
                support.check_form(frame, "python", "issubclass-of-alias", node, "call")
            is_odd = False
        case _:
            is_odd = False
    if is_odd and frame.tracer in WITH_DYNAMO:
        _leave_gap(frame, node)


def check_method(frame: Frame, receiver: Value, name: str, given: Arguments, node: ast.AST) -> None:
    if type(receiver) is Instance and name == "__call__":
        _check_module(frame, receiver, node)
    elif type(receiver) is Tensor and name == "tolist":  # only one of integers is captured
        if not receiver.dtype and not receiver.traits & Trait.NUMPY:
            _leave_gap(frame, node)
    elif type(receiver) is Seq and name in ("remove", "count") and tensor_in(given.first):
        _leave_gap(frame, node)
    elif (type(receiver), name) in ((Const, "format"), (Dict, "get")):
        used = given.positional[:1] if name == "get" else given.positional
        if any(scalar_with(each, Trait.READ) for each in used):
            frame.leave_gap(node, "call", frame.unknown(Why.CAPTURED, node))


def check_index(frame: Frame, base: Value, index: Value, node: ast.AST) -> None:
    is_grid = type(base) is External and base.name in names("numpy-indexed")
    parts = index.items if type(index) is Seq and index.kind == "tuple" else (index,)
    if is_grid or (type(base) is Tensor and any(map(_is_odd_index, parts))):
        frame.leave_gap(node, "get-item", frame.unknown(Why.FORM, node))


def _is_odd_index(part: Value) -> bool:
    """A list of single numbers in tensors, or a mask of bytes."""
    if type(part) is Seq:
        return any(type(each) is Tensor and each.rank == 0 for each in held_by(part))
    match type(part) is Tensor and part.origin and part.origin[1]:
        case ast.Call(ast.Attribute(attr="byte" | "ByteTensor")):
            return True
    return False


def _check_module(frame: Frame, module: Instance, node: ast.AST) -> None:
    if module.cls and "torch.jit.ScriptModule" in module.cls.externals:  # it scripts its layers
        _leave_gap(frame, node)


def _is_no_constant(value: Value, depth: int = 0) -> bool:
    if type(value) is Seq and value.kind == "iterator":
        return True
    if isinstance(value, (Seq, Dict)) and depth < _MAX_NESTING:
        return any(_is_no_constant(each, depth + 1) for each in containers.values_in(value))
    return not isinstance(value, (Const, Scalar)) and reason_of(value) != Why.PLAIN


def _is_no_number(value: Value) -> bool:
    return type(value) is Const and (value.value is None or type(value.value) is str)


def _leave_gap(frame: Frame, node: ast.AST) -> None:
    frame.leave_gap(node, "call", frame.unknown(Why.FORM, node))
