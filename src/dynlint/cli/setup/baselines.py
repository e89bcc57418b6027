"""Writes a first baseline, which must hold wherever the hook runs.

Findings depend on the installed packages. The hook runs without the flags of `dynlint init`, may
not have its active environment, and in a fresh clone has no environment at all. So the baseline
accepts what is found in each of these cases.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator

from dynlint.cli.checks.progress import progress_bar
from dynlint.cli.setup.steps import SetupStep, shown
from dynlint.filter.baseline import dump
from dynlint.filter.matching import Identity
from dynlint.project.imports.environment import NO_ENVIRONMENT, local_environment
from dynlint.project.settings import Settings
from dynlint.report.text import counted
from dynlint.source.atomic import write_whole
from dynlint.workspace.batch import Batch, Outcome
from dynlint.workspace.linting import Workspace


def gated(workspace: Workspace, settings: Settings) -> Batch:
    """What the hook will check: all that the commands reach, or else the project's folder."""
    if settings.get("commands"):
        return workspace.batch([], is_whole=True)
    return workspace.batch([settings.home])


def add_baselines(batch: Batch, outcome: Outcome) -> list[SetupStep]:
    """`outcome` is that of `batch`, which covers the whole project."""
    own = outcome.sifted.baselines
    is_needed = not all(os.path.lexists(each.path) for each in own)
    accepted: dict[str, Counter[Identity]] = {each.path: Counter() for each in own}
    for run in (outcome, *(_other_outcomes(batch) if is_needed else ())):
        for each in run.sifted.baselines:
            known = accepted.setdefault(each.path, Counter())
            known |= Counter(each.entries(accept_new=True))
    new = {each.path: len(each.new) for each in own}
    steps = []
    for path, entries in accepted.items():
        if os.path.lexists(path):
            count = counted(new.get(path, 0), "finding")
            steps.append(SetupStep(f"Kept {shown(path)}; {count} not in it.", path))
        elif entries or path == own[0].path or _is_named(batch, path):
            write_whole(path, dump(path, entries.elements()))
            count = counted(entries.total(), "finding")
            steps.append(
                SetupStep(f"Accepted {count} in {shown(path)}, so that only new ones fail.", path)
            )
    return steps


def _is_named(batch: Batch, baseline: str) -> bool:
    """Whether a settings file names this baseline, which makes its absence an error."""
    return any(each.get("baseline") == baseline for each in batch.all_settings)


def _other_outcomes(batch: Batch) -> Iterator[Outcome]:
    settings = batch.settings
    local = local_environment(settings.project.root, settings.top)
    is_fixed = bool(settings.layers[0].path) and "python" in settings.layers[0].values
    environments = [] if is_fixed else [NO_ENVIRONMENT, *([local.name] if local else ())]
    met = [_assumptions(batch)]
    for flags in ({}, *({"python": each} for each in environments)):
        other = gated(Workspace(flags, creates_baseline=True, resident=False), settings)
        if _assumptions(other) not in met:
            met.append(_assumptions(other))
            with progress_bar() as progress:
                outcome = other.run(progress)
            yield outcome


def _assumptions(batch: Batch) -> object:
    return [(each.project, each.options) for each in batch.all_settings]
