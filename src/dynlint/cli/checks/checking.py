"""Carries out `dynlint check`."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

from dynlint import __version__
from dynlint.cli.checks.invocation import Invocation
from dynlint.cli.checks.output import deliver, show_outcome
from dynlint.cli.checks.progress import progress_bar
from dynlint.cli.streams import read_stdin, say, write
from dynlint.source.file import size_limit
from dynlint.workspace.batch import Batch, Outcome
from dynlint.workspace.linting import Workspace

_STDIN_NAME = "stdin.py"


def carry_out(values: Mapping[str, Any]) -> int:
    """Takes the flags by parameter name, and returns the exit code. Raises UsageError."""
    if values["version"]:
        write(sys.stdout, f"dynlint {__version__}\n")
        return 0
    invocation = Invocation.of(values)
    workspace, batch = _open(invocation)
    if invocation.show_settings:
        from dynlint.cli.checks.show_settings import describe

        deliver(describe(batch).encode(errors="backslashreplace"), invocation, sys.stdout)
        return 0

    output_format = batch.settings.get("output-format", "full")
    if invocation.statistics or (invocation.readiness and output_format != "html"):
        from dynlint.report.tables.layout import layout_for

        # Refused now, before a long run and before any file is changed.
        flag = "--statistics" if invocation.statistics else "--readiness"
        layout_for(output_format, flag, *([] if invocation.statistics else ["html"]))

    outcome = (
        _compare(workspace, batch, invocation) if invocation.compares else _run(batch, invocation)
    )
    for notice in () if invocation.quiet else outcome.notices:
        say(f"warning: {notice}")
    fixed, written = 0, True
    if invocation.edits or invocation.diff:
        from dynlint.cli.checks import editing

        edited = editing.plan(batch, outcome, invocation)
        if invocation.diff:
            editing.show_diff(edited, batch, invocation)
            return _status(outcome, bool(edited.changes), invocation)
        written = editing.apply(edited, workspace, batch, invocation)
        fixed = edited.fixed if invocation.fix and written else 0
        if edited.changes:
            outcome = _run(batch, invocation)
    if invocation.write_baseline or invocation.prune_baseline:
        from dynlint.cli.checks.baselines import save_baselines

        outcome = save_baselines(outcome, invocation, batch.finder.cwd)
    show_outcome(outcome, fixed, batch, invocation)
    return max(_status(outcome, _fails(outcome, invocation), invocation), 0 if written else 2)


def _open(invocation: Invocation) -> tuple[Workspace, Batch]:
    is_page = invocation.settings.get("output-format") == "html"
    workspace = Workspace(
        invocation.settings,
        config=invocation.config,
        isolated=invocation.isolated,
        cache=not invocation.no_cache,
        jobs=invocation.jobs,
        use_baseline=not invocation.no_baseline,
        creates_baseline=invocation.write_baseline or invocation.show_settings,
        verdicts=invocation.readiness or invocation.require_ready,
        shows_findings=is_page or not invocation.readiness,
        # These analyse most of the code twice, so they need somewhere to keep results.
        resident=invocation.edits
        or invocation.diff
        or (invocation.compares and invocation.no_cache),
    )
    paths, is_whole = invocation.paths, invocation.whole_project or not invocation.paths
    if invocation.reads_stdin:
        paths, is_whole = [invocation.stdin_filename or _STDIN_NAME], False
        # Editing echoes the input, so then all of it is needed, however large.
        workspace.set_text(
            paths[0], read_stdin(-1 if invocation.edits else size_limit(paths[0]) + 1)
        )
    return workspace, workspace.batch(paths, is_whole)


def _run(batch: Batch, invocation: Invocation) -> Outcome:
    with progress_bar(enabled=not invocation.quiet) as progress:
        return batch.run(progress)


def _compare(workspace: Workspace, batch: Batch, invocation: Invocation) -> Outcome:
    from dynlint.workspace.since import Earlier

    earlier = Earlier(batch, invocation.since, invocation.since_torch)
    now = _run(batch, invocation)
    with progress_bar(enabled=not invocation.quiet) as progress:
        return earlier.compare(workspace, now, progress)


def _fails(outcome: Outcome, invocation: Invocation) -> bool:
    if invocation.require_ready and {model.verdict for model in outcome.models} != {"ready"}:
        return True
    if not invocation.readiness:
        return outcome.failed
    # The verdicts stand in for the findings, but a file that could not be read has none.
    return outcome.blocked or any(
        f.effect == "unchecked" and f.severity == "error" for f in outcome.findings
    )


def _status(outcome: Outcome, failed: bool, invocation: Invocation) -> int:
    for path, message in outcome.errors:
        say(f"internal error while checking {path}: {message}")
    if outcome.errors:
        return 2
    return int(failed and not invocation.exit_zero)
