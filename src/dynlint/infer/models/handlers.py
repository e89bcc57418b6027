"""What every model of a library is made of."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from dynlint.infer.domain.events import Call
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import Arguments, External, Value
from dynlint.infer.eval.state.frame import Frame
from dynlint.torchdb.calls import listing_of
from dynlint.torchdb.tables import names, table
from dynlint.torchdb.traceable import is_known_to_trace

Handler = Callable[[Frame, Arguments, ast.AST], Value | None]
"""Gives the result of a call, or None to leave it to the next that is registered."""
Family = Callable[[Frame, External, Arguments, ast.AST], Value | None]
_Family = TypeVar("_Family", bound=Family)
_Handler = TypeVar("_Handler", bound=Handler)


class Model:
    """One library's calls. A name with no dot is a builtin's."""

    def __init__(self) -> None:
        self.calls: dict[str, Handler] = {}
        self.exact_calls: dict[str, Handler] = {}
        self.families: list[tuple[Callable[[str], bool], Family]] = []
        self.replaced: dict[str, str] = {}
        """Functions whose source an exact run leaves unread, as "package function"."""

    def on(self, *names: str, exact: bool = False) -> Callable[[_Handler], _Handler]:
        """With `exact`, only an exact run asks the handler, and asks it first."""

        def register(handler: _Handler) -> _Handler:
            table = self.exact_calls if exact else self.calls
            table.update({name if "." in name else f"builtins.{name}": handler for name in names})
            return handler

        return register

    def on_any(self, matches: Callable[[str], bool]) -> Callable[[_Family], _Family]:
        def register(family: _Family) -> _Family:
            self.families.append((matches, family))
            return family

        return register

    def instead_of(self, package: str, *functions: str) -> Callable[[_Handler], _Handler]:
        """Stands in for functions, or "Class.method"s, wherever in `package` they are defined."""
        self.replaced.update({f"{package} {each}": f"{package}.{each}" for each in functions})
        return self.on(*[f"{package}.{each}" for each in functions], exact=True)


def note(
    frame: Frame, name: str, arguments: Arguments, node: ast.AST, receiver: Value | None = None
) -> None:
    if frame.recording and frame.world.is_watched(name):
        frame.emit(Call(node, name, arguments, receiver), name)


def vouch(frame: Frame, name: str, node: ast.AST) -> None:
    """Doubts a call of which no table says whether it traces."""
    if (
        frame.exact
        and frame.recording
        and not listing_of(name)
        and name not in _traced_elsewhere()
        and not is_known_to_trace(name, frame.world.options.releases[-1])
    ):
        frame.doubt(node, "call", frame.unknown(Why.UNLISTED, node, name))


@cache
def _traced_elsewhere() -> frozenset[str]:
    einx = [f"einx.{name}" for name in table("frameworks")["names"]["einx"].split()]
    return names("also-traced").union(einx)
