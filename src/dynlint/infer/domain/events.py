"""What compiled code was seen to do. Rules decide whether it harms."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from typing import Literal

from dynlint.infer.domain.cells import noun_for, topic_of
from dynlint.infer.domain.conditions import Conditions
from dynlint.infer.domain.quoting import quote
from dynlint.infer.domain.reasons import Use
from dynlint.infer.domain.summary import Summary
from dynlint.infer.domain.values import (
    Arguments,
    Class,
    Function,
    Instance,
    Trait,
    Unknown,
    Value,
    has_role,
    tensor_in,
    unknown_in,
)
from dynlint.semantic.naming import is_called_a_mask
from dynlint.torchdb.recorded.cells import Cell, verdict_of

_MAX_CALLEE = 32


class Event:
    node: ast.AST
    frame: Summary[Event]
    in_loop: bool
    conditions: Conditions
    identity: Hashable = None
    """Equal for the events that one expression gives each time that it runs."""

    def code(self, node: ast.AST | None = None) -> str:
        """A node (by default the event's own) as one short line, for messages."""
        return quote(node or self.node)

    def value_of(self, node: ast.AST) -> Value:
        """What an expression of the same function evaluated to."""
        return self.frame.value_of(node)

    @property
    def in_constructor(self) -> bool:
        return self.frame.name.endswith("__init__")


class Branch(Event):
    """Python needs the truth of `operand`, which is a tensor, or was read or drawn at random.

    `form` is "if", "while", "ternary", "filter", "boolean", "not", "match", "in", "for",
    "assert" (one that Dynamo can turn into an op), "assert-branch", or the name of a builtin that
    compares.
    """

    def __init__(self, node: ast.AST, form: str, operand: ast.AST, value: Value) -> None:
        self.node = node
        self.form = form
        self.operand = operand
        self.value = value


class Call(Event):
    """A call of something outside the project. A method's name is like "Tensor.item"."""

    def __init__(
        self, node: ast.AST, name: str, arguments: Arguments, receiver: Value | None = None
    ) -> None:
        self.node = node
        self.name = name
        self.arguments = arguments
        self.receiver = receiver

    @property
    def subject(self) -> Value:
        """The receiver, or else the first argument."""
        return self.receiver or self.arguments.first

    @property
    def subject_node(self) -> ast.AST:
        match self.node:
            case ast.Call(func=layer) if self.receiver and self.name.endswith("()"):
                return layer
            case ast.Call(func=ast.Attribute(value=receiver)) if self.receiver:
                return receiver
            case ast.Call(args=[first, *_]):
                return first
        return self.node

    def argument_node(self, place: int | str) -> ast.AST:
        """The expression given at a position or for a keyword; the whole call if it was spread."""
        if not isinstance(self.node, ast.Call):
            return self.node
        given: dict[int | str | None, ast.AST] = {k.arg: k.value for k in self.node.keywords}
        given.update(enumerate(self.node.args))
        return given.get(place, self.node)

    def has_exactly(self, count: int) -> bool:
        """Whether it certainly has this many arguments."""
        given = self.arguments
        return len(given.positional) + len(given.keywords) == count and not (
            given.more or given.open
        )

    @property
    def callee(self) -> str:
        """What is called, as the user wrote it."""
        called = self.node.func if isinstance(self.node, ast.Call) else self.node
        is_long = self.receiver and len(self.code(called)) > _MAX_CALLEE
        return (
            f".{called.attr}"
            if is_long and isinstance(called, ast.Attribute)
            else self.code(called)
        )


class Index(Event):
    """A subscript in which `part`, one component of the index, is not a plain Python value."""

    def __init__(
        self,
        node: ast.Subscript,
        base: Value,
        part: ast.expr,
        value: Value,
        is_bound: bool,
        access: Literal["read", "write", "update"],
        assigned: Value | None,
    ) -> None:
        self.node: ast.Subscript = node
        self.base = base
        self.part = part
        self.value = value
        self.is_bound = is_bound
        """Whether `part` is a bound of a slice."""
        self.access = access
        self.assigned = assigned

    @property
    def is_mask(self) -> bool:
        base, index = tensor_in(self.base), tensor_in(self.value)
        if self.is_bound or not (base or isinstance(self.base, Unknown)):
            return False
        if has_role(self.value, "comparison"):
            return not has_role(self.base, "")
        if index is None and (base is None or not unknown_in(self.value, "input")):
            return False
        if index and (index.dtype or index.rank == 0):
            return index.dtype == "bool" and index.rank != 0
        # Of unknown dtype, but called a mask and used as one.
        function = self.frame.function
        return is_called_a_mask(self.part, function.node if function else None)


class KeyUse(Event):
    """A tensor, or its `id`, is hashed as a key of a dict or a member of a set."""

    def __init__(
        self, node: ast.AST, container: Value, key: Value, access: Literal["read", "write"]
    ) -> None:
        self.node = node
        self.container = container
        self.key = key
        self.access = access

    @property
    def key_node(self) -> ast.AST:
        match self.node:
            case ast.Subscript(slice=key) | ast.Compare(left=key) | ast.Call(args=[key, *_]):
                return key if self.value_of(self.node) is not self.key else self.node
        return self.node


class Operation(Event):
    """Arithmetic on, or a comparison of, a library object such as a Fraction."""

    def __init__(self, node: ast.AST, operands: tuple[Value, ...]) -> None:
        self.node = node
        self.operands = operands

    @property
    def is_converted(self) -> bool:
        """Whether it is part of the argument of a call such as `int`, which is an event too."""
        return any(
            self.node in ast.walk(event.subject_node)
            for event in self.frame.events.values()
            if isinstance(event, Call) and event.name.startswith(("builtins.", "math."))
        )


class Format(Event):
    """A tensor's value is formatted as a number, by an "f-string", "format" or "%"."""

    def __init__(self, node: ast.AST, value: Value, style: str) -> None:
        self.node = node
        self.value = value
        self.style = style


class Store(Event):
    """An attribute of `owner` is set, or a global if `owner` is None.

    `previous` is set when the new value is computed from the old, as in a counter.
    """

    def __init__(
        self, node: ast.AST, owner: Value | None, name: str, value: Value, previous: Value | None
    ) -> None:
        self.node = node
        self.owner = owner
        self.name = name
        self.value = value
        self.previous = previous
        self.is_new = False
        """The object's constructor gave it no such attribute."""

    @property
    def is_buffer(self) -> bool:
        owner = self.owner
        held = tensor_in(owner.attributes.get(self.name)) if type(owner) is Instance else None
        return held is not None and bool(held.traits & Trait.BUFFER)

    @property
    def outlives_call(self) -> bool:
        """False if compiled code also starts it afresh, or the same function may put it back."""
        if isinstance(self.owner, Instance) and self.name in self.owner.restarted:
            return False
        return not any(
            isinstance(other, Store) and other.name == self.name and other is not self
            for other in self.frame.events.values()
        )


class Construct(Event):
    """A piece of Python that only some releases trace, such as a "class" statement."""

    def __init__(self, node: ast.AST, kind: str, value: Value | None = None) -> None:
        self.node = node
        self.kind = kind
        self.value = value


class Unsupported(Event):
    """An operation that real torch was seen to refuse, on the releases of `verdict`."""

    def __init__(self, node: ast.AST, cell: Cell) -> None:
        self.node = node
        self.table, self.subject, self.operation = cell
        self.topic, self.noun = topic_of(cell), noun_for(cell.subject)
        self.verdict = verdict_of(cell)


class Dispatch(Event):
    """A call of whichever function a table holds under a key that isn't known."""

    def __init__(self, node: ast.AST, functions: list[Function]) -> None:
        self.node = node
        self.functions = functions


class Apply(Event):
    """A call of a custom `autograd.Function`, and the methods that it defines."""

    def __init__(self, node: ast.AST, cls: Class, arguments: Arguments) -> None:
        self.node = node
        self.arguments = arguments
        self.cls = cls
        self.methods = {name for ancestor in cls.mro for name in ancestor.bindings.every()}


class GapEvent(Event):
    """Something unknown is used where a break could hide behind it."""

    def __init__(self, node: ast.AST, use: Use, cause: Unknown) -> None:
        self.node = node
        self.use = use
        self.cause = cause
