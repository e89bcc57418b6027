"""A short entry for each cached result, so that a run opens only the results that it needs.

Checking a stored result means parsing a list of all that it read, which is too slow for thousands
of files. The index lists each file and each probe once, with the state that it was last seen in,
and refers to files by number. When it is opened, it drops the entries that read a file which has
changed since. Those results may still be valid, and `UnitCache` then checks them one by one.

The index never relies on the stored results being the ones that it describes, so runs that share a
cache cannot make the two disagree.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from dynlint.core.findings import Analysis, IndirectCallee
from dynlint.core.options import Request
from dynlint.core.rule_info import UNREADABLE
from dynlint.workspace.cache.files import FileStates
from dynlint.workspace.cache.probes import Packed, Probes
from dynlint.workspace.tasks import Result


class IndexEntry(NamedTuple):
    """What a run must know of a result in order to decide whether to open it."""

    loaded: frozenset[str]
    """The files that the analysis opened as modules."""
    entered: frozenset[str]
    """Those of them from which it took a definition."""
    reported: frozenset[str]
    """The files in which it has something to report."""
    callees: tuple[IndirectCallee, ...]
    """The functions that it calls through tables."""
    has_roots: bool
    missing: tuple[str, ...]
    has_sites_or_errors: bool
    is_incomplete: bool
    """Whether part of its file could not be read, or the analysis failed."""
    is_unparsed: bool
    """Whether the whole file was refused. A notebook with one bad cell is not."""

    @classmethod
    def of(cls, result: Result) -> IndexEntry:
        analysis = result.analysis
        unreadable = [each for each in analysis.findings if each.code == UNREADABLE[0]]
        return cls(
            result.loaded,
            result.entered,
            reported_files(analysis),
            tuple(callee for callee, _ in analysis.indirect_calls),
            analysis.has_roots,
            analysis.missing,
            has_sites_or_errors=bool(analysis.sites or analysis.errors),
            is_incomplete=bool(unreadable or analysis.errors),
            is_unparsed=any(not each.location.cell for each in unreadable),
        )


def reported_files(analysis: Analysis) -> frozenset[str]:
    found = [each.location.path for each in (*analysis.findings, *analysis.hidden)]
    return frozenset([*found, *(model.location.path for model in analysis.models)])


class CacheIndex:
    """A row is a digest, the files that were read but not loaded, and then an `IndexEntry`."""

    def __init__(self, stored: bytes | None, states: FileStates) -> None:
        self._states = states
        self.is_changed = False
        files, probes, callees, rows = json.loads(stored) if stored else ([], [], [], {})
        self._files: list[list[str]] = files
        """The path, state and settled stamp of each."""
        self._paths = [each[0] for each in files]
        self._numbers = {path: number for number, path in enumerate(self._paths)}
        self._probes = Probes(probes)
        self._callees = [
            IndirectCallee(path, name, Request(*request)) for path, name, request in callees
        ]
        self._rows: dict[str, list[Any]] = rows
        self._drop_what_changed()

    def entry(self, key: str) -> IndexEntry | None:
        if (row := self._rows.get(key)) is None:
            return None
        _, _, loaded, entered, reported, callees, has_roots, missing, *flags = row
        path = self._paths.__getitem__
        return IndexEntry(
            frozenset(map(path, loaded)),
            frozenset(map(path, entered)),
            frozenset(map(path, reported)),
            tuple([self._callees[number] for number in callees]),
            has_roots,
            tuple(missing),
            *flags,
        )

    def body_digest(self, key: str) -> str:
        """The digest of the stored analysis that is right as it stands; empty if none is known."""
        return str(self._rows[key][0]) if key in self._rows else ""

    def add(
        self,
        key: str,
        entry: IndexEntry,
        read: Iterable[str],
        probes: Packed,
        body_digest: str,
    ) -> None:
        """The result must be valid for the states of this run."""
        self._callees += [each for each in entry.callees if each not in self._callees]
        files = (set(read) - entry.loaded, entry.loaded, entry.entered, entry.reported)
        self._rows[key] = [
            body_digest,
            *(sorted(map(self._number, each)) for each in files),
            [self._callees.index(each) for each in entry.callees],
            *entry[4:],
        ]
        self._probes.update(probes)
        self.is_changed = True

    def remove(self, key: str) -> None:
        self.is_changed |= self._rows.pop(key, None) is not None

    def dump(self) -> bytes:
        parts = self._files, self._probes.pack(), self._callees, self._rows
        return json.dumps(parts, separators=(",", ":")).encode()

    def _number(self, path: str) -> int:
        if path not in self._numbers:
            self._numbers[path] = len(self._files)
            self._paths.append(path)
            self._files.append([path, self._states.state(path), self._states.settled_stamp(path)])
        return self._numbers[path]

    def _drop_what_changed(self) -> None:
        states, changed = self._states, set()
        for number, file in enumerate(self._files):
            path, state, stamp = file
            if not states.adopt(path, state, stamp):
                file[1:] = states.state(path), states.settled_stamp(path)
                self.is_changed |= file[1:] != [state, stamp]
                if file[1] != state:
                    changed.add(number)
        # Files come and go too seldom to be worth recording who looked for which.
        if not states.agree_with(self._probes.pack()):
            self._probes, self._callees, self.is_changed = Probes(), [], True
            self._files, self._paths, self._numbers, self._rows = [], [], {}, {}
        if changed:
            self._rows = {
                key: row
                for key, row in self._rows.items()
                if changed.isdisjoint(row[1]) and changed.isdisjoint(row[2])
            }
