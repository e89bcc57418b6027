"""Exceptions. Only a concrete run opens catchers, so in a summary run nothing is caught."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable

from dynlint.infer.domain.reasons import Reason, Why
from dynlint.infer.domain.values import (
    Arguments,
    Class,
    External,
    Instance,
    Value,
    held_by,
    name_of,
)
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.eval.state.run import Catcher

ANYTHING = External("builtins.BaseException")
_PARENTS = {"importlib.metadata.PackageNotFoundError": "builtins.ModuleNotFoundError"}


class Raised(Exception):
    """Unwinds the interpreter, as the program's own exception unwinds its calls."""

    def __init__(self, exception: Value, catcher: Catcher) -> None:
        self.exception = exception
        self.catcher = catcher


def throw(frame: Frame, exception: Value) -> bool:
    """Raises `Raised` if a handler certainly runs. Otherwise says whether one may."""
    state = frame.state
    for catcher in reversed(state.calls.catchers):
        if any(catches(each, exception) for each in catcher.classes):
            if catcher.branching == state.branching:
                raise Raised(exception, catcher)
            catcher.may_catch = True
            return True
    return False


def fail(
    frame: Frame, error: str, node: ast.AST, why: Reason = Why.RAISES, name: str = ""
) -> Value:
    """Raises a builtin error. If nothing catches it, the code is taken to be misread."""
    throw(frame, External(f"builtins.{error}"))
    return frame.unknown(why, node, name)


def attempt(frame: Frame, error: str, action: Callable[[], Value]) -> tuple[Value | None, bool]:
    """The result, or None if it raises `error`; and whether that is so on every path."""
    state = frame.state
    catcher = Catcher([External(f"builtins.{error}")], state.branching)
    state.calls.catchers.append(catcher)
    try:
        return action(), not catcher.may_catch
    except Raised as raised:
        if raised.catcher is not catcher:
            raise
        return None, True
    finally:
        state.calls.catchers.pop()


def catches(classes: Value, exception: Value) -> bool:
    cls = exception.cls if type(exception) is Instance else exception
    names = cls.externals if type(cls) is Class else [name_of(cls).removesuffix("()")]
    for wanted in held_by(classes):
        if type(wanted) is Class and type(cls) is Class and wanted in cls.mro:
            return True
        if type(wanted) is External and any(_inherits(name, wanted.name) for name in names):
            return True
    return False


def is_builtin_exception(name: str) -> bool:
    found = vars(builtins).get(name.removeprefix("builtins."))
    return isinstance(found, type) and issubclass(found, BaseException)


def _inherits(name: str, ancestor: str) -> bool:
    if ancestor in (name, "builtins.Exception", ANYTHING.name):
        return True
    own, other = (
        getattr(builtins, each.removeprefix("builtins."), None)
        for each in (_PARENTS.get(name, name), ancestor)
    )
    return isinstance(own, type) and isinstance(other, type) and issubclass(own, other)


def note_library_call(frame: Frame, given: Arguments) -> None:
    """Code that isn't read may raise into any `try` that is open.

    A tracer's own questions don't, and an installed package's set-up code is taken to work.
    """
    catchers = frame.state.calls.catchers
    if not catchers:
        return
    if frame.is_traced:
        may_raise = bool(given.positional or given.keywords or given.more)
    else:
        may_raise = not frame.state.resolver.is_library(frame.module.path)
    for catcher in catchers if may_raise else ():
        catcher.saw_library_call = True
