"""Parsed modules, kept up to a fixed amount of source."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Mapping

from dynlint.index.imports import parse_line, read_code, scan_imports
from dynlint.index.mentions import defined_names
from dynlint.index.module import Module
from dynlint.source.file import Unreadable, read_source

# A syntax tree takes about 30 times the memory of its source.
KEPT_BYTES = 8_000_000


class ModuleStore:
    def __init__(self, overrides: Mapping[str, bytes]) -> None:
        self._overrides = overrides
        self._modules: OrderedDict[str, Module | Unreadable] = OrderedDict()
        self._bytes = 0
        self._bound: dict[str, frozenset[str]] = {}

    def load(self, path: str) -> Module | Unreadable:
        found = self._modules.get(path)
        if found is not None:
            self._modules.move_to_end(path)
            return found
        try:
            found = Module(read_source(path, self._overrides.get(path)))
            self._bytes += len(found.source.data)
        except Unreadable as refusal:
            found = refusal.with_traceback(None)
        self._modules[path] = found
        return found

    def may_bind(self, path: str, name: str) -> bool:
        """Whether the file's top level may bind `name`, judged without parsing it."""
        if path not in self._bound:
            code = read_code(path, self._overrides.get(path))
            imports = [i for line in scan_imports(code).split("\n") for i in parse_line(line)]
            imported = {bound for each in imports for _, bound in each.names}
            self._bound[path] = defined_names(code) | imported
        return not self._bound[path].isdisjoint((name, "*"))

    def trim(self) -> None:
        """Forget the modules that were used longest ago."""
        while self._bytes > KEPT_BYTES:
            _, oldest = self._modules.popitem(last=False)
            if isinstance(oldest, Module):
                self._bytes -= len(oldest.source.data)
