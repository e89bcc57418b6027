"""Carries out `dynlint check`."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from typing import Any

from dynlint import __version__
from dynlint.cli.output import deliver, show_outcome
from dynlint.cli.progress import progress_bar
from dynlint.cli.request import Request
from dynlint.cli.streams import read_stdin, say, write
from dynlint.core.rule_info import UNREADABLE
from dynlint.source.file import MAX_BYTES
from dynlint.workspace.linting import Linter, Outcome

_STDIN_NAME = "stdin.py"


def carry_out(values: Mapping[str, Any]) -> int:
    """Takes the flags by parameter name, and returns the exit code. Raises UsageError."""
    if values["version"]:
        write(sys.stdout, f"dynlint {__version__}\n")
        return 0
    request = Request.of(values)
    linter = _linter(request)
    if request.show_settings:
        from dynlint.cli.show_settings import describe

        deliver(describe(linter).encode(errors="backslashreplace"), request, sys.stdout)
        return 0

    if request.statistics or request.readiness:
        from dynlint.report.table import layout_for

        # Refused now, before a long run and before any file is changed.
        flag = "--statistics" if request.statistics else "--readiness"
        layout_for(linter.settings.get("output-format", "full"), flag)

    outcome = _run(linter, request)
    if linter.settings.get("roots") == "explicit" and not outcome.has_roots and not request.quiet:
        say("warning: no compile call or entry point reaches these files, so nothing was checked")
    fixed, written = 0, True
    if request.edits or request.diff:
        from dynlint.cli import editing

        edited = editing.plan(linter, outcome, request)
        if request.diff:
            editing.show_diff(edited, linter, request)
            return _status(outcome, bool(edited.changes), request)
        written = editing.apply(edited, linter, request)
        fixed = edited.fixed if request.fix and written else 0
        if edited.changes:
            outcome = _run(linter, request)
    if request.write_baseline or request.prune_baseline:
        from dynlint.cli.baselines import save_baselines

        outcome = save_baselines(outcome, request, linter.finder.cwd)
    show_outcome(outcome, fixed, linter, request)
    return max(_status(outcome, _fails(outcome, request), request), 0 if written else 2)


def _linter(request: Request) -> Linter:
    paths, overrides = request.paths or ["."], {}
    if request.reads_stdin:
        paths = [request.stdin_filename or _STDIN_NAME]
        # Editing echoes the input, so then all of it is needed, however large.
        overrides[os.path.abspath(paths[0])] = read_stdin(-1 if request.edits else MAX_BYTES + 1)
    return Linter(
        paths,
        request.settings,
        config=request.config,
        isolated=request.isolated,
        cache=not request.no_cache,
        jobs=request.jobs,
        overrides=overrides,
        use_baseline=not request.no_baseline,
        creates_baseline=request.write_baseline or request.show_settings,
        verdicts=request.readiness or request.require_ready,
    )


def _run(linter: Linter, request: Request) -> Outcome:
    with progress_bar(enabled=not request.quiet) as progress:
        return linter.run(progress)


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
