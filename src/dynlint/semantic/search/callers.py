"""The files whose code may reach a given file through its imports.

A file is a caller if it uses a name that leads to the target, and then all that it defines leads
there too. An `__init__.py` that only passes a name on is not a caller, so importing one name
from a big package does not tie a file to the rest of it.
"""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial

from dynlint.semantic.resolve import Resolver
from dynlint.semantic.search.importers import MODULE, STAR, ImporterIndex, is_init, split_module
from dynlint.semantic.search.mentions import (
    STRING,
    defined_names,
    dotted_chains,
    starred_names,
    used_names,
    words,
)

Scan = Callable[[bytes], frozenset[str]]


class Callers:
    """`tables` maps each file to its `scan_imports`; `scan` applies a scan to its `read_code`."""

    def __init__(
        self,
        tables: Mapping[str, str],
        resolver: Resolver,
        scan: Callable[[Scan, str], frozenset[str]],
    ) -> None:
        self.resolver = resolver
        self.importers = ImporterIndex(tables, resolver)
        self.defined = partial(scan, defined_names)
        self.starred = partial(scan, starred_names)
        self.words = partial(scan, words)
        self.used = partial(scan, used_names)
        self.chains = cache(lambda path: [each.split(".") for each in scan(dotted_chains, path)])

    def of(self, targets: Iterable[str]) -> set[str]:
        """The targets, and at least every file that reaches one of them through names."""
        return _Search(self).run(targets)


class _Search:
    """Spreads two facts about a module's names outwards from the targets, to a fixed point.

    A *value* leads to a target. A *handle* is a module that holds a value or a handle, and
    leads to a target only for a file that reads a value from it, or passes it on.
    """

    def __init__(self, callers: Callers) -> None:
        self._callers = callers
        self._found: set[str] = set()
        self._maybe: set[str] = set()
        """Files that pick from a module by a string. What they pick is not passed on by name."""
        self._unexpanded: deque[str] = deque()
        self._starred: deque[str] = deque()
        self._spreading: deque[tuple[str, set[str], bool]] = deque()
        self._names: dict[tuple[str, bool], set[str]] = {}
        self._exposed: set[str] = set()
        self._all_values: set[str] = set()
        self._all_handles: set[str] = set()
        self._holders: dict[str, set[str]] = {}

    def run(self, targets: Iterable[str]) -> set[str]:
        for target in targets:
            self._add_caller(target)
        while True:
            if self._unexpanded:
                self._expand(self._unexpanded.popleft())
            elif self._spreading:
                self._spread(*self._spreading.popleft())
            elif self._starred:  # Last, as it means reading the file.
                module = self._starred.popleft()
                self._add_names(module, self._callers.starred(module), values=True)
            elif not self._check_holders():
                return self._found | self._maybe

    def _add_caller(self, path: str) -> None:
        if path not in self._found:
            self._found.add(path)
            self._unexpanded.append(path)

    def _add_names(self, module: str, names: Iterable[str], *, values: bool) -> None:
        known = self._names.setdefault((module, values), set())
        new = set(names) - known
        if new:
            known |= new
            self._spreading.append((module, new, values))

    def _expand(self, caller: str) -> None:
        """All that `caller` defines is now a value."""
        if is_init(caller):
            self._add_names(caller, self._callers.defined(caller), values=True)
            return
        if not caller.endswith(".py"):
            return
        importers = self._callers.importers
        self._add_names(caller, importers.names_taken_from(caller), values=True)
        if importers.of(caller, STAR):
            self._starred.append(caller)
        for importer, bound in importers.of(caller, MODULE):
            self._add_caller(importer)
            self._add_names(importer, [bound], values=False)
        self._name_in_package(caller, values=True)

    def _spread(self, module: str, names: set[str], values: bool) -> None:
        importers = self._callers.importers
        (self._all_values if values else self._all_handles).update(names)
        for name in names:
            for importer, bound in importers.of(module, name):
                self._bind(importer, {bound}, values, surely_used=not is_init(importer))
        for importer, _ in importers.of(module, STAR):
            self._bind(importer, names, values, surely_used=False)
        if module not in self._exposed:
            self._exposed.add(module)
            for importer, bound in importers.of(module, MODULE):
                self._bind(importer, {bound}, values=False, surely_used=False)
            self._name_in_package(module, values=False)

    def _bind(self, importer: str, names: set[str], values: bool, surely_used: bool) -> None:
        self._add_names(importer, names, values=values)
        if not values:
            self._holders.setdefault(importer, set()).update(names)
        elif importer not in self._found and (
            surely_used or not names.isdisjoint(self._callers.used(importer))
        ):
            self._add_caller(importer)

    def _name_in_package(self, module: str, *, values: bool) -> None:
        """A module is also an attribute of the package around it."""
        folder, name = split_module(module)
        resolver = self._callers.resolver
        if os.path.join(folder, "").startswith(os.path.join(resolver.project.root, "")):
            package = resolver.resolve(os.path.join(folder, name), "", 1)
            self._add_names(package or folder, [name], values=values)

    def _check_holders(self) -> bool:
        for holder in self._holders.keys() - self._found:
            if self._reads_a_value(holder):
                self._add_caller(holder)
        return bool(self._unexpanded)

    def _reads_a_value(self, holder: str) -> bool:
        if self._all_values.isdisjoint(self._callers.words(holder)):
            return False
        handles, chains = self._holders[holder], self._callers.chains(holder)
        suspects = [chain for chain in chains if chain[0] in handles]
        if any(not self._all_values.isdisjoint(chain[1:]) for chain in suspects):
            return True
        if not any(map(self._is_module_itself, suspects)):
            return False
        # A module that is stored or passed on may be read under any name.
        if any(chain[0] == STRING and not self._all_values.isdisjoint(chain) for chain in chains):
            self._maybe.add(holder)
        attributes = {word for chain in chains if chain[0] != STRING for word in chain[1:]}
        return bool((attributes & self._all_values) - self._callers.defined(holder))

    def _is_module_itself(self, chain: list[str]) -> bool:
        """Whether a dotted name uses a module itself, and not just one of its attributes."""
        return len(chain) == 1 or chain[-1] in self._all_handles or "__dict__" in chain
