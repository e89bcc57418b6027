"""Keeps parsed files from one run to the next, for as long as their bytes are the same."""

from __future__ import annotations

import contextlib
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from dynlint.source.file import SourceFile

# A whole tree takes about 30 times the memory of its source.
_KEPT_BYTES = 5_000_000

T = TypeVar("T")

active_parse_cache: ContextVar[ParseCache | None] = ContextVar("active_parse_cache", default=None)


class ParseCache:
    def __init__(self) -> None:
        self._sources: OrderedDict[tuple[str, bool], SourceFile] = OrderedDict()
        self._companions: dict[SourceFile, Any] = {}
        self._bytes = 0

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Inside it, `read_source` uses this cache."""
        token = active_parse_cache.set(self)
        try:
            yield
        finally:
            active_parse_cache.reset(token)

    def get(self, path: str, data: bytes, lazily: bool) -> SourceFile | None:
        source = self._sources.get((path, lazily))
        if source is None or source.data != data:
            return None
        self._sources.move_to_end((path, lazily))
        return source

    def keep(self, source: SourceFile, lazily: bool) -> None:
        if older := self._sources.pop((source.path, lazily), None):
            self._forget(older)
        self._sources[source.path, lazily] = source
        self._companions[source] = None
        self._bytes += len(source.data)
        while self._bytes > _KEPT_BYTES:
            self._forget(self._sources.popitem(last=False)[1])

    def companion(self, source: SourceFile, make: Callable[[SourceFile], T]) -> T:
        """An object that `make` builds from a source, and that is kept as long as the source."""
        found: T = self._companions.get(source) or make(source)
        if source in self._companions:
            self._companions[source] = found
        return found

    def _forget(self, source: SourceFile) -> None:
        self._bytes -= len(source.data)
        del self._companions[source]
