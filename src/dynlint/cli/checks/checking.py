"""Carries out `dynlint check`."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

from dynlint import __version__
from dynlint.cli.checks.output import deliver, show_outcome
from dynlint.cli.checks.progress import progress_bar
from dynlint.cli.checks.request import Request
from dynlint.cli.streams import read_stdin, say, write
from dynlint.core.rule_info import UNREADABLE
from dynlint.source.file import size_limit
from dynlint.workspace.batch import Batch, Outcome
from dynlint.workspace.linting import Workspace

_STDIN_NAME = "stdin.py"


def carry_out(values: Mapping[str, Any]) -> int:
    """Takes the flags by parameter name, and returns the exit code. Raises UsageError."""
    if values["version"]:
        write(sys.stdout, f"dynlint {__version__}\n")
        return 0
    request = Request.of(values)
    workspace, batch = _open(request)
    if request.show_settings:
        from dynlint.cli.checks.show_settings import describe

        deliver(describe(batch).encode(errors="backslashreplace"), request, sys.stdout)
        return 0

    if request.statistics or request.readiness:
        from dynlint.report.table import layout_for

        # Refused now, before a long run and before any file is changed.
        flag = "--statistics" if request.statistics else "--readiness"
        layout_for(batch.settings.get("output-format", "full"), flag)

    outcome = _compare(workspace, batch, request) if request.compares else _run(batch, request)
    for notice in () if request.quiet else outcome.notices:
        say(f"warning: {notice}")
    fixed, written = 0, True
    if request.edits or request.diff:
        from dynlint.cli.checks import editing

        edited = editing.plan(batch, outcome, request)
        if request.diff:
            editing.show_diff(edited, batch, request)
            return _status(outcome, bool(edited.changes), request)
        written = editing.apply(edited, workspace, batch, request)
        fixed = edited.fixed if request.fix and written else 0
        if edited.changes:
            outcome = _run(batch, request)
    if request.write_baseline or request.prune_baseline:
        from dynlint.cli.checks.baselines import save_baselines

        outcome = save_baselines(outcome, request, batch.finder.cwd)
    show_outcome(outcome, fixed, batch, request)
    return max(_status(outcome, _fails(outcome, request), request), 0 if written else 2)


def _open(request: Request) -> tuple[Workspace, Batch]:
    workspace = Workspace(
        request.settings,
        config=request.config,
        isolated=request.isolated,
        cache=not request.no_cache,
        jobs=request.jobs,
        use_baseline=not request.no_baseline,
        creates_baseline=request.write_baseline or request.show_settings,
        verdicts=request.readiness or request.require_ready,
        # These analyse most of the code twice, so they need somewhere to keep results.
        resident=request.edits or request.diff or (request.compares and request.no_cache),
    )
    paths = [".", *request.paths] if request.whole_project else request.paths or ["."]
    if request.reads_stdin:
        paths = [request.stdin_filename or _STDIN_NAME]
        # Editing echoes the input, so then all of it is needed, however large.
        workspace.set_text(paths[0], read_stdin(-1 if request.edits else size_limit(paths[0]) + 1))
    return workspace, workspace.batch(paths)


def _run(batch: Batch, request: Request) -> Outcome:
    with progress_bar(enabled=not request.quiet) as progress:
        return batch.run(progress)


def _compare(workspace: Workspace, batch: Batch, request: Request) -> Outcome:
    from dynlint.workspace.since import Earlier

    earlier = Earlier(batch, request.since, request.since_torch)
    now = _run(batch, request)
    with progress_bar(enabled=not request.quiet) as progress:
        return earlier.compare(workspace, now, progress)


def _fails(outcome: Outcome, request: Request) -> bool:
    if request.require_ready and {model.verdict for model in outcome.models} != {"ready"}:
        return True
    if not request.readiness:
        return outcome.failed
    # The verdicts stand in for the findings, but a file that could not be read has none.
    return outcome.blocked or any(f.code == UNREADABLE[0] for f in outcome.findings)


def _status(outcome: Outcome, failed: bool, request: Request) -> int:
    for path, message in outcome.errors:
        say(f"internal error while checking {path}: {message}")
    if outcome.errors:
        return 2
    return int(failed and not request.exit_zero)
