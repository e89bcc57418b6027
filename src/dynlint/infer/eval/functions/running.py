"""Runs a function whose source is at hand."""

from __future__ import annotations

import ast
from typing import Any

from dynlint.infer.domain.events import Event
from dynlint.infer.domain.lattice import join
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Site
from dynlint.infer.domain.summary import UNTRACED, Edge, Summary, Tracer
from dynlint.infer.domain.values import (
    ANY_INPUT,
    NONE,
    Arguments,
    Dict,
    Function,
    Instance,
    Seq,
    Unknown,
    Value,
)
from dynlint.infer.eval.objects import declarations, parameters, shortcuts
from dynlint.infer.eval.state.frame import Frame
from dynlint.semantic.syntax import is_generator

MAX_DEPTH = 80
MAX_EXACT_DEPTH = 250
MAX_VARIANTS = 24
_MAX_UNDECIDED_RECURSION = 2
_COST_OF_RUNAWAY = 100
"""In steps, so that a recursion that branches spends them soon."""

_Activation = tuple[Function, Instance | None, int]


def call_function(frame: Frame, function: Function, arguments: Arguments, node: ast.AST) -> Value:
    tracer: Tracer = frame.tracer
    if tracer == "skipped" and not frame.recording:  # the callees of a skipped frame are compiled
        tracer = "dynamo"
    if frame.exact:
        return _call_exactly(frame, function, arguments, node, tracer)
    world = frame.world
    is_constructor = function.name.endswith("__init__")
    if tracer == "eager" and shortcuts.is_too_far(frame, function, is_constructor):
        return declared_result(frame, function, frame.unknown(Why.SKIPPED, node))
    too_deep = len(world.stack) > MAX_DEPTH
    if too_deep or world.stack.count(function.node) > (2 if function.closure else 1):
        return declared_result(frame, function, frame.unknown(Why.LIMIT, node))
    summary = _summary_for(frame, function, arguments, tracer, is_constructor)
    if summary is None:
        return frame.unknown(Why.CYCLE, node)
    _link(frame, summary, node)
    return summary.result


def _link(frame: Frame, summary: Summary[Event], node: ast.AST) -> None:
    frame.world.guards_asked += summary.asks_guard
    if summary.tracer != "eager" and (summary.events or summary.edges or not frame.function):
        frame.edges.append(Edge(summary, node, bool(frame.loops), frame.conditions))


def _summary_for(
    frame: Frame, function: Function, arguments: Arguments, tracer: Tracer, is_constructor: bool
) -> Summary[Any] | None:
    """A function is interpreted once for each distinct set of arguments."""
    world = frame.world
    depth = 0 if tracer != "eager" else frame.depth + (not is_constructor)
    traced = tracer not in UNTRACED
    bound = parameters.bind(frame, function, arguments, traced)
    if tracer != "eager" and function.name.endswith(".forward"):
        bound = _as_for_any_user(frame, function, arguments.first, bound, traced)
    key: tuple[object, ...] = (function, tracer, depth, *[v.key() for v in bound.values()])
    if key not in world.summaries:
        family = (function.node, tracer, arguments.first if function.owner else None)
        world.variants[family] += 1
        if world.variants[family] > MAX_VARIANTS:
            receiver = arguments.positional[:1] if function.owner else []
            bound = parameters.bind(frame, function, Arguments(receiver, open=True), traced)
            key = (family,)
        if key not in world.summaries:
            world.summaries[key] = None
            callee = frame.enter(function.module, tracer, function)
            callee.depth, callee.variables = depth, bound
            world.stack.append(function.node)
            _run(callee, function)
            world.stack.pop()
            world.summaries[key] = callee.summarise()
    return world.summaries[key]


def _as_for_any_user(
    frame: Frame, function: Function, receiver: Value, bound: dict[str, Value], traced: bool
) -> dict[str, Value]:
    """A module that is a root anyway shares that run with callers that pass nothing special."""
    world = frame.world
    is_root = type(receiver) is Instance and world.instances.get((receiver.cls, True)) is receiver
    if not is_root or world.options.roots != "modules":
        return bound
    key = (function, receiver)
    if key not in world.unseen_calls:
        unseen = Arguments([receiver], {}, ANY_INPUT, True)
        world.unseen_calls[key] = parameters.bind(frame, function, unseen, traced)
    general = world.unseen_calls[key]
    is_covered = all(map(shortcuts.covers, general.values(), bound.values()))
    return dict(general) if is_covered else bound


def _call_exactly(
    frame: Frame, function: Function, arguments: Arguments, node: ast.AST, tracer: Tracer
) -> Value:
    world = frame.world
    receiver = arguments.first if type(arguments.first) is Instance else None
    activation = (function, receiver, world.branching)
    if outer := _repeated(frame, activation):
        world.steps += _COST_OF_RUNAWAY
        if receiver and outer[1] and receiver is not outer[1]:
            if function.name.endswith("__init__"):
                _stand_for(receiver, outer[1])
            else:
                frame.doubt(node, "call", frame.unknown(Why.CYCLE, node, function.name))
        return declared_result(frame, function, frame.unknown(Why.CYCLE, node, function.name))
    is_idle = tracer == "eager" and world.labour.is_wasted(function.node)
    if is_idle or world.is_spent() or len(world.stack) > MAX_EXACT_DEPTH:
        cause = frame.unknown(Why.LIMIT, node, function.name)
        frame.doubt(node, "call", cause)
        return declared_result(frame, function, cause)
    callee = frame.enter(function.module, tracer, function)
    callee.variables = parameters.bind(frame, function, arguments, tracer not in UNTRACED)
    depth = world.branching
    world.entered.add(function.node)
    world.stack.append(activation)
    before, way_in = (world.steps, world.labour.models), world.way_in
    if tracer == "eager" and not world.resolver.is_library(frame.module.path):
        world.way_in = Site(frame.module, node)
    try:
        _run(callee, function)
    finally:
        if tracer == "eager":
            world.labour.note(function.node, world.steps - before[0], before[1])
        world.stack.pop()
        world.way_in = way_in
        world.rejoin(depth)
        result = callee.result
        if tracer != "eager":
            _link(frame, callee.summarise(), node)
        callee.trail, callee.seen = [], {}
    assert result
    return result


def _repeated(frame: Frame, activation: _Activation) -> _Activation | None:
    """The running call that shows all that this one would, in a recursion that may not end.

    Recursion is followed for as long as each step is certain to be taken.
    """
    function, receiver, depth = activation
    # A class whose parts are picked by unknown settings may hold itself, on every side.
    by_class = function.name.endswith("__init__") or frame.world.by_default
    alike = {
        each[2]: each
        for each in (frame.world.stack if depth else ())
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


def _run(frame: Frame, function: Function) -> None:
    node = function.node
    if isinstance(node, ast.Lambda):
        frame.result = frame.evaluate(node.body)
    elif frame.execute(node.body):
        frame.result = join(frame.result, NONE) if frame.result else NONE
    if frame.yielded:
        frame.result = frame.yielded
    elif frame.exact and frame.result is NONE and is_generator(function.module.facts, node):
        frame.result = Seq("iterator", (), live=True)
    elif isinstance(node, ast.AsyncFunctionDef):
        frame.result = frame.unknown(Why.RESULT, node)
    elif frame.guard_answer and not node.args.args:
        frame.result = frame.guard_answer  # its other paths are for a missing or an old torch
    result = frame.result or frame.unknown(Why.RAISES, node, function.name)
    frame.result = declared_result(frame, function, result)


def declared_result(frame: Frame, function: Function, result: Value) -> Value:
    returns = getattr(function.node, "returns", None)
    # A stub is left for subclasses to write.
    is_stub = result is NONE and function.owner is not None and not frame.exact
    if returns and (type(result) is Unknown or is_stub):
        said = declarations.declared(frame.scope_of(function.module), returns)
        if frame.exact and type(said) is Instance:
            return result  # which instance matters too
        return declarations.filled(said, result.as_role()) if type(result) is Unknown else said
    return result
