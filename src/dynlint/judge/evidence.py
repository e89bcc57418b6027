"""Puts into words why a finding is believed, how it is reached and what it costs."""

from __future__ import annotations

import ast
from itertools import pairwise

from dynlint.core.findings import Effect, Note, Step
from dynlint.core.locations import Location
from dynlint.core.options import Mode
from dynlint.infer.domain.conditions import (
    HOOKED,
    OTHER_OPTIONS,
    TRAINING,
    UNLESS,
    Condition,
    switched_off,
)
from dynlint.infer.domain.events import Event
from dynlint.infer.domain.quoting import quote
from dynlint.infer.domain.values import External, Instance, Scalar, Tensor, Trait, Value
from dynlint.judge.problems import conditions_of
from dynlint.judge.reach import Path
from dynlint.source.syntax.nodes import walk

_CONSEQUENCES = {
    "compile": "splits the graph",
    "fullgraph": "fails under fullgraph=True",
    "export": "fails the export",
    "set-up": "loses the benefit of compiling",
    "recompile": "makes later calls compile again",
    "dynamic-shape": "pins a size, or fails, when input sizes vary",
}
_SCALAR_KINDS = (
    (Trait.UNBACKED, "depends on a size that the data decides"),
    (Trait.READ, "is read from a tensor"),
    (Trait.RANDOM, "is random"),
    (Trait.ADDRESS, "is a tensor's address"),
    (Trait.SIZE, "is computed from a size"),
)


def consequence(effect: Effect, mode: Mode) -> str:
    return _CONSEQUENCES[mode if effect == "break" else effect]


def _kind_of(value: Value) -> str:
    if isinstance(value, Tensor):
        if value.traits & Trait.NUMPY:
            return "is a numpy value, which Dynamo traces as a tensor"
        return "is a bool tensor" if value.dtype == "bool" else "is a tensor"
    if isinstance(value, Scalar):
        return next((text for trait, text in _SCALAR_KINDS if value.traits & trait), "is a number")
    if isinstance(value, External | Instance):
        name = value.name if isinstance(value, External) else value.external
        short = name.removesuffix("()").rpartition(".")[2]
        return "is a hook's handle" if "hook" in name else f"is a {short or 'module'}"
    return ""


def why(node: ast.AST, value: Value, event: Event) -> list[Note]:
    """Follows `x.sum() > 0` down to `x`, whose origin is not on the reported line."""
    kind = _kind_of(value)
    if not kind or not value.origin:
        return []
    module, source, reason = value.origin
    if source in (parts := walk(node)):
        for part in parts:
            inner = event.value_of(part)
            is_variable = isinstance(part, ast.Name | ast.Attribute) and part is not node
            if is_variable and _kind_of(inner) == kind and (notes := why(part, inner, event)):
                return notes
    if reason:
        text = f"`{quote(node)}` {kind}: {reason}, `{quote(source)}`"
    elif source is node:
        text = f"`{quote(node)}` {kind}"
    else:
        text = f"`{quote(node)}` {kind}: it comes from `{quote(source)}`"
    return [Note(text, module.source.locate(source) if source is not node else None)]


def trace(path: Path, event: Event, location: Location) -> tuple[Step, ...]:
    steps = [
        Step(caller.callee.name, caller.callee.module.source.locate(edge.node))
        for caller, edge in pairwise(path)
    ]
    return (*steps, Step(event.frame.name, location))


def cost(path: Path, event: Event, effect: Effect, is_concrete: bool) -> tuple[int, list[Note]]:
    """In a concrete run, a test that wasn't decided hangs on what the program leaves open."""
    notes: list[Note] = []
    weight = 0
    if effect == "break" and event.in_loop:
        weight = 2
        notes.append(Note("it is in a loop, where a break makes the whole function run uncompiled"))
    elif effect == "break" and any(edge.in_loop for edge in path):
        weight = 1
        notes.append(Note("it is called from a loop, so it splits the graph on every round"))
    gates = conditions_of(path, event)
    open_tests = [gate for gate in gates if is_concrete and gate.switch in ("", HOOKED)]
    conditions = list(dict.fromkeys(map(_condition, switched_off(gates) or open_tests)))
    if conditions:
        notes.append(Note(f"it runs only {' and '.join(conditions[:3])}"))
        weight = weight if conditions == ["in training"] else -1
    return weight, notes


def _condition(gate: Condition) -> str:
    if gate.switch.startswith(UNLESS):
        return f"when {gate.switch.removeprefix(UNLESS)}"
    if gate.switch == TRAINING:
        return "in training"
    if gate.switch == OTHER_OPTIONS:
        return f"when {OTHER_OPTIONS}"
    test = quote(gate.test)
    if gate.switch == HOOKED:
        return f"once `{test}` has run"
    said = f"when `{test}` is {'true' if gate.holds else 'false'}"
    return said if gate.switch in test else f"{said} (set by `{gate.switch}`)"
