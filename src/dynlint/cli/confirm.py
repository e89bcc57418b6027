"""`dynlint confirm`: runs a command, and sets its graph breaks against the findings."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dynlint.cli.streams import columns, say, wants_colour, write
from dynlint.core.errors import UsageError
from dynlint.core.targets import RELEASES, release_name

if TYPE_CHECKING:
    from dynlint.confirm.comparison import Result
    from dynlint.confirm.numbers import Numbers
    from dynlint.confirm.proving import Proof
    from dynlint.confirm.running import Run

_UNCHANGED = "no file was changed"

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
    fix: Annotated[
        bool,
        typer.Option(
            "--fix",
            help="Try each rewrite, safe or unsafe, on a copy of the code, and apply those that"
            " leave the model's outputs and gradients the same.",
        ),
    ] = False,
    fail_on_break: Annotated[
        bool,
        typer.Option(
            "--fail-on-break",
            help="Exit 1 on a real break, or a hit recompile limit, that is not accepted.",
        ),
    ] = False,
    config: Annotated[
        str | None, typer.Option(metavar="PATH", help="Use this settings file.")
    ] = None,
    output_format: Annotated[
        Literal["full", "json"], typer.Option(help="The format of the report.")
    ] = "full",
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
    """Run COMMAND, record its real graph breaks, and compare them with dynlint's findings.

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

    cwd = os.getcwd()
    stream = {None: sys.stderr, "-": sys.stdout}.get(output_file)
    report = Report(cwd=cwd, colour=wants_colour(stream), width=columns(stream))
    if fix:
        from dynlint.confirm import render_proof

        proof, before, after = _prove(command, paths, config)
        if output_format == "json":
            _deliver(render_proof.render_json(proof, before, after, cwd), output_file)
        else:
            _deliver(render_proof.render_text(proof, before, after, report), output_file)
        raise typer.Exit(int(fail_on_break and any(each.is_new_break for each in after)))

    run = running.run_command(command)
    linter = Workspace(_settings_for(run.torch), config=config).batch(paths)
    outcome = linter.run()
    results = comparison.compare(run, outcome.sifted, linter.rules(), cwd)
    if output_format == "json":
        _deliver(render.render_json(results, cwd), output_file)
    else:
        _deliver(render.render_text(results, run.torch, report, run.graphs), output_file)

    silence = _why_silent(run)
    faults = (f"{error.path} was not fully checked: {error.message}" for error in outcome.errors)
    for warning in filter(None, (*run.warnings, *faults, silence)):
        say(f"warning: {warning}")
    if run.status or not fail_on_break:
        raise typer.Exit(run.status)
    # A gate that saw nothing must not pass.
    raise typer.Exit(2 if silence else int(any(result.is_new_break for result in results)))


def _prove(
    command: list[str], paths: list[str], config: str | None
) -> tuple[Proof, list[Result], list[Result]]:
    """Applies the harmless rewrites, and gives the breaks before and after."""
    from dynlint.confirm.comparison import compare, real_breaks
    from dynlint.confirm.proving import Unrepeatable, prove
    from dynlint.confirm.trials import Trials
    from dynlint.fix.write import write_together
    from dynlint.workspace.linting import Workspace

    cwd = os.getcwd()
    with (
        _on_signals(_stop),
        tempfile.TemporaryDirectory(prefix="dynlint-", ignore_cleanup_errors=True) as folder,
    ):
        trials = Trials(command, Path(folder))
        first = trials.first
        if first.status:
            say(f"error: the command exited {first.status} on the code as it is; {_UNCHANGED}")
            raise typer.Exit(first.status)
        if why := _why_silent(first) or _why_nothing_to_compare(trials.numbers):
            raise UsageError(f"{why}; {_UNCHANGED}")
        linter = Workspace(_settings_for(first.torch), config=config, cache=False).batch(paths)
        outcome = linter.run()
        for error in outcome.errors:
            say(f"warning: {error.path} was not fully checked: {error.message}")
        before = real_breaks(compare(first, outcome.sifted, linter.rules(), cwd))
        try:
            proof = prove(trials, outcome.findings, set(outcome.files), linter.relint, say)
        except Unrepeatable as error:
            raise UsageError(
                f"the command is not repeatable: with the same code and seeds, {error};"
                f" {_UNCHANGED}"
            ) from None
    with _on_signals(signal.SIG_IGN):
        if problems := write_together(proof.changes):
            raise UsageError("; ".join(problems))
    if not proof.changes:
        return proof, before, before
    return proof, before, real_breaks(compare(proof.run, linter.run().sifted, linter.rules(), cwd))


def _why_nothing_to_compare(numbers: Numbers) -> str:
    if numbers.faults:
        return f"what a compiled model gave could not be read ({numbers.faults[0]})"
    if all(value.text is not None for value in numbers.values.values()):
        return "no call of a torch.compile model gave numbers to compare"
    return ""


def _stop(number: int, _: object) -> None:
    say(f"interrupted; {_UNCHANGED}")
    raise SystemExit(128 + number)


@contextlib.contextmanager
def _on_signals(handler: Callable[[int, object], None] | signal.Handlers) -> Iterator[None]:
    stops = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    # One that is ignored, as under nohup, stays so.
    numbers = [each for each in stops if signal.getsignal(each) != signal.SIG_IGN]
    former = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, each in former.items():
            signal.signal(number, each)


def _deliver(text: str, output_file: str | None) -> None:
    if output_file is None or output_file == "-":
        write(sys.stdout if output_file else sys.stderr, text)
    else:
        from dynlint.source.atomic import write_whole

        write_whole(os.path.abspath(output_file), text.encode(errors="backslashreplace"))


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
    if not (run.traced or run.exported or run.breaks):
        return "Dynamo traced none of your code: the command must compile or export a model"
    return ""
