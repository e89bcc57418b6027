"""Events that show only over a whole run, and not within one trace."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING, Literal, NamedTuple

from dynlint.infer.domain.events import Event
from dynlint.infer.domain.values import Function

if TYPE_CHECKING:
    from dynlint.semantic.module import Module


class Place(NamedTuple):
    module: Module
    function: Function | None
    node: ast.AST
    is_traced: bool = False


class RunEvent(Event):
    """`related` holds the other lines that take part, each with a sentence that says how."""

    def __init__(self, node: ast.AST, subject: str, related: list[tuple[str, Place]]) -> None:
        self.node = node
        self.subject = subject
        self.related = related


RecompileCause = Literal["input", "state", "block", "fresh"]
"""What differs between calls: a value that the caller changes, one that the compiled code changes
itself, one that differs among modules of one class, or the function or backend that is compiled."""


class Recompile(RunEvent):
    """`subject` takes more forms than Dynamo's limit, or may if `is_certain` is false."""

    def __init__(
        self,
        node: ast.AST,
        subject: str,
        related: list[tuple[str, Place]],
        cause: RecompileCause,
        limit: int,
        is_certain: bool = True,
    ) -> None:
        super().__init__(node, subject, related)
        self.cause = cause
        self.limit = limit
        self.is_certain = is_certain
        self.pin = ""
        """The kind of pin, in sizes.toml, if this line needs the value of a symbol."""


BackwardKind = Literal[
    "overwritten", "no-derivative", "sparse-gradient", "data-dependent-size", "inference-view",
    "aliased-inputs", "consumed-graph", "outside-graph", "flex-on-cpu", "double-backward",
    "donated-buffers", "backward-twice", "changed-before-backward", "inner-gradient",
    "under-transform",
]  # fmt: skip


class BackwardFault(RunEvent):
    """The default backend refuses something that eager autograd allows, or never meets."""

    def __init__(
        self, node: ast.AST, kind: BackwardKind, subject: str, related: list[tuple[str, Place]]
    ) -> None:
        super().__init__(node, subject, related)
        self.kind = kind


SetUpKind = Literal[
    "other-method", "original-called", "compiled-keys-saved", "plain-keys-loaded",
    "compiled-keys-loaded", "backend", "mode", "option", "flag", "mode-and-options", "indexed",
    "torch-layer",
]  # fmt: skip


class SetUpFault(RunEvent):
    """A mistake in how a program asks for compiling, or uses the result."""

    def __init__(
        self, node: ast.AST, kind: SetUpKind, subject: str, related: list[tuple[str, Place]]
    ) -> None:
        super().__init__(node, subject, related)
        self.kind = kind
        self.nearest = ""
        """The accepted name that is most like a misspelt `subject`."""
        self.is_fatal = True
