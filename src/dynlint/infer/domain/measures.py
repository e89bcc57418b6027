"""Between the values of a program and the sizes that they stand for."""

from __future__ import annotations

from dynlint.infer.domain import sizes
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.sizes import Dim, Shape
from dynlint.infer.domain.values import (
    Const,
    OneOf,
    Origin,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    options_of,
)

_FROM_A_TENSOR = Trait.SIZE | Trait.READ | Trait.RANDOM


def dim_of(value: Value | None) -> Dim:
    """A number that comes from no tensor is a setting, and so is fixed."""
    if type(value) is Const and isinstance(value.value, (int, float)):
        number = value.value
        return int(number) if isinstance(number, int) else sizes.fixed(("float", number), 0)
    if type(value) is Scalar and value.size is not None:
        return value.size
    if type(value) is Scalar and not value.traits & _FROM_A_TENSOR:
        return sizes.fixed(None if value.origin is None and not value.switch else value, 0)
    if type(value) is Unknown and value.why == Why.SETTING:
        return sizes.fixed((value.origin, value.subject), 0)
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


def sequence_for(shape: Shape, origin: Origin | None) -> Seq:
    """What `x.shape` gives."""
    items = [number_for(dim, origin) for dim in shape.dims]
    more = (
        None
        if shape.rest is None
        else number_for(sizes.derived(object(), shape.rest, low=1), origin)
    )
    made = Seq("shape", items, more, live=True)
    made.shape = shape
    return made


def shape_of(value: Value | None) -> Shape | None:
    """Of whichever tensor it is."""
    shapes = [each.shape for each in options_of(value) if type(each) is Tensor] if value else []
    merged = shapes[0] if shapes else None
    for shape in shapes[1:]:
        merged = sizes.either_shape(merged, shape)
    return merged


def varying_in(value: Value | None) -> Scalar | None:
    """The number that it is or holds, if one depends on an axis that varies."""
    for option in options_of(value) if value else ():
        held = [*option.items, option.rest] if type(option) is Seq else [option]
        for each in held:
            if type(each) is Scalar and sizes.varies(each.size):
                return each
    return None
