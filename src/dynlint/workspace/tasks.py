"""Analyses one file: the same job in this process and in a worker."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from dynlint.core.findings import Analysis, Entry, InternalError
from dynlint.core.options import AnalysisOptions
from dynlint.judge.merge import located_in
from dynlint.project.root import Project
from dynlint.semantic.resolve import Resolver, folder_of
from dynlint.semantic.search.imports import read_code
from dynlint.workspace.collector import Sweeper


class Task(NamedTuple):
    path: str
    only_as_caller: bool
    """It matters only for what its compile roots reach in other files."""
    entry: Entry | None = None
    """Analyse just this function of the file."""


class Result(NamedTuple):
    analysis: Analysis
    consulted: frozenset[str]
    analysed: bool = True
    """False if the file was passed over, as a caller with no roots."""


def failed(task: Task, cause: str) -> Result:
    return Result(Analysis(errors=(InternalError(task.path, cause),)), frozenset({task.path}))


class TaskRunner:
    """Imports the interpreter when it is made, so a run that the cache answers never does."""

    def __init__(
        self, project: Project, options: AnalysisOptions, overrides: Mapping[str, bytes]
    ) -> None:
        from dynlint.judge import unit

        self._analyser = unit.Analyser(project, options, overrides=overrides)
        self._may_hold_roots = unit.may_hold_roots
        self._entry_points = options.entry_points
        self._resolver = Resolver(project)
        self._naming_paths = cache(self._resolver.naming_paths)
        self._overrides = overrides
        self._sweeper = Sweeper()

    def __call__(self, task: Task) -> Result:
        path = task.path
        self._sweeper.between_units()
        try:
            if task.only_as_caller and not self._is_unit(path):
                return Result(Analysis(), self._with_packages({path}), analysed=False)
            analysis, consulted = self._analyser.analyse(path, task.entry)
            own = analysis if task.entry else located_in(analysis, {path})._replace(handoffs=())
            # What it says of other files must not depend on whether it was itself asked for.
            if not task.only_as_caller and own != analysis and not self._is_unit(path):
                analysis = own
        except Exception as error:
            return failed(task, f"{type(error).__name__}: {error}")
        return Result(analysis, self._with_packages({path, *consulted}))

    def _with_packages(self, paths: set[str]) -> frozenset[str]:
        """A new or deleted `__init__.py` renames every module below it."""
        folders = set(map(folder_of, paths))
        return frozenset(paths.union(*map(self._naming_paths, folders)))

    def _is_unit(self, path: str) -> bool:
        code = read_code(path, self._overrides.get(path))
        return self._may_hold_roots(code) or any(
            self._may_define(path, code, name) for name in self._entry_points
        )

    def _may_define(self, path: str, code: bytes, entry_point: str) -> bool:
        if entry_point.startswith(self._resolver.module_name(path)):
            return True
        return any(part.encode(errors="replace") in code for part in entry_point.split(".")[-2:])
