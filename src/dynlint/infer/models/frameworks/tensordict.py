"""tensordict. A `TensorDict` is a dict of tensors, and what is done to it is done to each."""

from __future__ import annotations

import ast
from collections.abc import Callable

from dynlint.infer.domain.lattice import as_scalar
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    NONE,
    STR,
    Arguments,
    Dict,
    Instance,
    Method,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    attributes_of,
    constant,
    held_by,
    reason_of,
)
from dynlint.infer.eval.objects import containers, iteration
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.frameworks import data_loading, listed
from dynlint.infer.models.handlers import Handler, LibraryModel, modelled_object
from dynlint.infer.models.torch import tensors

MODEL = LibraryModel(unread=["tensordict"])
_DICT, _MODULE = "tensordict.TensorDict", "tensordict.nn.TensorDictModule"
_ENTRIES = "its entries"


def _make(frame: Frame, entries: Value, node: ast.AST) -> Instance:
    made = modelled_object(frame, _DICT, node, device=tensors.DEVICE)
    made.is_temporary = frame.is_traced
    made.attributes[_ENTRIES] = entries
    made.attributes["shape"] = made.attributes["batch_size"] = Seq(
        "shape", (), Scalar("int", Trait.SIZE, made.origin)
    )
    return made


def _of_anything(frame: Frame, node: ast.AST) -> Instance:
    return _make(frame, frame.mapping({}, STR, data_loading.batch(frame, node)), node)


def _entries(source: Value) -> Dict:
    found = attributes_of(source).get(_ENTRIES)
    return found if type(found) is Dict else Dict({}, STR, Unknown(Why.INPUT, role="input"))


def _methods(*names: str) -> Callable[[Handler], Handler]:
    return MODEL.on(*[f"{_DICT}().{name}" for name in names], traces=True)


@MODEL.on(_DICT, traces=True)
def _tensor_dict(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    source = arguments.get(0, "source") or NONE
    named = {
        name: held
        for name, held in arguments.keywords.items()
        if name not in listed.names("tensordict-options")
    }
    if type(source) is not Dict and source is not NONE:
        return _of_anything(frame, node)
    given = (
        containers.updated(frame.mapping({}), source) if type(source) is Dict else frame.mapping({})
    )
    return _make(frame, containers.updated(given, Dict(named, is_closed=True)), node)


@MODEL.on(
    "tensordict.from_module",
    "tensordict.from_modules",
    f"{_DICT}.from_module",
    f"{_DICT}.from_modules",
)
def _parameters_of(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    made = _of_anything(frame, node)
    made.attributes["data"] = made
    return made


@_methods("__getitem__", "get")
def _get(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """A string picks an entry, and any other index picks from each entry."""
    key, entries = arguments.at(1, "key"), _entries(arguments.first)
    if type(constant(key)) is str:
        found = containers.entry(entries, key, arguments.get(2, "default"))
        is_lost = reason_of(found) == Why.ELEMENT
        return (
            data_loading.batch(frame, node)
            if is_lost
            else _make(frame, found, node)
            if type(found) is Dict
            else found
        )
    if type(key) is Tensor and key.dtype == "bool":
        frame.leave_gap(node, "get-item", frame.unknown(Why.CAPTURED, node))
    is_named = any((scalar := as_scalar(each)) and scalar.type == "str" for each in held_by(key))
    return data_loading.batch(frame, node) if is_named else _of_anything(frame, node)


@_methods("__setitem__", "set")
def _set(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    entries = _entries(arguments.first)
    frame.state.heap.become(
        entries, containers.with_entry(entries, arguments.at(1), arguments.at(2))
    )
    return arguments.first


@_methods("update")
def _update(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    entries, other = _entries(arguments.first), arguments.at(1)
    frame.state.heap.become(
        entries, containers.updated(entries, other if type(other) is Dict else _entries(other))
    )
    return arguments.first


def _as_dict(name: str) -> Handler:
    return lambda frame, given, node: frame.call(
        Method(_entries(given.first), name), given.without_first(), node
    )


for _name in ("keys", "values", "items", "__contains__"):
    _methods(_name)(_as_dict(_name))


@MODEL.on(f"{_DICT}().to")
@_methods(*listed.names("tensordict-methods"))
def _each_entry(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return _of_anything(frame, node)


@_methods("to_module")
def _to_module(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """It swaps a module's weights for others, which changes none of its code."""
    return Seq("iterator", [arguments.first])


@MODEL.on("tensordict.nn.CudaGraphModule")
def _cuda_graph(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return arguments.at(0, "module")


@MODEL.on(_MODULE)
def _module(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    named = ("module", "in_keys", "out_keys")
    return modelled_object(
        frame,
        _MODULE,
        node,
        **{name: arguments.at(place, name) for place, name in enumerate(named)},
    )


@MODEL.on(f"{_MODULE}().__call__", traces=True)
def _call(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """It reads its inputs from a `TensorDict`, and writes its results to one."""
    own, source = attributes_of(arguments.first), arguments.get(1, "tensordict") or NONE
    keys = iteration.elements(frame, own["in_keys"], node)
    given = [
        arguments.keywords.get(constant(key)) or _get(frame, Arguments([source, key]), node) or NONE
        for key in keys.items
    ]
    frame.call(
        own["module"], Arguments(given, more=keys.rest and data_loading.batch(frame, node)), node
    )
    return _of_anything(frame, node)
