"""Calls of any kind of value."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import replace

from dynlint.infer.domain.conditions import Condition
from dynlint.infer.domain.events import Call, Construct, Event, Store
from dynlint.infer.domain.lattice import join_all, one_of_many
from dynlint.infer.domain.quoting import quote
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Compiler
from dynlint.infer.domain.summary import Edge, Summary
from dynlint.infer.domain.values import (
    CLOCK,
    NONE,
    Arguments,
    Class,
    Dict,
    External,
    Function,
    Instance,
    Method,
    OneOf,
    Partial,
    Suspended,
    Tensor,
    Unknown,
    Value,
    Wrapped,
    lost_with,
)
from dynlint.infer.eval.objects import containers, exposure, instances, iteration, members
from dynlint.infer.eval.state import raising, support
from dynlint.infer.eval.state.budget import MAX_STEPS
from dynlint.infer.eval.state.frame import Frame, Wanted
from dynlint.infer.eval.state.run import Subgraph

_MAX_DEPTH = 600
_USUAL_DEPTH = 30


def evaluate_items(frame: Frame, nodes: list[ast.expr]) -> tuple[list[Value], Value | None]:
    """The leading values whose places are known, and what any others hold."""
    items: list[Value] = []
    later: list[Value] = []
    for node in nodes:
        if type(node) is not ast.Starred:
            (later or items).append(frame.evaluate(node))
            continue
        spread = iteration.elements(frame, frame.evaluate(node.value), node)
        if not later:
            items += spread.items
            later += [spread.rest] if spread.rest else []
        elif spread.items or spread.rest:
            later.append(containers.any_item(spread))
    return items, join_all(later) if later else None


def evaluate_call(frame: Frame, node: ast.Call, use: Wanted = "value") -> Value:
    callee = frame.evaluate(node.func)
    if not frame.is_traced:
        return frame.strategy.call_uncompiled(frame, callee, node, use)
    if type(callee) is Method and _is_bound_outside(callee, node.func):
        support.leave_unrecorded(frame, node)
    return call(frame, callee, evaluate_arguments(frame, node), node)


def _is_bound_outside(method: Method, spelled: ast.expr) -> bool:
    """Dynamo calls a tensor's builtin method only if it saw the method looked up."""
    tensor = method.receiver
    if type(tensor) is not Tensor or isinstance(spelled, ast.Call):
        return False
    return not isinstance(spelled, ast.Attribute) or spelled.attr != method.name


def evaluate_arguments(frame: Frame, node: ast.Call) -> Arguments:
    positional, more = evaluate_items(frame, node.args) if node.args else ([], None)
    arguments = Arguments(positional, {}, more and one_of_many(more))
    for keyword in node.keywords:
        if keyword.arg:
            arguments.keywords[keyword.arg] = frame.evaluate(keyword.value)
        else:
            _spread(frame, arguments, frame.evaluate(keyword.value), keyword)
    return arguments


def call_each(frame: Frame, options: list[Value], arguments: Arguments, node: ast.AST) -> Value:
    """Calls each of several callees, as if it were the one that is picked."""
    if len(options) == 1:
        return call(frame, options[0], arguments, node)
    conditions, results = frame.conditions, []
    frame.conditions += (
        Condition(node.func if isinstance(node, ast.Call) else node, True, "which"),
    )
    for option in options:
        depth = frame.state.fork()
        results.append(call(frame, option, arguments, node))
        frame.state.rejoin(depth)
    frame.conditions = conditions
    return join_all(results)


def _spread(frame: Frame, arguments: Arguments, value: Value, node: ast.AST) -> None:
    value = iteration.as_mapping(frame, value, node)
    if type(value) is Dict:
        arguments.keywords.update({k: v for k, v in value.entries.items() if type(k) is str})
        arguments.open |= value.rest is not None or (value.stored and not value.live)
    else:
        arguments.open = True


def call(frame: Frame, callee: Value, arguments: Arguments, node: ast.AST) -> Value:
    """Objects that refer to each other can make a call recur with no function in between."""
    running = frame.state.calls
    if running.depth > _MAX_DEPTH or (
        running.depth > _USUAL_DEPTH and frame.state.budget.steps > MAX_STEPS
    ):
        frame.state.budget.steps += _MAX_DEPTH
        cause = frame.unknown(Why.LIMIT, node)
        frame.leave_gap(node, "call", cause)
        return cause
    running.depth += 1
    try:
        return _call(frame, callee, arguments, node)
    finally:
        running.depth -= 1


def _call(frame: Frame, callee: Value, arguments: Arguments, node: ast.AST) -> Value:
    if type(callee) is Method:
        return frame.library.call_method(frame, callee.receiver, callee.name, arguments, node)
    if type(callee) is External:
        return frame.library.call(frame, callee, arguments, node)
    public = frame.state.imports.public_names
    if callee in public and (
        result := frame.library.intercept(frame, public[callee], arguments, node)
    ):
        return result
    if type(callee) is Function:
        return frame.strategy.call_function(frame, callee, arguments, node)
    if type(callee) is Partial:
        given = callee.arguments
        merged = arguments.after(*given.positional)
        if given.keywords or given.open:
            merged.keywords = {**given.keywords, **arguments.keywords}
            merged.open |= given.open
        return _call(frame, callee.function, merged, node)
    if type(callee) is Instance:
        own = members.own_call(frame, callee)
        return call(frame, own or Method(callee, "__call__"), arguments, node)
    if type(callee) is Class:
        return instances.construct(frame, callee, arguments, node)
    if type(callee) is OneOf:
        options = [each for each in callee.options if each is not NONE]
        return frame.strategy.call_any(frame, options, arguments, node)
    if type(callee) is Wrapped and callee.role == "context":
        frame.emit(Construct(node, "generator-context"))
        is_lazy = frame.strategy.suspends_generators
        return (
            Suspended(callee.inner, arguments)
            if is_lazy
            else call(frame, callee.inner, arguments, node)
        )
    if isinstance(callee, (Wrapped, Compiler)):
        return frame.library.call_method(frame, callee, "__call__", arguments, node)
    if known := type(callee) is Unknown and frame.library.apply(frame, "call", callee, node):
        return known
    cause = lost_with(callee)
    frame.leave_gap(node, "call", cause)
    raising.note_library_call(frame, arguments)
    if cause.why not in (Why.PLAIN, Why.SKIPPED):
        exposure.expose(
            frame, arguments, node, quote(node.func if isinstance(node, ast.Call) else node)
        )
    return cause


def call_watched(
    frame: Frame,
    callee: Value,
    arguments: Arguments,
    node: ast.AST,
    on_change: Callable[[Frame, ast.AST], None],
) -> Value:
    """Calls `on_change` wherever the call changes an object that is older than itself."""
    running = frame.state.calls
    outer, running.subgraph = running.subgraph, Subgraph(next(CLOCK), on_change)
    try:
        return call(frame, callee, arguments, node)
    finally:
        running.subgraph = outer


def call_and_mark_effects(
    frame: Frame, callee: Value, arguments: Arguments, node: ast.AST, construct: str
) -> Value:
    """Finds the changes of outside state afterwards, since a call's summary may be an old one."""
    before = len(frame.edges)
    result = call(frame, callee, arguments, node)
    marked: dict[Summary[Event], Summary[Event]] = {}
    frame.edges[before:] = [_marking(edge, construct, marked) for edge in frame.edges[before:]]
    return result


def _marking(edge: Edge, construct: str, marked: dict[Summary[Event], Summary[Event]]) -> Edge:
    """Summaries are shared with other callers, so those that lead to an effect are copied.

    Optional calls are left out: a cache, say, is switched off wherever checkpointing is on.
    """
    callee = edge.callee
    if callee not in marked:
        marked[callee] = callee
        edges = tuple(
            each if each.conditions else _marking(each, construct, marked) for each in callee.edges
        )
        effects = list(filter(_is_effect, callee.events.values()))
        if effects or edges != callee.edges:
            events = dict(callee.events)
            summary = marked[callee] = replace(callee, events=events, edges=edges)
            for event in effects:
                mark = events[Construct, event.node, construct] = Construct(event.node, construct)
                mark.frame, mark.in_loop, mark.conditions = summary, event.in_loop, event.conditions
    return edge._replace(callee=marked[callee])


def _is_effect(event: Event) -> bool:
    if isinstance(event, Store):
        owner = event.owner
        return owner is None or (
            isinstance(owner, Instance | Class)
            and not (type(owner) is Instance and owner.is_temporary)
        )
    return isinstance(event, Call) and event.name == "list.append"
