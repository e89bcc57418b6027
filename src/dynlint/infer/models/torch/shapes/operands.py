"""A call's arguments as a shape rule sees them, for one rank of the inputs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.pins import RangeGuard
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.sizes import Dim, Dims
from dynlint.infer.domain.values import (
    NONE,
    Const,
    Scalar,
    Seq,
    Unknown,
    Value,
    constant,
    held_by,
    options_of,
    tensor_in,
)

Result = Dims | list[Dims | None]
"""A list gives each of several results. A lone shape holds for all that are returned."""


class Lost(Exception):
    """Too little is known of the arguments."""


class Operands:
    """A rule raises IndexError or ValueError where torch would refuse tensors of these ranks."""

    def __init__(self, name: str, given: dict[str, Value], rank: int, is_open: bool) -> None:
        self.name = name.rpartition(".")[2]
        self.given = given
        self.rank = rank
        self.is_open = is_open
        """Arguments were spread into it, so one that is missing may have been given."""
        self.forced: list[tuple[str, Dim]] = []
        """Sizes that the call pins, each with the kind of pin."""
        self.guards: list[RangeGuard] = []
        """What else the call asks of its sizes."""
        self.doubted: list[Dim] = []
        """Sizes of which it may ask more than the rule knows."""
        self.read: list[Value | None] = []
        """The operands whose shapes the rule has looked at."""

    def get(self, name: str) -> Value | None:
        if name not in self.given and self.is_open:
            raise Lost
        value = self.given.get(name, NONE)
        return None if value is NONE else value

    def need(self, name: str) -> Value:
        if (value := self.get(name)) is None:
            raise Lost
        return value

    @property
    def x(self) -> Dims:
        return self.tensor("input")

    @property
    def spatial(self) -> int:
        """The 2 of `conv2d`."""
        return int(self.name[-2])

    def tensor(self, name: str) -> Dims:
        if (dims := self.dims_of(self.need(name))) is None:
            raise Lost
        return dims

    def dims_of(self, value: Value | None) -> Dims | None:
        self.read.append(value)
        shape = measures.shape_of(value)
        return shape.under(self.rank) if shape else None

    def constant(self, name: str, default: Any = None) -> Any:
        value = self.get(name)
        if value is not None and type(value) is not Const:
            raise Lost
        return constant(value, default)

    def axis(self, name: str, rank: int, default: int | None = None) -> int:
        return normal(self.constant(name, default), rank)

    def axes(self, name: str, rank: int) -> list[int]:
        return [normal(constant(each), rank) for each in self.items(name)]

    def size(self, name: str, default: Dim | None = None) -> Dim:
        if self.get(name) is None and default is not None:
            return default
        return measures.dim_of(self.need(name))

    def items(self, name: str) -> list[Value]:
        """Those of a sequence, which may have been spread. Anything else is the only one."""
        value = self.need(name)
        if type(value) is Seq and len(value.items) == 1 and not value.rest:
            only = value.items[0]
            value = only if type(only) is Seq else value
        if type(value) is Seq and value.shape:
            return [measures.number_for(dim, None) for dim in value.shape.under(self.rank)]
        if type(value) is Seq and not value.rest:
            return list(value.items)
        if any(type(option) is Seq for option in options_of(value)):
            raise Lost
        return [value]

    def sizes(self, name: str) -> Dims:
        items = self.items(name)
        if len(items) == 1 and not is_number(items[0]):
            raise Lost  # it may be a sequence
        return tuple(map(measures.dim_of, items))

    def each(self, name: str, count: int, default: Dims | None = None) -> Dims:
        """A setting that is given once, or for each of `count` axes."""
        value = self.get(name)
        if value is None and default is not None:
            return default
        if all(map(_is_setting, options_of(self.need(name)))):
            return tuple(sizes.fixed(None, 0) for _ in range(count))
        found = tuple(map(measures.dim_of, self.items(name)))
        if len(found) not in (1, count):
            raise ValueError
        return found * (count // len(found))

    def match(self, a: Dim, b: Dim) -> None:
        """The call needs these to be equal, so a size that varies is pinned by one that can't."""
        for dim, other in ((a, b), (b, a)):
            if sizes.varies(dim) and isinstance(other, int) and other > 1:
                self.force("broadcast", dim)
            elif isinstance(other, sizes.Size) and not sizes.varies(other):
                self.doubted.append(dim)
        if a != b and sizes.varies(a) and sizes.varies(b):
            self.guards.append(RangeGuard("matched", a, "==", b))

    def fit(self, name: str, wanted: Dims) -> None:
        """Each tensor that is given for `name` must broadcast with these sizes."""
        for tensor in filter(tensor_in, held_by(self.given.get(name, NONE))):
            if (dims := self.dims_of(tensor)) is not None:
                self.align(dims, wanted)
            else:
                rank = getattr(tensor, "rank", None)
                self.doubted += wanted[::-1][:rank]

    def align(self, a: Dims, b: Dims) -> None:
        """Matches two shapes from the end, as broadcasting does."""
        for pair in zip(a[::-1], b[::-1], strict=False):
            self.match(*pair)

    @contextmanager
    def checking(self, dims: Dims) -> Iterator[None]:
        """For checks that the result's shape doesn't need. A lost one puts `dims` in doubt."""
        try:
            yield
        except (Lost, IndexError, ValueError):
            self.doubted += dims

    def divide(self, dim: Dim, divisor: Dim) -> None:
        self.guards.append(RangeGuard("divided", dim, "%", divisor))

    def take(self, count: Dim, length: Dim) -> None:
        """The call needs an axis of this length to hold `count` elements."""
        self.guards.append(RangeGuard("indexed", count, "<=", length))

    def force(self, kind: str, dim: Dim) -> None:
        if not sizes.is_fixed(dim):
            self.forced.append((kind, dim))


def _is_setting(value: Value) -> bool:
    if type(value) is Seq:
        held = [*value.items, value.rest]
        return bool(value.rest) and all(sizes.is_fixed(measures.dim_of(each)) for each in held)
    return type(value) is Unknown and value.why == Why.PLAIN


def is_number(value: Value) -> bool:
    return all(
        (type(each) is Scalar and each.type != "str") or isinstance(constant(each), (int, float))
        for each in options_of(value)
    )


def is_plain(value: Value) -> bool:
    """Whether it broadcasts as a number does."""
    return not tensor_in(value) and (is_number(value) or _is_setting(value))


def normal(axis: object, rank: int) -> int:
    if type(axis) is not int:
        raise Lost
    if not -max(rank, 1) <= axis < max(rank, 1):
        raise IndexError
    return axis % max(rank, 1)


def replaced(dims: Dims, axis: int, *new: Dim) -> Dims:
    if axis >= len(dims):
        raise IndexError
    return (*dims[:axis], *new, *dims[axis + 1 :])


Rule = Callable[[Operands], Result]
_Rule = TypeVar("_Rule", bound=Rule)
RULES: dict[str, Rule] = {}


def rule(function: _Rule) -> _Rule:
    """It serves the section of shapes.toml that has its name."""
    RULES[function.__name__] = function
    return function
