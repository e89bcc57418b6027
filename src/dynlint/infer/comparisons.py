"""Comparisons, identity and membership."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

from dynlint.infer import attributes, calls, containers, expressions, operators, versions
from dynlint.infer.domain.events import Branch, Construct, Operation
from dynlint.infer.domain.lattice import (
    as_scalar,
    flag,
    is_none,
    known_bool,
    pooled_traits,
    switch_of,
    without_none,
)
from dynlint.infer.domain.values import (
    BOOL,
    FALSE,
    NONE,
    TRUE,
    UNKNOWN,
    UNKNOWN_COMPARISON,
    Arguments,
    Const,
    Dict,
    EnumMember,
    External,
    Instance,
    Scalar,
    Seq,
    Trait,
    Unknown,
    Value,
    constant,
    options_of,
    tensor_in,
)
from dynlint.infer.frame import Frame

_TESTS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def evaluate_comparison(frame: Frame, node: ast.Compare) -> Value:
    left = expressions.evaluate(frame, node.left)
    if len(node.ops) == 1:
        return _compare(
            frame, node, node.ops[0], left, expressions.evaluate(frame, node.comparators[0])
        )
    result: Value = TRUE
    for op, comparator in zip(node.ops, node.comparators, strict=True):
        if tensor_in(result):  # `a < b < c` is `a < b and b < c`
            frame.emit(Branch(node, "boolean", node, result))
        right = expressions.evaluate(frame, comparator)
        step = _compare(frame, node, op, left, right)
        if step is FALSE:
            return FALSE
        result = result if step is TRUE else step
        left = right
    return result


def _compare(frame: Frame, node: ast.Compare, op: ast.cmpop, left: Value, right: Value) -> Value:
    if type(op) is ast.IsNot or type(op) is ast.Is:
        return negated(_identical(left, right), type(op) is ast.IsNot)
    if type(op) is ast.In or type(op) is ast.NotIn:
        return negated(_contains(frame, node, right, left), type(op) is ast.NotIn)
    if tensor_in(left) or tensor_in(right):
        if _never_a_number(left) or _never_a_number(right):
            return BOOL
        return operators.elementwise(frame, node, [left, right], "bool")
    if type(left) is Seq and type(right) is Seq:
        pairs = zip(left.items, right.items, strict=False)
        for tensor in filter(None, (tensor_in(a) for a, b in pairs if a is not b and tensor_in(b))):
            frame.emit(Branch(node, "in", node.left, tensor))
    if External in (type(left), type(right)):
        newest = frame.world.options.releases[-1]
        answers = {_test(op, *pair) for pair in versions.outcomes(left, right, newest)}
        if len(answers) == 1:
            return TRUE if answers.pop() else FALSE
    if operators.library_objects(left, right):
        frame.emit(Operation(node, (left, right)))
        return BOOL
    if type(left) is Const and type(right) is Const:
        return known_bool(_test(op, left.value, right.value))
    if type(right) is Const and (switch := switch_of(left)):
        answer = _test(op, switch.default, right.value)
        return BOOL if answer is None else flag(switch, answer)
    traits, origin = pooled_traits((*options_of(left), *options_of(right)))
    if traits:
        return Scalar("bool", traits, origin)
    if Unknown not in (type(without_none(left)), type(without_none(right))):
        return BOOL
    return BOOL if _never_a_number(left) or _never_a_number(right) else UNKNOWN_COMPARISON


def _never_a_number(value: Value) -> bool:
    scalar = as_scalar(value)
    return value is NONE or type(value) in (Seq, Dict) or bool(scalar and scalar.type == "str")


def _test(op: ast.cmpop, left: Any, right: Any) -> bool | None:
    try:
        return bool(_TESTS[type(op)](left, right))
    except TypeError:
        return None


def negated(value: Value, negate: bool = True) -> Value:
    if not negate:
        return value
    if type(value) is Const:
        return FALSE if value.value else TRUE
    if switch := switch_of(value):
        return flag(switch, not switch.default)
    return Scalar("bool", value.traits, value.origin) if type(value) is Scalar else BOOL


def _identical(left: Value, right: Value) -> Value:
    if type(right) is not Const:
        return BOOL
    if type(left) is Const:
        return TRUE if left.key() == right.key() else FALSE
    if right is NONE and is_none(left) is False:
        return FALSE
    switch = switch_of(left)
    return flag(switch, switch and switch.default is right.value)


def _contains(frame: Frame, node: ast.Compare, container: Value, item: Value) -> Value:
    container = without_none(container)
    if tensor := tensor_in(container):
        if not _never_a_number(item):
            frame.emit(Branch(node, "in", node.comparators[-1], tensor))
        return BOOL
    if type(container) is Instance:
        if method := attributes.special_method(frame, container, "__contains__"):
            calls.call(frame, method, Arguments([item]), node)
        return BOOL
    if type(container) is Seq and container.kind != "set":
        tensor = tensor_in(item)
        if tensor and any(as_scalar(held) for held in (*container.items, container.rest) if held):
            frame.emit(Branch(node, "in", node.left, tensor))
    elif isinstance(container, (Dict, Seq, External)):
        containers.note_key(frame, node, container, item, "read")
        if type(container) is Seq and container.stored and any(map(_is_object, container.items)):
            frame.emit(Construct(node, "stored-set", container))
    if type(item) is Const:
        if type(container) is Dict and container.exact:
            return TRUE if item.value in container.entries else FALSE
        if type(container) is Seq and _is_literal(container, node.comparators[-1]):
            return TRUE if item.key() in [held.key() for held in container.items] else FALSE
    read = item.traits & Trait.READ if type(item) is Scalar else 0
    return Scalar("bool", read, item.origin) if read else BOOL


def _is_object(value: Value) -> bool:
    return value is UNKNOWN or type(constant(value)) is EnumMember


def _is_literal(container: Seq, node: ast.expr) -> bool:
    """Whether it holds just constants, and nothing can have changed it."""
    unchanging = container.kind == "tuple" or isinstance(node, (ast.List, ast.Set))
    known = container.rest is None and all(type(held) is Const for held in container.items)
    return unchanging and known
