"""Analyses a set of files in one project, or in the projects of one checkout.

A *unit* is a file that is analysed. Its result may hold findings in other files, such as a helper
that its model calls. So the units of a run are the given files and their possible callers, and
each given file gets whatever any unit places in it. That way paths choose what is reported, never
what is known: a file has the same findings whichever other files were asked for.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from typing import Literal, NamedTuple

from dynlint.core.findings import Analysis
from dynlint.core.options import AnalysisOptions
from dynlint.judge.merge import located_in, merge, own_or_compiled
from dynlint.project.root import Project, find_project, split_by_scope
from dynlint.semantic.search.mentions import syntax_faults
from dynlint.source import disk
from dynlint.workspace.cache.files import FileStates, is_saved
from dynlint.workspace.cache.index import IndexEntry, reported_files
from dynlint.workspace.cache.resident import KnownCallers, ResidentState
from dynlint.workspace.cache.scans import Scans
from dynlint.workspace.cache.store import Store
from dynlint.workspace.cache.units import UnitCache
from dynlint.workspace.cache.version import code_version
from dynlint.workspace.callers.covering import covering_callers
from dynlint.workspace.callers.indirect import files_reached, follow, reached_by
from dynlint.workspace.callers.search import CallerSearch
from dynlint.workspace.callers.survey import survey
from dynlint.workspace.garbage import rare_collections, swept
from dynlint.workspace.results import Results, Work
from dynlint.workspace.stack import on_deep_stack
from dynlint.workspace.tasks import Task

Extent = Literal["all callers", "covering callers", "draft", "no callers"]
"""Which other files are analysed. The covering callers are the few that gave all of a file's
findings last time. A draft takes those too, but builds no rewrites and caches nothing. All but the
first are for a resident workspace, and use its last survey."""

_READERS_KEPT = 3


class _Query(NamedTuple):
    project: Project
    options: AnalysisOptions
    follow_calls: bool
    jobs: int | None
    unsaved: frozenset[str]
    """The overlaid files whose texts differ from those on disk."""
    progress: Callable[[int, int], None]
    on_unread: Callable[[str], None]
    resident: ResidentState | None
    extent: Extent


def run(
    files: Sequence[str],
    project: Project,
    options: AnalysisOptions,
    *,
    follow_calls: bool = False,
    jobs: int | None = None,
    cache_dir: str | None = None,
    cache_branch: str = "",
    overrides: Mapping[str, bytes] = {},
    progress: Callable[[int, int], None] | None = None,
    resident: ResidentState | None = None,
    on_unread: Callable[[str], None] = lambda path: None,
    extent: Extent = "all callers",
) -> Analysis:
    """The findings located in `files`; with `follow_calls`, also those that they reach.

    `progress(done, total)` counts the files that the cache could not answer for. `on_unread` is
    told of each file that could not be analysed in full, be it one of `files` or a caller.
    """
    progress = progress or _no_progress
    unsaved = frozenset(path for path, data in overrides.items() if not is_saved(path, data))
    query = _Query(
        project, options, follow_calls, jobs, unsaved, progress, on_unread, resident, extent
    )

    def analyse() -> Analysis:
        parts: list[Analysis] = []
        store = resident.store if resident and cache_dir is None else Store(cache_dir, cache_branch)
        trees = resident.parse_cache.in_use() if resident else nullcontext()
        with rare_collections(), closing(store), trees, disk.overlaid(overrides):
            for scope, members in swept(split_by_scope(set(files), project).items()):
                try:
                    parts += _Scope(set(members), scope, query, store).analyses()
                finally:  # What an interrupted run had done is kept for the next.
                    store.commit()
                    if resident:
                        resident.store.commit()
            return merge(parts)

    return on_deep_stack(analyse)


class _Scope:
    """The files that were asked for in one tree of folders, and their callers in that tree."""

    def __init__(self, files: set[str], scope: Project, query: _Query, store: Store) -> None:
        project, resident = query.project, query.resident
        self._files, self._query = files, query
        self._is_thorough = query.extent == "all callers"
        states = FileStates(store, project.root, query.unsaved)
        version = (resident and resident.version) or (code_version(store) if store.enabled else "")
        known = resident.surveys.get(scope) if resident and not self._is_thorough else None
        self._survey = known = known or survey(scope, store, states, version)
        if resident:
            resident.version, resident.surveys[scope] = version, known._replace(removed=[])
        if scope.marked:
            project = scope
        elif project.marked:  # A loose file in an ignored folder imports from what is around it.
            project = project._replace(root=find_project(scope.root).root)
        self._project = project = project._replace(
            members=known.members, path_edits=known.path_edits
        )
        self._scans = Scans(store, states, scope.root, version)
        self._cache = None
        if store.enabled:
            self._cache = UnitCache(store, states, version, project, query.options, resident)
            if self._is_thorough:
                self._cache.open_index()
            self._cache.forget(known.removed)
        work = Work(project, query.options, query.jobs, query.progress)
        self._results = Results(work, states, self._cache, self._scans)
        if resident and self._is_thorough:
            resident.callees.clear()
        elif resident and query.extent == "draft" and states.any_unsaved(files):
            self._results.start_draft(files, resident.callees)
        self._parsed: set[str] = set()

    def analyses(self) -> list[Analysis]:
        try:
            tasks = [*map(Task, sorted(self._units()))]
            entries = {task.path: entry for task, entry in self._results.entries(tasks).items()}
            found = self._found_by(entries)
        finally:
            if self._cache:
                self._cache.close_index()
        if self._query.resident:
            self._remember_callers(self._query.resident, entries, found)
        errors = Analysis(errors=self._results.errors_in_callees())
        return [errors, *(each for parts in found.values() for each in parts)]

    def _units(self) -> set[str]:
        files, resident = self._files, self._query.resident
        if self._is_thorough:
            return CallerSearch(self._survey, self._project, self._scans).units_for(files)
        if resident is None or self._query.extent == "no callers":
            return files
        known = filter(None, map(resident.callers.get, files))
        covering = (unit for each in known for unit in each.covering)
        return files | {u for u in covering if u in self._survey.imports and disk.is_file(u)}

    def _found_by(self, entries: Mapping[str, IndexEntry]) -> dict[str, list[Analysis]]:
        """What each unit has to report. Only the results that have something are opened."""
        files = self._files
        # A caller may follow the sound parts of a file that has a syntax error elsewhere.
        self._parsed = {path for path in files if not entries[path].is_unparsed}
        found: dict[str, list[Analysis]] = {}
        wanted: dict[Task, set[str]] = {}
        for unit, entry in entries.items():
            if entry.is_incomplete:
                self._query.on_unread(unit)
            # A small project analyses every file. Skip those that a search would not have found.
            is_program = entry.has_sites_or_errors and unit in self._survey.programs
            used = entry.loaded if is_program else entry.entered | entry.reported
            if entry.loaded and files.isdisjoint(used):
                continue
            paths = {path for path in entry.reported if self._may_report(unit, path)}
            if paths or entry.has_sites_or_errors:
                wanted[Task(unit)] = paths | (files & {unit})
            else:
                found[unit] = [Analysis(has_roots=entry.has_roots, missing=entry.missing)]
        for task, part in self._results.parts(wanted).items():
            found[task.path] = [part if self._query.follow_calls else own_or_compiled(part, files)]
        for unit, analysis in self._through_tables(entries):
            found.setdefault(unit, []).append(analysis)
        return found

    def _through_tables(self, entries: Mapping[str, IndexEntry]) -> Iterator[tuple[str, Analysis]]:
        def is_wanted(path: str) -> bool:
            return self._query.follow_calls or not self._is_thorough or path in entries

        reached = files_reached(entries, is_wanted, self._results.entries)
        units = [u for u, paths in reached.items() if any(self._may_report(u, p) for p in paths)]
        calls = self._results.indirect_calls([*map(Task, units)])
        starts = {task.path: each for task, each in calls.items()}
        for analysis, chains in follow(starts, is_wanted, self._results.whole):
            for path in reported_files(analysis):
                if usable := [unit for unit in chains if self._may_report(unit, path)]:
                    nearest = min(usable, key=lambda unit: (len(chains[unit]), chains[unit]))
                    if self._query.follow_calls or path in self._files:
                        yield nearest, reached_by(located_in(analysis, {path}), chains[nearest])

    def _may_report(self, unit: str, path: str) -> bool:
        """Whether what the analysis of `unit` finds in the file `path` is reported."""
        if path in self._files:
            # A file that walks leave out is nobody's caller, whether or not it was asked for.
            return path == unit or (path in self._parsed and unit in self._survey.imports)
        # A program answers for what it compiles in other files.
        if unit not in self._files or not (
            self._query.follow_calls or unit in self._survey.programs
        ):
            return False
        return not (self._project.library_of(path) or self._scans.scan(syntax_faults, path))

    def _remember_callers(
        self,
        resident: ResidentState,
        entries: Mapping[str, IndexEntry],
        found: Mapping[str, list[Analysis]],
    ) -> None:
        for path in self._files.intersection(disk.overlay()):
            if self._is_thorough:
                readers = [
                    unit
                    for unit, entry in entries.items()
                    if path in entry.entered and unit != path and entry.has_roots
                ]
                covering, few = covering_callers(path, found), tuple(readers[:_READERS_KEPT])
                resident.callers[path] = KnownCallers(self._project, covering, few, True)
            resident.callers.setdefault(path, KnownCallers(self._project))


def _no_progress(done: int, total: int) -> None:
    pass
