"""Calls that trace in their usual form, made in one that Dynamo was seen to refuse at times.

Source can't tell which times, so each is a gap, and never a finding.
"""

from __future__ import annotations

import ast

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.summary import WITH_DYNAMO
from dynlint.infer.domain.values import (
    NONE,
    Arguments,
    Const,
    Dict,
    External,
    Instance,
    Seq,
    Tensor,
    Trait,
    Value,
    held_by,
    scalar_with,
    tensor_in,
    unknown_in,
)
from dynlint.infer.eval.state.frame import Frame
from dynlint.torchdb.tables import names

_MASKS = ("mask", "src_mask", "tgt_mask")


def check_call(frame: Frame, name: str, given: Arguments, node: ast.AST) -> None:
    first = given.first
    match name, node:
        case "builtins.next", ast.Call(args=[ast.Attribute(), *_]):  # it outlives the call
            is_odd = type(first) is Seq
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
            is_odd = bool(scalar_with(first, Trait.RANDOM))
        case _:
            is_odd = name.startswith("torch.") and given.keywords.get("generator", NONE) is not NONE
    if is_odd and frame.tracer in WITH_DYNAMO:
        _leave_gap(frame, node)


def check_method(frame: Frame, receiver: Value, name: str, given: Arguments, node: ast.AST) -> None:
    if type(receiver) is Instance and name == "__call__":
        _check_module(frame, receiver, given, node)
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


def _check_module(frame: Frame, module: Instance, given: Arguments, node: ast.AST) -> None:
    if module.cls and "torch.jit.ScriptModule" in module.cls.externals:  # it scripts its layers
        _leave_gap(frame, node)
    elif module.external.startswith("torch.nn.Transformer") and not module.cls:
        is_stack = not module.external.endswith("Layer")
        if is_stack and not any(key.endswith("is_causal") for key in given.keywords):
            for mask in filter(None, map(given.keywords.get, _MASKS)):
                frame.leave_gap(node, "call", mask)
    elif module.external and not module.cls:
        for setting in map(module.attributes.get, names("layer-numbers")):
            if type(setting) is Tensor and not setting.traits & Trait.NUMPY:
                _leave_gap(frame, node)


def _is_no_number(value: Value) -> bool:
    return type(value) is Const and (value.value is None or type(value.value) is str)


def _leave_gap(frame: Frame, node: ast.AST) -> None:
    frame.leave_gap(node, "call", frame.unknown(Why.FORM, node))
