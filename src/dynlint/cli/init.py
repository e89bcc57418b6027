"""`dynlint init`: sets a repository up, and overwrites nothing."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from typing import Annotated

import typer

from dynlint.cli.checks.progress import progress_bar
from dynlint.cli.command import new_command
from dynlint.cli.streams import say, wants_colour, write
from dynlint.core.errors import UsageError
from dynlint.core.targets import Target, describe_releases, release_name
from dynlint.filter.baseline import dump
from dynlint.project.hook import has_hook, hook_entry, with_hook
from dynlint.project.pins.target import INSTALLED
from dynlint.project.root import lies_in, path_from
from dynlint.report.model import Report
from dynlint.report.places import show_line, show_path
from dynlint.report.readiness import describe, in_order
from dynlint.report.text import counted, printable
from dynlint.source.atomic import write_whole
from dynlint.source.ignores import checkout_of
from dynlint.workspace.batch import Batch, Outcome
from dynlint.workspace.linting import Workspace

_SITES_LISTED = 20
_SETTINGS = """\
# Settings for dynlint. `dynlint --show-settings` prints all that are in force.

{target}

# Paths not to report on, written as in .gitignore.
exclude = []
"""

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
    done = [_settings(before, home, target_torch)]
    batch = workspace.batch([home])
    with progress_bar() as progress:
        outcome = batch.run(progress)
    for notice in outcome.notices:
        say(f"warning: {notice}")
    done += [_hook(home), *_baselines(outcome)]
    write(sys.stdout, f"{_found(before, outcome)}\n" + "".join(f"{line}\n" for line in done))
    for path, message in outcome.errors:
        say(f"internal error while checking {path}: {message}")
    raise typer.Exit(2 if outcome.errors else 0)


def _found(batch: Batch, outcome: Outcome) -> str:
    report = Report(cwd=os.getcwd(), colour=wants_colour(sys.stdout))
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


def _settings(batch: Batch, home: str, asked: str | None) -> str:
    path = batch.settings.layers[0].path or os.path.join(home, "dynlint.toml")
    if os.path.lexists(path):
        ignored = "; set target-torch there" if asked else ""
        return f"Kept the settings in {_shown(path)}{ignored}."
    write_whole(path, _SETTINGS.format(target=_target_lines(batch.target(), asked)).encode())
    return f"Wrote the settings to {_shown(path)}."


def _target_lines(target: Target, asked: str | None) -> str:
    example = f'target-torch = "{release_name(target.releases[-1])}"'
    if asked:
        return f'target-torch = "{" ".join(asked.split())}"'
    if INSTALLED in target.origin and len(target.releases) == 1:
        return f"# The installed release, so that CI judges for the same one.\n{example}"
    return f"# Without this, the release comes from your lock or requirements file.\n# {example}"


def _hook(home: str) -> str:
    top = checkout_of(home) or home
    path = os.path.join(top, ".pre-commit-config.yaml")
    text = ""
    if os.path.lexists(path):
        try:
            with open(path, encoding="utf-8", errors="surrogateescape", newline="") as file:
                text = file.read()
        except OSError as error:
            raise UsageError(f"{path}: cannot read it: {error.strerror}") from None
    if has_hook(text):
        return f"Kept the hook in {_shown(path)}."
    command = _command(top)
    if (edited := with_hook(text, command)) is None:
        return f"Add this under `repos` in {_shown(path)}:\n{hook_entry(command)}"
    write_whole(path, edited.encode(errors="surrogateescape"))
    return f"Added a hook to {_shown(path)}; `pre-commit install` turns it on."


def _command(top: str) -> str:
    """One in the repository's own environment is named by its path, so that need not be active."""
    own = shutil.which("dynlint", path=os.path.dirname(sys.executable))
    if own and lies_in(own, top) and shlex.quote(path_from(own, top)) == path_from(own, top):
        return path_from(own, top)
    if shutil.which("dynlint") is None:
        say("warning: the hook needs dynlint on the PATH, and it is not there now")
    return "dynlint"


def _baselines(outcome: Outcome) -> list[str]:
    lines = []
    for each in outcome.sifted.baselines:
        if os.path.lexists(each.path):
            lines.append(
                f"Kept {_shown(each.path)}; {counted(len(each.new), 'finding')} not in it."
            )
        elif each.new or each is outcome.sifted.baselines[0]:
            write_whole(each.path, dump(each.path, each.entries(accept_new=True)))
            count = counted(len(each.new), "finding")
            lines.append(f"Accepted {count} in {_shown(each.path)}, so that only new ones fail.")
    if outcome.findings:
        lines.append("Commit these files. `dynlint --no-baseline` shows the findings.")
    return lines


def _shown(path: str) -> str:
    return printable(path_from(path, os.getcwd()))
