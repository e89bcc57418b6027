"""How a caller describes annotations, dataclasses and signatures, and what it gets back.

The description is the same for every library. A `handle` is the caller's own object for a class or
a function, which comes back in the result so that the caller can build or call it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeAlias

from dynlint.launch.outcomes import Unknown

Scalar = Literal["any", "none", "bool", "int", "float", "str", "path"]
"""A missing annotation is "any"."""
Type: TypeAlias = (
    "Scalar | LiteralType | EnumType | UnionType | ListType | TupleType | DictType | Record"
    " | ClassType | CustomType | Unknown"
)
_SCALARS: dict[type, Scalar] = {bool: "bool", int: "int", float: "float", str: "str"}
NO_DEFAULT = Unknown("there is no default")


@dataclass(frozen=True)
class LiteralType:
    values: tuple[object, ...]


@dataclass(frozen=True, eq=False)
class EnumType:
    handle: object
    members: Mapping[str, object]
    """The value of each name."""
    is_int: bool = False
    """Whether it derives from `int`."""


@dataclass(frozen=True)
class UnionType:
    members: tuple[Type, ...]
    """In the order written, with nested unions flattened. `Optional` adds "none"."""


@dataclass(frozen=True)
class ListType:
    """Any number of items of one type."""

    item: Type = "any"
    kind: Literal["list", "tuple", "set"] = "list"


@dataclass(frozen=True)
class TupleType:
    items: tuple[Type, ...]


@dataclass(frozen=True)
class DictType:
    key: Type = "any"
    value: Type = "any"


@dataclass(frozen=True)
class CustomType:
    """A type that the user's code converts. The callback may raise `Refused`."""

    convert: Callable[[Any], object]


@dataclass(frozen=True, eq=False)
class Field:
    """A field of a dataclass, or a parameter of a function."""

    name: str
    type: Type = "any"
    default: object = NO_DEFAULT
    """Plain data where it is known. An instance of a dataclass is the `Record` of that instance."""
    kind: Literal["either", "positional", "keyword", "*", "**"] = "either"
    settings: Mapping[str, Any] = field(default_factory=dict)
    """What the library's own marker for the field says, by the library's own keywords."""


@dataclass(frozen=True, eq=False)
class Record:
    """A dataclass, a model, a constructor or a function.

    It can also be one instance of a dataclass. Its fields' defaults are then the values that the
    instance holds, and to bind it means to copy it with some fields replaced.
    """

    handle: object
    name: str
    expand: Callable[[], Sequence[Field]]
    """Called once at most, and only if the fields are needed."""
    settings: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def fields(self) -> dict[str, Field]:
        """Those that can be named, which leaves out `*args` and `**kwargs`."""
        return {each.name: each for each in self.parameters if each.kind not in ("*", "**")}

    @cached_property
    def parameters(self) -> Sequence[Field]:
        return self.expand()

    def starred(self, kind: Literal["*", "**"]) -> Field | None:
        return next((each for each in self.parameters if each.kind == kind), None)


@dataclass(frozen=True, eq=False)
class ClassType:
    """A base class, whose subclass is picked by name."""

    name: str
    find: Callable[[str], Record | None]
    """None if there is surely no such subclass. It raises `NotUnderstood` if it can't tell."""
    default: Record | None = None
    """What is built if fields are given and no class is named."""


@dataclass(frozen=True, eq=False)
class Commands:
    """Subcommands by name. `own` is what runs before one: a group's callback, or a constructor."""

    members: Mapping[str, Record | Commands]
    own: Record | None = None


@dataclass(frozen=True)
class Member:
    """A member of an enum, in a result."""

    enum: EnumType
    name: str


@dataclass(frozen=True)
class Bound:
    """A record with the fields that were given. The caller supplies the defaults of the rest."""

    record: Record
    given: dict[str, object] = field(default_factory=dict)
    rest: tuple[object, ...] = ()
    """What goes to `*args`."""


def scalar_of(value: object) -> Scalar | None:
    """The type of a bool, a number or a text."""
    return _SCALARS.get(type(value))


def members_of(annotation: Type) -> tuple[Type, ...]:
    return annotation.members if isinstance(annotation, UnionType) else (annotation,)


def without_none(annotation: Type) -> Type:
    """The `X` of `Optional[X]`."""
    rest = tuple(each for each in members_of(annotation) if each != "none")
    return "none" if not rest else rest[0] if len(rest) == 1 else UnionType(rest)
