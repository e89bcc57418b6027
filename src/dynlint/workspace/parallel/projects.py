"""Spreads unrelated projects over workers, where each is too small to have workers of its own."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from dynlint.core.findings import Analysis
from dynlint.core.options import AnalysisOptions
from dynlint.project.root import Project
from dynlint.source import disk
from dynlint.workspace.garbage import Sweeper


class Job(NamedTuple):
    project: Project
    options: AnalysisOptions
    follow_calls: bool
    cache_dir: str | None
    cache_branch: str


Done = tuple[Analysis, set[str]]
"""A job's analysis, and the files that could not be analysed."""
_Item = tuple[Job, Sequence[str]]


def side_by_side(
    jobs: Mapping[Job, Sequence[str]], overrides: Mapping[str, bytes], limit: int | None
) -> Iterator[tuple[Job, Done]]:
    """Yields the small jobs as workers finish them. The caller must run all the others."""
    from dynlint.workspace.parallel.schedule import worker_count

    sizes = {job: list(map(disk.size, files)) for job, files in jobs.items()}
    small = [job for job in jobs if worker_count(limit, sizes[job]) == 1]
    workers = worker_count(limit, [sum(sizes[job]) for job in small])
    if workers == 1:
        return
    from dynlint.workspace.parallel.workers import Crash, map_in_workers

    items = [(job, jobs[job]) for job in small]
    answers = map_in_workers(partial(_runner, disk.overlay(), dict(overrides)), items, workers)
    with contextlib.closing(answers):
        yield from ((job, done) for (job, _), done in answers if not isinstance(done, Crash))


def _runner(
    overlay: Mapping[str, bytes | None], overrides: Mapping[str, bytes]
) -> Callable[[_Item], Done]:
    from dynlint.workspace.run import run

    sweeper = Sweeper()

    def analyse(item: _Item) -> Done:
        (project, options, follow_calls, cache_dir, cache_branch), files = item
        unread: set[str] = set()
        sweeper.sweep()
        with disk.overlaid(overlay):
            analysis = run(
                files,
                project,
                options,
                follow_calls=follow_calls,
                jobs=1,
                cache_dir=cache_dir,
                cache_branch=cache_branch,
                overrides=overrides,
                on_unread=unread.add,
            )
        return analysis, unread

    return analyse
