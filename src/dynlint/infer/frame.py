"""The state of one interpreted call."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from typing import TYPE_CHECKING, Literal, NamedTuple

from dynlint.infer.domain.lattice import join
from dynlint.infer.domain.values import UNKNOWN, Class, Function, Origin, Value

if TYPE_CHECKING:
    from dynlint.infer.domain.events import Event
    from dynlint.infer.world import World
    from dynlint.semantic.module import Module

Tracer = Literal["eager", "skipped", "dynamo", "strict-export", "export", "onnx", "in-graph"]
"""Who runs the code. Dynamo leaves a "skipped" frame alone but compiles its callees. The last
three run it on fake tensors, without Dynamo."""

UNTRACED = ("eager", "skipped")
Changes = dict[str, Value]
END_OF_SCOPE = 1 << 30
"""A line after every other, where a module or class body has bound all of its names."""


class Gate(NamedTuple):
    """A condition, false by default or outside training, that code runs under."""

    switch: str
    test: ast.expr
    holds: bool


class Edge(NamedTuple):
    callee: Frame
    node: ast.AST
    in_loop: bool
    gates: tuple[Gate, ...]


class Frame:
    """Its variables while it runs; afterwards, the summary of the call."""

    __slots__ = (
        "before",
        "depth",
        "edges",
        "events",
        "function",
        "gates",
        "guard_answer",
        "leftovers",
        "loops",
        "module",
        "name",
        "outer",
        "owner",
        "parent",
        "paths",
        "recording",
        "resolved",
        "result",
        "returns",
        "seen",
        "tested",
        "tracer",
        "trail",
        "variables",
        "world",
        "yielded",
    )

    def __init__(
        self, world: World, module: Module, tracer: Tracer, function: Function | None = None
    ) -> None:
        self.world = world
        self.module = module
        self.tracer = tracer
        self.recording = tracer not in UNTRACED
        self.function = function
        self.name: str = function.name if function else ""
        self.parent: Frame | None = function.closure if function else None
        self.owner: Class | None = None
        """Set while a class body is evaluated."""
        self.resolved = world.resolved[module] if function and not function.closure else {}
        """Its module's known globals and builtins; none if an enclosing scope may hide them."""
        self.before = END_OF_SCOPE
        """In a module or class body, only earlier lines have bound their names."""
        self.depth = 0
        """Eager calls since the last constructor."""
        self.variables: Changes = {}
        self.leftovers: Changes = {}
        """Variables of paths that have ended, which closures may still read."""
        self.paths: dict[str, set[str]] = {}
        """Variables such as "self.cache", by the name that they start with."""
        self.outer: dict[str, str] = {}
        """Names declared "global" or "nonlocal"."""
        self.trail: list[tuple[str, Value | None]] = []
        self.loops: list[tuple[int, list[Changes]]] = []
        """For each open loop: its mark, and the states that left its body early."""
        self.gates: tuple[Gate, ...] = ()
        self.seen: dict[ast.AST, Value] = {}
        self.tested: dict[tuple[str, ast.AST], ast.AST] = {}
        self.events: dict[tuple[object, ast.AST, Hashable], Event] = {}
        self.edges: list[Edge] = []
        self.result: Value | None = None
        self.returns = 0
        self.yielded: Value | None = None
        self.guard_answer: Value | None = None
        """What it returns on the path that asks whether the code is being compiled."""
        world.cyclic.append(self)

    def release(self) -> None:
        del (
            self.resolved,
            self.variables,
            self.leftovers,
            self.trail,
            self.seen,
            self.events,
            self.edges,
        )
        self.result = self.yielded = None

    def origin(self, node: ast.AST, why: str = "") -> Origin:
        return (self.module, node, why)

    def set(self, name: str, value: Value) -> None:
        self.trail.append((name, self.variables.get(name)))
        self.variables[name] = value

    def mark(self) -> int:
        return len(self.trail)

    def changes_since(self, mark: int) -> Changes:
        variables = self.variables
        return {name: variables[name] for name, _ in self.trail[mark:]}

    def undo(self, mark: int) -> Changes:
        """Go back to `mark`, in time that depends on what changed and not on what exists."""
        trail, variables = self.trail, self.variables
        changes: Changes = {}
        if len(trail) == mark:
            return changes
        while len(trail) > mark:
            name, old = trail.pop()
            if name not in changes:
                changes[name] = variables[name]
            if old is None:
                del variables[name]
            else:
                variables[name] = old
        self.leftovers.update(changes)
        return changes

    def merge(self, paths: list[Changes]) -> None:
        """Continue from the end of any one of `paths`."""
        if not paths:
            return
        merged, on_some = _joined(paths)
        for name, value in merged.items():
            if name in on_some:
                old = self.variables.get(name)
                if old is not None:
                    value = join(old, value)
                elif "." in name:
                    continue
            self.set(name, value)

    def emit(self, event: Event, detail: Hashable = None) -> None:
        """A later pass over a loop replaces what an earlier one saw."""
        if self.recording:
            event.frame, event.in_loop, event.gates = self, bool(self.loops), self.gates
            self.events[type(event), event.node, detail] = event

    def value_of(self, node: ast.AST) -> Value:
        return self.seen.get(node, UNKNOWN)


def _joined(paths: list[Changes]) -> tuple[Changes, set[str]]:
    """What the paths set, and the names that only some of them do."""
    merged = paths[0].copy()
    on_some: set[str] = set()
    for path in paths[1:]:
        on_some |= merged.keys() ^ path.keys()
        for name, value in path.items():
            merged[name] = join(merged[name], value) if name in merged else value
    return merged, on_some
