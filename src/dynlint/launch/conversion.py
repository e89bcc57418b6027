"""Converts a value by its annotation: the walk that every library shares.

A library is a subclass that overrides the steps in which it differs. Left alone, the steps call the
built-in type on a scalar, try a union's members in order, and fill a record from a dict.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from dynlint.launch.annotations import (
    NO_DEFAULT,
    Bound,
    ClassType,
    CustomType,
    DictType,
    EnumType,
    ListType,
    LiteralType,
    Member,
    Record,
    TupleType,
    Type,
    UnionType,
)
from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown, is_plain

_KINDS = {"list": list, "tuple": tuple, "set": set}


class Conversion:
    true: tuple[str, ...] = ("true",)
    false: tuple[str, ...] = ("false",)
    """The words for a bool, in lower case."""

    def named(self, name: str, value: object, annotation: Type) -> object:
        """`convert`, with the option's name in a refusal."""
        try:
            return self.convert(value, annotation)
        except Refused as error:
            raise Refused(f"{name}: {error}") from None

    def convert(self, value: object, annotation: Type) -> object:
        if isinstance(annotation, CustomType):
            return annotation.convert(value)
        if not is_plain(value):
            return value
        if isinstance(annotation, str):
            try:
                return self.scalar(value, annotation)
            except (ValueError, TypeError, OverflowError):
                raise mismatch(value, f"a valid {annotation}") from None
        match annotation:
            case Unknown():
                return annotation
            case LiteralType():
                return self.literal(value, annotation.values)
            case EnumType():
                return self.member(value, annotation)
            case UnionType():
                return self.union(value, annotation.members)
            case ListType():
                items = [self.convert(each, annotation.item) for each in self.items(value)]
                return collected(items, annotation)
            case TupleType():
                if len(given := self.items(value)) != len(annotation.items):
                    raise mismatch(value, f"{len(annotation.items)} values")
                return tuple(map(self.convert, given, annotation.items))
            case DictType():
                return self.mapping(value, annotation)
            case Record():
                return self.record(value, annotation)
            case ClassType():
                return self.subclass(value, annotation)

    def scalar(self, value: Any, kind: str) -> object:
        """May raise what the built-in types do."""
        match kind:
            case "bool":
                if (word := str(value).lower()) not in (*self.true, *self.false):
                    raise ValueError
                return word in self.true
            case "int":
                return int(value)
            case "float":
                return float(value)
            case "str":
                return str(value)
            case "path":
                return PurePath(value)
            case "none" if value is not None:
                raise ValueError
        return value

    def literal(self, value: object, values: Sequence[object]) -> object:
        for each in values:
            if is_plain(each) and str(each) == str(value):
                return each
        return not_among(value, values)

    def member(self, value: object, enum: EnumType) -> object:
        """By name."""
        if isinstance(value, str) and value in enum.members:
            return Member(enum, value)
        return not_among(value, list(enum.members))

    def union(self, value: object, members: Sequence[Type]) -> object:
        if value is None and "none" in members:
            return None
        reasons = []
        for member in members:
            try:
                return self.convert(value, member)
            except Refused as error:
                reasons += [str(error)] * (member != "none")
        raise Refused(", and ".join(reasons))

    def items(self, value: object) -> Sequence[object]:
        if not isinstance(value, (list, tuple)):
            raise mismatch(value, "a list")
        return value

    def mapping(self, value: object, annotation: DictType) -> object:
        pairs = [
            (self.convert(key, annotation.key), self.convert(item, annotation.value))
            for key, item in as_dict(value).items()
        ]
        try:
            return dict(pairs)
        except TypeError:
            raise NotUnderstood("a dict's keys are lists or records") from None

    def record(self, value: object, record: Record) -> object:
        given = {}
        for name, item in as_dict(value).items():
            if not (field := record.fields.get(name) or record.starred("**")):
                raise no_such(f"field of {record.name}", name, record.fields)
            given[name] = self.named(name, item, field.type)
        for name, field in record.fields.items():
            if name not in given and field.default is NO_DEFAULT:
                given[name] = self.missing(name)
        return Bound(record, given)

    def subclass(self, value: object, base: ClassType) -> object:
        return Unknown(f"it isn't known how {value!r} becomes a {base.name}")

    def missing(self, name: str) -> object:
        raise Refused(f"{name} is required")


def collected(items: list[object], annotation: ListType) -> object:
    try:
        return _KINDS[annotation.kind](items)
    except TypeError:
        return Unknown("a set holds lists or records")


def as_dict(value: object) -> dict[Any, object]:
    if not isinstance(value, dict):
        raise mismatch(value, "a mapping")
    return value


def member_by_value(value: object, enum: EnumType) -> Member | None:
    found = (name for name, each in enum.members.items() if is_plain(each) and each == value)
    return next((Member(enum, name) for name in found), None)


def mismatch(value: object, wanted: str) -> Refused:
    return Refused(f"{value!r} isn't {wanted}")


def not_among(value: object, choices: Sequence[object]) -> Unknown:
    """Refuses a value that matched no choice, unless it may match one that isn't known."""
    if all(map(is_plain, choices)):
        raise mismatch(value, f"one of {', '.join(map(str, choices))}")
    return Unknown(f"the choices that {value!r} is matched with aren't known")


def no_such(kind: str, name: object, known: Iterable[object] | Mapping[str, object]) -> Refused:
    import difflib

    close = difflib.get_close_matches(str(name), [str(each) for each in known], 1)
    return Refused(f"{name} is no {kind}" + (f"; did you mean {close[0]}?" if close else ""))
