"""Lists, tuples, sets and dicts."""

from __future__ import annotations

import ast
from typing import Literal

from dynlint.infer import (
    assignments,
    attributes,
    calls,
    classes,
    iteration,
    layers,
    library,
    tensors,
)
from dynlint.infer.domain.events import Branch, Construct, KeyUse
from dynlint.infer.domain.lattice import as_scalar, join, join_all, one_of_many, sequence
from dynlint.infer.domain.values import (
    INT,
    MAX_ITEMS,
    NONE,
    STR,
    UNKNOWN,
    UNKNOWN_INPUT,
    Arguments,
    Const,
    Dict,
    Instance,
    Seq,
    Tensor,
    Trait,
    Value,
    options_of,
    scalar_with,
    tensor_in,
)
from dynlint.infer.frame import Frame

_ROW_TRAITS = Trait.NUMPY | Trait.GUESSED
_MAX_ENTRIES = 2 * MAX_ITEMS


def as_sequence(frame: Frame, value: Value, node: ast.AST) -> Seq | None:
    """What iterating over one value gives; None for a value that can't be iterated."""
    if type(value) is Seq:
        return value
    if type(value) is Tensor:
        rank = value.rank - 1 if value.rank else None
        return Seq("list", (), Tensor(value.origin, value.dtype, rank, value.traits & _ROW_TRAITS))
    if type(value) is Dict:
        return Seq("list", (), _any_key(value))
    if type(value) is Instance:
        if method := attributes.special_method(frame, value, "__iter__"):
            result = calls.call(frame, method, Arguments(), node)
            return result if type(result) is Seq else Seq("list", (), UNKNOWN)
        return classes.as_tuple(value) or layers.as_sequence(frame, value)
    scalar = as_scalar(value)
    if value is NONE or (scalar and scalar.type not in ("", "str") and not scalar.switch):
        return None
    return Seq("list", (), UNKNOWN_INPUT if value is UNKNOWN_INPUT else UNKNOWN)


def element_of(frame: Frame, value: Value, node: ast.AST) -> Value:
    sources = [as_sequence(frame, option, node) for option in options_of(value)]
    return join_all([any_item(source) for source in sources if source])


def any_item(source: Seq) -> Value:
    return one_of_many(join_all([*source.items, source.rest] if source.rest else source.items))


def item_at(source: Seq, index: int) -> Value:
    if 0 <= index < len(source.items) or (source.rest is None and 0 < -index <= len(source.items)):
        return source.items[index]
    if source.rest and (index >= 0 or source.kind == "shape"):
        return one_of_many(source.rest)
    return any_item(source)


def extended(frame: Frame, left: Seq, right: Value, node: ast.AST, stored: bool) -> Seq:
    if type(right) is Seq and left.rest is None:
        made = sequence(left.kind, [*left.items, *right.items], right.rest)
        return Seq(made.kind, made.items, made.rest, stored)
    added = element_of(frame, right, node)
    return Seq(left.kind, left.items, join(left.rest, added) if left.rest else added, stored)


def _any_key(source: Dict) -> Value:
    named = [STR if type(name) is str else UNKNOWN for name in source.entries]
    return join_all([*named, source.keys] if source.keys else named)


def any_entry(source: Dict) -> Value:
    held = list(source.entries.values())
    return one_of_many(join_all([*held, source.rest] if source.rest else held))


def entry(source: Dict, key: Value, default: Value | None = None) -> Value:
    if type(key) is not Const:
        found = any_entry(source)
    elif key.value in source.entries:
        return source.entries[key.value]
    elif source.exact and default:
        return default
    else:
        found = one_of_many(source.rest or UNKNOWN)
    return join(found, default) if default else found


def with_entry(source: Dict, key: Value, value: Value) -> Dict:
    if type(key) is Const and len(source.entries) < _MAX_ENTRIES:
        entries = {**source.entries, key.value: value}
        return Dict(entries, source.keys, source.rest, stored=source.stored, exact=source.exact)
    keys = join(source.keys, key) if source.keys else key
    rest = join(source.rest, value) if source.rest else value
    return Dict(source.entries, keys, rest, stored=source.stored)


def updated(source: Dict, other: Value) -> Dict:
    if type(other) is Seq:
        pair = any_item(other)
        if type(pair) is Seq:
            return with_entry(source, item_at(pair, 0), item_at(pair, 1))
    if type(other) is not Dict:
        return with_entry(source, UNKNOWN, UNKNOWN)
    entries, exact = {**source.entries, **other.entries}, source.exact and other.exact
    merged = Dict(entries, source.keys, source.rest, stored=source.stored, exact=exact)
    return with_entry(merged, other.keys or UNKNOWN, other.rest) if other.rest else merged


def note_key(
    frame: Frame, node: ast.AST, container: Value, key: Value, access: Literal["read", "write"]
) -> None:
    hashed = tensor_in(key) or scalar_with(key, Trait.ADDRESS)
    if hashed and not (type(hashed) is Tensor and hashed.traits & Trait.NUMPY):
        frame.emit(KeyUse(node, container, hashed, access))


def note_iteration(frame: Frame, node: ast.expr) -> None:
    tensor = tensor_in(frame.value_of(node))
    if tensor and tensor.traits & Trait.RAGGED:
        frame.emit(Branch(node, "for", node, tensors.ragged_size(tensor)))


def _change(frame: Frame, node: ast.AST, changed: Value) -> None:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        assignments.write_back(frame, node.func.value, changed)


def call_sequence_method(
    frame: Frame, source: Seq, name: str, arguments: Arguments, node: ast.AST
) -> Value:
    first = arguments.first
    if source.stored:
        library.note(frame, f"{source.kind}.{name}", arguments, node, source)
    if name in ("append", "add"):
        if source.kind == "set":
            note_key(frame, node, source, first, "write")
        added = Seq("list", (), first) if frame.loops or source.stored else Seq("list", [first])
        _change(frame, node, extended(frame, source, added, node, source.stored))
    elif name in ("extend", "update"):
        _change(frame, node, extended(frame, source, first, node, source.stored))
    elif name in ("insert", "appendleft", "pop", "popleft", "remove", "reverse", "sort"):
        if name == "sort":
            iteration.HANDLERS["builtins.sorted"](frame, arguments.after(source), node)
        elif name == "remove" and source.kind == "list":
            frame.emit(Construct(node, "list-remove"))
        held = [*source.items, *([source.rest] if source.rest else [])]
        held += arguments.positional[-1:] if name in ("insert", "appendleft") else []
        _change(frame, node, Seq(source.kind, (), join_all(held), source.stored))
        return any_item(source) if name.startswith("pop") else NONE
    elif name == "numel" and source.kind == "shape" and source.rest:
        return source.rest
    elif name in ("index", "count"):
        if tensor := tensor_in(first):
            frame.emit(Branch(node, "in", node, tensor))
        return INT
    elif name == "copy":
        return copy_of(source)
    return UNKNOWN


def copy_of(value: Value) -> Value:
    """A container with the same contents that is not stored anywhere yet."""
    if type(value) is Seq:
        return Seq(value.kind, value.items, value.rest)
    return Dict(value.entries, value.keys, value.rest) if type(value) is Dict else value


def call_dict_method(
    frame: Frame, source: Dict, name: str, arguments: Arguments, node: ast.AST
) -> Value:
    key = arguments.first
    if name in ("get", "pop", "setdefault"):
        note_key(frame, node, source, key, "write" if name == "setdefault" else "read")
        found = entry(source, key, arguments.get(1) or NONE)
        if name == "setdefault":
            _change(frame, node, with_entry(source, key, found))
        elif name == "pop" and type(key) is Const:
            left = {n: value for n, value in source.entries.items() if n != key.value}
            rest, stored = source.rest, source.stored
            _change(frame, node, Dict(left, source.keys, rest, stored=stored, exact=source.exact))
        return found
    if name == "update":
        changed = updated(source, key) if arguments.positional else source
        _change(frame, node, updated(changed, Dict(arguments.keywords, exact=not arguments.open)))
        return NONE
    if name == "keys":
        return Seq("list", (), _any_key(source))
    if name == "values":
        return Seq("list", (), any_entry(source))
    if name == "items":
        return Seq("list", (), Seq("tuple", [_any_key(source), any_entry(source)]))
    return copy_of(source) if name == "copy" else UNKNOWN
