"""Analyses a set of files in one project."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from dynlint.core.findings import Analysis
from dynlint.core.options import AnalysisOptions
from dynlint.engine.merge import merge
from dynlint.engine.stack import on_deep_stack
from dynlint.index.project import Project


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
    """The findings located in `files`; with `follow_calls`, also those that they reach."""
    from dynlint.engine.unit import Analyser

    def analyse() -> Analysis:
        analyser = Analyser(project, options, overrides=overrides)
        return merge(analyser.analyse(path)[0] for path in files)

    merged = on_deep_stack(analyse)
    if follow_calls:
        return merged
    wanted = set(files)
    return merged._replace(
        findings=tuple(item for item in merged.findings if item.location.path in wanted),
        hidden=tuple(item for item in merged.hidden if item.location.path in wanted),
    )
