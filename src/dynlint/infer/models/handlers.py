"""What every model of a library is made of."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from dynlint.infer.domain.events import Call
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import Arguments, Class, External, Instance, Value
from dynlint.infer.eval.state.frame import Frame
from dynlint.torchdb.calls import listing_of
from dynlint.torchdb.traceable import is_known_to_trace

Handler = Callable[[Frame, Arguments, ast.AST], Value | None]
"""Gives the result of a call, or None to leave it to the next that is registered."""
Family = Callable[[Frame, External, Arguments, ast.AST], Value | None]
Inherited = Callable[[Frame, Instance | Class, str, ast.AST], Value | None]
ValueMaker = Callable[[Frame, ast.AST], Value]
CompiledMethods = Callable[[Frame, Value], list[Value]]
_Family = TypeVar("_Family", bound=Family)
_Handler = TypeVar("_Handler", bound=Handler)


class LibraryModel:
    """What one library's calls do, by qualified name. A name with no dot is a builtin's.

    A handler hears of a call whether or not the library is installed. An installed definition
    answers to the name that it is imported by, and to "package.function" or
    "package.Class.method", wherever in the package it is defined. If every handler declines, the
    call goes to its source, or else gives an unknown result.
    """

    def __init__(self, *, unread: Iterable[str] = (), concrete_only: bool = False) -> None:
        self.unread = frozenset(unread)
        """Packages whose source is never read, because this model speaks for them."""
        self.concrete_only = concrete_only
        """It follows a program's state, which a summary run doesn't have."""
        self.calls: dict[str, list[Handler]] = {}
        self.families: list[tuple[Callable[[str], bool], Family]] = []
        self.traced: set[str] = set()
        """The calls that were seen to trace under real torch. A name may end in `*`."""
        self.values: dict[str, ValueMaker] = {}
        self.inherited: list[Inherited] = []
        self.compiled_methods: list[CompiledMethods] = []

    def on(self, *names: str, traces: bool = False) -> Callable[[_Handler], _Handler]:
        """Of several handlers for one name, the last that was registered is asked first."""
        qualified = [name if "." in name else f"builtins.{name}" for name in names]
        self.traced.update(qualified if traces else ())

        def register(handler: _Handler) -> _Handler:
            for name in qualified:
                self.calls.setdefault(name, []).insert(0, handler)
            return handler

        return register

    def on_any(self, matches: Callable[[str], bool]) -> Callable[[_Family], _Family]:
        def register(family: _Family) -> _Family:
            self.families.append((matches, family))
            return family

        return register

    def on_value(self, name: str) -> Callable[[ValueMaker], ValueMaker]:
        """Gives what a name that isn't called stands for, such as a library's global object."""

        def register(maker: ValueMaker) -> ValueMaker:
            self.values[name] = maker
            return maker

        return register

    def on_inherited(self, handler: Inherited) -> Inherited:
        """Answers for the attributes that a class or an object gets from a base that isn't read."""
        self.inherited.append(handler)
        return handler

    def on_compiled(self, handler: CompiledMethods) -> CompiledMethods:
        """Names the methods, beside `forward`, that a framework compiles with a module."""
        self.compiled_methods.append(handler)
        return handler


def note(
    frame: Frame, name: str, arguments: Arguments, node: ast.AST, receiver: Value | None = None
) -> None:
    if frame.is_traced and frame.state.is_watched(name):
        frame.emit(Call(node, name, arguments, receiver), name)


def check_traceable(frame: Frame, name: str, node: ast.AST) -> None:
    """Leaves a gap for a call of which no table says whether it traces."""
    cause = frame.unknown(Why.UNLISTED, node, name) if frame.is_traced else None
    if (
        cause
        and frame.strategy.keeps_gap(cause)
        and not listing_of(name)
        and not is_known_to_trace(name, frame.state.options.releases[-1])
    ):
        frame.leave_gap(node, "call", cause)


def modelled_object(frame: Frame, cls: str, node: ast.AST, **attributes: Value) -> Instance:
    """An object whose methods are the handlers that are registered as "cls().method"."""
    made = Instance(None, cls, frame.origin(node), False)
    made.modelled = (cls,)
    made.attributes.update(attributes)
    return made


@dataclass
class Replaced:
    by_name: dict[str, Value] = field(default_factory=dict)
    """What the program has put in place of a library's own functions and classes."""


def call_replacement(frame: Frame, name: str, given: Arguments, node: ast.AST) -> Value | None:
    """Calls what the program has put in the place of a method of torch's or a builtin."""
    replacement = frame.state.of(Replaced).by_name.get(name)
    if replacement is None or replacement in frame.state.calls.stack:
        return None
    with frame.state.calls.inside(replacement):  # it may call the original, of the same name
        return frame.call(replacement, given, node)
