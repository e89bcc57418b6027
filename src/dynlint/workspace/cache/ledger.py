"""The gist of every cached result, so that a run opens only those that it has to.

It answers "which results may a change have touched?" without reading any. It is true by itself,
for the states that it lists, so runs that share a cache can't make it disagree with the rows.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from dynlint.core.findings import Entry
from dynlint.core.options import Request
from dynlint.source.disk import Look
from dynlint.workspace.cache.files import FileStates
from dynlint.workspace.cache.probes import pack, unpack


class Gist(NamedTuple):
    loaded: frozenset[str]
    """The files that its analysis opened as modules."""
    entered: frozenset[str]
    places: frozenset[str]
    """The files in which it has something to report."""
    leads: tuple[Entry, ...]
    has_roots: bool
    missing: tuple[str, ...]
    has_more: bool
    """It holds compile sites or errors, which only the whole result gives."""
    is_unread: bool
    is_refused: bool


class Ledger:
    def __init__(self, stored: bytes | None, states: FileStates) -> None:
        self._states = states
        self.is_changed = False
        files, probes, entries, rows = json.loads(stored) if stored else ([], [], [], {})
        self._files: list[list[str]] = files
        """Each a path, its state, and a stamp that vouches for that state."""
        self._paths = [each[0] for each in files]
        self._numbers = {path: number for number, path in enumerate(self._paths)}
        self._probes = unpack(probes)
        self._entries = [Entry(path, name, Request(*request)) for path, name, request in entries]
        self._rows: dict[str, list[Any]] = rows
        self._doubt_what_changed()

    def gist(self, key: str) -> Gist | None:
        row = self._rows.get(key)
        if not row:
            return None
        _, loaded, entered, places, leads, has_roots, missing, *marks = row
        path = self._paths.__getitem__
        entries = tuple([self._entries[number] for number in leads])
        found = [frozenset(map(path, numbers)) for numbers in (loaded, entered, places)]
        return Gist(found[0], found[1], found[2], entries, has_roots, tuple(missing), *marks)

    def enter(self, key: str, gist: Gist, read: Iterable[str], probes: Iterable[Look]) -> None:
        """The result must hold for the states of this run."""
        self._entries += [each for each in gist.leads if each not in self._entries]
        self._rows[key] = [
            *(sorted(map(self._number, each)) for each in (set(read) - gist.loaded, *gist[:3])),
            [self._entries.index(each) for each in gist.leads],
            *gist[4:],
        ]
        self._probes.update(probes)
        self.is_changed = True

    def strike(self, key: str) -> None:
        self.is_changed |= self._rows.pop(key, None) is not None

    def dump(self) -> bytes:
        parts = self._files, pack(self._probes), self._entries, self._rows
        return json.dumps(parts, separators=(",", ":")).encode()

    def _number(self, path: str) -> int:
        if path not in self._numbers:
            self._numbers[path] = len(self._files)
            self._paths.append(path)
            self._files.append([path, self._states.state(path), self._states.voucher(path)])
        return self._numbers[path]

    def _doubt_what_changed(self) -> None:
        states, changed = self._states, set()
        for number, file in enumerate(self._files):
            path, state, voucher = file
            if not states.recall(path, state, voucher):
                file[1:] = self._states.state(path), states.voucher(path)
                self.is_changed |= file[1:] != [state, voucher]
                if file[1] != state:
                    changed.add(number)
        # Files come and go too seldom to be worth recording who looked for which.
        if not states.agree_with(self._probes):
            self._probes, self._entries, self.is_changed = set(), [], True
            self._files, self._paths, self._numbers = [], [], {}
            self._rows = {}
        if changed:
            self._rows = {
                key: row
                for key, row in self._rows.items()
                if changed.isdisjoint(row[0]) and changed.isdisjoint(row[1])
            }
