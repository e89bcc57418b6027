"""Evaluates an expression of any kind."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import NONE, UNMODELLED, External, Seq, Slice, Unknown, Value
from dynlint.infer.eval.expressions import (
    comparisons,
    conditions,
    displays,
    formatting,
    operators,
    subscripts,
)
from dynlint.infer.eval.functions import calls, definitions
from dynlint.infer.eval.objects import attributes, containers, generators, iteration, members
from dynlint.infer.eval.state import raising, support
from dynlint.infer.eval.state.frame import Frame, Wanted
from dynlint.source.syntax.nodes import walk

_literal = lru_cache(maxsize=4096, typed=True)(containers.from_key)


def evaluate(frame: Frame, node: ast.expr) -> Value:
    if type(node) is ast.Name:
        value = (
            frame.variables.get(name := node.id)
            or frame.resolved.get(name)
            or members.look_up(frame, name, node)
        )
    elif type(node) is ast.Constant:
        value = _literal(node.value)
    else:
        value = _EVALUATORS.get(type(node), _unmodelled)(frame, node)
    if type(value) is Unknown:
        if value.origin is None:
            value = Unknown(value.why, (frame.module, node, ""), value.subject, value.role)
        elif value.why == Why.NAME and type(node) is ast.Name:
            _note_unbound(frame, node, value.origin[1])
    frame.seen[node] = value
    return value


def evaluate_for(frame: Frame, node: ast.expr, use: Wanted) -> Value:
    if frame.is_traced:
        return evaluate(frame, node)
    if type(node) is ast.Call:
        value = calls.evaluate_call(frame, node, use)
    elif type(node) is ast.IfExp:
        value = conditions.evaluate_ternary(frame, node, use)
    else:
        return evaluate(frame, node)
    if type(value) is Unknown and value.origin is None:
        value = Unknown(value.why, frame.origin(node), value.subject, value.role)
    frame.seen[node] = value
    return value


def _note_unbound(frame: Frame, name: ast.Name, origin: ast.AST) -> None:
    """Reports a read of an unset local in a `try`. Outside one, the likelier fault is dynlint's."""
    is_deleted = type(origin) is ast.Name and type(origin.ctx) is ast.Del
    if origin is not name and not is_deleted:
        return  # It is set, to what some other name that wasn't found would hold.
    nodes = walk(frame.function.node) if frame.function and frame.state.calls.catchers else ()
    is_local = any(
        type(n) is ast.Name and n.id == name.id and type(n.ctx) is ast.Store for n in nodes
    )
    error = External("builtins.NameError")
    if is_local and any(raising.catches(c, error) for c in frame.state.calls.catchers[-1].classes):
        support.check_form(frame, "python", "unbound-local", name)


def _unmodelled(frame: Frame, node: ast.expr) -> Value:
    if isinstance(node, (ast.Await, ast.Starred)):
        evaluate(frame, node.value)
    frame.leave_gap(node, "statement", frame.unknown(Why.FORM, node))
    return UNMODELLED


def _unary(frame: Frame, node: ast.UnaryOp) -> Value:
    if type(node.op) is ast.Not:
        return conditions.evaluate_not(frame, node)
    return operators.unary(frame, node, node.op, evaluate(frame, node.operand))


def _slice(frame: Frame, node: ast.Slice) -> Value:
    parts = (node.lower, node.upper, node.step)
    return Slice(tuple([evaluate(frame, part) if part else NONE for part in parts]))


def _walrus(frame: Frame, node: ast.NamedExpr) -> Value:
    value = evaluate(frame, node.value)
    frame.assign(node.target, value)
    return value


def _yield(frame: Frame, node: ast.Yield | ast.YieldFrom) -> Value:
    """objects/generators.py says how a generator is run."""
    value = evaluate(frame, node.value) if node.value else NONE
    if body := frame.function and frame.state.calls.at_yield.get(frame.function.node):
        body(value)
        return NONE
    is_many = isinstance(node, ast.YieldFrom)
    added = iteration.elements(frame, value, node) if is_many else Seq("tuple", [value])
    if not frame.strategy.is_certain(frame, frame.branching):
        added = Seq("tuple", (), containers.any_item(added)) if added.items else added
    before = frame.yielded or frame.sequence("iterator", ())
    frame.yielded = containers.extended(before, added)
    if generators.holds_back(frame):
        unrun = frame.state.heap.unrun
        unrun[frame.yielded] = unrun.pop(before, [])
        for _ in frame.yielded.items[len(before.items) :]:
            generators.hold_back(frame, frame.yielded)
    return UNMODELLED


_EVALUATORS: dict[type, Callable[[Frame, Any], Value]] = {
    ast.Attribute: attributes.evaluate_attribute,
    ast.Call: calls.evaluate_call,
    ast.Subscript: subscripts.evaluate_subscript,
    ast.BinOp: operators.evaluate_binary,
    ast.UnaryOp: _unary,
    ast.Compare: comparisons.evaluate_comparison,
    ast.BoolOp: conditions.evaluate_boolean,
    ast.IfExp: conditions.evaluate_ternary,
    **dict.fromkeys((ast.Tuple, ast.List, ast.Set), displays.sequence),
    ast.Dict: displays.mapping,
    **dict.fromkeys(
        (ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp), displays.comprehension
    ),
    ast.JoinedStr: formatting.evaluate_text,
    ast.Slice: _slice,
    ast.Lambda: definitions.plain_function,
    ast.NamedExpr: _walrus,
    ast.Yield: _yield,
    ast.YieldFrom: _yield,
}
