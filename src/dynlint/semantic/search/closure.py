"""Tells whether running a file may run another, by following its imports forwards."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping

from dynlint.semantic.resolve import Resolver, folder_of
from dynlint.semantic.search.importers import MODULE, STAR
from dynlint.semantic.search.imports import parse_line


class ImportClosure:
    """`tables` maps each file of the project to its `scan_imports`."""

    def __init__(
        self, tables: Mapping[str, str], resolver: Resolver, is_wanted: Callable[[str], bool]
    ) -> None:
        self._tables = tables
        self._resolver = resolver
        self._is_wanted = is_wanted
        self._answers: dict[str, bool] = {}

    def holds_wanted(self, start: str) -> bool:
        """Whether the file is wanted, or imports a wanted one, directly or not."""
        importer_of: dict[str, str | None] = {start: None}
        pending = deque([start])
        while pending:
            path = pending.popleft()
            known = self._answers.get(path)
            # The imports of a file that walks leave out were not scanned, and may be anything.
            if known or (known is None and (path not in self._tables or self._is_wanted(path))):
                link: str | None = path
                while link:
                    self._answers[link], link = True, importer_of[link]
                return True
            for imported in self._imported_by(path) if known is None else ():
                if imported not in importer_of:
                    importer_of[imported] = path
                    pending.append(imported)
        self._answers.update(dict.fromkeys(importer_of, False))
        return False

    def _imported_by(self, path: str) -> Iterator[str]:
        """The project's files that it imports, and the packages around it."""
        resolver = self._resolver
        yield from filter(self._tables.__contains__, resolver.naming_paths(folder_of(path)))
        for line in self._tables[path].split("\n"):
            for module, level, names in parse_line(line):
                found = resolver.resolve(path, module, level)
                if found is None or resolver.is_library(found):
                    continue
                taken = {name for name, _ in names} - {MODULE, STAR}
                modules = [found, *(resolver.submodule(found, name) for name in taken)]
                yield from (each for each in modules if each and each.endswith(".py"))
