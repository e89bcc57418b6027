"""Analyses a set of files in one project, or in the projects of one checkout.

Paths choose what is reported, never what is known: a file's findings are what its own analysis
and those of its callers place in it, whichever other files were asked for.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from typing import Literal, NamedTuple

from dynlint.core.findings import Analysis
from dynlint.core.options import AnalysisOptions
from dynlint.judge.merge import located_in, merge
from dynlint.project.root import Project, find_project, split_by_scope
from dynlint.semantic.search.mentions import syntax_faults
from dynlint.source import disk
from dynlint.workspace.cache.files import FileStates, is_saved
from dynlint.workspace.cache.ledger import Gist
from dynlint.workspace.cache.memory import Acquaintances, Memory
from dynlint.workspace.cache.scans import Scans
from dynlint.workspace.cache.store import Store
from dynlint.workspace.cache.units import UnitCache, places_in
from dynlint.workspace.cache.version import code_version
from dynlint.workspace.callers import CallerSearch
from dynlint.workspace.collector import rare_collections, swept
from dynlint.workspace.handoffs import follow, places_reached, reached_by
from dynlint.workspace.results import Results, Work
from dynlint.workspace.stack import on_deep_stack
from dynlint.workspace.survey import survey
from dynlint.workspace.tasks import Task
from dynlint.workspace.witnesses import witnesses_of

Extent = Literal["callers", "witnesses", "draft", "verdicts"]
"""Which other files are analysed: all that may call the given ones, the few that found something
in them last time, or none. A draft takes the same few, but builds no rewrites and keeps nothing.
All but the first are for a resident workspace, and use its last survey."""

_READERS_KEPT = 3


class _Request(NamedTuple):
    project: Project
    options: AnalysisOptions
    follow_calls: bool
    jobs: int | None
    unsaved: frozenset[str]
    """The overlaid files whose texts differ from those on disk."""
    progress: Callable[[int, int], None]
    on_unread: Callable[[str], None]
    memory: Memory | None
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
    memory: Memory | None = None,
    on_unread: Callable[[str], None] = lambda path: None,
    extent: Extent = "callers",
) -> Analysis:
    """The findings located in `files`; with `follow_calls`, also those that they reach.

    `progress(done, total)` counts the files that the cache could not answer for. `on_unread` is
    told of each file that could not be analysed in full, be it one of `files` or a caller.
    """
    progress = progress or _no_progress
    unsaved = frozenset(filter(lambda path: not is_saved(path, overrides[path]), overrides))
    request = _Request(
        project, options, follow_calls, jobs, unsaved, progress, on_unread, memory, extent
    )

    def analyse() -> Analysis:
        parts: list[Analysis] = []
        store = memory.store if memory and cache_dir is None else Store(cache_dir, cache_branch)
        sources = memory.sources.in_use() if memory else nullcontext()
        with rare_collections(), closing(store), sources, disk.overlaid(overrides):
            for scope, members in swept(split_by_scope(set(files), project).items()):
                try:
                    parts += _Scope(set(members), scope, request, store).analyses()
                finally:  # What an interrupted run had done is kept for the next.
                    store.commit()
                    if memory:
                        memory.store.commit()
            return merge(parts)

    return on_deep_stack(analyse)


class _Scope:
    """The files that were asked for in one tree, and the others that bear on them."""

    def __init__(self, files: set[str], scope: Project, request: _Request, store: Store) -> None:
        project, memory = request.project, request.memory
        self._files, self._request = files, request
        self._is_thorough = request.extent == "callers"
        self._states = states = FileStates(store, project.root, request.unsaved)
        version = (memory and memory.version) or (code_version(store) if store.enabled else "")
        known = memory.surveys.get(scope) if memory and not self._is_thorough else None
        self._known = known = known or survey(scope, store, states, version)
        if memory:
            memory.version, memory.surveys[scope] = version, known._replace(removed=[])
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
            self._cache = UnitCache(store, states, version, project, request.options, memory)
            if self._is_thorough:
                self._cache.open_ledger()
            self._cache.forget(known.removed)
        work = Work(project, request.options, request.jobs, request.progress)
        self._results = Results(work, states, self._cache, self._scans)
        if memory and self._is_thorough:
            memory.entries.clear()
        elif memory and request.extent == "draft" and states.any_unsaved(files):
            self._results.draft(files, memory.entries)
        self._sound: set[str] = set()

    def analyses(self) -> list[Analysis]:
        try:
            units = self._units()
            gists = {t.path: g for t, g in self._results.gists([*map(Task, sorted(units))]).items()}
            found = self._found_by(gists)
        finally:
            if self._cache:
                self._cache.close_ledger()
        if self._request.memory:
            self._acquaint(self._request.memory, gists, found)
        errors = Analysis(errors=self._results.errors_of_entries())
        return [errors, *(each for parts in found.values() for each in parts)]

    def _units(self) -> set[str]:
        files, known, memory = self._files, self._known, self._request.memory
        if not self._is_thorough:
            assert memory
            met = filter(None, map(memory.acquaintances.get, files))
            wanted = (unit for each in met for unit in each.witnesses if unit in known.imports)
            return files.union(
                filter(disk.is_file, wanted if self._request.extent != "verdicts" else ())
            )
        return CallerSearch(known, self._project, self._scans).units_for(files)

    def _found_by(self, gists: Mapping[str, Gist]) -> dict[str, list[Analysis]]:
        """What each analysed file has to report. Only results that have something are opened."""
        files, request = self._files, self._request
        # A caller may follow the sound parts of a file that has a syntax error elsewhere.
        self._sound = {path for path in files if not gists[path].is_refused}
        found: dict[str, list[Analysis]] = {}
        telling: dict[Task, set[str]] = {}
        for unit, gist in gists.items():
            if gist.is_unread:
                request.on_unread(unit)
            # Any search for callers finds these, so the result is the same without one.
            is_run = gist.has_more and unit in self._known.programs
            if gist.loaded and files.isdisjoint(
                gist.loaded if is_run else gist.entered | gist.places
            ):
                continue
            places = {place for place in gist.places if self._may_report(unit, place)}
            if places or gist.has_more:
                telling[Task(unit)] = places | (files & {unit})
            else:
                found[unit] = [Analysis(has_roots=gist.has_roots, missing=gist.missing)]
        found.update({task.path: [part] for task, part in self._results.parts(telling).items()})
        for unit, analysis in self._through_tables(gists):
            found.setdefault(unit, []).append(analysis)
        return found

    def _through_tables(self, gists: Mapping[str, Gist]) -> Iterator[tuple[str, Analysis]]:
        def is_wanted(path: str) -> bool:
            return self._request.follow_calls or not self._is_thorough or path in gists

        reached = places_reached(gists, is_wanted, self._results.gists)
        units = [u for u, places in reached.items() if any(self._may_report(u, p) for p in places)]
        starts = {t.path: result for t, result in self._results.whole([*map(Task, units)]).items()}
        for _, result, ways in follow(starts, is_wanted, self._results.whole):
            for place in places_in(result.analysis):
                if usable := [unit for unit in ways if self._may_report(unit, place)]:
                    nearest = min(usable, key=lambda unit: (len(ways[unit]), ways[unit]))
                    yield nearest, reached_by(located_in(result.analysis, {place}), ways[nearest])

    def _may_report(self, unit: str, place: str) -> bool:
        if place in self._files:
            # A file that walks leave out is nobody's caller, whether or not it was asked for.
            return place == unit or (place in self._sound and unit in self._known.imports)
        if not (self._request.follow_calls and unit in self._files):
            return False
        return not (self._project.library_of(place) or self._scans.scan(syntax_faults, place))

    def _acquaint(
        self, memory: Memory, gists: Mapping[str, Gist], found: Mapping[str, list[Analysis]]
    ) -> None:
        for path in self._files.intersection(disk.overlay()):
            if self._is_thorough:
                readers = [
                    u for u, g in gists.items() if path in g.entered and u != path and g.has_roots
                ]
                witnesses, few = witnesses_of(path, found), tuple(readers[:_READERS_KEPT])
                memory.acquaintances[path] = Acquaintances(self._project, witnesses, few, True)
            memory.acquaintances.setdefault(path, Acquaintances(self._project))


def _no_progress(done: int, total: int) -> None:
    pass
