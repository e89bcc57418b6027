"""The environment of one running call, and the operations that every part of a run may use."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, Literal, NamedTuple, Protocol

from dynlint.infer.domain.conditions import Conditions
from dynlint.infer.domain.events import Event, GapEvent
from dynlint.infer.domain.reasons import Reason, Use, Why
from dynlint.infer.domain.summary import UNTRACED, Edge, Summary, Tracer
from dynlint.infer.domain.values import (
    CLOCK,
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
    Tensor,
    Unknown,
    Value,
    options_of,
    reason_of,
)
from dynlint.infer.domain.whole_run import Place
from dynlint.infer.eval.state.run import RunState
from dynlint.infer.eval.state.variables import Changes, Variables
from dynlint.semantic.module import Module

END_OF_SCOPE = 1 << 30
"""A line after every other, where a module or class body has bound all of its names."""

Operator = ast.operator | ast.unaryop | ast.cmpop
Wanted = Literal["value", "statement", "test", "attribute"]
"""What is done with the result of an expression."""
MAX_EAGER_DEPTH = 4
"""How many calls deep a summary run follows uncompiled code. See `Frame.depth`."""


class Library(Protocol):
    """All that the evaluator asks about code that it doesn't read. models/registry.py answers."""

    def call(self, frame: Frame, callee: External, given: Arguments, node: ast.AST, /) -> Value: ...

    def call_method(
        self, frame: Frame, receiver: Value, name: str, given: Arguments, node: ast.AST, /
    ) -> Value: ...

    def attribute(self, frame: Frame, owner: Value, name: str, node: ast.AST, /) -> Value | None:
        """The attribute, or None if the owner certainly lacks it."""

    def store(self, frame: Frame, owner: Value, name: str, value: Value, node: ast.AST, /) -> bool:
        """Whether the library took the attribute for its own."""

    def operate(
        self, frame: Frame, node: ast.AST, op: Operator, left: Value, right: Value | None, /
    ) -> Value | None:
        """The result of an operator, or None to leave the operator to Python."""

    def item(self, frame: Frame, node: ast.AST, base: Value, index: Value, /) -> Value: ...

    def set_item(
        self, frame: Frame, node: ast.AST, base: Tensor, index: Value, value: Value, /
    ) -> None: ...

    def iterate(self, frame: Frame, value: Tensor | Instance, node: ast.AST, /) -> Seq | None: ...

    def narrow(self, frame: Frame, test: ast.Call | ast.Compare, holds: bool, /) -> None: ...

    def learn(self, frame: Frame, node: ast.Attribute, owner: Unknown, /) -> Value:
        """What an unknown value must be, to have this attribute."""

    def check_read(self, frame: Frame, module: Instance, found: Value, node: ast.AST, /) -> None:
        """Of compiled code's first read of one of a module's attributes."""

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

    def apply(self, frame: Frame, operation: str, value: Value, node: ast.AST, /) -> Value | None:
        """Judges an operation on a value with no source to read. None if no table knows it."""

    def check_leaving(self, frame: Frame, value: Value, node: ast.AST, /) -> None:
        """Judges a value that compiled code returns, or stores where it outlives the call."""

    def begin_trace(self, frame: Frame, node: ast.AST, /) -> None:
        """Judges the state that torch is in when a compiled call starts."""

    def construct(
        self, frame: Frame, cls: Class, given: Arguments, node: ast.AST, /
    ) -> Value | None:
        """Hears of the making of an object. None leaves that to Python."""

    def intercept(
        self, frame: Frame, names: list[str], given: Arguments, node: ast.AST, /
    ) -> Value | None:
        """Hears of a call of an installed definition. None leaves the call to its source."""

    def listens_for(self, frame: Frame, name: str, /) -> bool:
        """Whether a rule or a library model wants to hear of calls of this qualified name."""

    def is_unread(self, package: str, /) -> bool:
        """Whether the package is known by its names alone, even where it is installed."""

    def compiled_methods(self, frame: Frame, module: Value, /) -> list[Value]:
        """The bound methods, beside `forward`, that a framework compiles with the module."""

    def method(self, frame: Frame, instance: Instance, name: str, /) -> Value | None:
        """A method that a library model gives one of the instance's classes, bound to it."""


class Strategy(Protocol):
    """All that differs between the two kinds of run. eval/strategies/ has both, and says why."""

    is_concrete: bool
    longest_display: int
    """Uncompiled lists and dicts that are written with more items than this are left unknown."""
    most_while_rounds: int
    suspends_generators: bool
    """Whether a generator runs only as far as it is read. Otherwise its call runs all of it."""

    def sequence(self, kind: str, items: Iterable[Value], rest: Value | None, /) -> Seq: ...

    def mapping(
        self, frame: Frame, entries: dict[Any, Value], keys: Value | None, rest: Value | None, /
    ) -> Dict: ...

    def change(
        self, frame: Frame, node: ast.AST | None, old: Seq | Dict, new: Seq | Dict, /
    ) -> None:
        """Gives a container new contents. `node` is the expression that named it."""

    def in_order(self, frame: Frame, value: Value, node: ast.AST, /) -> Seq:
        """The elements of an iterable. With no `rest`, they are certainly all of them."""

    def rounds(self, frame: Frame, value: Value, node: ast.AST, /) -> Iterator[tuple[Value, bool]]:
        """Each element that a loop gets, and whether it is one certain round or any number."""

    def is_certain(self, frame: Frame, branching: int, /) -> bool:
        """Whether this code runs exactly once, given that it was reached at that `branching`."""

    def skips(self, frame: Frame, branch: ast.If, /) -> bool: ...

    def execute_try(self, frame: Frame, node: ast.Try, /) -> bool:
        """Runs all but the `finally` block."""

    def execute_raise(self, frame: Frame, node: ast.Raise | ast.Assert, /) -> bool:
        """Of a `raise`, or of an `assert` that fails."""

    def attempt(
        self, frame: Frame, error: str, action: Callable[[], Value], /
    ) -> tuple[Value | None, bool]:
        """The result, or None if it raises `error`; and whether that is so on every path."""

    def call_uncompiled(self, frame: Frame, callee: Value, node: ast.Call, use: Wanted, /) -> Value:
        """Evaluates the arguments of a call outside compiled code, and makes the call."""

    def call_function(
        self, frame: Frame, function: Function, given: Arguments, node: ast.AST, /
    ) -> Value: ...

    def call_subgraph(
        self, frame: Frame, callee: Value, given: Arguments, node: ast.AST, effect: str, /
    ) -> Value:
        """Makes a call in which a change of outside state is a `Construct` of the kind `effect`."""

    def call_any(
        self, frame: Frame, options: list[Value], given: Arguments, node: ast.AST, /
    ) -> Value:
        """Calls whichever of `options` the callee is."""

    def as_declared(self, said: Value, unknown: Unknown, /) -> Value:
        """What an annotation makes of an unknown value."""

    def complete_class(self, frame: Frame, cls: Class, /) -> Value:
        """Runs what follows a class's body."""

    def construct(self, frame: Frame, cls: Class, given: Arguments, node: ast.AST, /) -> Value: ...

    def get_attribute(
        self, frame: Frame, owner: Instance, name: str, node: ast.AST, /
    ) -> Value: ...

    def set_attribute(
        self, frame: Frame, owner: Value, name: str, value: Value, node: ast.AST, /
    ) -> None: ...

    def same_object(self, left: Value, right: Value, /) -> bool | None: ...

    def set_global(self, frame: Frame, name: str, value: Value, /) -> None: ...

    def global_value(self, frame: Frame, module: Module, name: str, before: int, /) -> Value | None:
        """What a module's own statements, above line `before`, bind to `name`."""

    def after_import(self, frame: Frame, module: Module, /) -> None:
        """Runs what importing a module does, beyond binding its names."""

    def is_available(self, frame: Frame, package: str, /) -> bool | None: ...

    def keeps_gap(self, cause: Unknown, /) -> bool: ...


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
        "born",
        "branching",
        "conditions",
        "depth",
        "edges",
        "events",
        "exits",
        "function",
        "guard_answer",
        "is_concrete",
        "is_outermost",
        "is_partial",
        "is_traced",
        "library",
        "loops",
        "module",
        "name",
        "outer",
        "owner",
        "parent",
        "paths",
        "resolved",
        "result",
        "returns",
        "seen",
        "state",
        "strategy",
        "tested",
        "tracer",
        "yielded",
    )

    def __init__(
        self,
        state: RunState,
        strategy: Strategy,
        library: Library,
        module: Module,
        tracer: Tracer = "eager",
        function: Function | None = None,
    ) -> None:
        self.state = state
        self.strategy, self.library = strategy, library
        self.is_concrete = strategy.is_concrete
        self.module = module
        self.tracer = tracer
        self.is_traced = tracer not in UNTRACED
        self.function = function
        self.name: str = function.name if function else ""
        self.parent: Scope | None = function.closure if function else None
        self.owner: Class | None = None
        """Set while a class body is evaluated."""
        self.resolved = state.imports.resolved[module] if function and not function.closure else {}
        """Its module's known globals and builtins; none if an enclosing scope may hide them."""
        self.before = END_OF_SCOPE
        """In a module or class body, only earlier lines have bound their names."""
        self.branching = state.branching
        """The undecided branches that were open when it began."""
        self.born = next(CLOCK)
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
        self.is_partial = False
        self.is_outermost = False
        """A concrete run's compiled code returns from it to uncompiled code."""
        self.returns = 0
        self.exits = 0
        """How many paths have left by `return`, `break` or `continue`."""
        self.yielded: Seq | None = None
        self.guard_answer: Value | None = None
        """What it returns on the path that asks whether the code is being compiled."""
        state.heap.cyclic.append(self)

    @property
    def is_for_any_user(self) -> bool:
        """Whether a class is judged for all of its users, and not as one program runs it."""
        return self.state.by_default or not self.is_concrete

    def release(self) -> None:
        del self.resolved, self.variables, self.leftovers, self.trail, self.seen, self.edges
        self.result = self.yielded = None

    def enter(
        self, module: Module, tracer: Tracer = "eager", function: Function | None = None
    ) -> Frame:
        """A new frame in the same state."""
        return type(self)(self.state, self.strategy, self.library, module, tracer, function)

    def scope_of(self, module: Module) -> Frame:
        """The frame at the end of a module."""
        scope: Frame | None = self.state.imports.scopes.get(module.path)
        if scope is None:
            scope = self.state.imports.scopes[module.path] = self.enter(module)
            scope.resolved = self.state.imports.resolved[module]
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
            self.is_partial,
        )
        if events:
            self.state.heap.tables.append(events)
            for event in events.values():
                event.frame = summary
        self.trail, self.seen, self.edges, self.events = [], {}, [], {}
        return summary

    def split_off(self) -> Summary[Event]:
        """What the call has done since it began, or since the last part was split off."""
        trail, seen = self.trail, self.seen
        part = self.summarise()
        self.trail, self.seen = trail, seen
        return part

    def origin(self, node: ast.AST, why: str = "") -> Origin:
        return (self.module, node, why)

    def place(self, node: ast.AST) -> Place:
        return Place(self.module, self.function, node, self.is_traced)

    def unknown(self, why: Reason, node: ast.AST, subject: str = "") -> Unknown:
        return Unknown(why, (self.module, node, ""), subject)

    def sequence(self, kind: str, items: Iterable[Value], rest: Value | None = None) -> Seq:
        return self.strategy.sequence(kind, items, rest)

    def mapping(
        self, entries: dict[Any, Value], keys: Value | None = None, rest: Value | None = None
    ) -> Dict:
        return self.strategy.mapping(self, entries, keys, rest)

    def leave_gap(self, node: ast.AST, use: Use, value: Value) -> None:
        """Notes that a break could hide here, if `value` is unknown. Plain data hides none."""
        if not self.is_traced:
            return
        for cause in options_of(value):
            is_harmless = reason_of(cause) == Why.PLAIN and use not in ("call", "enter")
            if type(cause) is Unknown and not is_harmless and self.strategy.keeps_gap(cause):
                self.emit(GapEvent(node, use, cause), use)

    def emit(self, event: Event, detail: Hashable = None) -> None:
        """A later pass over a loop replaces what an earlier one saw."""
        if self.is_traced:
            event.in_loop, event.conditions = bool(self.loops), self.conditions
            key: Any = (type(event), event.node, detail)
            if key in self.events:
                event.conditions = min(self.events[key].conditions, self.conditions, key=len)
            self.events[key] = event
            if timeline := self.state.compilation.timeline:
                event.identity = key
                timeline.entries.append(key)

    def value_of(self, node: ast.AST) -> Value:
        return self.seen.get(node, UNMODELLED)

    def evaluate(self, node: ast.expr, /) -> Value:
        raise NotImplementedError

    def evaluate_for(self, node: ast.expr, use: Wanted, /) -> Value:
        """Evaluates it knowing what the result is for, which may let work be skipped."""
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
