"""Keeps each unit's result for as long as the definitions that it read are unchanged."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from dynlint.core.findings import Analysis
from dynlint.core.options import AnalysisOptions
from dynlint.core.rule_info import UNREADABLE
from dynlint.project.imports.installed import names_in
from dynlint.project.root import Project
from dynlint.workspace.cache.codec import analysis_from
from dynlint.workspace.cache.files import FileStates, digest
from dynlint.workspace.cache.ledger import Gist, Ledger
from dynlint.workspace.cache.memory import Memory
from dynlint.workspace.cache.store import Store
from dynlint.workspace.tasks import Result, Task

if TYPE_CHECKING:
    from dynlint.semantic.modules import ModuleStore
    from dynlint.semantic.readings import Reading

_LEDGER = "ledger"


class UnitCache:
    """A row lists the kind of each path that was probed, and the state of each file that was read,
    with the reading if there is one. Then comes the analysis."""

    def __init__(
        self,
        store: Store,
        states: FileStates,
        version: str,
        project: Project,
        options: AnalysisOptions,
        overrides: Mapping[str, bytes],
        memory: Memory | None = None,
    ) -> None:
        self._store = store
        self._states = states
        self._overrides = overrides
        self._unsaved = memory.store if memory else Store(None)
        # An install adds, removes or renames an entry, and so may change what an import finds.
        installed = [names_in(folder) for folder in project.search_paths]
        plugins: object = _plugin_states(options.plugins, states)
        if memory:  # It goes on running the code that it loaded first.
            plugins = memory.plugins.setdefault(options.plugins, plugins)
        settings = digest(version, project, options, plugins, installed)
        self._space = f"units {digest(project.root)}/{settings}"
        self._ledger: Ledger | None = None
        self._reading = cache(self._read_again)
        self._is_still = cache(states.is_still)
        self.stale_loaders: dict[Task, frozenset[str]] = {}
        """What each result that was found to be out of date had loaded."""

    def open_ledger(self) -> None:
        """Worth its cost only if many results are wanted."""
        stored = self._unsaved.get(self._space, _LEDGER) or self._store.get(self._space, _LEDGER)
        self._ledger = Ledger(stored, self._states, self._states.seen_state)

    def close_ledger(self) -> None:
        if self._ledger and self._ledger.is_changed:
            self._put(_LEDGER, self._ledger.dump(), self._overrides)

    def gist(self, task: Task) -> Gist | None:
        """Only if the ledger has it."""
        return self._ledger.gist(_key(task)) if self._ledger else None

    def has_met(self, task: Task) -> bool:
        return self._ledger is not None and self._ledger.has_met(_key(task))

    def load(self, task: Task) -> Result | None:
        """Without its readings."""
        key = _key(task)
        for store in dict.fromkeys([self._unsaved, self._store]):
            try:
                stored = store.get(self._space, key)
                if stored and (result := self._revived(task, stored)):
                    return result
            except (zlib.error, ValueError, TypeError):
                continue
        if self._ledger:
            self._ledger.strike(key)
        return None

    def save(self, task: Task, result: Result) -> None:
        """Call once analysis is over. A result that may not recur is left out."""
        states = self._states
        unread = (path for path in result.consulted - result.loaded if path not in self._overrides)
        probed = result.probed.union(path for path in unread if states.stamp(path).kind != "file")
        read = sorted(result.consulted - probed)
        is_steady = all(map(states.held_still, read)) and all(map(states.kind_held_still, probed))
        if is_steady and not result.analysis.errors:
            kinds = {path: states.kind(path) for path in sorted(probed)}
            files = [
                [path, states.seen_state(path), _depth(path, result), result.readings.get(path)]
                for path in read
            ]
            body = zlib.compress(json.dumps(result.analysis).encode(), 1)
            self._write(task, kinds, files, body)
            self._enter(task, result, read, kinds)

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._store.put(self._space, path, None)
            self._states.forget(path)
            if self._ledger:
                self._ledger.strike(path)

    def _revived(self, task: Task, stored: bytes) -> Result | None:
        opener = zlib.decompressobj()
        kinds, files = json.loads(opener.decompress(stored))
        body, states = opener.unused_data, self._states
        loaded = frozenset([file[0] for file in files if file[2]])
        self.stale_loaders[task] = loaded
        changed = [file for file in files if file[1] != states.seen_state(file[0])]
        if not all(file[3] for file in changed):
            return None
        if any(kind != states.kind(path) for path, kind in kinds.items()):
            return None
        encoded = original = zlib.decompress(body).decode()
        for file in changed:
            if (moved := self._carried_over(encoded, file)) is None:
                return None
            encoded = moved
        del self.stale_loaders[task]
        read = [file[0] for file in files]
        analysis = analysis_from(json.loads(encoded))
        entered = frozenset([file[0] for file in files if file[2] > 1])
        result = Result(analysis, frozenset([*read, *kinds]), loaded, entered, frozenset(kinds))
        if all(self._is_still(file[0]) for file in changed):
            if changed:
                body = body if encoded == original else zlib.compress(encoded.encode(), 1)
                self._write(task, kinds, files, body)
            if self._ledger and not self._ledger.gist(_key(task)):
                self._enter(task, result, read, kinds)
        return result

    def _carried_over(self, encoded: str, file: list[Any]) -> str | None:
        """The result for the file's new text, unless that changed what was read of it."""
        from dynlint.workspace.cache.shifting import shifted

        path, _, _, (queries, answer, spans) = file
        now = self._reading(path, queries)
        if now is None or now.answer != answer:
            return None
        file[1], file[3] = self._states.seen_state(path), now
        return encoded if list(now.spans) == spans else shifted(encoded, path, spans, now.spans)

    def _read_again(self, path: str, queries: str) -> Reading | None:
        self._modules.trim()
        return self._modules.reading(path, queries.split("\n"))

    @cached_property
    def _modules(self) -> ModuleStore:
        from dynlint.semantic.modules import ModuleStore

        return ModuleStore(self._overrides)

    def _write(self, task: Task, kinds: Mapping[str, str], files: list[Any], body: bytes) -> None:
        head = zlib.compress(json.dumps([kinds, files]).encode(), 1)
        self._put(_key(task), head + body, (file[0] for file in files))

    def _enter(self, task: Task, result: Result, read: list[str], kinds: Mapping[str, str]) -> None:
        if self._ledger:
            self._ledger.enter(_key(task), gist_of(result), read, kinds)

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


def places_in(analysis: Analysis) -> frozenset[str]:
    found = [each.location.path for each in (*analysis.findings, *analysis.hidden)]
    return frozenset([*found, *(model.location.path for model in analysis.models)])


def _depth(path: str, result: Result) -> int:
    return (path in result.loaded) + (path in result.entered)


def _key(task: Task) -> str:
    return ascii(task.entry) if task.entry else task.path


def _plugin_states(plugins: tuple[str, ...], states: FileStates) -> list[tuple[str, str]]:
    if not plugins:
        return []
    from dynlint.judge.registry import plugin_files

    return [(path, states.state(path)) for path in plugin_files(plugins)]
