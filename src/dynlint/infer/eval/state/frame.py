"""The environment of one running call, and the operations that every part of a run may use."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterable
from typing import Any, ClassVar, NamedTuple, Protocol

from dynlint.infer.domain.conditions import Conditions
from dynlint.infer.domain.events import Doubt, Event
from dynlint.infer.domain.lattice import sequence
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.summary import UNTRACED, Edge, Summary, Tracer
from dynlint.infer.domain.values import (
    UNMODELLED,
    Arguments,
    Class,
    Dict,
    External,
    Function,
    Instance,
    Origin,
    Scope,
    Seq,
    Unknown,
    Value,
    options_of,
)
from dynlint.infer.eval.state.variables import Changes, Variables
from dynlint.infer.eval.state.world import World
from dynlint.semantic.module import Module

END_OF_SCOPE = 1 << 30
"""A line after every other, where a module or class body has bound all of its names."""

Operator = ast.operator | ast.unaryop | ast.cmpop


class Library(Protocol):
    """All that the evaluator asks about code that it doesn't read. models/registry.py answers."""

    def call(self, frame: Frame, callee: External, given: Arguments, node: ast.AST, /) -> Value: ...

    def call_method(
        self, frame: Frame, receiver: Value, name: str, given: Arguments, node: ast.AST, /
    ) -> Value: ...

    def attribute(self, frame: Frame, owner: Value, name: str, node: ast.AST, /) -> Value | None:
        """None if it certainly has none."""

    def store(self, frame: Frame, owner: Value, name: str, value: Value, /) -> bool:
        """Whether the library took the attribute for its own."""

    def operate(
        self, frame: Frame, node: ast.AST, op: Operator, left: Value, right: Value | None, /
    ) -> Value | None:
        """None leaves it to Python."""

    def item(self, frame: Frame, node: ast.AST, base: Value, index: Value, /) -> Value: ...

    def iterate(self, frame: Frame, value: Value, node: ast.AST, /) -> Seq: ...

    def narrow(self, frame: Frame, test: ast.Call | ast.Compare, holds: bool, /) -> None: ...

    def learn(self, frame: Frame, node: ast.Attribute, owner: Unknown, /) -> Value:
        """What an unknown value must be, to have this attribute."""

    def evidence(
        self, frame: Frame, function: Function, parameter: ast.arg, is_input: bool, /
    ) -> Value | None:
        """What a parameter must be, from how its function uses it."""

    def member(self, frame: Frame, owner: External, name: str, /) -> Value: ...

    def adjust(
        self, frame: Frame, node: ast.FunctionDef | ast.AsyncFunctionDef, defined: Value, /
    ) -> Value:
        """What a `def` binds, which a model or a hint may stand in for."""

    def instantiate(self, frame: Frame, cls: Class, origin: Origin | None, /) -> Value:
        """An object whose `__init__` has not run."""


class Loop(NamedTuple):
    mark: int
    """Where its variables stood when it began."""
    continues: list[Changes]
    breaks: list[Changes]


class Frame(Variables):
    """The operations at the end are those by which the evaluator's parts reach each other.

    eval/interpreter.py supplies them, so that no part has to import one that imports it.
    """

    __slots__ = (
        "before",
        "branching",
        "conditions",
        "depth",
        "edges",
        "events",
        "exact",
        "exits",
        "function",
        "guard_answer",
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
        "world",
        "yielded",
    )
    library: ClassVar[Library]

    def __init__(
        self, world: World, module: Module, tracer: Tracer, function: Function | None = None
    ) -> None:
        self.world = world
        self.exact = world.exact
        self.module = module
        self.tracer = tracer
        self.recording = tracer not in UNTRACED
        self.function = function
        self.name: str = function.name if function else ""
        self.parent: Scope | None = function.closure if function else None
        self.owner: Class | None = None
        """Set while a class body is evaluated."""
        self.resolved = world.resolved[module] if function and not function.closure else {}
        """Its module's known globals and builtins; none if an enclosing scope may hide them."""
        self.before = END_OF_SCOPE
        """In a module or class body, only earlier lines have bound their names."""
        self.branching = world.branching
        """The undecided branches that were open when it began."""
        self.depth = 0
        """Eager calls since the last constructor."""
        self.variables, self.leftovers, self.trail = {}, {}, []
        self.paths: dict[str, set[str]] = {}
        """Variables such as "self.cache", by the name that they start with."""
        self.outer: dict[str, str] = {}
        """Names declared "global" or "nonlocal"."""
        self.loops: list[Loop] = []
        self.conditions: Conditions = ()
        self.seen: dict[ast.AST, Value] = {}
        self.tested: dict[tuple[str, ast.AST], ast.AST] = {}
        self.events: dict[Hashable, Event] = {}
        self.edges: list[Edge] = []
        self.result: Value | None = None
        self.returns = 0
        self.exits = 0
        """How many paths have left by `return`, `break` or `continue`."""
        self.yielded: Seq | None = None
        self.guard_answer: Value | None = None
        """What it returns on the path that asks whether the code is being compiled."""
        world.cyclic.append(self)

    def release(self) -> None:
        del self.resolved, self.variables, self.leftovers, self.trail, self.seen, self.edges
        self.result = self.yielded = None

    def enter(
        self, module: Module, tracer: Tracer = "eager", function: Function | None = None
    ) -> Frame:
        """A new frame in the same world."""
        return type(self)(self.world, module, tracer, function)

    def scope_of(self, module: Module) -> Frame:
        """The frame at the end of a module."""
        scope: Frame | None = self.world.scopes.get(module.path)
        if scope is None:
            scope = self.world.scopes[module.path] = self.enter(module)
            scope.resolved = self.world.resolved[module]
        return scope

    def summarise(self) -> Summary[Event]:
        events = self.events
        summary = Summary(
            self.function,
            self.name,
            self.module,
            self.tracer,
            self.result or UNMODELLED,
            self.guard_answer is not None,
            events,
            tuple(self.edges),
            self.seen if events else {},
        )
        if events:
            self.world.tables.append(events)
            for event in events.values():
                event.frame = summary
        self.trail, self.seen, self.edges, self.events = [], {}, [], {}
        return summary

    def origin(self, node: ast.AST, why: str = "") -> Origin:
        return (self.module, node, why)

    def unknown(self, why: str, node: ast.AST, subject: str = "") -> Unknown:
        return Unknown(why, (self.module, node, ""), subject)

    def sequence(self, kind: str, items: Iterable[Value], rest: Value | None = None) -> Seq:
        if self.exact:
            return Seq(kind, items, rest, live=True)
        return sequence(kind, list(items), rest)

    def mapping(
        self, entries: dict[Any, Value], keys: Value | None = None, rest: Value | None = None
    ) -> Dict:
        made = Dict(entries, keys, rest, live=self.exact)
        if self.exact and not entries and self.world.importing:
            self.world.registries.add(made)
        return made

    def emit(self, event: Event, detail: Hashable = None) -> None:
        """A later pass over a loop replaces what an earlier one saw."""
        if self.recording:
            event.in_loop, event.conditions = bool(self.loops), self.conditions
            key: Any = (type(event), event.node, detail)
            if self.exact and key in self.events:
                event.conditions = min(self.events[key].conditions, self.conditions, key=len)
            self.events[key] = event

    def doubt(self, node: ast.AST, use: str, value: Value) -> None:
        """Notes that a break could hide here, if `value` is unknown.

        A setting is taken to be no tensor. A general run leaves all but missing packages to the
        exact one, which knows more.
        """
        if not self.recording:
            return
        for cause in options_of(value):
            if type(cause) is Unknown:
                is_harmless = cause.why == Why.SETTING and use != "call"
                if cause.why == Why.IMPORT or (self.exact and not is_harmless):
                    self.emit(Doubt(node, use, cause), use)

    def value_of(self, node: ast.AST) -> Value:
        return self.seen.get(node, UNMODELLED)

    def evaluate(self, node: ast.expr, /) -> Value:
        raise NotImplementedError

    def evaluate_for(self, node: ast.expr, use: str, /) -> Value:
        """Where the value is used only as a "statement", "test" or "attribute"."""
        raise NotImplementedError

    def execute(self, body: list[ast.stmt], /) -> bool:
        """Whether control can reach what follows."""
        raise NotImplementedError

    def assign(self, target: ast.expr, value: Value, previous: Value | None = None, /) -> None:
        raise NotImplementedError

    def decide(self, test: ast.expr, form: str, whole: ast.expr | None = None, /) -> bool | None:
        raise NotImplementedError

    def call(self, callee: Value, arguments: Arguments, node: ast.AST, /) -> Value:
        raise NotImplementedError

    def attribute(self, owner: Value, name: str, node: ast.AST, /) -> Value:
        raise NotImplementedError

    def bind_name(self, statement: ast.stmt, name: str, /) -> Value:
        """What one statement of a module or class body gives `name`."""
        raise NotImplementedError

    def finish(self, instance: Instance, /) -> None:
        """Runs the constructor of a `pending` instance."""
        raise NotImplementedError

    def look_up(self, name: str, node: ast.AST, /) -> Value:
        raise NotImplementedError
