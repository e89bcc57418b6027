"""The functions that are registered for a custom operator, which compiling runs on fake tensors."""

from __future__ import annotations

import ast

from dynlint.infer.domain.values import (
    Arguments,
    Function,
    Instance,
    Seq,
    Tensor,
    Value,
    constant,
    held_by,
)
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch import custom_ops
from dynlint.infer.models.torch.gradients import tracking
from dynlint.semantic.mentions import nodes_on, rows_naming


def note_call(
    frame: Frame, operator: Function | None, given: Arguments, result: Value, node: ast.AST
) -> Value:
    if operator is None or operator.node not in custom_ops.operators_in(operator.module):
        return result
    if fake := _registered(frame, operator, "register_fake"):
        _run_on_fake_tensors(frame, fake, given, node)
    has_derivative = any(
        "register_autograd" in m.source.text for m in (operator.module, frame.module)
    )
    result = tracking.of_custom_operator(frame, given, result, node, has_derivative)
    needs_grad = any(type(t) is Tensor and t.flow and t.flow.needs_grad for t in held_by(result))
    varying = frame.state.compilation.varying
    is_traced = needs_grad and varying and constant(varying.backend) != "eager"
    if is_traced and (backward := _registered(frame, operator, "register_autograd")):
        gradient = Tensor(frame.origin(node, "it is a gradient"), "float")
        context = Instance(None, "", None, False)
        context.is_exact_class, context.is_temporary = False, True
        context.attributes["saved_tensors"] = Seq("tuple", (), gradient)
        _run_on_fake_tensors(frame, backward, Arguments([context, gradient], more=gradient), node)
    return result


def _registered(frame: Frame, operator: Function, method: str) -> Function | None:
    """What the operator's own module gives to one of its methods, as a decorator or in a call."""
    module = operator.module
    for top, node in nodes_on(module, rows_naming(module, (method,))):
        match node:
            case ast.Attribute(ast.Name(id=owner), attr) if (owner, attr) == (
                operator.name,
                method,
            ):
                if isinstance(top, ast.FunctionDef) and node in top.decorator_list:
                    return Function(top, module, None, None)
            case ast.Call(ast.Attribute(ast.Name(id=owner), attr), [ast.Name() as given, *_]) if (
                owner,
                attr,
            ) == (operator.name, method):
                found = frame.scope_of(module).look_up(given.id, given)
                return found if type(found) is Function else None
    return None


def _run_on_fake_tensors(frame: Frame, function: Function, given: Arguments, node: ast.AST) -> None:
    tracer, frame.tracer = frame.tracer, "in-graph"
    try:
        frame.call(function, given, node)
    finally:
        frame.tracer = tracer
