"""Comparisons, identity and membership."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

from dynlint.infer.domain import measures
from dynlint.infer.domain.events import Branch, Construct, Operation
from dynlint.infer.domain.lattice import (
    as_scalar,
    flag,
    is_none,
    known_bool,
    pooled_traits,
    switch_of,
    truth,
    without_none,
)
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    BOOL,
    FALSE,
    NONE,
    TRUE,
    Arguments,
    Class,
    Const,
    Dict,
    EnumMember,
    External,
    Function,
    Instance,
    Method,
    OneOf,
    Partial,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    has_role,
    lost_with,
    options_of,
    scalar_with,
    tensor_in,
)
from dynlint.infer.eval.expressions import folding, operators, sizing
from dynlint.infer.eval.objects import containers, iteration, members
from dynlint.infer.eval.state import pinning
from dynlint.infer.eval.state.frame import Frame

TESTS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_BY_IDENTITY = (Class, Function, Instance)
_CERTAIN_KINDS = (*_BY_IDENTITY, Const, Seq, Dict, Partial)
_MAX_NESTING = 6


def evaluate_comparison(frame: Frame, node: ast.Compare) -> Value:
    left = frame.evaluate(node.left)
    if len(node.ops) == 1:
        right = frame.evaluate(node.comparators[0])
        answer = compare(frame, node, node.ops[0], left, right)
        is_symbolic = frame.world.varying and type(answer) is Const and type(node.ops[0]) in TESTS
        return sizing.as_symbol(answer, left, right) if is_symbolic else answer
    result: Value = TRUE
    for op, comparator in zip(node.ops, node.comparators, strict=True):
        if tensor_in(result):  # `a < b < c` is `a < b and b < c`
            frame.emit(Branch(node, "boolean", node, result))
        right = frame.evaluate(comparator)
        step = compare(frame, node, op, left, right)
        if step is FALSE:
            return FALSE
        result = result if step is TRUE else step
        left = right
    return result


def compare(frame: Frame, node: ast.AST, op: ast.cmpop, left: Value, right: Value) -> Value:
    if type(op) is ast.IsNot or type(op) is ast.Is:
        return negated(_identical(frame, left, right), type(op) is ast.IsNot)
    if type(op) is ast.In or type(op) is ast.NotIn:
        return negated(contains(frame, node, right, left), type(op) is ast.NotIn)
    if tensor_in(left) or tensor_in(right):
        if not _never_a_number(left) and not _never_a_number(right):
            return frame.library.operate(frame, node, op, left, right) or BOOL
        if not frame.exact:
            return BOOL
    if type(left) is Seq and type(right) is Seq:
        pairs = zip(left.items, right.items, strict=False)
        for tensor in filter(None, (tensor_in(a) for a, b in pairs if a is not b and tensor_in(b))):
            frame.emit(Branch(node, "in", getattr(node, "left", node), tensor))
    if External in (type(left), type(right)) and (
        answered := frame.library.operate(frame, node, op, left, right)
    ):
        return answered
    if operators.library_objects(left, right):
        frame.emit(Operation(node, (left, right)))
        return BOOL
    if type(left) is Const and type(right) is Const:
        return known_bool(holds(op, left.value, right.value))
    if frame.exact and (decided := _compare_exactly(frame, node, op, left, right)):
        return decided
    if type(right) is Const and (switch := switch_of(left)):
        answer = holds(op, switch.default, right.value)
        return BOOL if answer is None else flag(switch, answer)
    traits, origin = pooled_traits((*options_of(left), *options_of(right)))
    if traits:
        return Scalar("bool", traits, origin)
    if Unknown not in (type(without_none(left)), type(without_none(right))):
        return BOOL
    if _never_a_number(left) or _never_a_number(right):
        return BOOL
    return lost_with(left, right).as_role("comparison")


def _compare_exactly(
    frame: Frame, node: ast.AST, op: ast.cmpop, left: Value, right: Value
) -> Value | None:
    if size := sizing.compare(op, left, right):
        return size
    if type(op) in (ast.Eq, ast.NotEq) and all(scalar_with(v, Trait.RAGGED) for v in (left, right)):
        return frame.unknown(Why.CAPTURED, node)  # It traces if both come from one selection.
    name = f"__{TESTS[type(op)].__name__}__"
    if type(left) is Instance and (method := members.special_method(frame, left, name)):
        return frame.call(method, Arguments([right]), node)
    if type(op) not in (ast.Eq, ast.NotEq):
        return folding.fold(frame, TESTS[type(op)], [left, right])
    answer = equal(left, right)
    if answer is None and type(left) is Seq and type(right) is Seq:
        pairs = zip(left.items, right.items, strict=False)
        return next(
            filter(measures.varying_in, (sizing.compare(op, *pair) for pair in pairs)), None
        )
    return None if answer is None else known_bool(answer is (type(op) is ast.Eq))


def equal(left: Value, right: Value, depth: int = 0) -> bool | None:
    if type(left) is OneOf or type(right) is OneOf:
        answers = {equal(a, b, depth) for a in options_of(left) for b in options_of(right)}
        return answers.pop() if len(answers) == 1 else None
    if type(left) is Const and type(right) is Const:
        return bool(left.value == right.value)
    if (size := sizing.compare(ast.Eq(), left, right)) is not None:
        return truth(size)
    if type(left) is Seq and type(right) is Seq:
        return _equal_sequences(left, right, depth)
    if type(left) is Dict and type(right) is Dict:
        are_whole = left.is_complete and right.is_complete
        return (
            None
            if not are_whole or (left.entries and right.entries)
            else left.entries == right.entries
        )
    if type(left) is External and type(right) is External:
        # What was read off an object, as a tensor's dtype is, is known only by its kind.
        is_vague = left.origin or right.origin or "()" in left.name + right.name
        return None if is_vague else left.name == right.name
    if isinstance(left, _BY_IDENTITY) and isinstance(right, _BY_IDENTITY):
        return left is right or (None if getattr(left, "contents", None) else False)
    for one, other in ((left, right), (right, left)):
        if one is NONE:
            return is_none(other)
        is_text = (scalar := as_scalar(one)) is not None and scalar.type == "str"
        if type(other) is Tensor and is_text and not other.traits & Trait.GUESSED:
            return False
        if type(one) is External and "()" not in one.name and isinstance(other, _BY_IDENTITY):
            return False
    are_certain = isinstance(left, _CERTAIN_KINDS) and isinstance(right, _CERTAIN_KINDS)
    return False if are_certain and type(left) is not type(right) else None


def _equal_sequences(left: Seq, right: Seq, depth: int) -> bool | None:
    if left.shape is not None and left.shape == right.shape:
        return True
    if not (left.is_complete and right.is_complete) or depth > _MAX_NESTING:
        return None
    if len(left.items) != len(right.items) or (left.kind == "list") != (right.kind == "list"):
        return False
    if "set" in (left.kind, right.kind):
        return set(map(containers.key_of, left.items)) == set(map(containers.key_of, right.items))
    answers = {equal(a, b, depth + 1) for a, b in zip(left.items, right.items, strict=True)}
    return False if False in answers else None if None in answers else True


def _never_a_number(value: Value) -> bool:
    scalar = as_scalar(value)
    is_object = type(value) is Const and not scalar and type(value.value) is not complex
    return is_object or type(value) in (Seq, Dict) or bool(scalar and scalar.type == "str")


def holds(op: ast.cmpop, left: Any, right: Any) -> bool | None:
    try:
        return bool(TESTS[type(op)](left, right))
    except TypeError:
        return None


def negated(value: Value, negate: bool = True) -> Value:
    if not negate:
        return value
    if type(value) is Const:
        return FALSE if value.value else TRUE
    if switch := switch_of(value):
        return flag(switch, not switch.default)
    return (
        Scalar("bool", value.traits, value.origin, size=value.size)
        if type(value) is Scalar
        else BOOL
    )


def _identical(frame: Frame, left: Value, right: Value) -> Value:
    if type(left) is Const and type(right) is Const:
        return TRUE if left.key() == right.key() else FALSE
    if right is NONE and is_none(left) is False:
        return FALSE
    if frame.exact and (answer := _same_object(left, right)) is not None:
        return known_bool(answer)
    if type(right) is not Const:
        return BOOL
    switch = switch_of(left)
    return flag(switch, switch and switch.default is right.value)


def _same_object(left: Value, right: Value) -> bool | None:
    kinds = {type(left), type(right)}
    if OneOf in kinds:
        answers = {_same_object(a, b) for a in options_of(left) for b in options_of(right)}
        return answers.pop() if len(answers) == 1 else None
    if kinds & {Unknown, Scalar}:
        is_typed = any(
            type(each) is Scalar and each.type and not each.switch for each in (left, right)
        )
        return False if is_typed and Instance in kinds else None
    if left is right:
        return True
    if kinds == {External}:
        return equal(left, right)
    if any(type(each) is Tensor and each.traits & Trait.GUESSED for each in (left, right)):
        return None
    if External in kinds or Method in kinds:
        return None if any("()." in getattr(each, "name", "") for each in (left, right)) else False
    return None if kinds in ({Tensor}, {Partial}, {Seq}) else False


def contains(frame: Frame, node: ast.AST, container: Value, item: Value) -> Value:
    whole = node.comparators[-1] if isinstance(node, ast.Compare) else node
    container = without_none(container)
    if tensor := tensor_in(container):
        if not _never_a_number(item):
            frame.emit(Branch(node, "in", whole, tensor))
        return BOOL
    if frame.exact and type(container) is Partial:  # a class's `__dict__`
        return frame.call(Method(container, "__contains__"), Arguments([item]), node)
    if type(container) is Instance:
        own = members.special_method(frame, container, "__contains__")
        if own or frame.exact:
            answer = frame.call(own or Method(container, "__contains__"), Arguments([item]), node)
        return known_bool(truth(answer)) if frame.exact else BOOL
    if type(container) is Seq and container.kind != "set":
        tensor = tensor_in(item)
        if tensor and any(as_scalar(held) for held in (*container.items, container.rest) if held):
            frame.emit(Branch(node, "in", getattr(node, "left", node), tensor))
    elif isinstance(container, (Dict, Seq, External)):
        iteration.note_key(frame, node, container, item, "read")
        if type(container) is Seq and container.stored and any(map(_is_object, container.items)):
            frame.emit(Construct(node, "stored-set", container))
    if (found := _finds(frame, node, container, item, whole)) is not None:
        return known_bool(found)
    if frame.world.varying and type(container) is Seq and container.kind != "set":
        pinning.pin(frame, node, "among", item)
    if frame.exact and (switch := switch_of(item)):
        usually = _finds(frame, node, container, containers.from_key(switch.default), whole)
        return BOOL if usually is None else flag(switch, usually)
    read = item.traits & Trait.READ if type(item) is Scalar else 0
    return Scalar("bool", read, item.origin) if read else BOOL


def _finds(
    frame: Frame, node: ast.AST, container: Value, item: Value, whole: ast.AST
) -> bool | None:
    if type(container) is Dict:
        return iteration.has_key(frame, container, item)
    if not frame.exact:
        if type(item) is Const and type(container) is Seq and _is_literal(container, whole):
            return item.key() in [held.key() for held in container.items]
        return None
    if type(container) is Class:
        container = iteration.elements(frame, container, node)
    if type(container) is Seq and container.is_complete and type(item) is External and item.origin:
        each = {truth(compare(frame, node, ast.Eq(), item, held)) for held in container.items}
        return True if True in each else None if None in each else False
    if type(container) is Seq:
        answers = {equal(held, item) for held in (*container.items, container.rest) if held}
        is_found = any(equal(held, item) for held in container.items)
        return True if is_found else False if answers <= {False} else None
    folded = folding.fold(frame, operator.contains, [container, item])
    return None if folded is None else folded is TRUE


def _is_object(value: Value) -> bool:
    return has_role(value, "") or type(constant(value)) is EnumMember


def _is_literal(container: Seq, node: ast.AST) -> bool:
    """Whether it holds just constants, and nothing can have changed it."""
    unchanging = container.kind == "tuple" or isinstance(node, (ast.List, ast.Set))
    known = container.rest is None and all(type(held) is Const for held in container.items)
    return unchanging and known
