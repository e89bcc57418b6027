"""What is left of an interpreted call."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeVar

from dynlint.infer.domain.conditions import Conditions
from dynlint.infer.domain.values import UNMODELLED, Function, Value

if TYPE_CHECKING:
    from dynlint.semantic.module import Module

Tracer = Literal["eager", "skipped", "dynamo", "strict-export", "export", "onnx", "in-graph"]
"""Who runs the code. Dynamo leaves a "skipped" frame alone but compiles its callees. The last
three run it on fake tensors, without Dynamo."""

UNTRACED = ("eager", "skipped")
WITH_DYNAMO = ("dynamo", "strict-export")
WITHOUT_DYNAMO = ("export", "onnx", "in-graph")

_Event = TypeVar("_Event")


class Edge(NamedTuple):
    callee: Summary[Any]
    node: ast.AST
    in_loop: bool
    conditions: Conditions


@dataclass(frozen=True, slots=True, eq=False)
class Summary(Generic[_Event]):
    function: Function | None
    name: str
    module: Module
    tracer: Tracer
    result: Value
    asks_guard: bool
    """Its result depends on whether the code is being compiled."""
    events: Mapping[Hashable, _Event]
    """What it did, and where the thread was lost."""
    edges: tuple[Edge, ...]
    seen: Mapping[ast.AST, Value]
    """What each expression last gave. Kept only where there are events."""

    is_partial: bool = False
    """It read an attribute by an unknown name, or left out an `except` block that may run."""

    def value_of(self, node: ast.AST) -> Value:
        return self.seen.get(node, UNMODELLED)
