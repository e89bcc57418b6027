"""Costly answers that outlive a run. Each key holds all that its answer depends on."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar

_recall: ContextVar[Callable[[str], str | None] | None] = ContextVar("recall", default=None)
_new: ContextVar[dict[str, str] | None] = ContextVar("new", default=None)


def recalled(key: str) -> str | None:
    recall = _recall.get()
    return recall(key) if recall else None


def learn(key: str, answer: str) -> None:
    if (new := _new.get()) is not None:
        new[key] = answer


@contextlib.contextmanager
def recalling(recall: Callable[[str], str | None]) -> Iterator[None]:
    token = _recall.set(recall)
    try:
        yield
    finally:
        _recall.reset(token)


@contextlib.contextmanager
def learning() -> Iterator[dict[str, str]]:
    """Gathers what is learnt, which a worker hands back with its result."""
    new: dict[str, str] = {}
    token = _new.set(new)
    try:
        yield new
    finally:
        _new.reset(token)
