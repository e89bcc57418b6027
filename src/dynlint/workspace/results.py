"""Gives the result of each task: from the cache where it holds, else by analysis."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

from dynlint.core.findings import Analysis, InternalError
from dynlint.core.options import AnalysisOptions
from dynlint.judge.merge import located_in
from dynlint.project.root import Project
from dynlint.source import disk
from dynlint.source.interrupt import checkpoint
from dynlint.source.learnt import recalling
from dynlint.workspace.cache.files import FileStates
from dynlint.workspace.cache.ledger import Gist
from dynlint.workspace.cache.scans import Scans
from dynlint.workspace.cache.units import UnitCache, gist_of
from dynlint.workspace.schedule import run_tasks, worker_count
from dynlint.workspace.tasks import Result, Task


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
        self._whole: dict[Task, Result | None] = {}
        self._gists: dict[Task, Gist | None] = {}
        self._entries: dict[Task, Gist] | None = None
        """Only for a draft."""

    def draft(self, edited: Iterable[str], entries: dict[Task, Gist]) -> None:
        """Takes the `entries` that read no unsaved text on trust, and adds those that it meets."""
        self._entries = entries
        unsaved = disk.overlay()
        self._gists.update({t: g for t, g in entries.items() if g.loaded.isdisjoint(unsaved)})
        self._gists.update(dict.fromkeys(map(Task, edited)))

    def _known_gist(self, task: Task) -> Gist | None:
        if task not in self._gists:
            checkpoint()
            self._gists[task] = self._cache.gist(task) if self._cache else None
        return self._gists[task]

    def gists(self, tasks: list[Task]) -> dict[Task, Gist]:
        self._analyse([task for task in tasks if self._known_gist(task) is None])
        found = {task: gist for task in tasks if (gist := self._gists[task])}
        if self._entries is not None:
            self._entries.update({task: gist for task, gist in found.items() if task.entry})
        return found

    def whole(self, tasks: list[Task]) -> dict[Task, Result]:
        self._analyse([task for task in tasks if self._cached(task) is None])
        return {task: result for task in tasks if (result := self._whole[task])}

    def parts(self, wanted: Mapping[Task, set[str]]) -> dict[Task, Analysis]:
        """Of each result, what is located in some files."""
        found = {}
        for task in wanted:
            checkpoint()
            cache = None if self._whole.get(task) else self._cache
            if cache and (part := cache.load_part(task, wanted[task])):
                found[task] = part
        for task, result in self.whole([task for task in wanted if task not in found]).items():
            found[task] = located_in(result.analysis, wanted[task])
        return {task: found[task] for task in wanted}

    def errors_of_entries(self) -> tuple[InternalError, ...]:
        results = (result for task, result in self._whole.items() if task.entry and result)
        return tuple(error for result in results for error in result.analysis.errors)

    def _cached(self, task: Task) -> Result | None:
        if task not in self._whole:
            checkpoint()
            self._whole[task] = self._cache.load(task) if self._cache else None
        return self._whole[task]

    def _analyse(self, tasks: Sequence[Task]) -> None:
        """Entries of tables are few and small, so they get neither workers nor a progress bar."""
        if not tasks:
            return
        project, options, jobs, progress = self._work
        cache, are_files = self._cache, tasks[0].entry is None
        if are_files and self._entries is not None:
            cache, options = None, options._replace(rewrites=False)
        sizes = [self._states.stamp(task.path).size for task in tasks]
        workers = worker_count(jobs, sizes) if are_files else 1
        answers = run_tasks(tasks, project, options, workers, cache is not None)
        done: dict[Task, Result] = {}
        try:
            with closing(answers), recalling(self._scans.recall):
                while len(done) < len(tasks):
                    if are_files:
                        progress(len(done), len(tasks))
                    checkpoint()
                    task, result = next(answers)
                    done[task] = result
                    self._scans.remember(result.learnt)
                next(answers, None)
        finally:  # What an interrupted run had done is kept for the next.
            for task, result in done.items():
                self._whole[task] = result._replace(looks=frozenset(), readings={})
                self._gists[task] = gist_of(result)
                if cache:
                    cache.save(task, result)
        if are_files:
            progress(len(tasks), len(tasks))
