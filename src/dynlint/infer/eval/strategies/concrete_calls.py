"""Calls in a concrete run, which interprets a function each time that it is called."""

from __future__ import annotations

import ast

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import CompileSite
from dynlint.infer.domain.summary import UNTRACED
from dynlint.infer.domain.values import Arguments, Dict, Function, Instance, Value
from dynlint.infer.eval.functions import running
from dynlint.infer.eval.objects import exposure, parameters
from dynlint.infer.eval.state.budget import Abandoned, Allowance, Budget
from dynlint.infer.eval.state.frame import Frame
from dynlint.torchdb.tables import names

MAX_DEPTH = 250
_MAX_UNDECIDED_RECURSION = 2


_COST_OF_RUNAWAY = 100
"""In steps, so that a recursion that branches spends them soon."""


_Activation = tuple[Function, Instance | None, int]
_STEPS_OF_A_FRAMEWORK = 20_000
_STEPS_OF_A_PACKAGE = 2000
_STEPS_OF_A_SLOW_PACKAGE = 50


def _repeated(frame: Frame, activation: _Activation) -> _Activation | None:
    """The running call that shows all that this one would, in a recursion that may not end.

    Recursion is followed for as long as each step is certain to be taken.
    """
    function, receiver, depth = activation
    # A class whose parts are picked by unknown settings may hold itself, on every side.
    by_class = function.name.endswith("__init__") or frame.state.by_default
    alike = {
        each[2]: each
        for each in (frame.state.calls.stack if depth else ())
        if type(each) is tuple
        and each[0] is function
        and each[2] != depth
        and (
            each[1] is receiver
            or (by_class and each[1] and receiver and each[1].cls is receiver.cls)
        )
    }
    return alike[max(alike)] if len(alike) >= _MAX_UNDECIDED_RECURSION else None


def _stand_for(inner: Instance, outer: Instance) -> None:
    """The innermost of a nest of like objects shares the state of the one around it."""
    if outer.contents is None and outer.is_module:
        outer.contents = Dict({}, live=True)
    inner.attributes, inner.contents = outer.attributes, outer.contents


def call_function(frame: Frame, function: Function, arguments: Arguments, node: ast.AST) -> Value:
    """Uncompiled code of an installed package is given up on if it only takes time.

    Logging, templates and file locks decide nothing about a model, yet can take many steps.
    """
    state = frame.state
    budget, outer = state.budget, state.budget.allowance
    if frame.tracer != "eager" or not state.resolver.is_library(function.module.path):
        budget.allowance = None
    elif outer:
        budget.check_allowance()
    else:
        package = state.resolver.module_name(function.module.path).partition(".")[0]
        budget.allowance = Allowance(_allowance_of(budget, package), budget.left, budget.models)
        try:
            return _run(frame, function, arguments, node)
        except Abandoned:
            budget.slow_packages.add(package)
            exposure.expose(frame, arguments, node, function.name)
            return frame.unknown(Why.LIMIT, node, function.name)
        finally:
            budget.allowance = None
    try:
        return _run(frame, function, arguments, node)
    finally:
        budget.allowance = outer


def _allowance_of(budget: Budget, package: str) -> int:
    if package in names("built-on-torch") or "torch" in package:
        return _STEPS_OF_A_FRAMEWORK
    return _STEPS_OF_A_SLOW_PACKAGE if package in budget.slow_packages else _STEPS_OF_A_PACKAGE


def _run(frame: Frame, function: Function, arguments: Arguments, node: ast.AST) -> Value:
    state, tracer = frame.state, running.tracer_of_callee(frame)
    budget, calls = state.budget, state.calls
    receiver = arguments.first if type(arguments.first) is Instance else None
    activation = (function, receiver, state.branching)
    if outer := _repeated(frame, activation):
        budget.steps += _COST_OF_RUNAWAY
        cause = frame.unknown(Why.CYCLE, node, function.name)
        if receiver and outer[1] and receiver is not outer[1]:
            if function.name.endswith("__init__"):
                _stand_for(receiver, outer[1])
            else:
                frame.leave_gap(node, "call", cause)
        return running.declared_result(frame, function, cause)
    is_idle = tracer == "eager" and budget.is_exhausted_by(function.node)
    if is_idle or budget.is_spent() or len(calls.stack) > MAX_DEPTH:
        cause = frame.unknown(Why.LIMIT, node, function.name)
        frame.leave_gap(node, "call", cause)
        if tracer == "eager" and not is_idle and not budget.cut_short_at:
            budget.cut_short_at = (
                frame.origin(node)
                if calls.user_call is None or not state.resolver.is_library(frame.module.path)
                else (*calls.user_call, "")
            )
        exposure.expose(frame, arguments, node, function.name)
        return running.declared_result(frame, function, cause)
    callee = frame.enter(function.module, tracer, function)
    callee.variables = parameters.bind(frame, function, arguments, tracer not in UNTRACED)
    depth, steps, models, user_call = state.branching, budget.steps, budget.models, calls.user_call
    calls.entered.add(function.node)
    calls.stack.append(activation)
    if tracer == "eager" and not state.resolver.is_library(frame.module.path):
        calls.user_call = CompileSite(frame.module, node)
    try:
        running.run_body(callee, function)
    finally:
        if tracer == "eager":
            budget.note(function.node, budget.steps - steps, models)
        calls.stack.pop()
        calls.user_call = user_call
        state.rejoin(depth)
        result = callee.result
        if tracer != "eager":
            if reads := state.compilation.reads:
                reads.note_frame(callee, callee.seen, state.modules)
            running.link(frame, callee.summarise(), node)
        callee.trail, callee.seen = [], {}
    assert result
    return result
