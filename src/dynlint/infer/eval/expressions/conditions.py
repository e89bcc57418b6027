"""Truth tests: which way they go, and what each way teaches."""

from __future__ import annotations

import ast

from dynlint.infer.domain.events import Branch
from dynlint.infer.domain.lattice import as_scalar, join_all, known_bool, truth
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    BOOL,
    FALSE,
    TRUE,
    UNTRACKED,
    Arguments,
    Const,
    Dict,
    External,
    Instance,
    Method,
    OneOf,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    options_of,
    scalar_with,
    tensor_in,
    unknown_in,
)
from dynlint.infer.eval.expressions import comparisons
from dynlint.infer.eval.objects import protocols
from dynlint.infer.eval.state import narrowing, pinning
from dynlint.infer.eval.state.frame import Frame, Wanted

_DATA = Trait.READ | Trait.RANDOM


def decide(frame: Frame, test: ast.expr, form: str, whole: ast.expr | None = None) -> bool | None:
    """Evaluate a condition, and give its truth if that is certain."""
    whole = whole or test
    if type(test) is ast.UnaryOp and type(test.op) is ast.Not:
        inner = decide(frame, test.operand, _branching(form), whole)
        return None if inner is None else not inner
    if type(test) is ast.BoolOp:
        return _decide_chain(frame, test, form, whole)
    return test_truth(frame, frame.evaluate_for(test, "test"), form, test, whole)


def _branching(form: str) -> str:
    """Dynamo turns only the last, unnegated test of an `assert` into an op."""
    return "assert-branch" if form == "assert" else form


def _decide_chain(frame: Frame, chain: ast.BoolOp, form: str, whole: ast.expr) -> bool | None:
    goes_on = type(chain.op) is ast.And
    mark, conditions = frame.mark(), frame.conditions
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
    narrowing.forget_assumptions(frame, mark)
    frame.conditions = conditions
    return outcome


def test_truth(
    frame: Frame, value: Value, form: str, operand: ast.AST, whole: ast.AST
) -> bool | None:
    if type(value) is Const or (type(value) is Scalar and not value.traits):
        return truth(value)
    if frame.state.compilation.varying and type(value) is not Seq:
        if type(value) is Scalar and truth(value) is not None:
            return truth(value)
        if (answer := pinning.branch(frame, whole, operand, value)) is not None:
            return answer
    if type(value) is Unknown and value.kind:
        protocols.fall_through(frame, "truth", value, operand)
        return None
    if form != "assert":
        frame.leave_gap(operand, "truth", value)
    if _is_maybe_a_collection(value) or _is_mixed(value):
        frame.leave_gap(operand, "truth", UNTRACKED if not unknown_in(value) else value)
        return None
    if data := tensor_in(value) or scalar_with(value, _DATA):
        is_tensor = tensor_in(data) is not None
        if type(operand) is ast.Name and data.origin:
            # Later tests of one flag share the first one's cause and cure.
            first = frame.tested.setdefault((operand.id, data.origin[1]), whole)
            if first is not whole and not frame.is_concrete:
                return None
        if (Branch, whole, (is_tensor, form)) not in frame.events:
            frame.emit(Branch(whole, form, operand, data), (is_tensor, form))
        return None
    if type(value) is Method and type(value.receiver) is Tensor:  # only an input's method traces
        frame.leave_gap(operand, "truth", frame.unknown(Why.FORM, operand))
    if type(value) is Seq and value.maker:
        protocols.check_modelled(frame, "truth", value, operand)
    if type(value) is Instance:
        return _truth_of_object(frame, value, operand)
    if type(value) is OneOf:
        answers = {test_truth(frame, each, form, operand, whole) for each in value.options}
        return answers.pop() if len(answers) == 1 else None
    if type(value) is External and "()." not in value.name:
        return truth(frame.library.call_method(frame, value, "__bool__", Arguments(), operand))
    return truth(value)


def _truth_of_object(frame: Frame, instance: Instance, node: ast.AST) -> bool | None:
    for name in ("__bool__", "__len__"):
        if answer := protocols.call_special(frame, instance, name, node):
            return test_truth(frame, answer, "if", node, node)
    protocols.check_modelled(frame, "truth", instance, node)
    return truth(frame.call(Method(instance, "__bool__"), Arguments(), node))


def _is_maybe_a_collection(value: Value) -> bool:
    """Whether a tested value is a tensor on one path, and may be a container on another."""
    tensor = tensor_in(value)
    if tensor is None or tensor is value or tensor.dtype == "bool" or tensor.rank == 0:
        return False
    return any(isinstance(option, (Unknown, Seq, Dict)) for option in options_of(value))


def _is_mixed(value: Value) -> bool:
    """Whether a value is a tensor or a constant, as comes of mixing up a container's items."""
    tensor = tensor_in(value)
    is_plain = tensor and tensor.dtype != "bool" and tensor.rank not in (0, None)
    return bool(is_plain) and any(as_scalar(option) for option in options_of(value))


def decide_and_assume(frame: Frame, test: ast.expr) -> bool | None:
    answer = decide(frame, test, "filter")
    if answer is None:
        narrowing.assume(frame, test, True)
    return answer


def evaluate_not(frame: Frame, node: ast.UnaryOp) -> Value:
    answer = decide(frame, node.operand, "not", node)
    if answer is not None:
        return FALSE if answer else TRUE
    operand = frame.value_of(node.operand)
    is_plain = type(node.operand) not in (ast.BoolOp, ast.UnaryOp) and not tensor_in(operand)
    return comparisons.negated(operand) if is_plain else BOOL


def evaluate_boolean(frame: Frame, node: ast.BoolOp) -> Value:
    """`and` or `or` where the value is wanted, and not just its truth."""
    goes_on = type(node.op) is ast.And
    mark, conditions, depth = frame.mark(), frame.conditions, frame.state.branching
    results: list[Value] = []
    for part in node.values:
        value = frame.evaluate(part)
        if part is node.values[-1]:
            results.append(value)
            break
        answer = test_truth(frame, value, "boolean", part, node)
        if answer is not goes_on:
            results += _ending_values(value, goes_on)
        if answer is (not goes_on):
            break
        if answer is None:
            frame.state.fork()
            narrowing.assume(frame, part, goes_on)
    frame.state.rejoin(depth)
    narrowing.forget_assumptions(frame, mark)
    frame.conditions = conditions
    return join_all(results)


def _ending_values(value: Value, goes_on: bool) -> list[Value]:
    """What an operand can be when it ends the chain."""
    if type(value) is Scalar and value.type == "bool" and not value.traits:
        return [value if value.switch else FALSE if goes_on else TRUE]
    options = [each for each in options_of(value) if _plain_truth(each) is not goes_on]
    return [known_bool(not goes_on) if _is_plain_answer(each) else each for each in options]


def _plain_truth(value: Value) -> bool | None:
    is_layer = type(value) is Instance and value.is_module and not value.contents
    return (
        True
        if is_layer and type(value) is Instance and "torch.nn." in value.external
        else truth(value)
    )


def _is_plain_answer(value: Value) -> bool:
    return type(value) is Unknown and value.why == Why.PLAIN and value.role == "comparison"


def evaluate_ternary(frame: Frame, node: ast.IfExp, use: Wanted = "value") -> Value:
    answer = decide(frame, node.test, "ternary")
    if answer is not None:
        return frame.evaluate_for(node.body if answer else node.orelse, use)
    results = []
    for holds, side in ((True, node.body), (False, node.orelse)):
        mark, conditions, depth = frame.mark(), frame.conditions, frame.state.fork()
        narrowing.assume(frame, node.test, holds)
        results.append(frame.evaluate_for(side, use))
        frame.state.rejoin(depth)
        narrowing.forget_assumptions(frame, mark)
        frame.conditions = conditions
    return join_all(results)
