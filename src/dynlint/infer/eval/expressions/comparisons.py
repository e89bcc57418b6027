"""Comparisons, identity and membership."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterable, Iterator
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
    name_of,
    options_of,
    scalar_with,
    tensor_in,
)
from dynlint.infer.eval.expressions import folding, operators, sizing
from dynlint.infer.eval.objects import (
    containers,
    generators,
    hashing,
    iteration,
    protocols,
    records,
)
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
_MAX_NESTING = 4
_MAX_INNER_ITEMS = 12
_REFLECTED: dict[type, str] = {
    ast.Eq: "__eq__",
    ast.NotEq: "__ne__",
    ast.Lt: "__gt__",
    ast.LtE: "__ge__",
    ast.Gt: "__lt__",
    ast.GtE: "__le__",
}


def evaluate_comparison(frame: Frame, node: ast.Compare) -> Value:
    left = frame.evaluate(node.left)
    if len(node.ops) == 1:
        right = frame.evaluate(node.comparators[0])
        answer = compare(frame, node, node.ops[0], left, right)
        is_symbolic = (
            frame.state.compilation.varying and type(answer) is Const and type(node.ops[0]) in TESTS
        )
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
    if type(left) is Unknown and left.kind and not tensor_in(right):
        is_equality = type(op) in (ast.Eq, ast.NotEq)
        return protocols.fall_through(
            frame, "compare", left, node, "equal" if is_equality else "order"
        )
    if (tensor_in(left) or tensor_in(right)) and not any(map(_never_a_number, (left, right))):
        objects = [
            each for each in (left, right) if type(each) is Instance or (protocols.is_opaque(each))
        ]
        protocols.check_operands(frame, "compare", node, *objects)
        return frame.library.operate(frame, node, op, left, right) or BOOL
    if frame.is_traced and (tensor := next(_compared_tensors(left, right), None)):
        frame.emit(Branch(node, "in", _left_of(node), tensor))
    if External in (type(left), type(right)) and (
        answered := frame.library.operate(frame, node, op, left, right)
    ):
        return answered
    if operators.library_objects(left, right):
        frame.emit(Operation(node, (left, right)))
        frame.library.apply(
            frame, "equal" if type(op) in (ast.Eq, ast.NotEq) else "order", left, node
        )
        return BOOL
    if type(left) is Const and type(right) is Const:
        return known_bool(holds(op, left.value, right.value))
    if decided := _by_kind(frame, node, op, left, right):
        return decided
    unknowns = [
        each for side in (left, right) for each in options_of(side) if type(each) is Unknown
    ]
    protocols.check_operands(frame, "compare", node, *unknowns)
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


def _left_of(node: ast.AST) -> ast.AST:
    return node.left if isinstance(node, ast.Compare) else node


def _compared_tensors(left: Value, right: Value, depth: int = 0) -> Iterator[Tensor]:
    """Containers and dataclasses are compared by the truth of comparing what they hold."""
    pairs: Iterable[tuple[Value, Value]] = ()
    if depth and left is not right and tensor_in(right) and (tensor := tensor_in(left)):
        yield tensor
    elif type(left) is Seq and type(right) is Seq:
        pairs = zip(left.items, right.items, strict=False)
    elif type(left) is Dict and type(right) is Dict:
        pairs = [
            (held, right.entries[key]) for key, held in left.entries.items() if key in right.entries
        ]
    elif (
        type(left) is Instance
        and type(right) is Instance
        and left.cls is right.cls
        and records.is_record(left)
    ):
        pairs = zip(left.attributes.values(), right.attributes.values(), strict=False)
    for pair in list(dict.fromkeys(pairs))[:_MAX_INNER_ITEMS] if depth < _MAX_NESTING else ():
        yield from _compared_tensors(*pair, depth + 1)


def _by_kind(frame: Frame, node: ast.AST, op: ast.cmpop, left: Value, right: Value) -> Value | None:
    if size := sizing.compare(op, left, right):
        return size
    if type(op) in (ast.Eq, ast.NotEq) and all(
        scalar_with(v, Trait.UNBACKED) for v in (left, right)
    ):
        return frame.unknown(Why.CAPTURED, node)  # It traces if both come from one selection.
    is_count = isinstance(_left_of(node), (ast.Call, ast.Subscript)) and scalar_with(
        left, Trait.UNBACKED
    )
    if is_count and constant(right) == 0 and type(op) in (ast.GtE, ast.Lt):
        return known_bool(type(op) is ast.GtE)
    name = f"__{TESTS[type(op)].__name__}__"
    own = protocols.call_special(frame, left, name, node, right)
    if own := own or protocols.call_special(frame, right, _REFLECTED[type(op)], node, left):
        return own
    if type(op) is ast.NotEq and (
        own := protocols.call_special(frame, left, "__eq__", node, right)
    ):
        return negated(own)
    if type(left) is type(right):
        protocols.check_modelled(
            frame, "equal" if type(op) in (ast.Eq, ast.NotEq) else "order", left, node
        )
    if type(op) not in (ast.Eq, ast.NotEq):
        if fields := records.ordered_fields(left, right):
            return compare(frame, node, op, *fields)
        objects = [each for each in (left, right) if type(each) is Instance]
        protocols.check_operands(frame, "compare", node, *objects)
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
        objects = [each for each in (left, right) if type(each) is Instance]
        if any(each.is_shared for each in objects):
            return None
        has_fields = any(each.contents or records.is_record(each) for each in objects)
        return left is right or (None if has_fields else False)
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
    pairs = set(zip(left.items, right.items, strict=True))
    if depth and len(pairs) > _MAX_INNER_ITEMS:  # so that the work is bounded, however it nests
        return None
    answers = {equal(a, b, depth + 1) for a, b in pairs}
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
    if (answer := frame.strategy.same_object(left, right)) is not None:
        return known_bool(answer)
    if type(right) is not Const:
        return BOOL
    switch = switch_of(left)
    return flag(switch, switch and switch.default is right.value)


def same_object(left: Value, right: Value) -> bool | None:
    kinds = {type(left), type(right)}
    if OneOf in kinds:
        answers = {same_object(a, b) for a in options_of(left) for b in options_of(right)}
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
        return None if any("()." in name_of(each) for each in (left, right)) else False
    return None if kinds in ({Tensor}, {Partial}, {Seq}) else False


def contains(frame: Frame, node: ast.AST, container: Value, item: Value) -> Value:
    whole = node.comparators[-1] if isinstance(node, ast.Compare) else node
    container = without_none(container)
    if tensor := tensor_in(container):
        if not _never_a_number(item):
            frame.emit(Branch(node, "in", whole, tensor))
        return BOOL
    if type(container) is Partial:  # a class's `__dict__`
        return frame.call(Method(container, "__contains__"), Arguments([item]), node)
    if type(container) is Instance:
        own = protocols.call_special(frame, container, "__contains__", node, item)
        answer = own or frame.call(Method(container, "__contains__"), Arguments([item]), node)
        return known_bool(truth(answer))
    if type(container) is Seq and container.maker:
        generators.take(frame, container, node, None, "contains")
    unread = [each for each in options_of(container) if isinstance(each, (Unknown, External))]
    protocols.check_operands(frame, "contains", node, *unread)
    if type(container) is Seq and container.kind != "set":
        compare_objects(frame, node, container, item)
        tensor = tensor_in(item)
        if tensor and any(as_scalar(held) for held in (*container.items, container.rest) if held):
            frame.emit(Branch(node, "in", _left_of(node), tensor))
    elif isinstance(container, (Dict, Seq, External)):
        hashing.note_key(frame, node, container, item, "read")
        if type(container) is Seq and container.stored and any(map(_is_object, container.items)):
            frame.emit(Construct(node, "stored-set", container))
    if (found := _finds(frame, node, container, item, whole)) is not None:
        return known_bool(found)
    if frame.state.compilation.varying and type(container) is Seq and container.kind != "set":
        pinning.pin(frame, node, "among", item)
    if switch := switch_of(item):
        usually = _finds(frame, node, container, containers.from_key(switch.default), whole)
        return BOOL if usually is None else flag(switch, usually)
    read = item.traits & Trait.READ if type(item) is Scalar else 0
    return Scalar("bool", read, item.origin) if read else BOOL


def compare_objects(frame: Frame, node: ast.AST, container: Seq, item: Value) -> None:
    """A search asks the `__eq__` of the objects that it meets, and tests the answer."""
    for held in containers.values_in(container)[:_MAX_INNER_ITEMS] if frame.is_traced else ():
        if held is not item and Instance in (type(held), type(item)):
            answer = compare(frame, node, ast.Eq(), held, item)
            if data := tensor_in(answer) or scalar_with(answer, Trait.READ):
                frame.emit(Branch(node, "in", _left_of(node), data))


def _finds(
    frame: Frame, node: ast.AST, container: Value, item: Value, whole: ast.AST
) -> bool | None:
    if type(container) is Dict:
        return iteration.has_key(frame, container, item)
    if type(container) is Seq and not container.live and not _is_unchanging(container, whole):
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


def _is_unchanging(container: Seq, node: ast.AST) -> bool:
    """Whether nothing can have added to it or taken from it."""
    return container.kind == "tuple" or isinstance(node, (ast.List, ast.Set))
