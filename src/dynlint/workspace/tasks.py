"""Analyses one file: the same job in this process and in a worker."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from dynlint.core.findings import Analysis, IndirectCallee, InternalError
from dynlint.core.options import AnalysisOptions
from dynlint.project.root import Project, find_project
from dynlint.semantic.resolve import Resolver, folder_of
from dynlint.source import disk
from dynlint.source.file import is_notebook
from dynlint.source.memo import learning
from dynlint.workspace.garbage import Sweeper
from dynlint.workspace.notebooks import with_cells_checked

if TYPE_CHECKING:
    from dynlint.semantic.fingerprints import Fingerprint
    from dynlint.semantic.modules import ModuleStore


class Task(NamedTuple):
    path: str
    callee: IndirectCallee | None = None
    """If it is set, only this function of the file is analysed."""


class Result(NamedTuple):
    analysis: Analysis
    looks: frozenset[disk.Look] = frozenset()
    """All that the analysis saw on disk."""
    loaded: frozenset[str] = frozenset()
    """The files that it opened as modules."""
    entered: frozenset[str] = frozenset()
    """Those of them from which it took a definition."""
    fingerprints: Mapping[str, Fingerprint] = {}
    """For each module of which it read only some definitions."""
    learnt: Mapping[str, str] = {}


def failed(task: Task, cause: str) -> Result:
    return Result(Analysis(errors=(InternalError(task.path, cause),)))


def project_of(path: str, checkout: Project) -> Project:
    return checkout._replace(root=_root_of(folder_of(path), Resolver(checkout)))


def _root_of(folder: str, resolver: Resolver) -> str:
    if resolver.project.marked:
        return resolver.root_of(folder)
    return find_project(os.path.join(folder, "__init__.py")).root


class TaskRunner:
    """Runs tasks. It imports the evaluator only when it is built, which a warm run never does."""

    def __init__(
        self,
        project: Project,
        options: AnalysisOptions,
        is_cached: bool = True,
    ) -> None:
        from dynlint.judge import unit

        @lru_cache(maxsize=2)  # Tasks come in the order of their paths.
        def analyser_for(root: str) -> unit.Analyser:
            return unit.Analyser(project._replace(root=root), options)

        analyser_for(project.root)  # So that a fault in the rules is not blamed on a file.
        self._analyser_for = analyser_for
        self._resolver = Resolver(project)
        self._root_of = disk.remembered(partial(_root_of, resolver=self._resolver))
        self._is_cached = is_cached
        self._sweeper = Sweeper()

    def __call__(self, task: Task) -> Result:
        self._sweeper.between_units()
        try:
            return self._run(task)
        except Exception as error:
            return failed(task, f"{type(error).__name__}: {error}")

    def _run(self, task: Task) -> Result:
        with disk.recording() as looks, learning() as learnt:
            analyser = self._analyser_for(self._root_of(folder_of(task.path)))
            analysis = analyser.analyse(task.path, task.callee)
            if is_notebook(task.path):
                analysis = with_cells_checked(analysis, task.path)
            modules = analyser.store
            loaded = frozenset(modules.loaded)
            entered = frozenset(filter(modules.was_entered, loaded))
            if not self._is_cached:
                return Result(analysis, frozenset(), loaded, entered, {}, learnt)
            # A file that was also read as data counts to the last byte.
            as_data = {look.path for look in looks if look.question == "bytes"}
            fingerprints = self._fingerprints(modules, {*loaded, *modules.peeked} - as_data)
        return Result(analysis, frozenset(looks), loaded, entered, fingerprints, learnt)

    def _fingerprints(self, modules: ModuleStore, paths: set[str]) -> dict[str, Fingerprint]:
        """The fingerprints of the user's own modules. Installed ones are seldom edited."""
        own = (path for path in paths if not self._resolver.is_library(path))
        found = {path: modules.fingerprint(path, modules.queries_on(path)) for path in own}
        return {path: fingerprint for path, fingerprint in found.items() if fingerprint}
