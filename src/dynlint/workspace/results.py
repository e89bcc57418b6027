"""Gives the result of each task: from the cache where it is valid, else by analysis."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple, TypeVar

from dynlint.core.findings import Analysis, IndirectCall, InternalError
from dynlint.core.options import AnalysisOptions
from dynlint.judge.merge import located_in
from dynlint.project.root import Project
from dynlint.source import disk
from dynlint.source.interrupt import checkpoint
from dynlint.source.memo import recalling
from dynlint.workspace.cache.files import FileStates
from dynlint.workspace.cache.index import IndexEntry
from dynlint.workspace.cache.scans import Scans
from dynlint.workspace.cache.units import UnitCache
from dynlint.workspace.parallel.schedule import run_tasks, worker_count
from dynlint.workspace.tasks import Result, Task

T = TypeVar("T")


class Work(NamedTuple):
    project: Project
    options: AnalysisOptions
    jobs: int | None
    progress: Callable[[int, int], None]


class Results:
    def __init__(
        self, work: Work, states: FileStates, cache: UnitCache | None, scans: Scans
    ) -> None:
        self._work = work
        self._states = states
        self._cache = cache
        self._scans = scans
        self._analysed: dict[Task, Analysis] = {}
        self._entries: dict[Task, IndexEntry | None] = {}
        self._trusted: dict[Task, IndexEntry] | None = None
        """Set only for a draft."""

    def start_draft(self, edited: Iterable[str], trusted: dict[Task, IndexEntry]) -> None:
        """From now on files are analysed without rewrites, and their results are not cached.

        The `trusted` entries, which are those of functions in tables, are used unchecked unless
        they read an open file. New ones are added to it.
        """
        self._trusted = trusted
        opened = disk.overlay()
        self._entries.update({t: e for t, e in trusted.items() if e.loaded.isdisjoint(opened)})
        self._entries.update(dict.fromkeys(map(Task, edited)))

    def entries(self, tasks: list[Task]) -> dict[Task, IndexEntry]:
        for task in tasks:
            if task not in self._entries:
                checkpoint()
                self._entries[task] = self._cache.entry(task) if self._cache else None
        self._analyse([task for task in tasks if self._entries[task] is None])
        found = {task: entry for task in tasks if (entry := self._entries[task])}
        if self._trusted is not None:
            self._trusted.update({task: entry for task, entry in found.items() if task.callee})
        return found

    def whole(self, tasks: list[Task]) -> dict[Task, Analysis]:
        return self._each(tasks, UnitCache.load, lambda task, analysis: analysis)

    def parts(self, wanted: Mapping[Task, set[str]]) -> dict[Task, Analysis]:
        """Of each task's result, what is located in some files."""
        return self._each(
            list(wanted),
            lambda cache, task: cache.load(task, wanted[task]),
            lambda task, analysis: located_in(analysis, wanted[task]),
        )

    def indirect_calls(self, tasks: list[Task]) -> dict[Task, tuple[IndirectCall, ...]]:
        return self._each(
            tasks, UnitCache.indirect_calls, lambda _, analysis: analysis.indirect_calls
        )

    def errors_in_callees(self) -> tuple[InternalError, ...]:
        analyses = (analysis for task, analysis in self._analysed.items() if task.callee)
        return tuple(error for analysis in analyses for error in analysis.errors)

    def _each(
        self,
        tasks: list[Task],
        from_cache: Callable[[UnitCache, Task], T | None],
        from_analysis: Callable[[Task, Analysis], T],
    ) -> dict[Task, T]:
        cached: dict[Task, T] = {}
        pending = [task for task in tasks if task not in self._analysed]
        for task in pending:
            checkpoint()
            if self._cache and (found := from_cache(self._cache, task)) is not None:
                cached[task] = found
        self._analyse([task for task in pending if task not in cached])
        return {
            task: cached[task] if task in cached else from_analysis(task, self._analysed[task])
            for task in tasks
        }

    def _analyse(self, tasks: Sequence[Task]) -> None:
        """Functions in tables are few and small, so they get neither workers nor a progress bar."""
        if not tasks:
            return
        project, options, jobs, progress = self._work
        cache, are_files = self._cache, tasks[0].callee is None
        if are_files and self._trusted is not None:
            cache, options = None, options._replace(rewrites=False)
        sizes = [self._states.stamp(task.path).size for task in tasks]
        workers = worker_count(jobs, sizes) if are_files else 1
        answers = run_tasks(tasks, project, options, workers, cache is not None)
        done = 0
        with closing(answers), recalling(self._scans.recall):
            while done < len(tasks):
                if are_files:
                    progress(done, len(tasks))
                checkpoint()
                self._keep(*next(answers), cache)
                done += 1
            next(answers, None)
        if are_files:
            progress(len(tasks), len(tasks))

    def _keep(self, task: Task, result: Result, cache: UnitCache | None) -> None:
        self._scans.remember(result.learnt)
        self._analysed[task], self._entries[task] = result.analysis, IndexEntry.of(result)
        if cache:
            cache.save(task, result)
