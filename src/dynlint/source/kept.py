"""Parsed files that outlive a run. One is reused only while its bytes are the same."""

from __future__ import annotations

import contextlib
from collections import OrderedDict
from collections.abc import Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dynlint.source.file import SourceFile

# A whole tree takes about 30 times the memory of its source.
_KEPT_BYTES = 5_000_000

kept_sources: ContextVar[KeptSources | None] = ContextVar("kept_sources", default=None)


class KeptSources:
    def __init__(self) -> None:
        self._sources: OrderedDict[tuple[str, bool], SourceFile] = OrderedDict()
        self._bytes = 0

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """`read_source` draws on these in this thread, whoever calls it."""
        token = kept_sources.set(self)
        try:
            yield
        finally:
            kept_sources.reset(token)

    def get(self, path: str, data: bytes, lazily: bool) -> SourceFile | None:
        source = self._sources.get((path, lazily))
        if source is None or source.data != data:
            return None
        self._sources.move_to_end((path, lazily))
        return source

    def keep(self, source: SourceFile, lazily: bool) -> None:
        if older := self._sources.pop((source.path, lazily), None):
            self._bytes -= len(older.data)
        self._sources[source.path, lazily] = source
        self._bytes += len(source.data)
        while self._bytes > _KEPT_BYTES:
            self._bytes -= len(self._sources.popitem(last=False)[1].data)
