"""Indexing."""

from __future__ import annotations

import ast
from typing import Literal

from dynlint.infer import (
    assignments,
    attributes,
    calls,
    classes,
    containers,
    expressions,
    layers,
    library,
    operators,
)
from dynlint.infer.domain.events import Index, Store
from dynlint.infer.domain.lattice import as_scalar, join, join_all, without_none
from dynlint.infer.domain.values import (
    FALSE,
    NONE,
    STR,
    TRUE,
    UNKNOWN,
    UNKNOWN_COMPARISON,
    UNKNOWN_INPUT,
    Arguments,
    Class,
    Const,
    Dict,
    External,
    Instance,
    OneOf,
    Seq,
    Slice,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    options_of,
    scalar_with,
    tensor_in,
)
from dynlint.infer.frame import Frame

Access = Literal["read", "write", "update"]


def evaluate_subscript(frame: Frame, node: ast.Subscript) -> Value:
    base = expressions.evaluate(frame, node.value)
    index = expressions.evaluate(frame, node.slice)
    _note(frame, node, base, index, "read", None)
    return _read(frame, node, base, index)


def assign_item(frame: Frame, node: ast.Subscript, value: Value) -> None:
    base = expressions.evaluate(frame, node.value)
    index = expressions.evaluate(frame, node.slice)
    _note(frame, node, base, index, "write", value)
    _write(frame, node, base, index, value)


def update_item(frame: Frame, statement: ast.AugAssign, node: ast.Subscript) -> None:
    base = expressions.evaluate(frame, node.value)
    index = expressions.evaluate(frame, node.slice)
    operand = expressions.evaluate(frame, statement.value)
    _note(frame, node, base, index, "update", operand)
    old = _read(frame, node, base, index)
    if (
        type(base) is Dict
        and base.stored
        and type(index) is Const
        and type(node.value) is ast.Attribute
    ):
        frame.emit(Store(node, frame.value_of(node.value.value), str(index.value), operand, old))
    _write(frame, node, base, index, operators.binary(frame, statement, statement.op, old, operand))


def _note(
    frame: Frame,
    node: ast.Subscript,
    base: Value,
    index: Value,
    access: Access,
    assigned: Value | None,
) -> None:
    if not frame.recording or type(index) is Const:
        return
    base = without_none(base)
    if isinstance(base, (Dict, External)):
        containers.note_key(frame, node, base, index, "read" if access == "read" else "write")
        if not scalar_with(index, Trait.READ):
            return
    for part in node.slice.elts if type(node.slice) is ast.Tuple else [node.slice]:
        bounds = [part.lower, part.upper, part.step] if type(part) is ast.Slice else [part]
        for bound in filter(None, bounds):
            value = frame.value_of(bound)
            if type(value) is Slice:  # made by `slice(...)`
                value = next((each for each in value.bounds if tensor_in(each)), value)
            if type(value) is Seq and value.items and set(value.items) <= {TRUE, FALSE}:
                value = Tensor(frame.origin(bound), "bool", 1) if value.kind == "list" else value
            may_be_mask = value is UNKNOWN_COMPARISON or UNKNOWN_INPUT in options_of(value)
            if may_be_mask or tensor_in(value) or scalar_with(value, Trait.READ):
                is_bound = bound is not part or type(frame.value_of(bound)) is Slice
                frame.emit(Index(node, base, bound, value, is_bound, access, assigned), bound)


def _read(frame: Frame, node: ast.Subscript, base: Value, index: Value) -> Value:
    if type(base) is Tensor:
        return _from_tensor(frame, node, base, index)
    if type(base) is Seq:
        return _from_sequence(base, index)
    if type(base) is OneOf:
        return join_all([_read(frame, node, o, index) for o in base.options if o is not NONE])
    if type(base) is Dict:
        return containers.entry(base, index)
    if type(base) is Instance:
        return _from_instance(frame, node, base, index)
    if type(base) is Unknown and _is_tensor_index(node, index):
        why = "it is indexed as only tensors are"
        return _from_tensor(frame, node, Tensor(None, traits=Trait.GUESSED), index, why)
    if (scalar := as_scalar(base)) and scalar.type == "str":
        return STR
    if type(base) is Class:
        return base  # Generic[T]
    return UNKNOWN_INPUT if base is UNKNOWN_INPUT else UNKNOWN


def _is_tensor_index(node: ast.Subscript, index: Value) -> bool:
    if type(node.slice) is ast.Tuple and type(index) is Seq:
        return any(type(i) is Slice or constant(i, 0) in (None, ...) for i in index.items)
    tensor = tensor_in(index)
    return tensor is not None and (tensor.dtype == "bool" or bool(tensor.rank))


def _from_tensor(
    frame: Frame, node: ast.Subscript, base: Tensor, index: Value, why: str = ""
) -> Tensor:
    parts = index.items if type(index) is Seq and index.kind == "tuple" else (index,)
    traits = base.traits & (Trait.NUMPY | Trait.GUESSED)
    rank = base.rank
    for place, part in enumerate(parts):
        tensor = tensor_in(part)
        if type(part) is Slice:
            traits |= base.traits & Trait.RAGGED if place == 0 else 0
        elif part is NONE:
            rank = None if rank is None else rank + 1
        elif tensor and tensor.rank != 0:
            rank = tensor.rank if rank == 1 and tensor.dtype == "int" else None
            if place == 0 and (tensor.dtype == "bool" or tensor.traits & Trait.RAGGED):
                traits |= Trait.RAGGED
        elif tensor or as_scalar(part):
            rank = rank - 1 if rank else None
        elif constant(part) is not ...:
            rank = None
    return Tensor(frame.origin(node, why), base.dtype, rank, traits)


def _from_sequence(base: Seq, index: Value) -> Value:
    if type(index) is Slice:
        bounds = [constant(bound, "") for bound in index.bounds]
        if all(b is None or type(b) is int for b in bounds) and bounds[2] != 0:
            start, stop, step = bounds
            if base.rest is None:
                return Seq(base.kind, base.items[start:stop:step])
            if step is None and (start or 0) >= 0:
                if stop is None:
                    return Seq(base.kind, base.items[start:], base.rest)
                if 0 <= stop <= len(base.items):
                    return Seq(base.kind, base.items[start:stop])
        return Seq(base.kind, (), containers.any_item(base))
    place = constant(index)
    return containers.item_at(base, place) if type(place) is int else containers.any_item(base)


def _from_instance(frame: Frame, node: ast.Subscript, base: Instance, index: Value) -> Value:
    # Output dataclasses that double as dicts or tuples are indexed by field.
    name = constant(index)
    if type(name) is str and classes.is_record(base) and name in base.attributes:
        return base.attributes[name]
    if fields := classes.as_tuple(base):
        return _from_sequence(fields, index)
    if method := attributes.special_method(frame, base, "__getitem__"):
        return calls.call(frame, method, Arguments([index]), node)
    return layers.child_at(frame, base, index)


def _write(frame: Frame, node: ast.Subscript, base: Value, index: Value, value: Value) -> None:
    for option in options_of(base):
        if type(option) is Dict:
            if option.stored and constant(index, index) not in option.entries:
                library.note(frame, "dict.__setitem__", Arguments([value]), node, option)
            assignments.write_back(frame, node.value, containers.with_entry(option, index, value))
        elif type(option) is Seq:
            assignments.write_back(frame, node.value, _with_item(option, index, value))
        elif type(option) is Instance:
            if method := attributes.special_method(frame, option, "__setitem__"):
                calls.call(frame, method, Arguments([index, value]), node)
            elif option.is_module:
                layers.adopt(option, value)


def _with_item(base: Seq, index: Value, value: Value) -> Seq:
    place = constant(index)
    if type(place) is int and base.rest is None and -len(base.items) <= place < len(base.items):
        items = list(base.items)
        items[place] = value
        return Seq(base.kind, items, None, base.stored)
    if type(index) is Slice:
        value = containers.any_item(value) if type(value) is Seq else UNKNOWN
    return Seq(base.kind, (), join(containers.any_item(base), value), base.stored)
