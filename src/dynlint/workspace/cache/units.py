"""Keeps the result of each task for as long as what its analysis read is unchanged.

A stored row has a head and a body. The head lists every look that the analysis took at the disk,
and the body is the encoded `Analysis`. The row is valid if each look gets the same answer today.
It also stays valid after an edit to a module, if the module's fingerprint shows that the
definitions which were read are the same. They may have moved to other lines, so the places in the
body are then shifted.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from dynlint.core.findings import Analysis, IndirectCall, IndirectCallee
from dynlint.core.options import AnalysisOptions, Request
from dynlint.project.root import Project
from dynlint.source import disk
from dynlint.source.file import MAX_BYTES
from dynlint.workspace.cache import codec
from dynlint.workspace.cache.files import FileStates, digest
from dynlint.workspace.cache.index import CacheIndex, IndexEntry
from dynlint.workspace.cache.probes import Packed, Probes
from dynlint.workspace.cache.resident import ResidentState
from dynlint.workspace.cache.shifting import shifted
from dynlint.workspace.cache.store import Store
from dynlint.workspace.tasks import Result, Task

if TYPE_CHECKING:
    from dynlint.semantic.fingerprints import Fingerprint
    from dynlint.semantic.modules import ModuleStore

_INDEX = "index"
_LENGTH_BYTES = 4


class _Head(NamedTuple):
    probes: Packed
    states: dict[str, str]
    """The digest of each file that was read."""
    fingerprints: dict[str, Any]
    """The fields of a `Fingerprint`, for each module of which only some definitions were read."""
    entry: list[Any]
    """The fields of an `IndexEntry`."""

    def index_entry(self) -> IndexEntry:
        loaded, entered, reported, callees, has_roots, missing, *flags = self.entry
        return IndexEntry(
            frozenset(loaded),
            frozenset(entered),
            frozenset(reported),
            tuple(
                [IndirectCallee(path, name, Request(*request)) for path, name, request in callees]
            ),
            has_roots,
            tuple(missing),
            *flags,
        )


class _Row(NamedTuple):
    """A row that is valid today."""

    head: _Head
    body: bytes
    edited: Mapping[str, Fingerprint]
    """Today's fingerprint of each module that has been edited since the row was stored."""

    def moves(self) -> Iterator[tuple[str, list[int], list[int]]]:
        """Each file whose definitions have moved, with their old and their new rows."""
        for path, now in self.edited.items():
            if (old := list(self.head.fingerprints[path][2])) != list(now.spans):
                yield path, old, list(now.spans)


class UnitCache:
    def __init__(
        self,
        store: Store,
        states: FileStates,
        version: str,
        project: Project,
        options: AnalysisOptions,
        resident: ResidentState | None = None,
    ) -> None:
        self._store = store
        self._states = states
        self._unsaved = resident.store if resident else Store(None)
        plugins: object = _plugin_states(options.plugins)
        if resident:  # A resident process goes on running the plugins that it loaded first.
            plugins = resident.plugins.setdefault(options.plugins, plugins)
        self._space = f"units {digest(project.root)}/{digest(version, project, options, plugins)}"
        self._index: CacheIndex | None = None
        self._fingerprint = cache(self._take_fingerprint)
        self._is_still = cache(states.is_still)
        self._encoded = cache(self._find_encoded)
        self._checked: dict[Task, _Row] = {}
        """The rows that were checked because the index had no entry for them."""

    def open_index(self) -> None:
        """Worth its cost only if many results are wanted."""
        self._index = CacheIndex(next(self._stored(_INDEX), None), self._states)

    def close_index(self) -> None:
        if self._index and self._index.is_changed:
            self._put(_INDEX, self._index.dump(), self._states.unsaved)

    def entry(self, task: Task) -> IndexEntry | None:
        if self._index and (listed := self._index.entry(_key(task))):
            return listed
        if (row := self._valid_row(task)) is None:
            return None
        if all(map(self._is_still, row.edited)):
            self._add_to_index(task, row)
        self._checked[task] = row
        return row.head.index_entry()

    def load(self, task: Task, paths: Collection[str] | None = None) -> Analysis | None:
        """With `paths`, only what is located in those files, and no calls through tables."""
        encoded = self._encoded(task)
        if encoded is None:
            return None
        return codec.decode(encoded if paths is None else codec.part_of(encoded, paths))

    def indirect_calls(self, task: Task) -> tuple[IndirectCall, ...] | None:
        encoded = self._encoded(task)
        return None if encoded is None else codec.indirect_calls_in(encoded)

    def save(self, task: Task, result: Result) -> None:
        """Leaves out a result that may not recur, or whose files changed during this run."""
        state = self._states.state
        contents = {look for look in result.looks if look.question in ("bytes", "module")}
        read, probes = [look[1:] for look in contents], Probes.of(result.looks - contents).pack()
        is_current = all(state(path) == seen for path, seen in read)
        if result.analysis.errors or not (is_current and self._states.agree_with(probes)):
            return
        # A module that could not be opened is listed too, as it counts among the loaded ones.
        states = {path: state(path) for path in sorted(result.loaded.union(dict(read)))}
        entry = IndexEntry.of(result)
        fields = [*map(sorted, (entry.loaded, entry.entered, entry.reported)), *entry[3:]]
        head = _Head(probes, states, dict(result.fingerprints), fields)
        self._write(task, head, codec.encode(result.analysis))

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._store.put(self._space, path, None)
            self._states.forget(path)
            if self._index:
                self._index.remove(path)

    def _stored(self, key: str) -> Iterator[bytes]:
        stores = dict.fromkeys([self._unsaved, self._store])
        return filter(None, (store.get(self._space, key) for store in stores))

    def _find_encoded(self, task: Task) -> str | None:
        """The stored analysis, with its places as they are in today's files."""
        if self._index and (wanted := self._index.body_digest(_key(task))):
            for _, body in map(_split, self._stored(_key(task))):
                if disk.digest_of(body) == wanted:
                    return zlib.decompress(body).decode()
        if (row := self._checked.get(task) or self._valid_row(task)) is None:
            return None
        encoded = zlib.decompress(row.body).decode()
        for move in row.moves():
            if (moved := shifted(encoded, *move)) is None:
                return None
            encoded = moved
        # A file that has just been edited is likely to be edited again, so its rows can wait.
        if row.edited and task not in self._checked and all(map(self._is_still, row.edited)):
            row.head.states.update({path: self._states.state(path) for path in row.edited})
            row.head.fingerprints.update(row.edited)
            self._write(task, row.head, encoded)
        return encoded

    def _valid_row(self, task: Task) -> _Row | None:
        for head_bytes, body in map(_split, self._stored(_key(task))):
            head = _Head(*json.loads(zlib.decompress(head_bytes)))
            edited = self._edited_modules(head)
            if edited is not None and self._states.agree_with(head.probes):
                return _Row(head, body, edited)
        if self._index:
            self._index.remove(_key(task))
        return None

    def _edited_modules(self, head: _Head) -> dict[str, Fingerprint] | None:
        """None if a file has changed in a way that the analysis could have seen."""
        state = self._states.state
        changed = [path for path, stored in head.states.items() if stored != state(path)]
        if not head.fingerprints.keys() >= set(changed):
            return None
        edited = {}
        for path in changed:
            queries, answer, _ = head.fingerprints[path]
            now = self._fingerprint(path, queries)
            if now is None or now.answer != answer:
                return None
            edited[path] = now
        return edited

    def _take_fingerprint(self, path: str, queries: str) -> Fingerprint | None:
        self._modules.trim()
        return self._modules.fingerprint(path, queries.split("\n"))

    @cached_property
    def _modules(self) -> ModuleStore:
        from dynlint.semantic.modules import ModuleStore

        return ModuleStore()

    def _write(self, task: Task, head: _Head, encoded: str) -> None:
        head_bytes = zlib.compress(json.dumps(head).encode(), 1)
        body = zlib.compress(encoded.encode(), 1)
        length = len(head_bytes).to_bytes(_LENGTH_BYTES, "big")
        self._put(_key(task), length + head_bytes + body, head.states)
        self._add_to_index(task, _Row(head, body, {}))

    def _add_to_index(self, task: Task, row: _Row) -> None:
        if self._index:
            head, body_digest = row.head, "" if any(row.moves()) else disk.digest_of(row.body)
            self._index.add(_key(task), head.index_entry(), head.states, head.probes, body_digest)

    def _put(self, key: str, value: bytes, read: Iterable[str]) -> None:
        """What depends on unsaved text stays in memory."""
        if self._states.any_unsaved(read):
            self._unsaved.put(self._space, key, value)
        else:
            self._unsaved.put(self._space, key, None)
            self._store.put(self._space, key, value)


def _split(row: bytes) -> tuple[bytes, bytes]:
    """The head and the body, each compressed."""
    end = _LENGTH_BYTES + int.from_bytes(row[:_LENGTH_BYTES], "big")
    return row[_LENGTH_BYTES:end], row[end:]


def _key(task: Task) -> str:
    return ascii(task.callee) if task.callee else task.path


def _plugin_states(plugins: tuple[str, ...]) -> list[tuple[str, str]]:
    if not plugins:
        return []
    from dynlint.judge.registry import plugin_files

    with disk.without_overlay():  # Python imports the files that are really there.
        return [(path, disk.answer_now("bytes", path, MAX_BYTES)) for path in plugin_files(plugins)]
