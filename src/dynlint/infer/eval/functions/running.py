"""Runs the body of a function whose source is at hand. The run's strategy decides when."""

from __future__ import annotations

import ast

from dynlint.infer.domain.events import Event
from dynlint.infer.domain.lattice import join
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.summary import Edge, Summary, Tracer
from dynlint.infer.domain.values import (
    NONE,
    Function,
    Seq,
    Unknown,
    Value,
)
from dynlint.infer.eval.objects import declarations, generators
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame
from dynlint.semantic.syntax import is_generator


def link(frame: Frame, summary: Summary[Event], node: ast.AST) -> None:
    frame.state.calls.guards_asked += summary.asks_guard
    if summary.tracer != "eager" and (
        summary.events or summary.edges or summary.is_partial or not frame.function
    ):
        frame.edges.append(Edge(summary, node, bool(frame.loops), frame.conditions))


def run_body(frame: Frame, function: Function) -> None:
    node = function.node
    if isinstance(node, ast.Lambda):
        frame.result = frame.evaluate(node.body)
        if frame.is_outermost:
            frame.library.check_leaving(frame, frame.result, node.body)
    elif frame.execute(node.body):
        frame.result = join(frame.result, NONE) if frame.result else NONE
    may_yield = frame.result is NONE and not function.name.endswith("__init__")
    if frame.yielded or (may_yield and is_generator(function.module.facts, node)):
        generator = frame.result = frame.yielded or Seq("iterator", (), live=True)
        generator.maker = support.kind_made_in(frame, "generator")
        if generators.holds_back(frame) and generator in frame.state.heap.unrun:
            generators.hold_back(frame, generator)
    elif isinstance(node, ast.AsyncFunctionDef):
        frame.result = frame.unknown(Why.RESULT, node)
    elif frame.guard_answer and not node.args.args:
        frame.result = frame.guard_answer  # its other paths are for a missing or an old torch
    result = frame.result or frame.unknown(Why.RAISES, node, function.name)
    frame.result = declared_result(frame, function, result)


def declared_result(frame: Frame, function: Function, result: Value) -> Value:
    """Fills in an unknown result from the function's annotation."""
    node = function.node
    if type(result) is not Unknown or result.kind:
        return result
    if isinstance(node, ast.Lambda) or node.returns is None:
        return result
    said = declarations.declared(frame.scope_of(function.module), node.returns)
    return frame.strategy.as_declared(said, result.as_role())


def tracer_of_callee(frame: Frame) -> Tracer:
    """Dynamo compiles the callees of a frame that it skips."""
    return "dynamo" if frame.tracer == "skipped" and not frame.is_traced else frame.tracer
