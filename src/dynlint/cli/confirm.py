"""`dynlint confirm`: runs a command, and sets its graph breaks against the findings."""

from __future__ import annotations

import os
import re
import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dynlint.cli.streams import say, wants_colour, write
from dynlint.core.errors import UsageError
from dynlint.core.targets import RELEASES, release_name

if TYPE_CHECKING:
    from dynlint.confirm.running import Run

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.command(
    options_metavar="[OPTIONS] --",
    context_settings={"allow_interspersed_args": False, "help_option_names": ["-h", "--help"]},
)
def confirm(
    command: Annotated[list[str], typer.Argument(metavar="COMMAND", hidden=True)],
    path: Annotated[
        list[str] | None,
        typer.Option(
            "--path", metavar="PATH", help="What to lint; repeatable. Default: this folder."
        ),
    ] = None,
    fail_on_break: Annotated[
        bool,
        typer.Option(
            "--fail-on-break",
            help="Exit 1 on a real break that is neither in the baseline nor suppressed.",
        ),
    ] = False,
    config: Annotated[
        str | None, typer.Option(metavar="PATH", help="Use this settings file.")
    ] = None,
    output_format: Annotated[Literal["full", "json"], typer.Option(help="How to print.")] = "full",
    output_file: Annotated[
        str | None,
        typer.Option(
            "--output-file",
            "-o",
            metavar="PATH",
            help="Write the report here, or to standard output for -.",
        ),
    ] = None,
) -> None:
    """Run COMMAND, record its real graph breaks, and set them against dynlint's findings.

    The command, such as `python train.py`, needs torch but not dynlint. Its output and exit status
    are kept, and the report follows on standard error.
    """
    from dynlint.confirm import comparison, render, running
    from dynlint.report.model import Report
    from dynlint.workspace.linting import Workspace

    paths = path or ["."]
    # A bad path or setting should show now, not after a long run.
    Workspace(config=config).batch(paths)
    if output_file and not os.path.isdir(os.path.dirname(os.path.abspath(output_file))):
        raise UsageError(f"{output_file}: no such folder")

    run = running.run_command(command)
    linter = Workspace(_settings_for(run.torch), config=config).batch(paths)
    outcome = linter.run()
    cwd = os.getcwd()
    results = comparison.compare(run, outcome.sifted, linter.rules(), cwd)

    stream = {None: sys.stderr, "-": sys.stdout}.get(output_file)
    if output_format == "json":
        text = render.render_json(results, cwd)
    else:
        text = render.render_text(results, run.torch, Report(cwd=cwd, colour=wants_colour(stream)))
    if output_file in (None, "-"):
        write(stream, text)
    else:
        from dynlint.source.atomic import write_whole

        write_whole(os.path.abspath(output_file or ""), text.encode(errors="backslashreplace"))

    silence = _why_silent(run)
    faults = (f"{error.path} was not fully checked: {error.message}" for error in outcome.errors)
    for warning in filter(None, (*run.warnings, *faults, silence)):
        say(f"warning: {warning}")
    if run.status or not fail_on_break:
        raise typer.Exit(run.status)
    # A gate that saw nothing must not pass.
    raise typer.Exit(2 if silence else int(any(result.is_new_break for result in results)))


def _settings_for(torch: str) -> dict[str, object]:
    """Findings are for the release that ran. One newer than dynlint knows is its newest."""
    version = re.match(r"(\d+)\.(\d+)", torch)
    if not version or (release := (int(version[1]), int(version[2]))) < RELEASES[0]:
        return {}
    return {"target-torch": release_name(min(release, RELEASES[-1]))}


def _why_silent(run: Run) -> str:
    if not run.probed:
        return (
            "nothing was recorded: the command started no Python that reads PYTHONPATH"
            " (python -I, -E and -S do not, nor do containers and tox by default)"
        )
    if not run.traced and not run.breaks:
        return "Dynamo traced none of your code: the command must call a compiled model"
    return ""
