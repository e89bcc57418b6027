"""Python's operators on sizes, in a concrete run."""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Callable

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.lattice import as_scalar, known_bool
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.sizes import Dim
from dynlint.infer.domain.values import (
    BOOL,
    Origin,
    Scalar,
    Trait,
    Unknown,
    Value,
    constant,
    size_of,
    type_of_scalar,
)

_ON_INTS: dict[type, Callable[[Dim, Dim], Dim]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
_SYMBOLS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
_SIGNS_THAT_PASS: dict[type, set[int]] = {
    ast.Eq: {0},
    ast.NotEq: {-1, 1},
    ast.Lt: {-1},
    ast.LtE: {-1, 0},
    ast.Gt: {1},
    ast.GtE: {0, 1},
}
_MAX_POWER = 4


def _are_sizes(left: Value, right: Value) -> bool:
    """Whether one is a size and the other a number that no tensor's data decides."""
    has_size = (type(left) is Scalar and left.size is not None) or (
        type(right) is Scalar and right.size is not None
    )
    return has_size and is_number(left) and is_number(right)


def is_number(value: Value) -> bool:
    if type(value) is Unknown:
        return value.why == Why.PLAIN
    scalar = as_scalar(value)
    return scalar is not None and scalar.type != "str" and not scalar.traits & ~Trait.SIZE


def _origin(left: Value, right: Value) -> Origin | None:
    sized = [each for each in (left, right) if size_of(each) is not None]
    return (measures.varying_in(left) or measures.varying_in(right) or sized[0]).origin


def _may_be_alike(left: Value, right: Value) -> bool:
    """Whether two sizes may be the same one, since at least one of them wasn't followed."""
    are_sizes = measures.unfollowed_in(left) and measures.unfollowed_in(right)
    return bool(are_sizes) and not (measures.varying_in(left) and measures.varying_in(right))


def compute(op: ast.operator, left: Value, right: Value) -> Value | None:
    if not _are_sizes(left, right):
        return None
    a, b, origin = measures.dim_of(left), measures.dim_of(right), _origin(left, right)
    types = {type_of_scalar(as_scalar(each)) for each in (left, right)}
    is_float = type(op) is ast.Div or "float" in types
    divides = isinstance(op, (ast.Div, ast.FloorDiv, ast.Mod))
    if divides and b == 0:
        return None
    if divides and _may_be_alike(left, right):
        return measures.number_for(sizes.unknown(), origin, "float" if is_float else "int")
    if not is_float and type(op) in _ON_INTS:
        whole = _ON_INTS[type(op)](a, b)
        return measures.number_for(sizes.between(a, b, whole) if divides else whole, origin)
    if not is_float and type(op) is ast.Pow and constant(right) in range(_MAX_POWER):
        return measures.number_for(sizes.product([a] * constant(right)), origin)
    if type(op) is ast.Div and a % b == 0:
        return measures.number_for(a if b == 1 else a // b, origin, "float")
    is_natural = min(sizes.bounds(a)[0], sizes.bounds(b)[0]) >= 0 and type(op) is not ast.Sub
    size = sizes.derived(_SYMBOLS.get(type(op), op), a, b, low=0 if is_natural else -math.inf)
    related = sizes.between(a, b, size) if divides else size
    return measures.number_for(related, origin, "float" if is_float else "int")


def as_text(parts: list[Value]) -> Scalar | None:
    """A string that holds a size, which is harmless until it is used as a key."""
    number = next(filter(None, map(measures.varying_in, parts)), None)
    return Scalar("str", 0, number.origin, size=number.size) if number else None


def as_symbol(answer: Value, left: Value, right: Value) -> Value:
    """Makes a decided comparison of varying sizes a symbolic bool, as it is for Dynamo."""
    if not _are_sizes(left, right):
        return answer
    a, b, known = measures.dim_of(left), measures.dim_of(right), int(constant(answer))
    if not sizes.varies(a - b):
        return answer
    size = sizes.derived(object(), a, b, low=known, high=known)
    return measures.number_for(size, _origin(left, right), "bool")


def compare(op: ast.cmpop, left: Value, right: Value) -> Value | None:
    """Decided if every size in the declared ranges gives the same answer."""
    if not _are_sizes(left, right):
        return None
    a, b = measures.dim_of(left), measures.dim_of(right)
    low, high = sizes.bounds_of_difference(a, b)
    signs = [sign for sign, may in ((-1, low < 0), (0, low <= 0 <= high), (1, high > 0)) if may]
    answers = {sign in _SIGNS_THAT_PASS[type(op)] for sign in signs}
    if len(answers) == 1:
        return known_bool(answers.pop())
    if sizes.is_fixed(a - b):
        return BOOL
    if isinstance(op, (ast.Eq, ast.NotEq)) and _may_be_alike(left, right):
        return measures.number_for(sizes.unknown(), _origin(left, right), "bool")
    size = sizes.derived(_SYMBOLS[type(op)], a, b, low=0, high=1)
    return measures.number_for(sizes.between(a, b, size), _origin(left, right), "bool")
