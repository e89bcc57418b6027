"""Binds `dynlint.launch` to real classes, as the interpreter binds it to abstract ones."""

import dataclasses
import enum
import inspect
import pathlib
import types
import typing

from dynlint.launch.annotations import (
    NO_DEFAULT,
    Bound,
    ClassType,
    DictType,
    EnumType,
    Field,
    ListType,
    LiteralType,
    Member,
    Record,
    TupleType,
    UnionType,
)
from dynlint.launch.outcomes import NotUnderstood, Unknown

SCALARS = {bool: "bool", int: "int", float: "float", str: "str", pathlib.Path: "path"}
SCALARS |= {type(None): "none", typing.Any: "any", inspect.Parameter.empty: "any"}
KINDS = {"POSITIONAL_ONLY": "positional", "KEYWORD_ONLY": "keyword"}
KINDS |= {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**"}


def describe(annotation):
    """A class with `CHOICES` is a base class, and `SETTINGS` has its fields' settings by name."""
    origin, arguments = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if origin is typing.Annotated:
        return describe(arguments[0])
    if origin is typing.Literal:
        return LiteralType(arguments)
    if origin in (typing.Union, types.UnionType):
        return UnionType(tuple(map(describe, arguments)))
    if origin is tuple and arguments[-1] is not ...:
        return TupleType(tuple(map(describe, arguments)))
    if origin in (list, tuple, set):
        return ListType(describe(arguments[0]), origin.__name__)
    if origin is dict:
        return DictType(*map(describe, arguments))
    if origin in SCALARS:
        return SCALARS[origin]
    if isinstance(origin, enum.EnumMeta):
        return EnumType(origin, {each.name: each.value for each in origin})
    if "CHOICES" in vars(origin):
        found = {name: record(each) for name, each in origin.CHOICES.items()}
        return ClassType(origin.__name__, found.get, found.get(origin.__name__))
    return record(origin)


def record(target):
    """Of a class, a function or an instance of a dataclass."""
    owner = target if callable(target) else type(target)

    def fields():
        own = dataclasses.fields(owner) if dataclasses.is_dataclass(owner) else ()
        factories = {each.name: each.default_factory for each in own}
        for name, parameter in inspect.signature(owner).parameters.items():
            default = parameter.default
            if target is not owner:
                default = getattr(target, name)
            elif callable(factories.get(name)):
                default = factories[name]()
            if dataclasses.is_dataclass(default):
                default = record(default)
            yield Field(
                name,
                describe(parameter.annotation),
                NO_DEFAULT if default is parameter.empty else default,
                KINDS.get(parameter.kind.name, "either"),
                getattr(owner, "SETTINGS", {}).get(name, {}),
            )

    return Record(target, owner.__name__, lambda: list(fields()), getattr(owner, "CONFIG", {}))


def build(value):
    """The real objects that a result stands for."""
    if isinstance(value, Unknown):
        raise NotUnderstood(value.reason)
    if isinstance(value, Bound):
        target, given = value.record.handle, build(value.given)
        if not callable(target):
            return dataclasses.replace(target, **given)
        names = [each.name for each in value.record.fields.values() if each.kind != "keyword"]
        leading = [given.pop(name) for name in names] if value.rest else []
        return target(*leading, *build(value.rest), **given)
    if isinstance(value, Member):
        return value.enum.handle[value.name]
    if isinstance(value, dict):
        return {build(key): build(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set)):
        return type(value)(map(build, value))
    return value


def shown(value):
    """A text that is the same for equal values of the same types."""
    if isinstance(value, dict):
        return "{" + ", ".join(sorted(f"{shown(k)}: {shown(v)}" for k, v in value.items())) + "}"
    if isinstance(value, (list, tuple, set)):
        items = list(map(shown, value))
        start, end = {list: "[]", tuple: "()", set: "{}"}[type(value)]
        return start + ", ".join(sorted(items) if isinstance(value, set) else items) + end
    if isinstance(value, pathlib.PurePath):
        return f"Path({value.as_posix()})"
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    if hasattr(value, "__dict__"):
        return type(value).__name__ + shown(vars(value))
    return repr(value)
