"""Subscripts of tensors, and going through their rows."""

from __future__ import annotations

import ast

from dynlint.infer.domain import measures
from dynlint.infer.domain.lattice import as_scalar
from dynlint.infer.domain.values import (
    NONE,
    Seq,
    Slice,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    tensor_in,
)
from dynlint.infer.eval.state import pinning
from dynlint.infer.eval.state.frame import Frame

_MAX_ROWS = 64
_ROW_TRAITS = Trait.NUMPY | Trait.GUESSED


def rows(frame: Frame, tensor: Tensor, node: ast.AST) -> Seq:
    rank = tensor.rank - 1 if tensor.rank else None
    shape = None if tensor.traits & Trait.UNBACKED else tensor.shape
    inner = shape and shape.mapped(lambda dims: dims[1:])
    row = Tensor(tensor.origin, tensor.dtype, rank, tensor.traits & _ROW_TRAITS, inner)
    count = shape.at(0) if shape else None
    if isinstance(count, int) and count <= _MAX_ROWS:
        return frame.sequence("list", [row] * count)
    names = node.elts if isinstance(node, (ast.Tuple, ast.List)) else None
    if count is not None and (names is None or ast.Starred in map(type, names)):
        pinning.pin(frame, node, "rows", measures.number_for(count, frame.origin(node)))
    elif names is None and not tensor.traits & (Trait.STATE | Trait.UNBACKED | Trait.NUMPY):
        pinning.may_pin(frame, node)
    return Seq("list", (), row)


def item_of_unknown(frame: Frame, node: ast.AST, base: Unknown, index: Value) -> Value:
    if _is_tensor_index(node, index):
        why = "it is indexed as only tensors are"
        return item(frame, node, Tensor(None, traits=Trait.GUESSED), index, why)
    return base if base.role == "input" else base.as_role()


def _is_tensor_index(node: ast.AST, index: Value) -> bool:
    if isinstance(node, ast.Subscript) and type(node.slice) is ast.Tuple and type(index) is Seq:
        return any(type(i) is Slice or constant(i, 0) in (None, ...) for i in index.items)
    tensor = tensor_in(index)
    return tensor is not None and (tensor.dtype == "bool" or bool(tensor.rank))


def item(frame: Frame, node: ast.AST, base: Tensor, index: Value, why: str = "") -> Tensor:
    parts = index.items if type(index) is Seq and index.kind == "tuple" else (index,)
    traits = base.traits & (Trait.NUMPY | Trait.GUESSED)
    rank = base.rank
    for place, part in enumerate(parts):
        tensor = tensor_in(part)
        if type(part) is Slice:
            traits |= base.traits & Trait.UNBACKED if place == 0 else 0
        elif part is NONE:
            rank = None if rank is None else rank + 1
        elif tensor and tensor.rank != 0:
            rank = tensor.rank if rank == 1 and tensor.dtype == "int" else None
            if place == 0 and (tensor.dtype == "bool" or tensor.traits & Trait.UNBACKED):
                traits |= Trait.UNBACKED
        elif tensor or as_scalar(part):
            rank = rank - 1 if rank else None
        elif constant(part) is not ...:
            rank = None
    return Tensor(frame.origin(node, why), base.dtype, rank, traits)
