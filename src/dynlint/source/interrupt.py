"""Lets an editor drop an analysis whose text has changed, at points where that is safe."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar

_is_unwanted: ContextVar[Callable[[], bool]] = ContextVar("is_unwanted", default=bool)


class Interrupted(BaseException):
    """No `except Exception` may take it for a fault in the analysis."""


@contextlib.contextmanager
def interrupted_when(is_unwanted: Callable[[], bool]) -> Iterator[None]:
    token = _is_unwanted.set(is_unwanted)
    try:
        yield
    finally:
        _is_unwanted.reset(token)


def checkpoint() -> None:
    if _is_unwanted.get()():
        raise Interrupted
