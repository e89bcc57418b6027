"""A table of functions that each work out the result of some library calls."""

from __future__ import annotations

import ast
from collections.abc import Callable

from dynlint.infer.domain.values import Arguments, Value
from dynlint.infer.frame import Frame

Handler = Callable[[Frame, Arguments, ast.AST], Value]


class Handlers(dict[str, Handler]):
    def of(self, *names: str) -> Callable[[Handler], Handler]:
        """Register a handler. A name with no dot is a builtin's."""

        def register(handler: Handler) -> Handler:
            self.update({name if "." in name else f"builtins.{name}": handler for name in names})
            return handler

        return register
