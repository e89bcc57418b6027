"""Which floating-point types a program may have made. Until it names one, all are float32."""

from __future__ import annotations

from dataclasses import dataclass, field

from dynlint.infer.domain.values import (
    Arguments,
    External,
    OneOf,
    Value,
    name_of,
    options_of,
    unknown_in,
)
from dynlint.infer.eval.state.frame import Frame
from dynlint.torchdb.tables import kinds

_USUAL = "float32"
_ANY = "any"


@dataclass
class _Precisions:
    made: set[str] = field(default_factory=set)


def note(frame: Frame, call: str, given: Arguments) -> None:
    """`call` is the last word of a call of torch's, or of a method of a tensor or a module."""
    made = [kinds("precisions").get(call)]
    for value in (*given.positional, *given.keywords.values()):
        if type(value) is External or type(value) is OneOf:
            made += map(_named, options_of(value))
    if made == [None] and call not in ("to", "type") and "dtype" not in given.keywords:
        return
    is_cast = call in ("to", "type") and not frame.is_traced
    if unknown_in(given.keywords.get("dtype") or (given.get(0) if is_cast else None)):
        made += [] if frame.state.resolver.is_library(frame.module.path) else [_ANY]
    for precision in made:
        if precision and precision != _USUAL:
            frame.state.of(_Precisions).made.add(precision)


def made(frame: Frame) -> frozenset[str]:
    return frozenset(frame.state.of(_Precisions).made)


def _named(value: Value) -> str | None:
    """A dtype that was read off a tensor has an origin, and is known only by its kind."""
    is_literal = type(value) is External and not value.origin
    return kinds("precisions").get(name_of(value)) if is_literal else None


def are_equal(frame: Frame, left: Value, right: Value) -> bool | None:
    """Whether two dtypes are equal, if that is known."""
    wanted = _named(left) or _named(right)
    if wanted and _named(left) and _named(right):
        return _named(left) == _named(right)
    if wanted is None or frame.state.imports.script is None:
        return None
    made = frame.state.of(_Precisions).made
    if wanted != _USUAL:
        return None if made & {wanted, _ANY} else False
    read = right if _named(left) else left
    return True if not made and kinds("dtypes").get(name_of(read)) == "float" else None
