"""`dynlint [check]` as a typer command, built from the table of flags."""

from __future__ import annotations

from inspect import Parameter, Signature
from typing import Any

import typer
from typer.core import TyperCommand

from dynlint.cli.checks.flags import FLAGS, Flag
from dynlint.cli.command import new_command

_TYPES = {
    "switch": bool,
    "toggle": bool | None,
    "text": str | None,
    "list": list[str] | None,
    "count": int | None,
}
_EPILOG = """\b
Other commands:
  dynlint check PATH    The same, for a path that is named like a command.
  dynlint init          Set this repository up: settings, a hook and a baseline.
  dynlint rule [NAME]   List the rules, or explain one.
  dynlint triage LOG    Explain a Dynamo log or traceback.
  dynlint confirm ...   Check findings against real Dynamo.
  dynlint server        Serve an editor by the Language Server Protocol.

Exit code: 1 if a finding is an error, 2 for a usage, settings or internal error, else 0.
"""


def check(**values: Any) -> None:
    """Find the lines that break torch.compile, torch.export and ONNX export.

    Each PATH is a file, a notebook or a folder, or - for standard input. Default: this folder.
    """
    from dynlint.cli.checks.checking import carry_out

    raise typer.Exit(carry_out(values))


def _parameter(flag: Flag) -> Parameter:
    spelling = f"--{flag.name}/--no-{flag.name}" if flag.kind == "toggle" else f"--{flag.name}"
    option = typer.Option(
        flag.default,
        *filter(None, (spelling, flag.short)),
        metavar=flag.metavar,
        help=flag.help,
        min=1 if flag.kind == "count" else None,
        show_default=False,
    )
    return Parameter(
        flag.parameter, Parameter.KEYWORD_ONLY, default=option, annotation=_TYPES[flag.kind]
    )


def _signature() -> Signature:
    # Described in the docstring, as typer would list it with its Python type.
    argument = typer.Argument(None, metavar="PATH", hidden=True)
    paths = Parameter("paths", Parameter.KEYWORD_ONLY, default=argument, annotation=_TYPES["list"])
    return Signature([paths, *map(_parameter, FLAGS)])


class _Command(TyperCommand):
    """Converts no value that is already of its type.

    Newer releases of typer import pydantic to do so, which takes a fifth of a commit hook's time.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given, _, _ = self.make_parser(ctx).parse_args(list(args))
        values: dict[str, object] = {f.parameter: f.default for f in FLAGS if f.kind != "count"}
        paths = given.pop("paths", None)
        if not given.keys() <= values.keys():
            return super().parse_args(ctx, args)
        ctx.params = {**values, **given, "paths": paths if isinstance(paths, tuple) else None}
        return []


app = new_command()
check.__dict__["__signature__"] = _signature()
app.command(cls=_Command, epilog=_EPILOG)(check)
