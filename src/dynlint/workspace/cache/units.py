"""Keeps each unit's result for as long as the definitions that it read are unchanged."""

from __future__ import annotations

import json
import zlib
from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from dynlint.core.findings import Analysis, Entry
from dynlint.core.options import AnalysisOptions, Request
from dynlint.core.rule_info import UNREADABLE
from dynlint.project.root import Project
from dynlint.source import disk
from dynlint.source.file import MAX_BYTES
from dynlint.workspace.cache.codec import decode, encode, part_of
from dynlint.workspace.cache.files import FileStates, digest
from dynlint.workspace.cache.ledger import Gist, Ledger
from dynlint.workspace.cache.memory import Memory
from dynlint.workspace.cache.probes import Packed, pack, unpack
from dynlint.workspace.cache.shifting import shifted
from dynlint.workspace.cache.store import Store
from dynlint.workspace.tasks import Result, Task

if TYPE_CHECKING:
    from dynlint.semantic.modules import ModuleStore
    from dynlint.semantic.readings import Reading

T = TypeVar("T")

_LEDGER = "ledger"
_Files = list[list[Any]]
"""Of each file that was read: its path, its state, how far it was read, and the reading if any."""


class _Head(NamedTuple):
    probes: Packed
    files: _Files
    outline: list[Any]
    """The gist, from its places on."""


class UnitCache:
    """A row is a `_Head` and then the analysis, which is not opened for a gist."""

    def __init__(
        self,
        store: Store,
        states: FileStates,
        version: str,
        project: Project,
        options: AnalysisOptions,
        memory: Memory | None = None,
    ) -> None:
        self._store = store
        self._states = states
        self._unsaved = memory.store if memory else Store(None)
        plugins: object = _plugin_states(options.plugins)
        if memory:  # It goes on running the code that it loaded first.
            plugins = memory.plugins.setdefault(options.plugins, plugins)
        settings = digest(version, project, options, plugins)
        self._space = f"units {digest(project.root)}/{settings}"
        self._ledger: Ledger | None = None
        self._reading = cache(self._read_again)
        self._is_still = cache(states.is_still)
        self._state = states.state

    def open_ledger(self) -> None:
        """Worth its cost only if many results are wanted."""
        stored = self._unsaved.get(self._space, _LEDGER) or self._store.get(self._space, _LEDGER)
        self._ledger = Ledger(stored, self._states)

    def close_ledger(self) -> None:
        if self._ledger and self._ledger.is_changed:
            self._put(_LEDGER, self._ledger.dump(), self._states.unsaved)

    def gist(self, task: Task) -> Gist | None:
        """The row is left as it is, to be moved if it is ever opened."""
        listed = self._ledger.gist(_key(task)) if self._ledger else None
        return listed or self._from_row(task, self._gist_in)

    def load(self, task: Task) -> Result | None:
        """Without its readings."""
        return self._from_row(task, self._revived)

    def load_part(self, task: Task, places: Collection[str]) -> Analysis | None:
        """With only what is located in these files, and no handoffs."""
        return self._from_row(task, partial(self._part, places))

    def save(self, task: Task, result: Result) -> None:
        """Leaves out a result that may not recur, or whose files changed during this run."""
        read = {look[1:] for look in result.looks if look.question in ("bytes", "module")}
        probes = {look for look in result.looks if look.question not in ("bytes", "module")}
        is_current = all(self._state(path) == state for path, state in read)
        if result.analysis.errors or not (is_current and self._states.agree_with(probes)):
            return
        # A module that could not be opened is listed too, as it counts among the loaded ones.
        paths = sorted(result.loaded.union(path for path, _ in read))
        files = [
            [path, self._state(path), _depth(path, result), result.readings.get(path)]
            for path in paths
        ]
        gist = gist_of(result)
        head = _Head(pack(probes), files, [sorted(gist.places), *gist[3:]])
        self._write(task, head, zlib.compress(encode(result.analysis).encode(), 1))
        self._enter(task, head)

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._store.put(self._space, path, None)
            self._states.forget(path)
            if self._ledger:
                self._ledger.strike(path)

    def _from_row(
        self, task: Task, take: Callable[[Task, _Head, _Files, bytes], T | None]
    ) -> T | None:
        """`take` is given a row that still holds, and those of its files that have changed."""
        key = _key(task)
        for store in dict.fromkeys([self._unsaved, self._store]):
            if not (stored := store.get(self._space, key)):
                continue
            try:
                opener = zlib.decompressobj()
                head = _Head(*json.loads(opener.decompress(stored)))
                changed = [file for file in head.files if file[1] != self._state(file[0])]
                if self._holds(head, changed) and (
                    found := take(task, head, changed, opener.unused_data)
                ):
                    return found
            except (zlib.error, ValueError, TypeError):
                continue
        if self._ledger:
            self._ledger.strike(key)
        return None

    def _holds(self, head: _Head, changed: _Files) -> bool:
        if not all(file[3] for file in changed):
            return False
        if not self._states.agree_with(unpack(head.probes)):
            return False
        for path, _, _, (queries, answer, _) in changed:
            now = self._reading(path, queries)
            if now is None or now.answer != answer:
                return False
        return True

    def _gist_in(self, task: Task, head: _Head, changed: _Files, body: bytes) -> Gist:
        if all(self._is_still(file[0]) for file in changed):
            self._enter(task, head)
        return _gist(head)

    def _part(
        self, places: Collection[str], task: Task, head: _Head, changed: _Files, body: bytes
    ) -> Analysis | None:
        if changed and set(places).issuperset([task.path, *head.outline[0]]):  # Moved for good.
            whole = self._revived(task, head, changed, body)
            return whole and whole.analysis._replace(handoffs=())
        encoded = self._moved(part_of(zlib.decompress(body).decode(), places), changed)
        return decode(encoded) if encoded else None

    def _revived(self, task: Task, head: _Head, changed: _Files, body: bytes) -> Result | None:
        original = zlib.decompress(body).decode()
        if (encoded := self._moved(original, changed)) is None:
            return None
        if changed and all(self._is_still(file[0]) for file in changed):
            for file in changed:
                file[1], file[3] = self._state(file[0]), self._reading(file[0], file[3][0])
            body = body if encoded == original else zlib.compress(encoded.encode(), 1)
            self._write(task, head, body)
        gist = _gist(head)
        return Result(decode(encoded), loaded=gist.loaded, entered=gist.entered)

    def _moved(self, encoded: str, changed: _Files) -> str | None:
        """With its places in the files' new texts."""
        for path, _, _, (queries, _, spans) in changed:
            now = self._reading(path, queries)
            assert now
            if list(now.spans) != spans:
                if (moved := shifted(encoded, path, spans, now.spans)) is None:
                    return None
                encoded = moved
        return encoded

    def _read_again(self, path: str, queries: str) -> Reading | None:
        self._modules.trim()
        return self._modules.reading(path, queries.split("\n"))

    @cached_property
    def _modules(self) -> ModuleStore:
        from dynlint.semantic.modules import ModuleStore

        return ModuleStore()

    def _write(self, task: Task, head: _Head, body: bytes) -> None:
        row = zlib.compress(json.dumps(head).encode(), 1) + body
        self._put(_key(task), row, (file[0] for file in head.files))

    def _enter(self, task: Task, head: _Head) -> None:
        if self._ledger:
            read = [file[0] for file in head.files]
            self._ledger.enter(_key(task), _gist(head), read, unpack(head.probes))

    def _put(self, key: str, value: bytes, read: Iterable[str]) -> None:
        if self._states.any_unsaved(read):
            self._unsaved.put(self._space, key, value)
        else:
            self._unsaved.put(self._space, key, None)
            self._store.put(self._space, key, value)


def gist_of(result: Result) -> Gist:
    analysis = result.analysis
    unreadable = [each for each in analysis.findings if each.code == UNREADABLE[0]]
    return Gist(
        result.loaded,
        result.entered,
        places_in(analysis),
        tuple(entry for entry, _ in analysis.handoffs),
        analysis.has_roots,
        analysis.missing,
        has_more=bool(analysis.sites or analysis.errors),
        is_unread=bool(unreadable or analysis.errors),
        # A notebook with one bad cell is not: its other cells are checked.
        is_refused=any(not each.location.cell for each in unreadable),
    )


def _gist(head: _Head) -> Gist:
    places, leads, has_roots, missing, *marks = head.outline
    return Gist(
        frozenset([file[0] for file in head.files if file[2]]),
        frozenset([file[0] for file in head.files if file[2] > 1]),
        frozenset(places),
        tuple([Entry(path, name, Request(*request)) for path, name, request in leads]),
        has_roots,
        tuple(missing),
        *marks,
    )


def places_in(analysis: Analysis) -> frozenset[str]:
    found = [each.location.path for each in (*analysis.findings, *analysis.hidden)]
    return frozenset([*found, *(model.location.path for model in analysis.models)])


def _depth(path: str, result: Result) -> int:
    return (path in result.loaded) + (path in result.entered)


def _key(task: Task) -> str:
    return ascii(task.entry) if task.entry else task.path


def _plugin_states(plugins: tuple[str, ...]) -> list[tuple[str, str]]:
    if not plugins:
        return []
    from dynlint.judge.registry import plugin_files

    with disk.without_overlay():  # Python imports the files that are really there.
        return [(path, disk.answer_now("bytes", path, MAX_BYTES)) for path in plugin_files(plugins)]
