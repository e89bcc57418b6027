"""Finds the files that import a module, from the table of each file's imports."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from itertools import accumulate
from typing import NamedTuple

from dynlint.semantic.resolve import Resolver
from dynlint.semantic.search.imports import Import, parse_line

# A few look-ups are quicker by searching every table than by indexing them all.
_SEARCHES_BEFORE_INDEXING = 40
_WORD = re.compile(r"\w+")
_DOTS_ONLY = re.compile(r"(?m)^\.+:.*")


STAR, MODULE = "*", ""
"""What `import *` and a plain `import` ask a module for, in place of a name."""


class ImportedName(NamedTuple):
    importer: str
    bound: str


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
        self._lines: dict[str, list[tuple[str, str]]] = {}
        self._parsed = cache(parse_line)
        self._bindings: dict[tuple[str, str], list[ImportedName]] = {}
        self._by_word: dict[str, list[tuple[str, str]]] | None = None
        self._dots_only: dict[str, list[tuple[str, str]]] | None = None

    def of(self, module: str, name: str) -> list[ImportedName]:
        """The imports of `name`, `STAR` or `MODULE` from `module`."""
        if (module, name) not in self._bindings:
            self._bindings[module, name] = [
                ImportedName(importer, bound)
                for importer, line in self._lines_for(module)
                if (name in line if name != MODULE else line[0] == ":")
                for statement in self._parsed(line)
                for taken, bound in statement.names
                if taken == name and self._refers_to(module, importer, statement, name == MODULE)
            ]
        return self._bindings[module, name]

    def names_taken_from(self, module: str) -> list[str]:
        statements = [each for _, line in self._lines_for(module) for each in self._parsed(line)]
        names = {name for each in statements for name, _ in each.names} - {STAR, MODULE}
        return [name for name in names if self.of(module, name)]

    def files_importing(self, module: str) -> set[str]:
        """At least the files that import a module, or a name from it."""
        return {importer for importer, _ in self._lines_for(module)}

    def _lines_for(self, module: str) -> list[tuple[str, str]]:
        """The lines that may import from `module`, each with its file."""
        if module not in self._lines:
            folder, stem = split_module(module)
            names = {stem, *self._resolver.other_names(os.path.join(folder, stem))}
            lines = [line for name in names for line in self._lines_naming(name)]
            if is_init(module) or not module.endswith(".py"):
                lines += self._lines_of_dots(os.path.join(folder, stem))
            self._lines[module] = lines
        return self._lines[module]

    def _refers_to(self, module: str, importer: str, statement: Import, is_plain: bool) -> bool:
        spelling = statement.module
        while not _may_be(self._resolver.resolve(importer, spelling, statement.level), module):
            spelling = spelling.rpartition(".")[0]  # `import a.b.c` reaches a and a.b too.
            if not (is_plain and spelling):
                return False
        return True

    def _lines_naming(self, name: str) -> Iterable[tuple[str, str]]:
        if not _WORD.fullmatch(name):
            return ()
        if len(self._lines) < _SEARCHES_BEFORE_INDEXING:
            return self._search(name)
        if self._by_word is None:
            self._by_word = defaultdict(list)
            for path, table in self._tables.items():
                for line in table.split("\n"):
                    for word in _module_words(line):
                        self._by_word[word].append((path, line))
        return self._by_word.get(name, ())

    def _search(self, name: str) -> Iterator[tuple[str, str]]:
        text, paths, ends = self._joined
        found = text.find(name)
        while found >= 0:
            end = text.index("\n", found)
            line = text[text.rfind("\n", 0, found) + 1 : end]
            if name in _module_words(line):
                yield paths[bisect_right(ends, found)], line
            found = text.find(name, end)

    @cached_property
    def _joined(self) -> tuple[str, list[str], list[int]]:
        """All the tables as one text, their files, and where each ends."""
        ends = accumulate(len(table) + 1 for table in self._tables.values())
        return "\n".join([*self._tables.values(), ""]), list(self._tables), list(ends)

    def _lines_of_dots(self, folder: str) -> list[tuple[str, str]]:
        """Lines such as `from .. import x`, which name `folder` without spelling it."""
        if self._dots_only is None:
            self._dots_only = {}
            for path, table in self._tables.items():
                for line in _DOTS_ONLY.findall(table) if ".:" in table else ():
                    target = path.rsplit(os.sep, line.index(":"))[0]
                    self._dots_only.setdefault(target, []).append((path, line))
        return self._dots_only.get(folder, [])


def _may_be(found: str | None, module: str) -> bool:
    """A namespace package has a folder in each place that adds to it."""
    if found is None or found == module or module.endswith(".py"):
        return found == module
    return os.path.basename(found) == os.path.basename(module)


def _module_words(line: str) -> Iterable[str]:
    source, _, listed = line.partition(":")
    return (source.rpartition(".")[2],) if source else set(_WORD.findall(listed))
