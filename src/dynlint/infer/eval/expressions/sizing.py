"""Python's operators on sizes, in an exact run."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.events import Pin
from dynlint.infer.domain.lattice import as_scalar, known_bool
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.sizes import Dim
from dynlint.infer.domain.values import Scalar, Trait, Unknown, Value, constant
from dynlint.infer.eval.state.frame import Frame

_ON_INTS: dict[type, Callable[[Dim, Dim], Dim]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
_MAX_POWER = 4


def _are_sizes(left: Value, right: Value) -> bool:
    """Whether one is a size and the other a number that no tensor's data decides."""
    if not any(type(each) is Scalar and each.size is not None for each in (left, right)):
        return False
    return all(
        each.why == Why.SETTING
        if type(each) is Unknown
        else (scalar := as_scalar(each))
        and scalar.type != "str"
        and not scalar.traits & ~Trait.SIZE
        for each in (left, right)
    )


def compute(op: ast.operator, left: Value, right: Value) -> Value | None:
    if not _are_sizes(left, right):
        return None
    a, b = measures.dim_of(left), measures.dim_of(right)
    origin = next(each.origin for each in (left, right) if getattr(each, "size", None) is not None)
    is_float = type(op) is ast.Div or any(
        getattr(as_scalar(each), "type", "") == "float" for each in (left, right)
    )
    if not is_float and type(op) in _ON_INTS and not (b == 0 and isinstance(a, int)):
        return measures.number_for(_ON_INTS[type(op)](a, b), origin)
    if not is_float and type(op) is ast.Pow and constant(right) in range(_MAX_POWER):
        return measures.number_for(sizes.product([a] * constant(right)), origin)
    if type(op) is ast.Div and a % b == 0 if b != 0 else False:
        return measures.number_for(a // b, origin, "float")
    low = (
        0
        if min(sizes.bounds(a)[0], sizes.bounds(b)[0]) >= 0 and type(op) is not ast.Sub
        else -float("inf")
    )
    return measures.number_for(
        sizes.derived(type(op).__name__, a, b, low=low), origin, "float" if is_float else "int"
    )


def compare(op: ast.cmpop, left: Value, right: Value) -> Value | None:
    """Decided if every size in the declared ranges gives the same answer."""
    if not _are_sizes(left, right):
        return None
    difference = measures.dim_of(left) - measures.dim_of(right)
    low, high = sizes.bounds(difference)
    signs = [sign for sign, may in ((-1, low < 0), (0, low <= 0 <= high), (1, high > 0)) if may]
    tests = {
        ast.Eq: "eq",
        ast.NotEq: "ne",
        ast.Lt: "lt",
        ast.LtE: "le",
        ast.Gt: "gt",
        ast.GtE: "ge",
    }
    answers = {getattr(operator, tests[type(op)])(sign, 0) for sign in signs}
    if len(answers) == 1:
        return known_bool(answers.pop())
    origin = next((each.origin for each in (left, right) if measures.varying_in(each)), None)
    return measures.number_for(
        sizes.derived(type(op).__name__, difference, low=0, high=1), origin, "bool"
    )


def pin(frame: Frame, node: ast.AST, kind: str, value: Value | None) -> None:
    """Notes that a size is forced to one value here, if it is one that varies."""
    if frame.recording and frame.exact and (number := measures.varying_in(value)):
        frame.emit(Pin(node, kind, number), kind)
