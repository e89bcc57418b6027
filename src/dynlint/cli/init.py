"""`dynlint init`: sets a repository up, and overwrites nothing."""

from __future__ import annotations

import json
import os
import shlex
import sys
from pathlib import PurePath
from typing import Annotated

import typer

from dynlint.cli.checks.progress import progress_bar
from dynlint.cli.command import new_command
from dynlint.cli.setup.baselines import add_baselines, gated
from dynlint.cli.setup.hook import add_hook
from dynlint.cli.setup.settings import add_settings
from dynlint.cli.setup.steps import SetupStep
from dynlint.cli.setup.tracking import unignore
from dynlint.cli.streams import columns, say, wants_colour, write
from dynlint.core.errors import UsageError
from dynlint.core.targets import describe_releases
from dynlint.report.model import Report
from dynlint.report.places import show_line, show_path
from dynlint.report.tables.readiness import describe, in_order
from dynlint.report.text import counted, printable
from dynlint.workspace.batch import Batch, Outcome
from dynlint.workspace.linting import Workspace

_SITES_LISTED = 20

app = new_command()


@app.command()
def init(
    target_torch: Annotated[
        str | None, typer.Option(metavar="VERSION", help="The release to write in the settings.")
    ] = None,
    python: Annotated[
        str | None, typer.Option(metavar="PATH", help="The project's environment, or none.")
    ] = None,
) -> None:
    """Set this repository up: settings, a pre-commit hook, and a baseline of today's findings.

    Shows the compile calls and the torch release that it found. Nothing is overwritten.
    """
    flags = {"target-torch": target_torch, "python": python}
    given = {key: value for key, value in flags.items() if value is not None}
    workspace = Workspace(given, creates_baseline=True, resident=False)
    home = workspace.batch([]).settings.home
    before = workspace.batch([home])
    if not before.inputs.files:
        raise UsageError(f"no Python files or notebooks in {home}, so there is nothing to set up")
    # First, since a settings file also marks where the project starts.
    steps = add_settings(before, target_torch, python)
    batch = gated(workspace, before.settings)
    with progress_bar() as progress:
        outcome = batch.run(progress)
    for notice in outcome.notices:
        say(f"warning: {notice}")
    steps += [*add_hook(home), *add_baselines(batch, outcome)]
    steps += unignore([step.path for step in steps if step.path])
    if outcome.findings:
        steps.append(SetupStep("Commit these files. `dynlint --no-baseline` shows the findings."))
    if not before.settings.get("commands"):
        steps += _propose_commands(outcome, home)
    done = "".join(f"{step.message}\n" for step in steps)
    write(sys.stdout, f"{_found(before, outcome)}\n{done}")
    for path, message in outcome.errors:
        say(f"internal error while checking {path}: {message}")
    raise typer.Exit(2 if outcome.errors else 0)


def _found(batch: Batch, outcome: Outcome) -> str:
    report = Report(cwd=os.getcwd(), colour=wants_colour(sys.stdout), width=columns(sys.stdout))
    (releases, origin), environment = batch.target(), batch.settings.environment
    judged = in_order([model for model in outcome.models if model.kind == "site"])
    sites = [describe(model, report) for model in judged] + [
        f"{show_line(place, report.cwd)}\n"
        for place in sorted({*outcome.sites} - {model.location for model in judged})
    ]
    more = [f"and {len(sites) - _SITES_LISTED:,} more\n"] * (len(sites) > _SITES_LISTED)
    heading = f"Found {counted(len(sites), 'compile call')}:\n"
    return "".join(
        [
            f"Target: torch {describe_releases(releases)} ({printable(origin)}).\n",
            f"Environment: {show_path(environment.name, report.cwd) if environment else 'none'}.\n",
            heading if sites else "Found no compile call, so every model is taken as compiled.\n",
            *sites[:_SITES_LISTED],
            *more,
        ]
    )


def _propose_commands(outcome: Outcome, home: str) -> list[SetupStep]:
    """They aren't written down: only the user knows the arguments, and they narrow the gate."""
    programs = sorted(
        {path for model in outcome.models for path in model.programs if path.endswith(".py")}
    )
    lines = [
        shlex.join(["python", PurePath(os.path.relpath(each, home)).as_posix()])
        for each in programs
    ]
    listed = "".join(
        f"    {json.dumps(printable(line), ensure_ascii=False)},\n"
        for line in lines[:_SITES_LISTED]
    )
    advice = (
        "\nTo judge just the runs that you make, add these to the settings, with your arguments:"
    )
    return [SetupStep(f"{advice}\ncommands = [\n{listed}]")] if lines else []
