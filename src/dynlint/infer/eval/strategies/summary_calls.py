"""Calls in a summary run, which interprets a function once for each kind of arguments."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from dynlint.infer.domain.events import Dispatch
from dynlint.infer.domain.lattice import join_all, without_none
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.summary import UNTRACED, Summary, Tracer
from dynlint.infer.domain.values import (
    ANY_INPUT,
    NONE,
    UNMODELLED,
    Arguments,
    External,
    Function,
    Instance,
    Scalar,
    Tensor,
    Trait,
    Value,
    options_of,
    tensor_in,
)
from dynlint.infer.eval.functions import calls, running
from dynlint.infer.eval.objects import declarations, parameters
from dynlint.infer.eval.state.frame import Frame, Wanted
from dynlint.infer.eval.strategies import shortcuts
from dynlint.torchdb.tables import plain_layers

MAX_DEPTH = 80
MAX_VARIANTS = 24
_WIDE_DISPATCH = 4


@dataclass
class _Summaries:
    by_call: dict[Hashable, Summary[Any] | None] = field(default_factory=dict)
    """None while the call runs."""
    unseen_calls: dict[Hashable, dict[str, Value]] = field(default_factory=dict)
    """The arguments that each root module's `forward` has when no caller is seen."""


def call_uncompiled(frame: Frame, callee: Value, node: ast.Call, use: Wanted) -> Value:
    if type(callee) is External and callee.name in plain_layers():
        return frame.library.call(frame, callee, Arguments(), node)
    arguments = calls.evaluate_arguments(frame, node)
    if use != "value" and frame.tracer == "eager":
        if shortcuts.is_pointless(frame, callee, use):
            return frame.unknown(Why.SKIPPED, node)
        if use == "attribute" and shortcuts.can_wait(callee):
            return shortcuts.Deferred(frame, callee, arguments, node)
    return calls.call(frame, callee, arguments, node)


def call_any(frame: Frame, options: list[Value], arguments: Arguments, node: ast.AST) -> Value:
    """In a wide table of functions, each entry suits other arguments, so it is traced alone."""
    entries = [o for o in options if type(o) is Function and not (o.closure or o.owner)]
    results: list[Value] = []
    if frame.is_traced and len(entries) >= _WIDE_DISPATCH:
        frame.emit(Dispatch(node, entries))
        options = [option for option in options if option not in entries]
        results = [running.declared_result(frame, entry, UNMODELLED) for entry in entries]
    depth = frame.state.fork()
    results += [calls.call(frame, option, arguments, node) for option in options]
    frame.state.rejoin(depth)
    return join_all(results)


def call_function(frame: Frame, function: Function, arguments: Arguments, node: ast.AST) -> Value:
    tracer, stack = running.tracer_of_callee(frame), frame.state.calls.stack
    is_constructor = function.name.endswith("__init__")
    if tracer == "eager" and shortcuts.is_too_far(frame, function, is_constructor):
        return running.declared_result(frame, function, frame.unknown(Why.SKIPPED, node))
    if len(stack) > MAX_DEPTH or stack.count(function.node) > (2 if function.closure else 1):
        return running.declared_result(frame, function, frame.unknown(Why.LIMIT, node))
    summary = _summary_for(frame, function, arguments, tracer, is_constructor)
    if summary is None:
        return frame.unknown(Why.CYCLE, node)
    running.link(frame, summary, node)
    return summary.result


def _summary_for(
    frame: Frame, function: Function, arguments: Arguments, tracer: Tracer, is_constructor: bool
) -> Summary[Any] | None:
    """A function is interpreted once for each distinct set of arguments."""
    state = frame.state
    summaries = state.of(_Summaries).by_call
    depth = 0 if tracer != "eager" else frame.depth + (not is_constructor)
    traced = tracer not in UNTRACED
    bound = parameters.bind(frame, function, arguments, traced, _despite_annotation)
    if tracer != "eager" and function.name.endswith(".forward"):
        bound = _as_for_any_user(frame, function, arguments.first, bound, traced)
    key: tuple[object, ...] = (function, tracer, depth, *[v.key() for v in bound.values()])
    if key not in summaries:
        family = (function.node, tracer, arguments.first if function.owner else None)
        state.memo.variants[family] += 1
        if state.memo.variants[family] > MAX_VARIANTS:
            receiver = arguments.positional[:1] if function.owner else []
            bound = parameters.bind(frame, function, Arguments(receiver, open=True), traced)
            key = (family,)
        if key not in summaries:
            summaries[key] = None
            callee = frame.enter(function.module, tracer, function)
            callee.depth, callee.variables = depth, bound
            state.calls.stack.append(function.node)
            branching = state.branching
            running.run_body(callee, function)
            state.rejoin(branching)
            if callee.result is NONE and function.owner:
                callee.result = _result_of_stub(frame, function)
            state.calls.stack.pop()
            summaries[key] = callee.summarise()
    return summaries[key]


def _as_for_any_user(
    frame: Frame, function: Function, receiver: Value, bound: dict[str, Value], traced: bool
) -> dict[str, Value]:
    """A module that is a root anyway shares that run with callers that pass nothing special."""
    state = frame.state
    is_root = (
        type(receiver) is Instance and state.memo.instances.get((receiver.cls, True)) is receiver
    )
    if not is_root or state.options.roots != "modules":
        return bound
    key = (function, receiver)
    if key not in state.of(_Summaries).unseen_calls:
        unseen = Arguments([receiver], {}, ANY_INPUT, True)
        state.of(_Summaries).unseen_calls[key] = parameters.bind(frame, function, unseen, traced)
    general = state.of(_Summaries).unseen_calls[key]
    is_covered = all(map(shortcuts.covers, general.values(), bound.values()))
    return dict(general) if is_covered else bound


def _result_of_stub(frame: Frame, method: Function) -> Value:
    """A method that returns nothing, yet is annotated to, is left for subclasses to write."""
    returns = None if isinstance(method.node, ast.Lambda) else method.node.returns
    return declarations.declared(frame.scope_of(method.module), returns) if returns else NONE


def _despite_annotation(frame: Frame, annotation: ast.expr, value: Value) -> Value:
    """A tensor passed for an `int` is one caller's doing, and a mere maybe is overruled."""
    declared = declarations.declared(frame, annotation)
    if tensor_in(declared) or type(said := without_none(declared)) is not Scalar:
        return value
    if type(value) is Tensor and not value.traits & Trait.GUESSED:
        return join_all([value, said])
    return join_all([said if type(option) is Tensor else option for option in options_of(value)])
