"""Analyses a set of files in one project.

Paths choose what is reported, never what is known: a file's findings are what its own analysis
and those of its callers place in it, whichever other files were asked for.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

from dynlint.core.findings import Analysis
from dynlint.core.options import AnalysisOptions
from dynlint.judge.merge import located_in, merge
from dynlint.project.root import Project, split_by_scope
from dynlint.semantic.resolve import Resolver
from dynlint.semantic.search.callers import Callers
from dynlint.workspace.cache.files import FileStates
from dynlint.workspace.cache.store import Store
from dynlint.workspace.cache.units import UnitCache, code_version
from dynlint.workspace.cache.words import WordCache
from dynlint.workspace.claims import claims_on, confirmed, places_in, readable_places
from dynlint.workspace.collector import rare_collections
from dynlint.workspace.handoffs import follow, reached_by
from dynlint.workspace.schedule import run_tasks, worker_count
from dynlint.workspace.stack import on_deep_stack
from dynlint.workspace.survey import survey
from dynlint.workspace.tasks import Result, Task


class _Request(NamedTuple):
    project: Project
    options: AnalysisOptions
    follow_calls: bool
    jobs: int | None
    overrides: Mapping[str, bytes]
    progress: Callable[[int, int], None]


def run(
    files: Sequence[str],
    project: Project,
    options: AnalysisOptions,
    *,
    follow_calls: bool = False,
    jobs: int | None = None,
    cache_dir: str | None = None,
    overrides: Mapping[str, bytes] = {},
    progress: Callable[[int, int], None] | None = None,
) -> Analysis:
    """The findings located in `files`; with `follow_calls`, also those that they reach.

    `progress(done, total)` counts the files that the cache could not answer for.
    """
    request = _Request(project, options, follow_calls, jobs, overrides, progress or _no_progress)

    def analyse() -> Analysis:
        parts: list[Analysis] = []
        with rare_collections(), closing(Store(cache_dir)) as store:
            for scope, members in split_by_scope(set(files), project).items():
                parts += _analyse_scope(set(members), scope, request, store)
                store.commit()
            return merge(parts)

    return on_deep_stack(analyse)


def _analyse_scope(
    files: set[str], scope: Project, request: _Request, store: Store
) -> Iterator[Analysis]:
    project, overrides = request.project, request.overrides
    states = FileStates(store, project.root)
    version = code_version(states) if store.enabled else ""
    known = survey(scope, store, states, version, overrides)
    flags = tuple(sorted(known.dynamo_flags.union(request.options.dynamo_flags)))
    request = request._replace(options=request.options._replace(dynamo_flags=flags))
    words = WordCache(store, states, scope.root, version, overrides)
    callers = Callers(known.imports, Resolver(project), words.scan)
    whole_scope = files.issuperset(known.imports)
    units = files if whole_scope else callers.of(files)
    tasks = [Task(path, only_as_caller=path not in files) for path in sorted(units)]

    cache = None
    if store.enabled:
        cache = UnitCache(store, states, version, project, request.options, overrides)
        cache.forget(known.removed)
        if whole_scope:
            cache.prefetch()

    def results_of(tasks: list[Task]) -> dict[Task, Result]:
        return _results(tasks, request, states, cache, [*known.imports, *files])

    results = {task.path: result for task, result in results_of(tasks).items()}
    tables = list(follow(results, lambda path: request.follow_calls or path in units, results_of))
    claims = claims_on(files, results, tables)
    if len(files) == 1:  # Every unit was found as a caller of that very file.
        trusted = {place: {place, *routes} for place, routes in claims.items()}
    elif cache and whole_scope and not overrides:
        trusted = cache.remembered(files, claims, lambda: confirmed(claims, callers))
    else:
        trusted = confirmed(claims, callers)
    followed: set[str] = set()
    if request.follow_calls:
        analyses = [each.analysis for each in (*results.values(), *(t.result for t in tables))]
        followed = readable_places(analyses, files, overrides)
        followed = {place for place in followed if not project.library_of(place)}
    for path, (analysis, _, _) in results.items():
        places = places_in(analysis)
        wanted = {place for place in places if path in trusted.get(place, ())}
        if path in files:
            wanted |= places & followed
        yield located_in(analysis, wanted)
    for entry, (analysis, _, _), ways in tables:
        yield Analysis(errors=analysis.errors)
        for place in places_in(analysis):
            if place in files:
                starts = trusted[place] if entry.path in trusted[place] else set()
            else:
                starts = files if place in followed else set()
            if usable := [way for unit, way in ways.items() if unit in starts]:
                shortest = min(usable, key=lambda way: (len(way), way))
                yield reached_by(located_in(analysis, {place}), shortest)


def _results(
    tasks: list[Task],
    request: _Request,
    states: FileStates,
    cache: UnitCache | None,
    project_files: list[str],
) -> dict[Task, Result]:
    results = {task: hit for task in tasks if cache and (hit := cache.load(task)) is not None}
    if misses := [task for task in tasks if task not in results]:
        if cache:
            states.before_analysis(project_files)
        for task, result in _compute(misses, request, states).items():
            results[task] = result
            if cache:
                cache.save(task, result)
    return results


def _compute(tasks: Sequence[Task], request: _Request, states: FileStates) -> dict[Task, Result]:
    """Entries of tables are few and small, so they get neither workers nor a progress bar."""
    are_files = tasks[0].entry is None
    sizes = [states.stamp(task.path).size for task in tasks]
    workers = worker_count(request.jobs, sizes) if are_files else 1
    progress = request.progress if are_files else _no_progress
    results = {}
    progress(0, len(tasks))
    answers = run_tasks(tasks, request.project, request.options, request.overrides, workers)
    with closing(answers):
        for task, result in answers:
            results[task] = result
            progress(len(results), len(tasks))
    return results


def _no_progress(done: int, total: int) -> None:
    pass
