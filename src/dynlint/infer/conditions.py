"""Truth tests: which way they go, and what each way teaches."""

from __future__ import annotations

import ast

from dynlint.infer import attributes, calls, comparisons, expressions, narrowing
from dynlint.infer.domain.events import Branch
from dynlint.infer.domain.lattice import join_all, truth, without_none
from dynlint.infer.domain.values import (
    BOOL,
    FALSE,
    TRUE,
    Arguments,
    Const,
    Dict,
    Instance,
    Scalar,
    Seq,
    Trait,
    Unknown,
    Value,
    options_of,
    scalar_with,
    tensor_in,
)
from dynlint.infer.frame import Frame

_DATA = Trait.READ | Trait.RANDOM


def decide(frame: Frame, test: ast.expr, form: str, whole: ast.expr | None = None) -> bool | None:
    """Evaluate a condition, and give its truth if that is certain."""
    whole = whole or test
    if type(test) is ast.UnaryOp and type(test.op) is ast.Not:
        inner = decide(frame, test.operand, _branching(form), whole)
        return None if inner is None else not inner
    if type(test) is ast.BoolOp:
        return _decide_chain(frame, test, form, whole)
    value = expressions.evaluate_for(frame, test, "test")
    return test_truth(frame, value, form, test, whole)


def _branching(form: str) -> str:
    """Dynamo turns only the last, unnegated test of an `assert` into an op."""
    return "assert-branch" if form == "assert" else form


def _decide_chain(frame: Frame, chain: ast.BoolOp, form: str, whole: ast.expr) -> bool | None:
    goes_on = type(chain.op) is ast.And
    mark, gates = frame.mark(), frame.gates
    outcome: bool | None = goes_on
    for operand in chain.values:
        last = operand is chain.values[-1]
        answer = decide(frame, operand, form if last else _branching(form), whole)
        if answer is (not goes_on):
            outcome = answer
            break
        if answer is None:
            outcome = None
            if not last:
                narrowing.assume(frame, operand, goes_on)
    _forget_assumptions(frame, mark)
    frame.gates = gates
    return outcome


def _forget_assumptions(frame: Frame, mark: int) -> None:
    """Undo narrowing, but keep names that `:=` bound."""
    for name, value in frame.undo(mark).items():
        if name not in frame.variables and "." not in name:
            frame.set(name, value)


def test_truth(
    frame: Frame, value: Value, form: str, operand: ast.AST, whole: ast.AST
) -> bool | None:
    if type(value) is Const or (type(value) is Scalar and not value.traits):
        return truth(value)
    if _is_maybe_a_collection(value):
        return None
    if data := tensor_in(value) or scalar_with(value, _DATA):
        is_tensor = tensor_in(data) is not None
        if type(operand) is ast.Name and data.origin:
            # Later tests of one flag share the first one's cause and cure.
            first = frame.tested.setdefault((operand.id, data.origin[1]), whole)
            if first is not whole:
                return None
        if (Branch, whole, (is_tensor, form)) not in frame.events:
            frame.emit(Branch(whole, form, operand, data), (is_tensor, form))
        return None
    if type(value) is Instance and (method := attributes.special_method(frame, value, "__bool__")):
        return truth(calls.call(frame, method, Arguments(), operand))
    return truth(value)


def _is_maybe_a_collection(value: Value) -> bool:
    """A bare test of what is a plain tensor on just one path is likelier a test for emptiness."""
    tensor = tensor_in(value)
    if tensor is None or tensor is value or tensor.dtype == "bool" or tensor.rank == 0:
        return False
    return any(isinstance(option, (Unknown, Seq, Dict)) for option in options_of(value))


def decide_and_assume(frame: Frame, test: ast.expr) -> bool | None:
    answer = decide(frame, test, "filter")
    narrowing.assume(frame, test, True)
    return answer


def evaluate_boolean(frame: Frame, node: ast.BoolOp | ast.UnaryOp) -> Value:
    """`and`, `or` or `not` where the value is wanted, and not just its truth."""
    if isinstance(node, ast.UnaryOp):
        answer = decide(frame, node.operand, "not", node)
        if answer is not None:
            return FALSE if answer else TRUE
        operand = frame.value_of(node.operand)
        return BOOL if tensor_in(operand) else comparisons.negated(operand)
    goes_on = type(node.op) is ast.And
    mark, gates = frame.mark(), frame.gates
    results: list[Value] = []
    for part in node.values:
        value = expressions.evaluate(frame, part)
        if part is node.values[-1]:
            results.append(value)
            break
        answer = test_truth(frame, value, "boolean", part, node)
        if answer is not goes_on:
            results += _ending_values(value, goes_on)
        if answer is (not goes_on):
            break
        narrowing.assume(frame, part, goes_on)
    _forget_assumptions(frame, mark)
    frame.gates = gates
    return join_all(results)


def _ending_values(value: Value, goes_on: bool) -> list[Value]:
    """What an operand can be when it ends the chain."""
    if not goes_on:
        return [without_none(value)]
    return [option for option in options_of(value) if type(option) is not Instance]


def evaluate_ternary(frame: Frame, node: ast.IfExp, use: str = "") -> Value:
    answer = decide(frame, node.test, "ternary")
    results = []
    for holds, side in ((True, node.body), (False, node.orelse)):
        if answer is None or answer is holds:
            mark, gates = frame.mark(), frame.gates
            narrowing.assume(frame, node.test, holds)
            results.append(expressions.evaluate_for(frame, side, use))
            _forget_assumptions(frame, mark)
            frame.gates = gates
    return join_all(results)
