"""Analyses a set of files in one project.

Paths choose what is reported, never what is known: a file's findings are what its own analysis
and those of its callers place in it, whichever other files were asked for.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

from dynlint.core.findings import Analysis
from dynlint.core.options import AnalysisOptions
from dynlint.engine.cache import UnitCache, code_version
from dynlint.engine.cache_files import FileStates
from dynlint.engine.cache_store import Store
from dynlint.engine.collector import rare_collections
from dynlint.engine.merge import located_in, merge
from dynlint.engine.schedule import run_tasks, worker_count
from dynlint.engine.stack import on_deep_stack
from dynlint.engine.survey import survey
from dynlint.engine.tasks import Result, Task
from dynlint.index.callers import Callers
from dynlint.index.imports import read_code
from dynlint.index.project import Project, split_by_scope
from dynlint.index.resolve import Resolver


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
    callers = Callers(
        known.imports, Resolver(project), lambda path: read_code(path, overrides.get(path))
    )
    units = files if files.issuperset(known.imports) else callers.of(files)
    tasks = [Task(path, only_as_caller=path not in files) for path in sorted(units)]

    if store.enabled:
        cache = UnitCache(store, states, version, project, request.options, overrides)
        cache.forget(known.removed)
        results = {task.path: hit for task in tasks if (hit := cache.load(task)) is not None}
        misses = [task for task in tasks if task.path not in results]
        if misses:
            states.before_analysis([*known.imports, *files])
            for path, result in _compute(misses, request, states).items():
                cache.save(path, result)
                results[path] = result
    else:
        results = _compute(tasks, request, states)

    trusted = _trusted_files(results, files, callers)
    for path, (analysis, _, _) in results.items():
        wanted = trusted[path]
        if request.follow_calls and path in files:
            wanted |= _places(analysis) - files
        yield located_in(analysis, wanted)


def _compute(tasks: Sequence[Task], request: _Request, states: FileStates) -> dict[str, Result]:
    workers = worker_count(request.jobs, [states.stamp(task.path).size for task in tasks])
    results = {}
    request.progress(0, len(tasks))
    answers = run_tasks(tasks, request.project, request.options, request.overrides, workers)
    with closing(answers):
        for task, result in answers:
            results[task.path] = result
            request.progress(len(results), len(tasks))
    return results


def _trusted_files(
    results: Mapping[str, Result], files: Collection[str], callers: Callers
) -> dict[str, set[str]]:
    """For each unit, the asked-for files that would have found it as a caller on their own."""
    trusted = {path: {path} if path in files else set() for path in results}
    claims: dict[str, set[str]] = {}
    for path, result in results.items():
        for place in _places(result.analysis):
            if place != path and place in files:
                claims.setdefault(place, set()).add(path)
    for place, units in claims.items():
        if len(files) > 1:  # Otherwise every unit was found as a caller of this very file.
            units = callers.among(place, {unit: results[unit].consulted for unit in units})
        for unit in units:
            trusted[unit].add(place)
    return trusted


def _places(analysis: Analysis) -> set[str]:
    findings = (*analysis.findings, *analysis.hidden)
    return {item.location.path for item in findings} | {m.location.path for m in analysis.models}


def _no_progress(done: int, total: int) -> None:
    pass
