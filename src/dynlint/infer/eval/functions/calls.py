"""Calls of any kind of value."""

from __future__ import annotations

import ast
from dataclasses import replace

from dynlint.infer.domain.conditions import Condition
from dynlint.infer.domain.events import Call, Construct, Dispatch, Event, Store
from dynlint.infer.domain.lattice import join_all, one_of_many
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Compiler
from dynlint.infer.domain.summary import Edge, Summary
from dynlint.infer.domain.values import (
    NONE,
    UNMODELLED,
    Arguments,
    Class,
    Dict,
    External,
    Function,
    Instance,
    Method,
    OneOf,
    Partial,
    Value,
    Wrapped,
    lost_with,
)
from dynlint.infer.eval.functions import running
from dynlint.infer.eval.objects import containers, instances, iteration, members, shortcuts
from dynlint.infer.eval.state.frame import Frame
from dynlint.torchdb.tables import plain_layers

_WIDE_DISPATCH = 4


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


def evaluate_call(frame: Frame, node: ast.Call, use: str = "") -> Value:
    callee = frame.evaluate(node.func)
    is_hasty = not frame.recording and not frame.exact
    if is_hasty and type(callee) is External and callee.name in plain_layers():
        return frame.library.call(frame, callee, Arguments(), node)
    positional, more = evaluate_items(frame, node.args) if node.args else ([], None)
    arguments = Arguments(positional, {}, more and one_of_many(more))
    for keyword in node.keywords:
        if keyword.arg:
            arguments.keywords[keyword.arg] = frame.evaluate(keyword.value)
        else:
            _spread(frame, arguments, frame.evaluate(keyword.value), keyword)
    if use and is_hasty and frame.tracer == "eager":
        if shortcuts.is_pointless(frame, callee, use):
            return frame.unknown(Why.SKIPPED, node)
        if use == "attribute" and shortcuts.can_wait(callee):
            return shortcuts.Deferred(frame, callee, arguments, node)
    return call(frame, callee, arguments, node)


def _spread(frame: Frame, arguments: Arguments, value: Value, node: ast.AST) -> None:
    value = iteration.as_mapping(frame, value, node)
    if type(value) is Dict:
        arguments.keywords.update({k: v for k, v in value.entries.items() if type(k) is str})
        arguments.open |= value.rest is not None or (value.stored and not value.live)
    else:
        arguments.open = True


def call(frame: Frame, callee: Value, arguments: Arguments, node: ast.AST) -> Value:
    if type(callee) is Method:
        return frame.library.call_method(frame, callee.receiver, callee.name, arguments, node)
    if type(callee) is External:
        return frame.library.call(frame, callee, arguments, node)
    if type(callee) is Function:
        return running.call_function(frame, callee, arguments, node)
    if type(callee) is Partial:
        given = callee.arguments
        merged = arguments.after(*given.positional)
        if given.keywords or given.open:
            merged.keywords = {**given.keywords, **arguments.keywords}
            merged.open |= given.open
        return call(frame, callee.function, merged, node)
    if type(callee) is Instance:
        own = members.own_call(frame, callee)
        return call(frame, own or Method(callee, "__call__"), arguments, node)
    if type(callee) is Class:
        return instances.construct(frame, callee, arguments, node)
    if type(callee) is OneOf:
        return _call_any(frame, [o for o in callee.options if o is not NONE], arguments, node)
    if isinstance(callee, (Wrapped, Compiler)):
        return frame.library.call_method(frame, callee, "__call__", arguments, node)
    cause = lost_with(callee)
    frame.doubt(node, "call", cause)
    return cause


def call_without_effects(
    frame: Frame, callee: Value, arguments: Arguments, node: ast.AST, construct: str
) -> Value:
    """Call code that becomes a graph of its own, and mark where it changes outside state."""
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
            isinstance(owner, Instance | Class) and not getattr(owner, "is_temporary", False)
        )
    return isinstance(event, Call) and event.name == "list.append"


def _call_any(frame: Frame, options: list[Value], arguments: Arguments, node: ast.AST) -> Value:
    """In a wide table of functions, each entry suits other arguments, so it is traced alone."""
    entries = [o for o in options if type(o) is Function and not (o.closure or o.owner)]
    results: list[Value] = []
    if frame.recording and not frame.exact and len(entries) >= _WIDE_DISPATCH:
        frame.emit(Dispatch(node, entries))
        options = [option for option in options if option not in entries]
        results = [running.declared_result(frame, entry, UNMODELLED) for entry in entries]
    conditions = frame.conditions
    if frame.exact and len(options) > 1:
        frame.conditions += (Condition(getattr(node, "func", node), True, "which"),)
    for option in options:
        depth = frame.world.fork() if len(options) > 1 or not frame.exact else frame.world.branching
        results.append(call(frame, option, arguments, node))
        frame.world.rejoin(depth)
    frame.conditions = conditions
    return join_all(results)
