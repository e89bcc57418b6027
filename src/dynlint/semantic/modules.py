"""Parsed modules, kept up to a fixed amount of source."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Mapping

from dynlint.semantic.module import Module
from dynlint.semantic.search.imports import read_code
from dynlint.source.file import Unreadable, read_source
from dynlint.source.interrupt import checkpoint
from dynlint.source.syntax.outline import Outlined
from dynlint.source.syntax.pieces import top_level_words

# A whole tree takes about 30 times the memory of its source, and an outline what has been read.
KEPT_BYTES = 8_000_000
_WEIGHT_OF_WHOLE = 8


class ModuleStore:
    def __init__(self, overrides: Mapping[str, bytes]) -> None:
        self._overrides = overrides
        self._modules: OrderedDict[str, Module | Unreadable] = OrderedDict()
        self._bytes = 0
        self._words: dict[str, frozenset[str]] = {}

    def load_whole(self, path: str) -> Module | Unreadable:
        """Refuses a file with a fault anywhere. Few are wanted again, so it is first to go."""
        module = self._read(path, lazily=False)
        if isinstance(module, Module) and path not in self._modules:
            self._keep(path, module)
            self._modules.move_to_end(path, last=False)
        return module

    def load(self, path: str) -> Module | Unreadable:
        """Its parts may be parsed only as they are used, and raise Unreadable then."""
        checkpoint()
        if path not in self._modules:
            self._keep(path, self._read(path, lazily=True))
        self._modules.move_to_end(path)
        return self._modules[path]

    def _read(self, path: str, lazily: bool) -> Module | Unreadable:
        try:
            return Module(read_source(path, self._overrides.get(path), lazily=lazily))
        except Unreadable as refusal:
            return refusal.with_traceback(None)

    def _keep(self, path: str, module: Module | Unreadable) -> None:
        self._modules[path] = module
        self._bytes += _weight(module)

    def may_bind(self, path: str, name: str) -> bool:
        """Whether the file's top level may bind `name`, judged without parsing it."""
        if path not in self._words:
            code = read_code(path, self._overrides.get(path))
            self._words[path] = top_level_words(code.decode(errors="replace"))
        return not self._words[path].isdisjoint((name, "*"))

    def trim(self) -> None:
        """Forget the modules that were used longest ago."""
        while self._bytes > KEPT_BYTES:
            self._bytes -= _weight(self._modules.popitem(last=False)[1])


def _weight(module: Module | Unreadable) -> int:
    if isinstance(module, Unreadable):
        return 0
    is_whole = not isinstance(module.source.tree, Outlined)
    return len(module.source.data) * (_WEIGHT_OF_WHOLE if is_whole else 1)
