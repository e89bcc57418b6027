"""Notes where traced code needs the actual value of a size or a number that is a symbol.

Under export, or for an axis that the user marked, each such place is a `Pin` for the rules to
judge. Under `torch.compile` it is harmless in itself: the graph gets a guard, and is compiled again
for each other value. There the guard is recorded, for the model of Dynamo's cache to count.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TypeGuard

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.conditions import APART, UNLESS, Condition
from dynlint.infer.domain.events import GapEvent
from dynlint.infer.domain.pins import Pin, RangeGuard, SizeGuard, Varying
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import Scalar, Value, held_by
from dynlint.infer.eval.state import ranges
from dynlint.infer.eval.state.frame import Frame
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.sizes import forces, pin_kind

_CONVERSIONS = (
    *("len", "int", "truncated", "float", "root", "math"),
    *("numpy", "numpy-rounding", "numpy-objects"),
)
_GOES_ON = (ast.Expr, ast.Assign)


def pin(frame: Frame, node: ast.AST, kind: str, value: Value | None) -> None:
    """`value` is the number that is forced, or holds it. sizes.toml lists each `kind`."""
    varying = frame.state.compilation.varying
    if varying is None or not frame.is_traced:
        return
    if kind == "adaptive" and varying.is_counted and varying.uses_inductor:
        kind = "lowered"
    if not forces(kind, frame.tracer):
        return
    if number := measures.varying_in(value):
        if varying.is_counted and forces(kind, frame.tracer, frame.state.options.releases[-1]):
            _guard(frame, varying, node, kind, value)
        _report(frame, varying, node, kind, number)
    elif measures.unfollowed_in(value):
        may_pin(frame, node, pin_kind(kind).breaks)


def _guard(frame: Frame, varying: Varying, node: ast.AST, kind: str, value: Value | None) -> None:
    for size in [each.size for each in measures.numbers_in(value) if sizes.varies(each.size)]:
        assert size is not None
        actual = sizes.evaluated(size, varying.hints)
        varying.guards.append(SizeGuard(size, actual, frame.place(node), kind))


def _report(frame: Frame, varying: Varying, node: ast.AST, kind: str, number: Scalar) -> None:
    event, size = Pin(node, kind, number, varying), number.size or 0
    is_fatal = not varying.is_counted or event.is_refused or event.is_marked
    # `dynamic=True` speaks of sizes. A float, such as a layer's `eps`, matters only if it changes.
    if not is_fatal and (varying.basis != "asked" or sizes.axes_of(size) <= varying.floats):
        return
    if kind != "branch" and forces(kind, frame.tracer, frame.state.options.releases[-1]):
        _forget_inner(frame, node)
    held = frame.conditions
    if sizes.is_relative(size) and not pin_kind(kind).fails and not varying.is_declared:
        frame.conditions += (Condition(node, True, APART, is_off=True),)
    elif not is_fatal and event.axes and not frame.state.options.dynamic:
        frame.conditions += (Condition(node, True, f"{UNLESS}{event.axes[0]} varies"),)
    frame.emit(event, kind)
    frame.conditions = held


def may_pin(frame: Frame, node: ast.AST, may_break: bool = False) -> None:
    """Notes a use that may need the value of a symbol, for all that is known."""
    varying = frame.state.compilation.varying
    if varying is None or not frame.is_traced:
        return
    if varying.is_counted:
        varying.unsure = varying.unsure or frame.place(node)
    is_strict = not varying.is_counted or varying.marked or varying.is_asked_of_known_sizes
    if is_strict or (may_break and varying.hints):
        frame.emit(GapEvent(node, "size", frame.unknown(Why.SIZE, node)), "size")


def _forget_inner(frame: Frame, node: ast.AST) -> None:
    """In `range(len(x))`, curing the `len` would cure nothing."""
    if isinstance(node, ast.Call):
        for inner in walk(node)[1:]:
            for kind in _CONVERSIONS:
                frame.events.pop((Pin, inner, kind), None)


def fix_by(frame: Frame, node: ast.AST, kind: str, value: Value | None) -> None:
    """Notes a size that eager mode fixes too, which is a fault only if it was declared to vary."""
    varying, number = frame.state.compilation.varying, measures.varying_in(value)
    if varying is None or number is None or number.size is None:
        return
    if varying.is_declared or varying.marked & sizes.axes_of(number.size):
        pin(frame, node, kind, number)
    elif len(axes := sizes.axes_of(number.size)) == 1:
        varying.settled |= axes


def key(frame: Frame, node: ast.AST, value: Value) -> None:
    """A symbol can't be hashed. A string that holds one is the same string for every size."""
    number = measures.varying_in(value)
    pin(frame, node, "text" if number and number.type == "str" else "key", value)


def formatted(frame: Frame, node: ast.AST, value: Value, is_alone: bool = False) -> None:
    """Dynamo can't join a symbol to other text. An f-string of nothing else merely pins it."""
    varying = frame.state.compilation.varying
    if varying is None or not varying.is_counted or not measures.varying_in(value):
        return
    if is_alone:
        _guard(frame, varying, node, "text", value)
    else:
        pin(frame, node, "formatted", value)


def pick(frame: Frame, node: ast.AST, value: Value) -> None:
    """A submodule or an attribute is chosen by its name, or by its place."""
    if frame.state.compilation.varying and type(value) is Scalar:
        pin(frame, node, "text" if value.type == "str" else "position", value)


def branch(frame: Frame, whole: ast.AST, operand: ast.AST, value: Value) -> bool | None:
    """Notes a test of a size, and gives its answer if the call's own sizes decide it."""
    varying = frame.state.compilation.varying
    if varying is None or not measures.unfollowed_in(value):
        return None
    if varying.hints and type(value) is Scalar and value.size is not None:
        test = value.size if value.type == "bool" else sizes.derived("!=", value.size, 0)
        if (answer := sizes.evaluated(test, varying.hints)) is not None:
            varying.guards.append(SizeGuard(test, answer, frame.place(whole), ""))
            is_fixed = sizes.is_equality(test, bool(answer))
            if (varying.marked if is_fixed else varying.bounded) & sizes.axes_of(test):
                pin(frame, whole, "checked", value)
            return bool(answer)
    _note_branch(frame, whole, operand, value)
    return None


def _note_branch(frame: Frame, whole: ast.AST, operand: ast.AST, value: Value) -> None:
    """A check that only raises is harmless, since eager mode too refuses the sizes that fail it."""
    if type(value) is Scalar and value.type != "bool" and _is_never_zero(value):
        return
    passes = _checks(frame).get(whole)
    if passes is None:
        pin(frame, whole, "branch", value)
        return
    holds = dict(_implied(whole, passes)).get(operand)
    if holds is not None and _is_equality(operand, holds) and len(operand.ops) == 1:
        _fix_equal_sizes(frame, whole, operand)
    if (
        type(value) is Scalar
        and value.size is not None
        and (Pin, whole, "checked") not in frame.events
    ):
        ranges.note(frame, whole, _asserted(value.size, holds))


def _asserted(test: sizes.Dim, holds: bool | None) -> RangeGuard:
    """`holds` is the answer that passes the check, if only one does."""
    match sizes.comparison_in(test), holds:
        case (("==", a, b), True) | (("!=", a, b), False):
            return RangeGuard("asserted", a, "==", b)
        case (("<=", a, b) | (">=", b, a), True) | ((">", a, b) | ("<", b, a), False):
            return RangeGuard("asserted", a, "<=", b)
        case (("<", a, b) | (">", b, a), True) | ((">=", a, b) | ("<=", b, a), False):
            return RangeGuard("asserted", a, "<=", b - 1)
    return RangeGuard("asserted", test, "==", 0)


def _fix_equal_sizes(frame: Frame, whole: ast.AST, test: ast.Compare) -> None:
    left, right = (held_by(frame.value_of(each)) for each in (test.left, *test.comparators))
    pairs = [*zip(left, right, strict=True)] if len(left) == len(right) else []
    for one, other in (*pairs, *(pair[::-1] for pair in pairs)):
        if sizes.bounds(measures.dim_of(one))[0] > 0 and sizes.is_fixed(measures.dim_of(other)):
            fix_by(frame, whole, "checked", one)


def _is_never_zero(number: Scalar) -> bool:
    return sizes.bounds(measures.dim_of(number))[0] > 0


def is_required(frame: Frame, test: ast.AST) -> bool:
    """Whether the function raises unless `test` holds, or an equality with it on the left."""
    return any(
        (answer and each is test) or (_is_equality(each, answer) and each.left is test)
        for check, passes in _checks(frame).items()
        for each, answer in _implied(check, passes)
    )


def _is_equality(test: ast.AST, holds: bool) -> TypeGuard[ast.Compare]:
    equal, unequal = (ast.Eq, ast.Is), (ast.NotEq, ast.IsNot)
    return type(test) is ast.Compare and isinstance(test.ops[0], equal if holds else unequal)


def _implied(test: ast.AST, holds: bool) -> Iterator[tuple[ast.AST, bool]]:
    """The parts of `test` whose answers follow if it is `holds`."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            yield from _implied(operand, not holds)
        case ast.BoolOp(op, values) if isinstance(op, ast.And) is holds:
            yield from (found for each in values for found in _implied(each, holds))
        case ast.Call(ast.Name(name), [ast.GeneratorExp(each) | ast.ListComp(each)]) if name == (
            "all" if holds else "any"
        ):
            yield from _implied(each, holds)
        case _:
            yield test, holds


def _checks(frame: Frame) -> dict[ast.AST, bool]:
    """The tests of the function that only decide whether it raises, and the answer that passes."""
    if frame.function is None:
        return {}
    key, facts = ("checks", frame.function.node), frame.module.facts
    if key not in facts:
        found: dict[ast.AST, bool] = {}
        for node in walk(frame.function.node):
            if isinstance(node, ast.Assert):
                found[node.test] = True
            elif isinstance(node, ast.If) and (_raises(node.body) or _raises(node.orelse)):
                is_last_of_chain = not _raises(node.body) and _is_elif(frame, node)
                found.update({} if is_last_of_chain else {node.test: not _raises(node.body)})
        facts[key] = found
    checks: dict[ast.AST, bool] = facts[key]  # type: ignore[assignment]
    return checks


def _is_elif(frame: Frame, node: ast.If) -> bool:
    assert frame.function
    return any(type(each) is ast.If and each.orelse == [node] for each in walk(frame.function.node))


def _raises(body: list[ast.stmt]) -> bool:
    return (
        bool(body)
        and isinstance(body[-1], ast.Raise)
        and all(isinstance(each, _GOES_ON) for each in body[:-1])
    )
