"""Evaluates expressions."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from dynlint.infer import (
    assignments,
    attributes,
    calls,
    comparisons,
    conditions,
    containers,
    names,
    operators,
    subscripts,
)
from dynlint.infer.domain.events import Format
from dynlint.infer.domain.lattice import join, join_all, sequence
from dynlint.infer.domain.values import (
    FALSE,
    NONE,
    STR,
    TRUE,
    UNKNOWN,
    Const,
    Dict,
    Function,
    Seq,
    Slice,
    Value,
    tensor_in,
)
from dynlint.infer.frame import Frame

_MAX_TABLE = 64
_SINGLETONS = {None: NONE, True: TRUE, False: FALSE}
_SEQUENCE_KINDS: dict[type, str] = {
    ast.Tuple: "tuple",
    ast.List: "list",
    ast.Set: "set",
    ast.ListComp: "list",
    ast.SetComp: "set",
    ast.GeneratorExp: "iterator",
}


def evaluate(frame: Frame, node: ast.expr) -> Value:
    if type(node) is ast.Name:
        value = (
            frame.variables.get(name := node.id)
            or frame.resolved.get(name)
            or names.look_up(frame, name)
        )
    elif type(node) is ast.Attribute:
        value = attributes.evaluate_attribute(frame, node)
    elif type(node) is ast.Call:
        value = calls.evaluate_call(frame, node)
    elif type(node) is ast.Constant:
        value = literal(node.value)
    else:
        value = _evaluators().get(type(node), _unknown)(frame, node)
    frame.seen[node] = value
    return value


def evaluate_for(frame: Frame, node: ast.expr, use: str) -> Value:
    """As `evaluate`, where the value is used only as a "statement", "test" or "attribute"."""
    if type(node) is ast.Call:
        value = calls.evaluate_call(frame, node, use)
    elif type(node) is ast.IfExp:
        value = conditions.evaluate_ternary(frame, node, use)
    else:
        return evaluate(frame, node)
    frame.seen[node] = value
    return value


def _unknown(frame: Frame, node: ast.expr) -> Value:
    return UNKNOWN


@lru_cache(maxsize=4096, typed=True)
def literal(value: Any) -> Value:
    return _SINGLETONS[value] if value is None or type(value) is bool else Const(value)


def evaluate_items(frame: Frame, nodes: list[ast.expr]) -> tuple[list[Value], Value | None]:
    """The leading values whose places are known, and what any others hold."""
    items: list[Value] = []
    later: list[Value] = []
    for node in nodes:
        if type(node) is not ast.Starred:
            (later or items).append(evaluate(frame, node))
            continue
        spread = evaluate(frame, node.value)
        if type(spread) is Seq and not later:
            items += spread.items
            later += [spread.rest] if spread.rest else []
        else:
            later.append(containers.element_of(frame, spread, node))
    return items, join_all(later) if later else None


def _display(frame: Frame, node: ast.Tuple | ast.List | ast.Set) -> Value:
    if len(node.elts) > _MAX_TABLE and not frame.recording:
        return Seq(_SEQUENCE_KINDS[type(node)], (), UNKNOWN)
    made = sequence(_SEQUENCE_KINDS[type(node)], *evaluate_items(frame, node.elts))
    if type(node) is ast.Set:
        for element in node.elts:
            containers.note_key(frame, element, made, frame.value_of(element), "write")
    return made


def _dict(frame: Frame, node: ast.Dict) -> Value:
    if len(node.keys) > _MAX_TABLE and not frame.recording:
        return Dict({}, UNKNOWN, UNKNOWN)
    made = Dict({})
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            made = containers.updated(made, evaluate(frame, value))
        else:
            hashed = evaluate(frame, key)
            containers.note_key(frame, key, made, hashed, "write")
            made = containers.with_entry(made, hashed, evaluate(frame, value))
    return made


def _comprehension(
    frame: Frame, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
) -> Value:
    mark, gates = frame.mark(), frame.gates
    loops = len(frame.loops)
    made: Value = Seq("list", ())
    for clause in node.generators:
        element = containers.element_of(frame, evaluate(frame, clause.iter), clause.iter)
        containers.note_iteration(frame, clause.iter)
        assignments.assign(frame, clause.target, element)
        frame.loops.append((mark, []))
        if any(conditions.decide_and_assume(frame, test) is False for test in clause.ifs):
            break
    else:
        if isinstance(node, ast.DictComp):
            key = evaluate(frame, node.key)
            made = Dict({}, key, evaluate(frame, node.value))
            containers.note_key(frame, node.key, made, key, "write")
        else:
            made = Seq(_SEQUENCE_KINDS[type(node)], (), evaluate(frame, node.elt))
            if isinstance(node, ast.SetComp):
                containers.note_key(frame, node.elt, made, frame.value_of(node.elt), "write")
    del frame.loops[loops:]
    frame.undo(mark)
    frame.gates = gates
    return made


def _text(frame: Frame, node: ast.JoinedStr) -> Value:
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            value = evaluate(frame, part.value)
            if tensor_in(value) and part.format_spec:
                frame.emit(Format(part.value, value, "f-string"))
    return STR


def _slice(frame: Frame, node: ast.Slice) -> Value:
    parts = (node.lower, node.upper, node.step)
    return Slice(tuple([evaluate(frame, part) if part else NONE for part in parts]))


def _lambda(frame: Frame, node: ast.Lambda) -> Value:
    return Function(node, frame.module, frame, None)


def _walrus(frame: Frame, node: ast.NamedExpr) -> Value:
    value = evaluate(frame, node.value)
    assignments.assign(frame, node.target, value)
    return value


def _yield(frame: Frame, node: ast.Yield | ast.YieldFrom) -> Value:
    value = evaluate(frame, node.value) if node.value else NONE
    if isinstance(node, ast.YieldFrom):
        value = containers.element_of(frame, value, node)
    frame.yielded = join(frame.yielded, value) if frame.yielded else value
    return UNKNOWN


def _inner(frame: Frame, node: ast.Await | ast.Starred) -> Value:
    evaluate(frame, node.value)
    return UNKNOWN


@cache
def _evaluators() -> dict[type, Callable[[Frame, Any], Value]]:
    """Built on first use, as the interpreter's modules import each other."""
    return {
        ast.Subscript: subscripts.evaluate_subscript,
        ast.BinOp: operators.evaluate_binary,
        ast.UnaryOp: operators.evaluate_unary,
        ast.Compare: comparisons.evaluate_comparison,
        ast.BoolOp: conditions.evaluate_boolean,
        ast.IfExp: conditions.evaluate_ternary,
        ast.Tuple: _display,
        ast.List: _display,
        ast.Set: _display,
        ast.Dict: _dict,
        ast.ListComp: _comprehension,
        ast.SetComp: _comprehension,
        ast.GeneratorExp: _comprehension,
        ast.DictComp: _comprehension,
        ast.JoinedStr: _text,
        ast.Slice: _slice,
        ast.Lambda: _lambda,
        ast.NamedExpr: _walrus,
        ast.Yield: _yield,
        ast.YieldFrom: _yield,
        ast.Await: _inner,
        ast.Starred: _inner,
    }
