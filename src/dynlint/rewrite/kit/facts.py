"""All that rewrites know of the interpreter. No other module of `rewrite` imports `infer`.

It passes on the classes of events and values, and answers questions about the call that an event
belongs to.
"""

from __future__ import annotations

import ast
from collections import deque
from collections.abc import Hashable
from typing import Any, Literal, NamedTuple, cast, get_args

from dynlint.infer.domain.events import Branch, Call, Event, Index
from dynlint.infer.domain.values import (
    NONE,
    UNMODELLED,
    Class,
    Const,
    Dict,
    External,
    Function,
    Instance,
    Partial,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    has_role,
    held_by,
    options_of,
    scalar_with,
    tensor_in,
)
from dynlint.infer.models.torch.usage import tensor_uses
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import FunctionNode

__all__ = [
    "NONE",
    "UNMODELLED",
    "Branch",
    "Call",
    "Const",
    "Dict",
    "Event",
    "External",
    "Index",
    "Instance",
    "Scalar",
    "Seq",
    "Tensor",
    "Trait",
    "Unknown",
    "Value",
    "constant",
    "has_role",
    "held_by",
    "options_of",
    "scalar_with",
    "tensor_in",
    "tensor_uses",
]

Memo = dict[Hashable, Any]
NumberType = Literal["bool", "int", "float", ""]
"""The type of a Python number, or the class of a tensor's dtype; "" if it isn't known."""

# Findings come function by function, so a few calls' answers are enough to keep.
_recent: deque[tuple[object, Memo]] = deque(maxlen=8)


class Callee(NamedTuple):
    module: Module
    node: FunctionNode
    bound: tuple[Value, ...]
    """Arguments that are already given, such as `self`."""


def module_of(event: Event) -> Module:
    return event.frame.module


def function_of(event: Event) -> FunctionNode | None:
    return event.frame.function.node if event.frame.function else None


def defining_class(event: Event) -> Class | None:
    """The class that defines the event's method."""
    return event.frame.function.owner if event.frame.function else None


def is_exported(event: Event) -> bool:
    """Whether export runs the event's code itself, without Dynamo."""
    return event.frame.tracer in ("export", "onnx")


def number_type(value: Value) -> NumberType:
    kind = type(value.value).__name__ if isinstance(value, Const) else ""
    return _as_number_type(value.type if isinstance(value, Scalar) else kind)


def dtype_of(value: Value) -> NumberType:
    return _as_number_type(value.dtype) if isinstance(value, Tensor) else ""


def _as_number_type(kind: str | None) -> NumberType:
    return cast(NumberType, kind) if kind in get_args(NumberType) else ""


def events_beside(event: Event) -> list[Event]:
    """Every event of the same call."""
    return list(event.frame.events.values())


def memo_of(event: Event) -> Memo:
    """A place for answers that hold for one call of a function."""
    for frame, memo in _recent:
        if frame is event.frame:
            return memo
    _recent.appendleft((event.frame, {}))
    return _recent[0][1]


def origin_of(value: Value) -> tuple[Module, ast.AST] | None:
    return value.origin[:2] if value.origin else None


def forgetting(tensor: Tensor, dtype: bool, rank: bool) -> Tensor:
    """The tensor, with its dtype or its rank unknown."""
    if not (dtype or rank):
        return tensor
    return Tensor(
        tensor.origin, "" if dtype else tensor.dtype, None if rank else tensor.rank, tensor.traits
    )


def lineage(cls: Class) -> list[tuple[Module, ast.ClassDef]]:
    """The class, then its ancestors in the project."""
    return [(each.module, each.node) for each in cls.mro]


def has_unseen_ancestor(cls: Class) -> bool:
    return cls.opaque_base


def class_of(value: Value) -> Class | None:
    return value.cls if isinstance(value, Instance) else None


def layer_name(value: Value) -> str:
    """The torch class of a layer that has no hooks and is of no subclass; else ""."""
    is_plain = isinstance(value, Instance) and not (value.cls or value.hooks)
    return value.external if is_plain and isinstance(value, Instance) else ""


def member(value: Value, name: str) -> Callee | None:
    """The method or property that a project's object has under a name."""
    cls = class_of(value)
    for module, node in lineage(cls) if cls else ():
        if bindings := module.class_bindings(node).of(name):
            match bindings:
                case [(ast.FunctionDef() as method, False)]:
                    return Callee(module, method, (value,))
            break
    return None


def callee_of(value: Value) -> Callee | None:
    """The project's function that calling a value runs."""
    if isinstance(value, Instance):
        is_plain = value.is_module and not value.hooks and not member(value, "__call__")
        return member(value, "forward") if is_plain else None
    bound: tuple[Value, ...] = ()
    if isinstance(value, Partial) and not value.arguments.keywords:
        bound, value = tuple(value.arguments.positional), value.function
    return Callee(value.module, value.node, bound) if isinstance(value, Function) else None
