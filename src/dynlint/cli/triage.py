"""`dynlint triage`: explains a log or a traceback."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import IO, Annotated, Literal

import typer

from dynlint.cli.streams import columns, say, wants_colour, write
from dynlint.core.errors import UsageError

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command()
def triage(
    log: Annotated[str, typer.Argument(metavar="LOG", hidden=True)],
    source: Annotated[
        str, typer.Option(metavar="FOLDER", help="Where to look for the files that the log names.")
    ] = ".",
    output_format: Annotated[
        Literal["full", "json"], typer.Option(help="The format of the report.")
    ] = "full",
) -> None:
    """Explain a torch.compile or export log: each problem's line, cause and rewrite.

    LOG is a file, or - for standard input, with tracebacks, TORCH_LOGS output, a draft_export
    report or torch._dynamo.explain text; or the folder that TORCH_TRACE named. Needs no torch and
    runs no code. Exits 1 if the log holds a problem, and 0 if it holds nothing recognisable.
    """
    from dynlint.report.model import Report
    from dynlint.triage import problems, render

    if not os.path.isdir(source):
        raise UsageError(f"--source: {source} is not a folder")
    try:
        found, warnings = problems.triage_all(map(_lines, _files(log)), source)
    except OSError as error:
        raise UsageError(
            f"{error.filename or log}: cannot read the log: {error.strerror or error}"
        ) from None
    for warning in warnings:
        say(f"warning: {warning}")
    cwd = os.getcwd()
    if output_format == "json":
        write(sys.stdout, render.render_json(found, cwd))
        if not found:
            write(sys.stderr, render.NOTHING_FOUND)
    else:
        report = Report(cwd=cwd, colour=wants_colour(sys.stdout), width=columns(sys.stdout))
        write(sys.stdout, render.render_text(found, report))
    raise typer.Exit(1 if found else 0)


def _files(log: str) -> list[str]:
    if log == "-" or not os.path.isdir(log):
        return [log]
    names = sorted(name for name in os.listdir(log) if name.endswith((".log", ".log.gz")))
    if not names:
        raise UsageError(f"{log}: this folder has no .log file, as TORCH_TRACE would write")
    return [os.path.join(log, name) for name in names]


def _lines(log: str) -> Iterator[str]:
    from dynlint.triage.reading import read_lines

    with _open(log) as stream:
        yield from read_lines(stream)


def _open(log: str) -> AbstractContextManager[IO[bytes]]:
    if log != "-":
        return open(log, "rb")
    if sys.stdin is None:
        raise UsageError("standard input is closed")
    return nullcontext(sys.stdin.buffer)
