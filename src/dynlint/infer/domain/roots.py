"""What is compiled, and what came of tracing it."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from dynlint.core.options import Request
from dynlint.core.targets import Release
from dynlint.infer.domain.events import Event
from dynlint.infer.domain.summary import Summary
from dynlint.infer.domain.values import Arguments, Class, Value

if TYPE_CHECKING:
    from dynlint.semantic.module import Module


class CompileSite(NamedTuple):
    """A call that asks for something to be compiled."""

    module: Module
    node: ast.AST


class Root(NamedTuple):
    target: Value
    request: Request
    arguments: Arguments | None = None
    """What a call site passes, if one was seen."""
    speculative: bool = False
    """A hook on a module that can't be seen, which may never be compiled."""
    site: CompileSite | None = None


class Compiler(Value):
    """`torch.compile(...)` with its options given, and its `target` once that is."""

    __slots__ = ("request", "site", "target", "was_called")

    def __init__(self, request: Request, target: Value | None, site: CompileSite) -> None:
        self.request = request
        self.target = target
        self.site = site
        self.was_called = False

    def key(self) -> Hashable:
        return (self.request, self.target and self.target.key())


class Traced(NamedTuple):
    """A root as it was interpreted for some releases."""

    name: str
    entry: Summary[Event]
    request: Request
    releases: frozenset[Release]
    speculative: bool = False
    model: Class | None = None
    """Set if it is the class itself that is judged, and no particular instance."""
    site: CompileSite | None = None
    is_concrete: bool = False
    flags: frozenset[str] = frozenset()
    """Those of Dynamo's that the program had set by then."""
    sized: bool = False
    """The axes that vary are known: to this run if it is concrete, else to one of the same root."""


def uncompiled(value: Value) -> Value:
    """What was compiled, if `value` is the result of compiling it."""
    return value.target or value if type(value) is Compiler else value
