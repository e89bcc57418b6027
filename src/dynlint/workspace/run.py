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
from dynlint.core.rule_info import UNREADABLE
from dynlint.judge.merge import located_in, merge
from dynlint.project.root import Project, find_project, split_by_scope
from dynlint.semantic.resolve import Resolver, folder_of
from dynlint.semantic.search.callers import Callers
from dynlint.semantic.search.mentions import syntax_faults
from dynlint.source.ignores import ancestors
from dynlint.source.interrupt import checkpoint
from dynlint.workspace.cache.files import FileStates
from dynlint.workspace.cache.memory import Acquaintances, Memory
from dynlint.workspace.cache.store import Store
from dynlint.workspace.cache.units import UnitCache, code_version
from dynlint.workspace.cache.words import WordCache
from dynlint.workspace.collector import rare_collections
from dynlint.workspace.handoffs import follow, reached_by
from dynlint.workspace.schedule import run_tasks, worker_count
from dynlint.workspace.stack import on_deep_stack
from dynlint.workspace.survey import Survey, survey
from dynlint.workspace.tasks import Result, Task

# This much source is analysed in well under a second, so no search for callers is worth a doubt.
SMALL_PROJECT_BYTES = 300_000


Extent = Literal["callers", "witnesses", "verdicts"]
"""Which other files are analysed: all that may call the given ones, the few that found something
in them last time, or none. The last two are for a resident workspace, and keep its last survey."""

_READERS_KEPT = 3


class _Request(NamedTuple):
    project: Project
    options: AnalysisOptions
    follow_calls: bool
    jobs: int | None
    overrides: Mapping[str, bytes]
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
    request = _Request(
        project, options, follow_calls, jobs, overrides, progress, on_unread, memory, extent
    )

    def analyse() -> Analysis:
        parts: list[Analysis] = []
        store = memory.store if memory and cache_dir is None else Store(cache_dir)
        sources = memory.sources.in_use() if memory else nullcontext()
        with rare_collections(), closing(store), sources:
            for scope, members in split_by_scope(set(files), project).items():
                try:
                    parts += _analyse_scope(set(members), scope, request, store)
                finally:  # What an interrupted run had done is kept for the next.
                    store.commit()
            return merge(parts)

    return on_deep_stack(analyse)


def _analyse_scope(
    files: set[str], scope: Project, request: _Request, store: Store
) -> Iterator[Analysis]:
    project, overrides = request.project, request.overrides
    states = FileStates(store, project.root)
    memory, is_thorough = request.memory, request.extent == "callers"
    version = (memory and memory.version) or (code_version(states) if store.enabled else "")
    known = None if is_thorough or not memory else memory.surveys.get(scope)
    known = known or survey(scope, store, states, version, overrides)
    if memory:
        memory.version, memory.surveys[scope] = version, known._replace(removed=[])
    if scope.marked:
        project = scope
    elif project.marked:  # A loose file in an ignored folder still imports from what is around it.
        project = project._replace(root=find_project(scope.root).root)
    project = project._replace(members=known.members, path_edits=known.path_edits)
    request = request._replace(project=project)
    words = WordCache(store, states, scope.root, version, overrides)
    whole_scope = files.issuperset(known.imports)
    units = set(files)
    if is_thorough and not whole_scope:
        units |= _callers(files, known, project, states, words)
    elif memory and request.extent == "witnesses":
        met = (memory.acquaintances[path] for path in files if path in memory.acquaintances)
        others = {unit for each in met for unit in each.witnesses if unit in known.imports}
        units |= {unit for unit in others if unit in overrides or states.stamp(unit).kind == "file"}

    cache = None
    if store.enabled:
        cache = UnitCache(store, states, version, project, request.options, overrides)
        cache.forget(known.removed)
        if whole_scope:
            cache.prefetch()

    def results_of(tasks: list[Task]) -> dict[Task, Result]:
        return _results(tasks, request, states, cache, [*known.imports, *files] * is_thorough)

    results = {t.path: result for t, result in results_of([*map(Task, sorted(units))]).items()}
    # A caller may follow the sound parts of a file that has a syntax error elsewhere.
    sound = {path for path in files if not _is_refused(results[path].analysis)}

    def may_report(unit: str, place: str) -> bool:
        if place in files:
            # A file that walks leave out is nobody's caller, whether or not it was asked for.
            return place == unit or (place in sound and unit in known.imports)
        is_followed = request.follow_calls and unit in files and not project.library_of(place)
        return is_followed and not words.scan(syntax_faults, place)

    found: dict[str, list[Analysis]] = {}
    for path, (analysis, consulted) in results.items():
        if analysis.errors or any(finding.code == UNREADABLE[0] for finding in analysis.findings):
            request.on_unread(path)
        if not consulted or not files.isdisjoint(consulted):
            places = {place for place in _places_in(analysis) if may_report(path, place)}
            found[path] = [located_in(analysis, places)]
    is_any = request.follow_calls or not is_thorough
    tables = follow(results, lambda path: is_any or path in units, results_of)
    for _, (analysis, _), ways in tables:
        yield Analysis(errors=analysis.errors)
        for place in _places_in(analysis):
            if usable := [unit for unit in ways if may_report(unit, place)]:
                nearest = min(usable, key=lambda unit: (len(ways[unit]), ways[unit]))
                reached = reached_by(located_in(analysis, {place}), ways[nearest])
                found.setdefault(nearest, []).append(reached)
    for path in files.intersection(overrides) if memory else ():
        assert memory
        if is_thorough:
            readers = [unit for unit in results if path in results[unit].consulted and unit != path]
            witnesses = _witnesses(path, found)
            met_now = Acquaintances(project, witnesses, tuple(readers[:_READERS_KEPT]), True)
            memory.acquaintances[path] = met_now
        memory.acquaintances.setdefault(path, Acquaintances(project))
    yield from (each for parts in found.values() for each in parts)


def _witnesses(path: str, found: Mapping[str, list[Analysis]]) -> tuple[str, ...]:
    """A few other files that, with this one, give every result in it, each as it is shown."""

    def marks(analyses: list[Analysis]) -> set[object]:
        findings = [each for one in analyses for each in (*one.findings, *one.hidden)]
        given = [(each.location, each.name, each.severity, bool(each.sites)) for each in findings]
        sites = [(each.location, each.name) for one in analyses for each in one.models]
        return {*(x for x in given if x[0].path == path), *(x for x in sites if x[0].path == path)}

    own = marks(found.get(path, []))
    others = {unit: new for unit, parts in found.items() if (new := marks(parts) - own)}
    chosen = []
    while others:
        chosen.append(max(others, key=lambda unit: len(others[unit])))
        given = others[chosen[-1]]
        others = {unit: each - given for unit, each in others.items() if each - given}
    return tuple(chosen)


def _callers(
    files: set[str], known: Survey, project: Project, states: FileStates, words: WordCache
) -> set[str]:
    """The files to analyse for what they may report in `files`."""
    if sum(states.stamp(path).size for path in known.imports) <= SMALL_PROJECT_BYTES:
        return set(known.imports)
    resolver = Resolver(project)
    callers = Callers(known.imports, resolver, words.scan).of(files)
    # A program may get its model from a registry or a config, which no import shows.
    folders = set(map(folder_of, callers))
    if not project.marked:  # Its other folders may hold anything.
        above = {each for folder in folders for each in ancestors(folder)}
        return callers | {path for path in known.programs if folder_of(path) in above}
    roots = set(map(resolver.root_of, folders))
    return callers | {path for path in known.programs if resolver.root_of(folder_of(path)) in roots}


def _places_in(analysis: Analysis) -> set[str]:
    return {each.location.path for each in (*analysis.findings, *analysis.hidden)} | {
        model.location.path for model in analysis.models
    }


def _is_refused(analysis: Analysis) -> bool:
    """A notebook with one bad cell is not: its other cells are checked."""
    return any(f.code == UNREADABLE[0] and not f.location.cell for f in analysis.findings)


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
        try:
            for task, result in _compute(misses, request, states):
                results[task] = result
        finally:
            for task in misses:
                if cache and task in results:
                    cache.save(task, results[task])
    return results


def _compute(
    tasks: Sequence[Task], request: _Request, states: FileStates
) -> Iterator[tuple[Task, Result]]:
    """Entries of tables are few and small, so they get neither workers nor a progress bar."""
    are_files = tasks[0].entry is None
    sizes = [states.stamp(task.path).size for task in tasks]
    workers = worker_count(request.jobs, sizes) if are_files else 1
    progress = request.progress if are_files else _no_progress
    progress(0, len(tasks))
    answers = run_tasks(tasks, request.project, request.options, request.overrides, workers)
    with closing(answers):
        for done, answer in enumerate(answers, 1):
            yield answer
            progress(done, len(tasks))
            checkpoint()


def _no_progress(done: int, total: int) -> None:
    pass
