"""Parsed modules, kept up to a fixed amount of source."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Mapping

from dynlint.index.imports import read_code
from dynlint.index.module import Module
from dynlint.source.file import Unreadable, read_source
from dynlint.source.outline import top_level_words

# A syntax tree takes about 30 times the memory of its source.
KEPT_BYTES = 8_000_000


class ModuleStore:
    def __init__(self, overrides: Mapping[str, bytes]) -> None:
        self._overrides = overrides
        self._modules: OrderedDict[str, Module | Unreadable] = OrderedDict()
        self._bytes = 0
        self._words: dict[str, frozenset[str]] = {}

    def parse_whole(self, path: str) -> Module:
        """Raises Unreadable. It isn't kept, as few files are wanted again."""
        return Module(read_source(path, self._overrides.get(path)))

    def load(self, path: str) -> Module | Unreadable:
        """Its parts are parsed as they are used, and raise Unreadable if they can't be."""
        found = self._modules.get(path)
        if found is not None:
            self._modules.move_to_end(path)
            return found
        try:
            found = Module(read_source(path, self._overrides.get(path), lazily=True))
            self._bytes += len(found.source.data)
        except Unreadable as refusal:
            found = refusal.with_traceback(None)
        self._modules[path] = found
        return found

    def may_bind(self, path: str, name: str) -> bool:
        """Whether the file's top level may bind `name`, judged without parsing it."""
        if path not in self._words:
            code = read_code(path, self._overrides.get(path))
            self._words[path] = top_level_words(code.decode(errors="replace"))
        return not self._words[path].isdisjoint((name, "*"))

    def trim(self) -> None:
        """Forget the modules that were used longest ago."""
        while self._bytes > KEPT_BYTES:
            _, oldest = self._modules.popitem(last=False)
            if isinstance(oldest, Module):
                self._bytes -= len(oldest.source.data)
