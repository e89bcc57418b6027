"""What a plugin says about a library's calls."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Literal

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import Arguments, Tensor, Value
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel


class LibraryCall:
    """One call of the library, and what a handler may do about it."""

    def __init__(self, frame: Frame, arguments: Arguments, node: ast.AST) -> None:
        self._frame = frame
        self._node = node
        self.arguments = arguments

    def tensor(self, dtype: Literal["", "bool", "int", "float"] = "") -> Value:
        """A tensor that the call makes."""
        return Tensor(self._frame.origin(self._node), dtype)

    def invoke(self, function: Value, *arguments: Value, **keywords: Value) -> Value:
        """Follows a call that the library makes, such as that of a callback."""
        return self._frame.call(function, Arguments(list(arguments), keywords), self._node)


Answer = Callable[[LibraryCall], Value | None]


class Library:
    """Stands in for a library's functions, whether or not it is installed."""

    def __init__(self) -> None:
        self.model = LibraryModel()

    def on_call(self, *names: str, traces: bool) -> Callable[[Answer], Answer]:
        """`traces` says that real torch was seen to compile these calls as one graph."""

        def register(answer: Answer) -> Answer:
            @self.model.on(*names, traces=traces)
            def handle(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
                result = answer(LibraryCall(frame, arguments, node))
                if result and not traces:
                    frame.leave_gap(node, "call", frame.unknown(Why.UNLISTED, node, names[0]))
                return result

            return answer

        return register
