"""Keeps each unit's result for as long as everything that it consulted is unchanged."""

from __future__ import annotations

import json
import os
import sys
import zlib
from collections.abc import Collection, Iterable, Iterator
from importlib.util import find_spec

import dynlint
from dynlint.core.options import AnalysisOptions
from dynlint.project.imports.installed import names_in
from dynlint.project.root import Project
from dynlint.workspace.cache.codec import analysis_from
from dynlint.workspace.cache.files import FileStates, digest
from dynlint.workspace.cache.store import Store
from dynlint.workspace.tasks import Result, Task

_CODE_SUFFIXES = (".py", ".toml")


def code_version(states: FileStates) -> str:
    """Changes with Python, and with dynlint's code and tables even between releases."""
    folders = list(dynlint.__path__)
    rules = find_spec("dynlint.rules")
    if rules is not None:
        folders += rules.submodule_search_locations or ()
    files = sorted({path for folder in folders for path in _code_files(folder)})
    # libcst builds some fixes. Its version is known without importing it.
    libcst = find_spec("libcst")
    if libcst is not None and libcst.origin:
        files.append(os.path.join(os.path.dirname(libcst.origin), "_version.py"))
    return digest(dynlint.__version__, sys.version, states.joint_state("dynlint", files))


class UnitCache:
    def __init__(
        self,
        store: Store,
        states: FileStates,
        version: str,
        project: Project,
        options: AnalysisOptions,
        overridden: Collection[str],
    ) -> None:
        self._store = store
        self._states = states
        self._overridden = frozenset(overridden)
        # An install adds, removes or renames an entry, and so may change what an import finds.
        installed = [names_in(folder) for folder in project.search_paths]
        plugins = _plugin_states(options.plugins, states)
        settings = digest(version, project, options, plugins, installed)
        self._rows: dict[str, bytes] | None = None
        self._space = f"units {digest(project.root)}/{settings}"

    def prefetch(self) -> None:
        """One query is quicker than one a file, when most of the project is wanted."""
        self._rows = self._store.get_all(self._space)

    def load(self, task: Task) -> Result | None:
        key = _key(task)
        stored = self._store.get(self._space, key) if self._rows is None else self._rows.get(key)
        if stored is None:
            return None
        try:
            proof, consulted, analysis = json.loads(zlib.decompress(stored))
            if proof != self._proof(key, consulted):
                return None
            if not self._overridden.isdisjoint(consulted):
                return None
            return Result(analysis_from(analysis), frozenset(consulted))
        except (zlib.error, ValueError, TypeError):
            return None

    def save(self, task: Task, result: Result) -> None:
        """Call once analysis is over. A result that may not recur is left out."""
        if result.analysis.errors or not self._overridden.isdisjoint(result.consulted):
            return
        if all(map(self._states.held_still, result.consulted)):
            consulted = sorted(result.consulted)
            row = [self._proof(_key(task), consulted), consulted, result.analysis]
            self._store.put(self._space, _key(task), zlib.compress(json.dumps(row).encode(), 1))

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._store.put(self._space, path, None)
            self._states.forget(path)

    def _proof(self, path: str, consulted: list[str]) -> str:
        return digest(self._space, path, " ".join(map(self._states.state, consulted)))


def _key(task: Task) -> str:
    return ascii(task.entry) if task.entry else task.path


def _plugin_states(plugins: tuple[str, ...], states: FileStates) -> list[tuple[str, str]]:
    if not plugins:
        return []
    from dynlint.judge.registry import plugin_files

    return [(path, states.state(path)) for path in plugin_files(plugins)]


def _code_files(folder: str) -> Iterator[str]:
    for current, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != "__pycache__"]
        yield from (os.path.join(current, name) for name in names if name.endswith(_CODE_SUFFIXES))
