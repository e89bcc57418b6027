"""Decides where tasks run: in this process, or in workers when there is enough to do."""

from __future__ import annotations

import contextlib
import contextvars
import math
import os
from collections.abc import Callable, Generator, Mapping, Sequence
from functools import partial

from dynlint.core.options import AnalysisOptions
from dynlint.project.root import Project
from dynlint.source import disk
from dynlint.source.parse_cache import active_parse_cache
from dynlint.workspace.garbage import free_later
from dynlint.workspace.tasks import Result, Task, TaskRunner, failed

# With less source than this, a worker costs more to start than it saves.
_BYTES_PER_WORKER = 400_000
_FEW_TASKS = 8
_CPU_QUOTA = "/sys/fs/cgroup/cpu.max"


def worker_count(jobs: int | None, sizes: Sequence[int]) -> int:
    """How many processes should share files of these sizes. 1 means this one alone."""
    if jobs is None:
        jobs = min(sum(sizes) // _BYTES_PER_WORKER, usable_cores())
    return max(min(jobs, len(sizes)), 1)


def usable_cores() -> int:
    """The cores that this process may run on, within its container's quota."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError), open(_CPU_QUOTA, encoding="ascii") as file:
        quota, period = map(int, file.read().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


def run_tasks(
    tasks: Sequence[Task],
    project: Project,
    options: AnalysisOptions,
    workers: int,
    is_cached: bool = True,
) -> Generator[tuple[Task, Result], None, None]:
    """Yields results as they come. Close the generator to stop the workers."""
    if workers == 1:
        runner = TaskRunner(project, options, is_cached)
        yield from ((task, runner(task)) for task in tasks)
        if len(tasks) <= _FEW_TASKS and not active_parse_cache.get():
            free_later(runner)
        return
    from dynlint.workspace.parallel.workers import Crash, map_in_workers

    make_runner = partial(_runner_in_worker, project, options, is_cached, disk.overlay())
    with contextlib.closing(map_in_workers(make_runner, tasks, workers)) as answers:
        for task, answer in answers:
            yield task, failed(task, answer.cause) if isinstance(answer, Crash) else answer


def _runner_in_worker(
    project: Project, options: AnalysisOptions, is_cached: bool, overlay: Mapping[str, bytes | None]
) -> Callable[[Task], Result]:
    with disk.overlaid(overlay):
        context, runner = contextvars.copy_context(), TaskRunner(project, options, is_cached)
    return lambda task: context.run(runner, task)
