"""Structured configs: nodes that are backed by a dataclass, whose annotations convert values."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from dynlint.launch.annotations import (
    NO_DEFAULT,
    Bound,
    DictType,
    EnumType,
    ListType,
    Record,
    TupleType,
    Type,
    scalar_of,
    without_none,
)
from dynlint.launch.conversion import Conversion, member_by_value, mismatch
from dynlint.launch.data import MAX_DEPTH
from dynlint.launch.outcomes import NotUnderstood, Unknown

MISSING = "???"


class Structured(dict[Any, object]):
    """A node that has just the fields of its record."""

    def __init__(self, record: Record, entries: dict[Any, object]) -> None:
        super().__init__(entries)
        self.record = record


def structured(record: Record) -> Structured:
    """`OmegaConf.structured`, of a dataclass or of an instance."""
    return _node(record, 0)


def _node(record: Record, depth: int) -> Structured:
    if depth > MAX_DEPTH:
        raise NotUnderstood(f"{record.name} holds itself")

    def held(value: object, annotation: Type) -> object:
        if isinstance(value, Record):
            return _node(value, depth + 1)
        if value is NO_DEFAULT:
            return MISSING
        if isinstance(value, dict):
            return {key: held(v, type_of(value, key, annotation)) for key, v in value.items()}
        if isinstance(value, (list, tuple)):
            return [held(v, type_of(value, at, annotation)) for at, v in enumerate(value)]
        return leaf(value, annotation)

    return Structured(record, {n: held(f.default, f.type) for n, f in record.fields.items()})


def type_of(node: object, key: object, annotation: Type) -> Type:
    """The annotation of what a node holds under a key, given the node's own."""
    if isinstance(node, Structured):
        return node.record.fields[key].type if key in node.record.fields else "any"
    match without_none(annotation):
        case DictType(value=item) | ListType(item=item):
            return item
        case TupleType(items) if len(set(items)) == 1:
            return items[0]
    return "any"


def to_object(resolved: object, keeps_tuples: bool, annotation: Type = "any") -> object:
    """`OmegaConf.to_object` of a resolved tree, in which each structured node becomes a `Bound`.
    OmegaConf `keeps_tuples` from 2.4 on; before, a field that is a tuple got a list."""

    def inner(key: object, value: object) -> object:
        return to_object(value, keeps_tuples, type_of(resolved, key, annotation))

    if isinstance(resolved, dict):
        entries = {key: inner(key, value) for key, value in resolved.items()}
        return Bound(resolved.record, entries) if isinstance(resolved, Structured) else entries
    if not isinstance(resolved, list):
        return resolved
    items, wanted = [inner(*each) for each in enumerate(resolved)], without_none(annotation)
    is_tuple = isinstance(wanted, TupleType) or (
        isinstance(wanted, ListType) and wanted.kind == "tuple"
    )
    return tuple(items) if is_tuple and keeps_tuples else items


def is_interpolation(value: object) -> bool:
    return isinstance(value, str) and "${" in value


def is_missing(value: object) -> bool:
    return isinstance(value, str) and value == MISSING


def leaf(value: object, annotation: Type) -> object:
    """What a node with that annotation holds when it is given a value that is no container."""
    if is_missing(value) or is_interpolation(value):
        return value
    return TYPED.convert(value, annotation)


class _Typed(Conversion):
    true, false = ("true", "yes", "y", "on"), ("false", "no", "n", "off")

    def scalar(self, value: Any, kind: str) -> object:
        if kind == "any":
            return value
        is_number = kind in ("int", "float") and type(value) is bool
        if value is None or is_number or (kind == "int" and type(value) is float):
            raise ValueError
        if isinstance(value, (dict, list)) or (kind == "bool" and type(value) is float):
            raise ValueError
        if kind == "bool" and str(value).lstrip("+-").isdigit():
            return int(value) != 0
        return super().scalar(value, kind)

    def member(self, value: object, enum: EnumType) -> object:
        if found := member_by_value(value, enum):
            if type(value) is int or value == found.name:
                return found
            if value not in enum.members:
                return Unknown(
                    f"only OmegaConf 2.4 and later take {value!r} for a member of an enum"
                )
        return super().member(value.rpartition(".")[2] if type(value) is str else value, enum)

    def union(self, value: object, members: Sequence[Type]) -> object:
        if value is None or len([each for each in members if each != "none"]) == 1:
            return super().union(value, members)
        if ("path" if isinstance(value, PurePath) else scalar_of(value)) in members:
            return value
        if others := [each for each in members if not isinstance(each, str)]:
            return super().union(value, others)
        raise mismatch(value, " or ".join(map(str, members)))


TYPED = _Typed()
