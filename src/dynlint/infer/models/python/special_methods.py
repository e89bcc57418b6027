"""Builtins that hand their work to a special method of their argument, if it has one in source."""

from __future__ import annotations

import ast

from dynlint.infer.domain.values import Arguments, Value
from dynlint.infer.eval.objects import protocols
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import Handler, LibraryModel
from dynlint.torchdb.recorded.cells import Cell

MODEL = LibraryModel()
_METHODS = {
    **{name: f"__{name}__" for name in ("abs", "float", "hash", "int", "reversed", "round")},
    "copy.copy": "__copy__",
}


def _dispatcher(builtin: str, method: str) -> Handler:
    column = {"hash": "builtins.hash", "copy.copy": "copy"}.get(builtin, builtin)

    def dispatch(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
        own = protocols.call_special(
            frame, arguments.first, method, node, *arguments.positional[1:]
        )
        if own:
            support.check(frame, Cell("operations", "object with methods", column), node)
        return own

    return dispatch


for _builtin, _method in _METHODS.items():
    MODEL.on(_builtin)(_dispatcher(_builtin, _method))
