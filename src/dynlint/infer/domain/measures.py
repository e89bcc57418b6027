"""Converts between a program's values and the sizes of domain/sizes.py."""

from __future__ import annotations

import ast
import math
from collections.abc import Iterator
from functools import reduce

from dynlint.infer.domain import sizes
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.sizes import Dim, Shape
from dynlint.infer.domain.values import (
    NONE,
    Const,
    OneOf,
    Origin,
    Scalar,
    Seq,
    Slice,
    Tensor,
    Trait,
    Unknown,
    Value,
    options_of,
)

_MAX_NESTING = 2
_UNMEASURED = Trait.UNBACKED | Trait.NUMPY
_FROM_A_TENSOR = Trait.SIZE | Trait.READ | Trait.RANDOM


def dim_of(value: Value | None) -> Dim:
    """A number that comes from no tensor is a setting, and so is fixed."""
    if type(value) is Const and isinstance(value.value, (int, float)):
        number = value.value
        return (
            int(number)
            if isinstance(number, int)
            else sizes.fixed(("float", number), 0 if number >= 0 else -math.inf)
        )
    if type(value) is Scalar and value.size is not None:
        return value.size
    if type(value) is Scalar and not value.traits & _FROM_A_TENSOR:
        return sizes.fixed(value if value.switch else None, 0)
    if type(value) is Unknown and value.why == Why.PLAIN:
        return sizes.fixed(None, 0)
    if type(value) is OneOf:
        first, *others = map(dim_of, value.options)
        for other in others:
            first = sizes.either(first, other)
        return first
    return sizes.unknown()


def number_for(dim: Dim, origin: Origin | None, kind: str = "int") -> Value:
    """Only a size that may vary is marked as one, since only that is a symbol to the tracer."""
    if isinstance(dim, int) and kind == "int":
        return Const(dim)
    return Scalar(kind, 0 if sizes.is_fixed(dim) else Trait.SIZE, origin, size=dim)


def size_for(dim: Dim, origin: Origin | None) -> Value:
    """What `x.size(axis)` gives."""
    return number_for(sizes.as_axis(dim), origin)


def sequence_for(shape: Shape, origin: Origin | None) -> Seq:
    """What `x.shape` gives."""
    items = [size_for(dim, origin) for dim in shape.dims]
    # Each further axis is a size of its own, so none is given that could be found equal to another.
    traits = 0 if shape.rest is None or sizes.is_fixed(shape.rest) else Trait.SIZE
    more = None if shape.rest is None else Scalar("int", traits, origin)
    made = Seq("shape", items, more, live=True)
    made.shape = shape
    return made


def part_of(whole: Seq, part: int | slice, origin: Origin) -> Value:
    """An index or a slice of a `shape` whose rank isn't certain."""
    assert whole.shape
    origin = next((each.origin for each in whole.items if each.origin), origin)
    if isinstance(part, int):
        return size_for(whole.shape.at(part), origin)
    return sequence_for(whole.shape.mapped(lambda dims: dims[part]), origin)


def unpacked(whole: Seq, target: ast.Tuple | ast.List, origin: Origin) -> Seq:
    """A `shape` whose rank isn't certain, as an assignment to several names shows it."""
    assert whole.shape
    origin = next((each.origin for each in whole.items if each.origin), origin)
    count, stars = len(target.elts), [type(each) is ast.Starred for each in target.elts]
    if not any(stars):
        return sequence_for(whole.shape.with_rank(count), origin)
    if whole.shape.rest is None:
        return whole
    return sequence_for(Shape(whole.shape.dims[: stars.index(True)], sizes.unknown()), origin)


def shape_of(value: Value | None) -> Shape | None:
    """The shape of a tensor, or what the shapes of several possible tensors share."""
    options = [each for each in options_of(value or NONE) if each is not NONE]
    shapes = [
        each.shape if type(each) is Tensor and not each.traits & _UNMEASURED else None
        for each in options
    ]
    return reduce(sizes.either_shape, shapes) if shapes else None


def numbers_in(value: Value | None, depth: int = 0) -> Iterator[Scalar]:
    for option in options_of(value) if value else ():
        if type(option) is Scalar:
            yield option
        elif isinstance(option, (Seq, Slice)) and depth < _MAX_NESTING:
            held = [*option.items, option.rest] if isinstance(option, Seq) else option.bounds
            yield from (inner for each in held for inner in numbers_in(each, depth + 1))


def varying_in(value: Value | None) -> Scalar | None:
    """The first number in `value` that depends on an axis that varies."""
    return next((each for each in numbers_in(value) if sizes.varies(each.size)), None)


def unfollowed_in(value: Value | None) -> Scalar | None:
    """The first number in `value` that is a size, and isn't known to be fixed."""
    return next((each for each in numbers_in(value) if each.traits & Trait.SIZE), None)
