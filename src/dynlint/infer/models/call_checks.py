"""Tells the rules and the tables of each library call and method that compiled code makes."""

from __future__ import annotations

import ast

from dynlint.infer.domain.values import (
    TRUE,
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
    is_a_module,
)
from dynlint.infer.eval.objects import generators
from dynlint.infer.eval.state import raising
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models import numpy, operations
from dynlint.infer.models.handlers import note
from dynlint.infer.models.torch import (
    captured,
    precision,
)
from dynlint.infer.models.torch.compiled import backward, wrappers
from dynlint.infer.models.torch.gradients import tracking
from dynlint.infer.models.torch.restrictions import (
    arguments,
    forms,
    subgraphs,
    surroundings,
    unusual,
)
from dynlint.infer.models.torch.shapes import uses
from dynlint.torchdb.tables import names


def note_call(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> None:
    name = callee.name
    receiver = External(name.rpartition(".")[0], callee.origin) if "()." in name else None
    note(frame, name, given, node, receiver)
    if name.startswith("torch."):
        for value in given.positional:
            if type(value) is Tensor and value.traits & Trait.SPARSE and receiver is None:
                note(frame, "sparse operand", Arguments([value]), node)
        captured.check(frame, name, given, node)
        if "generator" in given.keywords:
            note(frame, "generator argument", given, node)
        if "out" in given.keywords:
            note(frame, "out argument", given, node)
        if name.startswith("torch.ops."):
            wrappers.note_operator(frame, name, node)
        if given.keywords:
            arguments.check_keywords(frame, name, given.keywords, node)
    elif name.startswith("numpy."):
        numpy.check_call(frame, name, given, node)


def check_method(frame: Frame, receiver: Value, name: str, given: Arguments, node: ast.AST) -> None:
    if frame.is_traced:
        forms.check_method(frame, receiver, name, given, node)
        if type(receiver) is Scalar and receiver.type != "str":
            uses.by_python(frame, f"int.{name}", given.after(receiver), node)
        if type(receiver) is Tensor:
            _check_tensor_method(frame, receiver, name, given, node)
        elif isinstance(receiver, (Const, Scalar, Seq, Dict)):
            note_arguments(frame, "", given, node)
            operations.check_method(frame, receiver, name, node)
    if type(receiver) is Tensor or is_a_module(receiver):
        precision.note(frame, name, given)
        if name == "backward" and type(receiver) is Tensor:
            backward.backward(frame, given.after(receiver), node)
        elif name == "requires_grad_" and type(receiver) is Instance:
            tracking.set_requires_grad(frame, receiver, given.get(0, "requires_grad") or TRUE)
        if frame.is_traced:
            raising.note_library_call(frame, given.after(receiver))


def _check_tensor_method(
    frame: Frame, tensor: Tensor, name: str, given: Arguments, node: ast.AST
) -> None:
    note_arguments(frame, "", given, node)
    if not tensor.traits & Trait.NUMPY:
        arguments.check_call(frame, f"Tensor.{name}", given, node)
        surroundings.note_operator(frame, node)
    if name == "numpy":
        surroundings.check_numpy(frame, node)
    if name.endswith("_") and not name.endswith("__") and frame.state.calls.subgraph:
        subgraphs.note_change(frame, tensor)


def note_arguments(frame: Frame, name: str, given: Arguments, node: ast.AST) -> None:
    """A library call uses the tensors that it is given, and reads its iterators to the end."""
    for value in (*given.positional, *given.keywords.values()):
        for each in value.items if type(value) is Seq else (value,):
            if type(each) is Tensor and (each.kind or each.traits & Trait.SPARSE):
                unusual.check_use(frame, each, node)
        if type(value) is Seq and value.maker and name not in names("leave-iterators-unread"):
            generators.take(frame, value, node)
