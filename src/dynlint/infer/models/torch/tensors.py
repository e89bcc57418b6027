"""The attributes and methods of tensors."""

from __future__ import annotations

import ast

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.lattice import as_scalar, join_all, known_bool
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    INT,
    NONE,
    STR,
    UNMODELLED,
    Arguments,
    Const,
    External,
    Function,
    Method,
    Scalar,
    Seq,
    Switch,
    Tensor,
    Trait,
    Value,
    tensor_in,
    unknown_in,
)
from dynlint.infer.eval.expressions import subscripts
from dynlint.infer.eval.state import pinning, support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import check_traceable, note
from dynlint.infer.models.torch import captured, results
from dynlint.infer.models.torch.compiled import settings
from dynlint.infer.models.torch.gradients import tracking
from dynlint.infer.models.torch.restrictions import arguments as operator_arguments
from dynlint.infer.models.torch.shapes import boundary, following
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.tables import names, return_kinds

DEVICE = External("torch.device()")
_PLACES = ("is_cuda", "is_cpu", "is_mps", "is_xpu", "is_meta")
_OUTLIVES_CALL = Trait.STATE | Trait.INPUT | Trait.GUESSED


def attribute(frame: Frame, tensor: Tensor, name: str, node: ast.AST) -> Value | None:
    if name == "shape":
        return results.shape_of(frame, tensor, node)
    if tensor.traits & Trait.NUMPY:
        note(frame, f"ndarray.attributes.{name}", Arguments(), node, tensor)
    if name == "dtype" and tensor.flow and tensor.flow.dtype and tensor.traits & Trait.INPUT:
        return External(f"torch.{tensor.flow.dtype}")
    if name == "dtype":
        return External(f"torch.{tensor.dtype or 'dtype()'}", frame.origin(node))
    if (
        name == "requires_grad"
        and tensor.flow
        and tensor.flow.needs_grad is not None
        and tensor.traits & Trait.INPUT
    ):
        return known_bool(tensor.flow.needs_grad)
    if name == "device":
        return DEVICE
    if name == "grad_fn" and not tensor.traits & _OUTLIVES_CALL:
        note(frame, "Tensor.grad_fn", Arguments(), node, tensor)
    if name == "data" and not tensor.traits & Trait.NUMPY:
        note(frame, "Tensor.data", Arguments(), node, tensor)
    if name == "_version":  # a number that Dynamo doesn't know while it traces
        support.leave_unrecorded(frame, node, "get-attribute")
    if name == "grad":
        return join_all([tracking.gradient(frame, node), NONE])
    if name == "size" and tensor.traits & Trait.NUMPY:
        return results.unbacked_size(tensor) if tensor.traits & Trait.UNBACKED else INT
    if name == "ndim" and tensor.rank is not None:
        return Const(tensor.rank)
    if name in names("rare-layouts") and not tensor.traits & Trait.SPARSE:
        return (
            Scalar("bool", switch=Switch(name, False))
            if frame.is_for_any_user
            else known_bool(False)
        )
    if name == "layout" and not frame.is_for_any_user:
        return UNMODELLED if tensor.traits & Trait.SPARSE else External("torch.strided")
    if name in _PLACES:
        return settings.is_on(frame, name.removeprefix("is_"))
    if kind := return_kinds().get(f"Tensor.attributes.{name}"):
        made = results.result_of(frame, kind, name, tensor, Arguments(), node)
        return following.of_attribute(frame, tensor, name, made)
    is_method = f"Tensor.{name}" in return_kinds() or name.startswith("__")
    if not is_method and tensor.traits & Trait.PARAMETER and boundary.is_added(frame, node):
        note(frame, "parameter attribute", Arguments(), node, tensor)
    is_certain = not tensor.traits & (Trait.GUESSED | Trait.NUMPY)
    return (
        Method(tensor, name)
        if is_method or not is_certain or not frame.state.calls.catchers
        else None
    )


def call_method(
    frame: Frame, tensor: Tensor, name: str, arguments: Arguments, node: ast.AST
) -> Value:
    if (
        tensor.traits & Trait.GUESSED
        and name in names("also-layers")
        and tensor_in(arguments.first)
    ):
        cause = frame.unknown(Why.RESULT, node)  # it was a module, with a layer of that name
        frame.leave_gap(node, "call", cause)
        return cause
    note(frame, f"Tensor.{name}", arguments, node, tensor)
    if arguments.keywords:
        operator_arguments.check_keywords(frame, name, arguments.keywords, node)
    if "generator" in arguments.keywords:
        note(frame, "generator argument", arguments, node)
    if frame.is_traced:
        captured.check(frame, f"Tensor.{name}", arguments.after(tensor), node)
    if name == "type" and not (arguments.positional or arguments.keywords):
        return STR
    if name in ("item", "tolist"):
        return _read_out(frame, tensor, name, node)
    if name == "numpy":
        return Tensor(frame.origin(node), tensor.dtype, tensor.rank, Trait.NUMPY)
    if name == "size":
        shape, place = results.shape_of(frame, tensor, node), arguments.get(0, "dim")
        if place is None:
            return shape
        return subscripts.read(frame, node, shape, place)
    if name == "register_hook":
        return _register_hook(frame, tensor, arguments.first, node)
    check_traceable(frame, f"Tensor.{name}", node)
    note_move(frame, name, arguments)
    if known := _measured(frame, tensor, name, node):
        return known
    kind = return_kinds().get(f"Tensor.{name}")
    return results.result_of(frame, kind, name, tensor, arguments, node) if kind else UNMODELLED


def _measured(frame: Frame, tensor: Tensor, method: str, node: ast.AST) -> Value | None:
    shape = None if tensor.traits & Trait.UNBACKED else tensor.shape
    if method in ("dim", "ndimension") and tensor.rank is not None:
        return Const(tensor.rank)
    if method in ("numel", "nelement") and shape:
        dims = shape.dims if shape.rest is None else (*shape.dims, shape.rest)
        return measures.size_for(sizes.product(dims), frame.origin(node))
    if method in ("is_floating_point", "is_complex") and tensor.dtype in ("bool", "int"):
        return known_bool(False)
    is_real = tensor.traits & Trait.PARAMETER or _is_made_real(tensor)
    if method in ("is_floating_point", "is_complex") and is_real:
        return known_bool(method != "is_complex")
    return None


def _is_made_real(tensor: Tensor) -> bool:
    """Whether the call that made a tensor shows that it isn't complex, as a "float" may be."""
    match tensor.dtype == "float" and tensor.origin and tensor.origin[1]:
        case ast.Call(ast.Attribute(attr="rand" | "randn" | "ones" | "zeros" | "float"), _, []):
            return True
    return False


def note_move(frame: Frame, method: str, arguments: Arguments) -> None:
    if frame.is_traced or method not in ("to", "cuda"):
        return
    where = arguments.get(0, "device") or NONE
    settings.note_device(frame, [where])
    is_named = type(where) is Scalar and bool(as_scalar(where))
    if (
        method == "cuda"
        or is_named
        or (unknown_in(where) and frame.module.path == frame.state.home)
    ):
        settings.leave_cpu(frame)


def _register_hook(frame: Frame, tensor: Tensor, hook: Value, node: ast.AST) -> Value:
    if tensor.traits & _OUTLIVES_CALL:
        return External("Parameter.register_hook()", frame.origin(node))
    if frame.tracer == "dynamo":  # it traces an intermediate tensor's hook into the backward graph
        gradient = Arguments([Tensor(frame.origin(node), "float")])
        frame.strategy.call_subgraph(frame, hook, gradient, node, "tensor-hook-effect")
        body = walk(hook.node) if type(hook) is Function else ()
        if any(type(n) is ast.Attribute and n.attr in ("is_contiguous", "stride") for n in body):
            support.leave_unrecorded(frame, node)  # a gradient's strides aren't known yet
    return External("Tensor.register_hook()", frame.origin(node))


def _read_out(frame: Frame, tensor: Tensor, method: str, node: ast.AST) -> Value:
    number = results.read_number(frame, tensor, tensor.dtype, node)
    if method == "item" or tensor.rank == 0:
        return number
    if tensor.shape and not tensor.traits & (Trait.UNBACKED | Trait.NUMPY):
        pinning.pin(frame, node, "listed", measures.sequence_for(tensor.shape, frame.origin(node)))
    if tensor.rank is None:  # numbers or lists of them
        number = Scalar("", number.traits, number.origin)
    return Seq("list", (), number if tensor.rank in (1, None) else Seq("list", (), number))
