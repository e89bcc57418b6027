"""Calls in a concrete run, which interprets a function each time that it is called."""

from __future__ import annotations

import ast

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import CompileSite
from dynlint.infer.domain.summary import UNTRACED
from dynlint.infer.domain.values import Arguments, Dict, Function, Instance, Value
from dynlint.infer.eval.functions import running
from dynlint.infer.eval.objects import exposure, parameters
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.budget import Abandoned, Allowance
from dynlint.infer.eval.state.frame import Frame
from dynlint.semantic.syntax import is_generator
from dynlint.torchdb.tables import names

MAX_DEPTH = 250
_MAX_UNDECIDED_RECURSION = 2


_COST_OF_RUNAWAY = 100
"""In steps, so that a recursion that branches spends them soon."""


_Activation = tuple[Function, Instance | None, int]
_STEPS_OF_A_FRAMEWORK = 20_000
_STEPS_OF_A_PACKAGE = 3000
"""For all of its calls together. Each later call gets `_STEPS_OF_A_SMALL_CALL`."""
_STEPS_OF_A_SMALL_CALL = 150
_STEPS_OF_A_GENERATOR = 1000
_LONG_FORWARD = 25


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
    """Uncompiled generators and installed packages are given up on if they only take time.

    Data loaders, logging and file locks decide nothing about a model, yet can take many steps.
    """
    state = frame.state
    budget, outer = state.budget, state.budget.allowance
    if outer and frame.tracer == "eager":
        budget.check_allowance()
        if len(state.calls.stack) > MAX_DEPTH:
            raise Abandoned
        return _run(frame, function, arguments, node)
    package, steps = _allowance_of(frame, function, arguments)
    budget.allowance = Allowance(steps, budget.left, budget.models) if steps else None
    left = budget.left
    try:
        return _run(frame, function, arguments, node)
    except Abandoned:
        if not steps:
            raise
        exposure.expose(frame, arguments, node, function.name)
        return frame.unknown(Why.LIMIT if package else Why.PLAIN, node, function.name)
    finally:
        budget.allowance = outer
        budget.spent_in_package[package] += left - budget.left


def _allowance_of(frame: Frame, function: Function, arguments: Arguments) -> tuple[str, int]:
    """Its package if that is installed, and its steps. No steps means no allowance."""
    resolver, module = frame.state.resolver, function.module
    if frame.tracer != "eager":
        return "", 0
    if not resolver.is_library(module.path):
        is_loader = (
            is_generator(module.facts, function.node)
            and not function.owner
            and not any(exposure.modules_in(arguments))
        )
        return "", _STEPS_OF_A_GENERATOR if is_loader and not _is_a_context(function) else 0
    package = resolver.module_name(module.path).partition(".")[0]
    if package in names("built-on-torch") or "torch" in package:
        return package, _STEPS_OF_A_FRAMEWORK
    left = _STEPS_OF_A_PACKAGE - frame.state.budget.spent_in_package[package]
    return package, max(left, _STEPS_OF_A_SMALL_CALL)


def _is_a_context(function: Function) -> bool:
    return not isinstance(function.node, ast.Lambda) and bool(function.node.decorator_list)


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
    is_idle = tracer == "eager" and (
        budget.is_exhausted_by(function.node)
        or bool(budget.shortcuts and (function, receiver, node) in budget.shortcuts.idle_calls)
    )
    if is_idle or budget.is_spent() or len(calls.stack) > MAX_DEPTH:
        if len(calls.stack) > MAX_DEPTH and tracer != "eager":
            # Endless recursion that forks would otherwise fill the budget with deep, costly calls.
            budget.left -= _COST_OF_RUNAWAY
        cause = frame.unknown(Why.LIMIT, node, function.name)
        frame.leave_gap(node, "call", cause)
        if tracer == "eager" and not is_idle and not budget.cut_short_at:
            budget.cut_short_at = (
                frame.origin(node)
                if calls.user_call is None or not state.resolver.is_library(frame.module.path)
                else (*calls.user_call, "")
            )
        # A function that left these modules alone in its earlier calls is taken to do so again.
        if not (
            is_idle and budget.followed_with[function.node] >= {*exposure.modules_in(arguments)}
        ):
            exposure.expose(frame, arguments, node, function.name)
        return running.declared_result(frame, function, cause)
    callee = frame.enter(function.module, tracer, function)
    callee.variables = parameters.bind(frame, function, arguments, tracer not in UNTRACED)
    if frame.is_traced:
        _check_call(frame, callee, function, arguments, node)
    depth, steps, models, user_call = state.branching, budget.steps, budget.models, calls.user_call
    changes, compiled_calls = budget.changes, state.compilation.calls
    calls.entered.add(function.node)
    if tracer == "eager" and (watched := state.compilation.uncompiled_calls):
        called = receiver if receiver and function.name.endswith(".forward") else function
        watched.update({called: watched[called] or frame.place(node)} if called in watched else {})
    calls.stack.append(activation)
    if tracer == "eager" and not state.resolver.is_library(frame.module.path):
        calls.user_call = CompileSite(frame.module, node)
    try:
        running.run_body(callee, function)
    finally:
        if tracer == "eager":
            unchanged = exposure.modules_in(arguments) if budget.changes == changes else ()
            budget.note(function.node, budget.steps - steps, models, unchanged)
            if (shortcuts := budget.shortcuts) and receiver and receiver.is_module:
                if state.compilation.calls > compiled_calls:
                    shortcuts.compiles_parts = True
                elif budget.steps - steps > _LONG_FORWARD and budget.models == models:
                    shortcuts.idle_calls.add((function, receiver, node))
                    budget.followed_with[function.node].update(exposure.modules_in(arguments))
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


def _check_call(
    frame: Frame, callee: Frame, function: Function, arguments: Arguments, node: ast.AST
) -> None:
    callee.is_outermost = frame.function is None and frame.tracer == "dynamo"
    if callee.is_outermost and is_generator(function.module.facts, function.node):
        latest = frame.state.calls.latest
        place = latest.node if latest and latest.module is frame.module else node
        support.check_form(frame, "python", "generator-as-root", place)
    elif frame.state.calls.catchers and parameters.are_wrong(function, arguments):
        support.check_form(frame, "python", "wrong-arguments", node, "call")
