"""Tensors that aren't ordinary: subclasses, other layouts, and arrays that torch can't hold.

Dynamo converts such a value when compiled code first uses it, so that is where each is judged.
"""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.summary import WITH_DYNAMO
from dynlint.infer.domain.values import (
    Arguments,
    Class,
    Const,
    External,
    Function,
    Partial,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    Wrapped,
    held_by,
    name_of,
    tensor_in,
    unwrapped,
)
from dynlint.infer.eval.objects import members
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.torchdb.recorded.cells import Cell

MODEL = LibraryModel()
_FUNCTION = "torch.overrides.operator"
"""Stands for the operator that a `__torch_function__` is asked to run."""
_BASES = ("torch.Tensor", "torch.nn.Parameter")
_ORDINARY_AGAIN = ("dequantize", "to_dense", "to_padded_tensor", "int_repr", "unbind", "values")


def is_subclass(cls: Class) -> bool:
    return any(base in cls.externals for base in _BASES)


def check_use(frame: Frame, tensor: Tensor, node: ast.AST, operation: str = "use") -> None:
    if frame.tracer not in WITH_DYNAMO:
        return
    kind = tensor.kind
    if tensor.traits & Trait.SPARSE and tensor.traits & (Trait.INPUT | Trait.STATE):
        kind = "sparse tensor"
    if isinstance(kind, str):
        if kind:
            support.check(frame, Cell("operations", kind, operation), node, "pass")
    elif operation == "use":
        _check_subclass(frame, tensor, kind, node)


def _check_subclass(frame: Frame, tensor: Tensor, cls: Class, node: ast.AST) -> None:
    """Whether a subclass that is passed in compiles depends on the backend, so that is a gap."""
    has_dispatch, has_flatten, hook = (
        members.member(frame, cls.mro, name)
        for name in ("__torch_dispatch__", "__tensor_flatten__", "__torch_function__")
    )
    if has_dispatch and not has_flatten:
        support.check_form(frame, "tensor subclass", "dispatch-without-flatten", node, "pass")
    if hook and isinstance(unwrapped(hook), Function):
        run_override(frame, Partial(unwrapped(hook), Arguments([cls])), node)
    is_new = (
        not tensor.traits & (Trait.INPUT | Trait.STATE) and cls in frame.state.of(_Made).classes
    )
    if tensor.traits & Trait.PARAMETER and not (has_dispatch or hook):
        support.check_form(frame, "tensor subclass", "plain-parameter", node, "pass")
    elif not is_new or has_dispatch or hook:
        frame.leave_gap(node, "pass", frame.unknown(Why.FORM, node))


@dataclass
class _Made:
    classes: set[Class] = field(default_factory=set)
    """The subclasses that compiled code has made tensors of."""


def run_override(frame: Frame, method: Value, node: ast.AST) -> None:
    """Follows a `__torch_function__` once, for any operator."""
    stack = frame.state.calls.stack
    if _FUNCTION not in stack:
        operands = frame.sequence("tuple", [Tensor(frame.origin(node))], Unknown(Why.INPUT))
        given = [External(_FUNCTION), frame.sequence("tuple", ()), operands, frame.mapping({})]
        with frame.state.calls.inside(_FUNCTION):
            frame.call(method, Arguments(given), node)


@MODEL.on(_FUNCTION, traces=True)
def _run_operator(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return Tensor(frame.origin(node), "float")


def own_attribute(frame: Frame, tensor: Tensor, name: str, node: ast.AST) -> Value | None:
    """What the tensor's subclass defines under that name."""
    found = members.member(frame, tensor.kind.mro, name) if isinstance(tensor.kind, Class) else None
    if type(found) is Wrapped and found.role in ("property", "cached"):
        return frame.call(found.inner, Arguments([tensor]), node)
    if type(found) is Function:
        return Partial(found, Arguments([tensor]))
    return (
        members.bind(frame, found, tensor.kind, node)
        if found and isinstance(tensor.kind, Class)
        else None
    )


def construct(frame: Frame, cls: Class, given: Arguments, node: ast.AST) -> Value | None:
    """Of a subclass. None leaves the call to its own `__new__`."""
    if frame.is_traced and members.member(frame, cls.mro, "__tensor_flatten__"):
        # Dynamo puts such a constructor in the graph whole, and doesn't trace its body.
        frame.leave_gap(node, "call", frame.unknown(Why.FORM, node))
        return Tensor(frame.origin(node), kind=cls)
    if members.member(frame, cls.mro, "__init__"):
        frame.leave_gap(node, "call", frame.unknown(Why.FORM, node))
    if members.member(frame, cls.mro, "__new__"):
        return None
    is_copy = len(given.positional) == 1 and not isinstance(given.first, (Const, Scalar, Seq))
    return _as_subclass(
        frame, cls, given.first, "made-from-tensor" if is_copy else "made-from-sizes", node
    )


def _as_subclass(frame: Frame, cls: Class, data: Value, form: str, node: ast.AST) -> Tensor:
    support.check_form(frame, "tensor subclass", form, node, "call")
    if frame.is_traced:
        frame.state.of(_Made).classes.add(cls)
    like = tensor_in(data) or Tensor(None)
    traits = Trait.PARAMETER if "torch.nn.Parameter" in cls.externals else 0
    return Tensor(frame.origin(node), like.dtype, like.rank, traits, like.shape, like.flow, cls)


def call_method(
    frame: Frame, tensor: Tensor, name: str, given: Arguments, node: ast.AST
) -> Value | None:
    if name == "as_subclass" and type(given.first) is Class:
        return _as_subclass(frame, given.first, tensor, name, node)
    return None


@MODEL.on("torch.Tensor._make_subclass", traces=True)
def _make_subclass(frame: Frame, given: Arguments, node: ast.AST) -> Value | None:
    cls = given.first
    return (
        _as_subclass(frame, cls, given.at(1), "_make_subclass", node)
        if type(cls) is Class
        else None
    )


@MODEL.on(
    "torch.Tensor._make_wrapper_subclass", "torch.Tensor.__new__", "torch.nn.Parameter.__new__"
)
def _make_wrapper(frame: Frame, given: Arguments, node: ast.AST) -> Value | None:
    return Tensor(frame.origin(node), kind=given.first) if type(given.first) is Class else None


@MODEL.on("torch.nested.nested_tensor", "torch.nested.as_nested_tensor")
def _nest(frame: Frame, given: Arguments, node: ast.AST) -> Value | None:
    if frame.is_traced:  # a rule hears of the call
        return None
    is_jagged = name_of(given.keywords.get("layout")) == "torch.jagged"
    return Tensor(frame.origin(node), kind=f"{'jagged' if is_jagged else 'strided'} nested tensor")


@MODEL.on("torch.quantize_per_tensor", "torch.quantize_per_channel")
def _quantize(frame: Frame, given: Arguments, node: ast.AST) -> Value | None:
    return None if frame.is_traced else Tensor(frame.origin(node), kind="quantized tensor")


def passed_through(frame: Frame, function: str, given: Arguments, made: Value) -> Value:
    """Of a call of one of torch's functions, which keeps the subclass of its first operand."""
    if frame.is_traced or not function.startswith("torch."):
        return made
    for operand in held_by(given.first):
        if type(operand) is Tensor and type(operand.kind) is Class:
            return passed_on(frame, operand, "", made)
    return made


def passed_on(frame: Frame, source: Tensor, method: str, made: Value) -> Value:
    """What uncompiled code computes from an unusual tensor is as unusual, unless it converts it."""
    if frame.is_traced or source.traits & Trait.NUMPY:
        return made
    kind = (
        "mkldnn tensor"
        if method == "to_mkldnn"
        else ""
        if method in _ORDINARY_AGAIN
        else source.kind
    )
    is_parameter = isinstance(kind, Class) and "torch.nn.Parameter" in kind.externals
    if is_parameter or not kind or (type(made) is not Tensor and method != "to_mkldnn"):
        return made
    like = made if type(made) is Tensor else source
    return Tensor(like.origin, like.dtype, like.rank, like.traits, like.shape, like.flow, kind)
