"""Analyses one file: the same job in this process and in a worker."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from dynlint.core.findings import Analysis, Entry, InternalError
from dynlint.core.options import AnalysisOptions
from dynlint.project.root import Project, find_project
from dynlint.semantic.resolve import Resolver, folder_of
from dynlint.source.file import is_notebook
from dynlint.source.learnt import learning
from dynlint.workspace.collector import Sweeper
from dynlint.workspace.notebooks import with_cells_checked

if TYPE_CHECKING:
    from dynlint.semantic.modules import ModuleStore
    from dynlint.semantic.readings import Reading


class Task(NamedTuple):
    path: str
    entry: Entry | None = None
    """Analyse just this function of the file."""


class Result(NamedTuple):
    analysis: Analysis
    consulted: frozenset[str]
    """Empty if the analysis was cut short, so that it is not known."""
    loaded: frozenset[str] = frozenset()
    """Those that it opened as modules."""
    entered: frozenset[str] = frozenset()
    """Those of them from which it took a definition."""
    probed: frozenset[str] = frozenset()
    """Those of which it asked only what kind of thing is there."""
    readings: Mapping[str, Reading] = {}
    """For those of which it read only some definitions."""
    learnt: Mapping[str, str] = {}


def failed(task: Task, cause: str) -> Result:
    return Result(Analysis(errors=(InternalError(task.path, cause),)), frozenset())


def project_of(path: str, checkout: Project) -> Project:
    return checkout._replace(root=_root_of(folder_of(path), Resolver(checkout)))


def _root_of(folder: str, resolver: Resolver) -> str:
    if resolver.project.marked:
        return resolver.root_of(folder)
    return find_project(os.path.join(folder, "__init__.py")).root


class TaskRunner:
    """Imports the interpreter when it is made, so a run that the cache answers never does."""

    def __init__(
        self,
        project: Project,
        options: AnalysisOptions,
        overrides: Mapping[str, bytes],
        is_cached: bool = True,
    ) -> None:
        from dynlint.judge import unit

        @lru_cache(maxsize=2)  # Tasks come in the order of their paths.
        def analyser_for(root: str) -> unit.Analyser:
            return unit.Analyser(project._replace(root=root), options, overrides=overrides)

        analyser_for(project.root)  # A fault in loading the rules is no file's.
        self._analyser_for = analyser_for
        self._resolver = Resolver(project)
        self._naming_paths = cache(self._resolver.naming_paths)
        self._root_of = cache(partial(_root_of, resolver=self._resolver))
        self._overrides = overrides
        self._is_cached = is_cached
        self._sweeper = Sweeper()

    def __call__(self, task: Task) -> Result:
        self._sweeper.between_units()
        try:
            analyser = self._analyser_for(self._root_of(folder_of(task.path)))
            with learning() as learnt:
                analysis, consulted = analyser.analyse(task.path, task.entry)
            modules = analyser.store
            loaded, read = frozenset(modules.loaded), {*modules.loaded, *modules.peeked}
            entered = frozenset(filter(modules.was_entered, loaded))
            readings = self._readings(modules, read) if self._is_cached else {}
            if is_notebook(task.path):
                analysis = with_cells_checked(analysis, task.path, self._overrides.get(task.path))
        except Exception as error:
            return failed(task, f"{type(error).__name__}: {error}")
        consulted = self._with_packages({task.path, *consulted})
        # Only the store opens Python files, but a framework's model may read any other.
        probed = [path for path in consulted - read if path.endswith(".py")]
        return Result(
            analysis, consulted | read, loaded, entered, frozenset(probed), readings, learnt
        )

    def _readings(self, modules: ModuleStore, paths: set[str]) -> dict[str, Reading]:
        """An installed package changes all at once, so its files are taken whole."""
        own = (path for path in paths if not self._resolver.is_library(path))
        found = {path: modules.reading(path, modules.queries_on(path)) for path in own}
        return {path: reading for path, reading in found.items() if reading}

    def _with_packages(self, paths: set[str]) -> frozenset[str]:
        """A new or deleted `__init__.py` renames every module below it."""
        folders = set(map(folder_of, paths))
        return frozenset(paths.union(*map(self._naming_paths, folders)))
