"""Carries out --write-baseline and --prune-baseline."""

from __future__ import annotations

import os

from dynlint.cli.checks.invocation import Invocation
from dynlint.cli.streams import say
from dynlint.filter.baseline import dump
from dynlint.report.places import relative_path
from dynlint.report.text import counted
from dynlint.source.atomic import write_whole
from dynlint.workspace.batch import Outcome


def save_baselines(outcome: Outcome, invocation: Invocation, cwd: str) -> Outcome:
    """Returns the outcome as the next run will have it."""
    accepts = invocation.write_baseline
    baselines = outcome.sifted.baselines
    if not (accepts or invocation.quiet or any(os.path.exists(each.path) for each in baselines)):
        say("there is no baseline to prune")
    for each in baselines:
        entries = each.entries(accept_new=accepts)
        # An empty baseline is written only where it can be the one that was asked for.
        if not (entries or os.path.exists(each.path) or (accepts and each is baselines[0])):
            continue
        write_whole(each.path, dump(each.path, entries))
        if not invocation.quiet:
            added = f"{len(each.new):,} added, " if accepts else ""
            total = counted(len(entries), "entry", "entries")
            name = relative_path(each.path, cwd)
            say(f"wrote {total} to {name} ({added}{len(each.stale):,} pruned)")
    sifted = outcome.sifted._replace(baselines=[each._replace(stale=[]) for each in baselines])
    if not accepts:
        return outcome._replace(sifted=sifted)
    sifted = sifted._replace(findings=[], baselined=[*sifted.baselined, *outcome.findings])
    return outcome._replace(findings=[], sifted=sifted, failed=False, blocked=False)
