"""The library functions of frameworks.toml, which are too costly or too dynamic to read."""

from __future__ import annotations

import ast

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    TRUE,
    Arguments,
    Class,
    External,
    Function,
    Tensor,
    Value,
    Wrapped,
)
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import Handler, LibraryModel
from dynlint.torchdb.tables import table


def names(group: str) -> list[str]:
    listed: str = table("frameworks")["names"][group]
    return listed.split()


MODEL = LibraryModel(unread=[*names("unread"), "einx"])
MODEL.traced.update(names("traced"))


def _decorator(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    is_bare = isinstance(arguments.first, (Function, Wrapped, Class))
    return arguments.first if is_bare else External("functools.update_wrapper")


_RESULTS: dict[str, Handler] = {
    "decorator": _decorator,
    "idle": lambda frame, arguments, node: frame.unknown(Why.PLAIN, node),
    "empty": lambda frame, arguments, node: frame.mapping({}),
    "true": lambda frame, arguments, node: TRUE,
}

for _package, _by_result in table("frameworks")["stand-ins"].items():
    for _result, _functions in _by_result.items():
        MODEL.on(*[f"{_package}.{each}" for each in _functions.split()])(_RESULTS[_result])


@MODEL.on(*[f"einx.{name}" for name in names("einx")], traces=True)
def _einx(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Tensor(frame.origin(node))
