"""Who imports a module: the import tables of a project, read backwards."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dynlint.index.imports import Import, parse_line
from dynlint.index.resolve import Resolver

# A few look-ups are quicker by searching every table than by indexing them all.
_SEARCHES_BEFORE_INDEXING = 24
_WORD = re.compile(r"\w+")
_DOTS_ONLY = re.compile(r"(?m)^\.+:.*")


class Binding(NamedTuple):
    importer: str
    bound: str


class Importers(NamedTuple):
    by_name: dict[str, list[Binding]]
    starred: list[str]
    as_module: list[Binding]


def is_init(path: str) -> bool:
    return path.endswith(os.sep + "__init__.py")


def split_module(module: str) -> tuple[str, str]:
    """The folder that holds a module, package or namespace folder, and its name there."""
    stem = os.path.dirname(module) if is_init(module) else module.removesuffix(".py")
    return os.path.split(stem)


class ImporterIndex:
    """`tables` maps each file to its `scan_imports`. Only likely lines are ever resolved."""

    def __init__(self, tables: Mapping[str, str], resolver: Resolver) -> None:
        self._tables = tables
        self._resolver = resolver
        self._known: dict[str, Importers] = {}
        self._by_word: dict[str, list[tuple[str, str]]] | None = None
        self._dots_only: dict[str, list[tuple[str, str]]] | None = None

    def of(self, module: str) -> Importers:
        found = self._known.get(module)
        if found is None:
            found = self._find(module)
            self._known[module] = found
        return found

    def _find(self, module: str) -> Importers:
        found = Importers({}, [], [])
        folder, name = split_module(module)
        lines = list(self._lines_naming(name))
        if is_init(module) or not module.endswith(".py"):
            lines += self._lines_of_dots(os.path.join(folder, name))
        for importer, line in lines:
            for statement in parse_line(line):
                if self._names(importer, statement, name, module):
                    _record(found, importer, statement)
        return found

    def _names(self, importer: str, statement: Import, name: str, module: str) -> bool:
        dotted = statement.module
        spellings = [dotted]
        if statement.names and not statement.names[0][0]:  # `import a.b.c` reaches a and a.b too.
            parts = dotted.split(".")
            spellings = [".".join(parts[: count + 1]) for count in range(len(parts))]
        return any(
            spelling.rpartition(".")[2] in (name, "")
            and self._resolver.resolve(importer, spelling, statement.level)[0] == module
            for spelling in spellings
        )

    def _lines_naming(self, name: str) -> Iterable[tuple[str, str]]:
        if not _WORD.fullmatch(name):
            return ()
        if len(self._known) < _SEARCHES_BEFORE_INDEXING:
            return (
                (path, line)
                for path, table in self._tables.items()
                if name in table
                for line in table.split("\n")
                if name in line and name in _module_words(line)
            )
        if self._by_word is None:
            self._by_word = {}
            for path, table in self._tables.items():
                for line in table.split("\n"):
                    for word in _module_words(line):
                        self._by_word.setdefault(word, []).append((path, line))
        return self._by_word.get(name, ())

    def _lines_of_dots(self, folder: str) -> list[tuple[str, str]]:
        """Lines such as `from .. import x`, which name `folder` without spelling it."""
        if self._dots_only is None:
            self._dots_only = {}
            for path, table in self._tables.items():
                for line in _DOTS_ONLY.findall(table) if ".:" in table else ():
                    target = path.rsplit(os.sep, line.index(":"))[0]
                    self._dots_only.setdefault(target, []).append((path, line))
        return self._dots_only.get(folder, [])


def _module_words(line: str) -> Iterable[str]:
    source, _, listed = line.partition(":")
    return (source.rpartition(".")[2],) if source else set(_WORD.findall(listed))


def _record(found: Importers, importer: str, statement: Import) -> None:
    for name, bound in statement.names:
        if name == "*":
            found.starred.append(importer)
        elif name:
            found.by_name.setdefault(name, []).append(Binding(importer, bound))
        else:
            found.as_module.append(Binding(importer, bound))
