"""Indexing."""

from __future__ import annotations

import ast
import operator
from typing import Any, Literal

from dynlint.infer.domain import measures
from dynlint.infer.domain.events import Call, Index, Store
from dynlint.infer.domain.lattice import as_scalar, join, join_all, without_none
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    FALSE,
    MAX_ITEMS,
    NONE,
    STR,
    TRUE,
    UNTRACKED,
    Arguments,
    Class,
    Const,
    Dict,
    External,
    Instance,
    Method,
    OneOf,
    Partial,
    Seq,
    Slice,
    Tensor,
    Trait,
    Unknown,
    Value,
    Wrapped,
    constant,
    has_role,
    is_a_module,
    name_of,
    options_of,
    scalar_with,
    tensor_in,
    unknown_in,
)
from dynlint.infer.eval.expressions import folding, operators
from dynlint.infer.eval.objects import (
    attributes,
    classes,
    containers,
    hashing,
    iteration,
    members,
    protocols,
    records,
)
from dynlint.infer.eval.state import pinning, raising, support
from dynlint.infer.eval.state.frame import Frame

Access = Literal["read", "write", "update"]


def evaluate_subscript(frame: Frame, node: ast.Subscript) -> Value:
    base, index = frame.evaluate(node.value), frame.evaluate(node.slice)
    _note(frame, node, base, index, "read", None)
    return read(frame, node, base, index)


def assign_item(frame: Frame, node: ast.Subscript, value: Value) -> None:
    base, index = frame.evaluate(node.value), frame.evaluate(node.slice)
    _note(frame, node, base, index, "write", value)
    write(frame, node, base, index, value)


def update_item(frame: Frame, statement: ast.AugAssign, node: ast.Subscript) -> None:
    base, index = frame.evaluate(node.value), frame.evaluate(node.slice)
    operand = frame.evaluate(statement.value)
    _note(frame, node, base, index, "update", operand)
    old = frame.seen[node] = read(frame, node, base, index)
    if (
        type(base) is Dict
        and base.stored
        and type(index) is Const
        and type(node.value) is ast.Attribute
    ):
        frame.emit(Store(node, frame.value_of(node.value.value), str(index.value), operand, old))
    write(
        frame, node, base, index, operators.in_place(frame, statement, statement.op, old, operand)
    )


def _note(
    frame: Frame,
    node: ast.Subscript,
    base: Value,
    index: Value,
    access: Access,
    assigned: Value | None,
) -> None:
    if not frame.is_traced or type(index) is Const:
        return
    base = without_none(base)
    if isinstance(base, (Dict, External)):
        hashing.note_key(frame, node, base, index, "read" if access == "read" else "write")
        if not scalar_with(index, Trait.READ):
            return
    for part in node.slice.elts if type(node.slice) is ast.Tuple else [node.slice]:
        bounds = [part.lower, part.upper, part.step] if type(part) is ast.Slice else [part]
        for bound in filter(None, bounds):
            value = frame.value_of(bound)
            is_bound = bound is not part or type(value) is Slice
            if type(value) is Slice:  # made by `slice(...)`
                value = next((each for each in value.bounds if tensor_in(each)), value)
            if type(value) is Seq and value.items and set(value.items) <= {TRUE, FALSE}:
                value = Tensor(frame.origin(bound), "bool", 1) if value.kind == "list" else value
            if type(value) is Tensor and (value.dtype, value.rank) == ("bool", 0):
                frame.leave_gap(
                    node, "get-item", frame.unknown(Why.FORM, node)
                )  # It is never captured.
            if type(value) is Instance and tensor_in(base):  # Dynamo never calls `__index__`
                if value.cls and classes.builtin_base(value.cls):
                    frame.leave_gap(bound, "index", frame.unknown(Why.FORM, bound))
                else:
                    support.check_form(frame, "torch operator", "object", bound, "index")
            if (
                type(value) is Tensor
                and value.traits & Trait.NUMPY
                and isinstance(base, (Seq, Instance))
            ):
                form = "numpy-picks-module" if is_a_module(base) else "numpy-picks-item"
                support.check_form(frame, "python", form, node, "get-item")
            may_be_mask = has_role(value, "comparison") or unknown_in(value, "input")
            is_data = tensor_in(value) or scalar_with(value, Trait.READ | Trait.DRAWN)
            if may_be_mask or is_data:
                frame.emit(Index(node, base, bound, value, is_bound, access, assigned), bound)
            if is_bound and is_data:
                frame.leave_gap(bound, "number", frame.unknown(Why.CAPTURED, bound))
            if type(bound) is not ast.Starred:
                frame.leave_gap(
                    bound, "index" if tensor_in(base) and not is_bound else "number", value
                )


def read(frame: Frame, node: ast.AST, base: Value, index: Value) -> Value:
    if type(base) is Seq:
        return _from_sequence(frame, node, base, index)
    if type(base) is OneOf:
        depth = frame.state.fork()
        found = [read(frame, node, o, index) for o in base.options if o is not NONE]
        frame.state.rejoin(depth)
        return join_all(found)
    if type(base) is Dict:
        return (
            _from_dict(frame, node, base, index)
            if base.live or base.factory
            else containers.entry(base, index)
        )
    if type(base) is Instance:
        return _from_instance(frame, node, base, index)
    if (scalar := as_scalar(base)) and scalar.type == "str":
        place = _native_slice(index) if type(index) is Slice else constant(index, "")
        known = folding.fold(frame, operator.itemgetter(place), [base])
        return known or STR
    if type(base) is Wrapped and base.role == "opaque":  # a Triton kernel, given its grid
        return base
    if type(base) is Class:
        is_member = classes.is_enum(base) and type(constant(index)) is str
        if is_member:
            return frame.attribute(base, constant(index), node)
        support.leave_unrecorded(frame, node, "get-item")
        return base  # Generic[T]
    if type(base) is Unknown and base.kind:
        return protocols.fall_through(frame, "get-item", base, node)
    protocols.check_operands(frame, "get-item", node, base)
    return frame.library.item(frame, node, base, index)


def _from_dict(frame: Frame, node: ast.AST, base: Dict, key: Value) -> Value:
    if base.factory and (is_there := iteration.has_key(frame, base, key)) is not True:
        made = frame.call(base.factory, Arguments(), node)
        made = made if is_there is False else join(made, containers.entry(base, key, made))
        frame.strategy.change(frame, None, base, containers.with_entry(base, key, made))
        return made
    if iteration.has_key(frame, base, key) is False:
        return raising.fail(frame, "KeyError", node, Why.ELEMENT)
    return containers.entry(base, key)


def _native_slice(index: Slice) -> slice | None:
    bounds = [constant(bound, "") for bound in index.bounds]
    is_known = all(bound is None or isinstance(bound, int) for bound in bounds) and bounds[2] != 0
    return slice(*bounds) if is_known else None


def _from_sequence(frame: Frame, node: ast.AST, base: Seq, index: Value) -> Value:
    if type(index) is Slice:
        if part := _native_slice(index):
            if base.shape and base.shape.ways:
                return measures.part_of(base, part, frame.origin(node))
            if base.rest is None:
                return base.like(base.items[part])
            is_tail = part.step is None and part.stop is None and -MAX_ITEMS < (part.start or 0) < 0
            if is_tail and base.kind == "shape":  # the tensor is taken to have that many axes
                return base.like([containers.any_item(base)] * -part.start)
            if part.step is None and (part.start or 0) >= 0:
                if part.stop is None:
                    return base.like(base.items[part], base.rest)
                if 0 <= part.stop <= len(base.items):
                    return base.like(base.items[part])
        pinning.pin(frame, node, "position", index)
        return base.like((), containers.any_item(base))
    place = constant(index)
    if not isinstance(place, int):
        pinning.pin(frame, node, "position", index)
        return containers.any_item(base)
    if base.shape and base.shape.ways:
        return measures.part_of(base, place, frame.origin(node))
    if base.live and base.rest is None and not -len(base.items) <= place < len(base.items):
        return raising.fail(frame, "IndexError", node, Why.ELEMENT)
    return containers.item_at(base, place)


def _from_instance(frame: Frame, node: ast.AST, base: Instance, index: Value) -> Value:
    # Output dataclasses that double as dicts or tuples are indexed by field.
    name = constant(index)
    if type(name) is str and records.is_record(base) and name in base.attributes:
        return base.attributes[name]
    if fields := records.as_tuple(base):
        return _from_sequence(frame, node, fields, index)
    method = members.special_method(frame, base, "__getitem__") or Method(base, "__getitem__")
    return frame.call(method, Arguments([index]), node)


def write(frame: Frame, node: ast.AST, base: Value, index: Value, value: Value) -> None:
    holder = node.value if isinstance(node, ast.Subscript) else None
    depth = frame.state.fork() if type(base) is OneOf else frame.state.branching
    for option in options_of(base):
        if type(option) is Dict:
            if option.stored and containers.key_of(index, option.live) not in option.entries:
                added = Call(node, "dict.__setitem__", Arguments([value]), option)
                frame.emit(added, added.name)
            protocols.change(
                frame, node, holder, option, containers.with_entry(option, index, value)
            )
        elif type(option) is Seq:
            protocols.change(frame, node, holder, option, _with_item(option, index, value))
        elif type(option) is Partial and name_of(option.function) == attributes.MODULE_DICT:
            frame.call(Method(option, "__setitem__"), Arguments([index, value]), node)
        elif type(option) is Instance:
            method = members.special_method(frame, option, "__setitem__")
            frame.call(method or Method(option, "__setitem__"), Arguments([index, value]), node)
        elif type(option) is Tensor:
            if frame.state.calls.subgraph:
                frame.library.apply(frame, "change", option, node)
            frame.library.set_item(frame, node, option, index, value)
        else:
            protocols.check_operands(frame, "set-item", node, option)
    frame.state.rejoin(depth)


def delete(frame: Frame, node: ast.AST, base: Value, index: Value) -> None:
    holder = node.value if isinstance(node, ast.Subscript) else None
    if type(base) is Dict:
        protocols.change(
            frame, node, holder, base, containers.without_entry(base, containers.key_of(index))
        )
    elif type(base) is Seq:
        place: Any = _native_slice(index) if type(index) is Slice else constant(index)
        items = list(base.items)
        if base.rest is None and (type(place) is slice or place in range(-len(items), len(items))):
            del items[place]
            protocols.change(frame, node, holder, base, base.like(items))
        else:
            protocols.change(frame, node, holder, base, base.like((), containers.any_item(base)))
    elif type(base) is Instance:
        method = members.special_method(frame, base, "__delitem__") or Method(base, "__delitem__")
        frame.call(method, Arguments([index]), node)
    else:
        protocols.fall_through(frame, "delete-item", base, node)


def _with_item(base: Seq, index: Value, value: Value) -> Seq:
    place, items = constant(index), list(base.items)
    if type(place) is int and base.rest is None and -len(items) <= place < len(items):
        items[place] = value
        return Seq(base.kind, items, None, base.stored, base.live)
    if type(index) is Slice:
        part = _native_slice(index)
        if (
            part
            and not part.step
            and base.live
            and not base.rest
            and type(value) is Seq
            and value.is_complete
        ):
            items[part] = value.items
            return base.like(items)
        value = containers.any_item(value) if type(value) is Seq else UNTRACKED
    if base.live and base.rest is None and type(index) is not Slice:
        return base.like([join(item, value) for item in items])
    return Seq(base.kind, (), join(containers.any_item(base), value), base.stored, base.live)
