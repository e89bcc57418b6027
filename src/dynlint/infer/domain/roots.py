"""What is compiled, and what came of tracing it."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from dynlint.core.options import Request
from dynlint.core.targets import Release
from dynlint.infer.domain.events import Event
from dynlint.infer.domain.summary import Summary
from dynlint.infer.domain.timeline import Timeline
from dynlint.infer.domain.values import Arguments, Class, Value

if TYPE_CHECKING:
    from dynlint.semantic.module import Module


class CompileSite(NamedTuple):
    """A call that asks for something to be compiled."""

    module: Module
    node: ast.AST


class CompileOptions(NamedTuple):
    """The arguments of `torch.compile` that a `Request` leaves out."""

    backend: Value | None = None
    """None for the default."""
    is_static: bool = False
    """`dynamic=False`."""
    recompile_limit: Value | None = None
    isolates_recompiles: bool = False
    given: Arguments | None = None


class Root(NamedTuple):
    target: Value
    request: Request
    arguments: Arguments | None = None
    """What a call site passes, if one was seen."""
    speculative: bool = False
    """A hook on a module that can't be seen, which may never be compiled."""
    site: CompileSite | None = None
    compiler: Compiler | None = None


class Compiler(Value):
    """`torch.compile(...)` with its options given, and its `target` once that is."""

    __slots__ = ("options", "request", "site", "target", "was_called")

    def __init__(
        self,
        request: Request,
        target: Value | None,
        site: CompileSite,
        options: CompileOptions | None = None,
    ) -> None:
        self.request = request
        self.target = target
        self.site = site
        self.options = options or CompileOptions()
        self.was_called = False

    def key(self) -> Hashable:
        return (self.request, self.target and self.target.key())


class CallCount:
    """Shared by the traces of one function, and final only when the program has ended."""

    __slots__ = ("may_reach_limit",)

    def __init__(self) -> None:
        self.may_reach_limit = False
        """False if every call was seen, and they need no more graphs than Dynamo's limit."""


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
    timeline: Timeline | None = None
    flags: frozenset[str] = frozenset()
    """Those of Dynamo's that the program had set by then."""
    sized: bool = False
    """A concrete run of this root, this one or another, knew which axes vary."""
    knows_sizes: bool = False
    """The inputs' own sizes were followed, so the trace says nothing of other sizes."""
    is_late: bool = False
    """It holds one event that was found outside any trace."""
    calls: CallCount | None = None
    """Set if the trace is of a call that a program makes."""


def uncompiled(value: Value) -> Value:
    """What was compiled, if `value` is the result of compiling it."""
    return value.target or value if type(value) is Compiler else value
