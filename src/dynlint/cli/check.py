"""`dynlint [check]` as a typer command, built from the table of flags."""

from __future__ import annotations

from inspect import Parameter, Signature
from typing import Any

import typer
from typer.core import TyperCommand

from dynlint.cli.checks.flags import FLAGS, GROUPS, Flag
from dynlint.cli.command import new_command

_TYPES = {
    "switch": bool,
    "toggle": bool | None,
    "text": str | None,
    "list": list[str] | None,
    "count": int | None,
}
_ABOUT = (
    "Find the lines that break torch.compile, torch.export and ONNX export, and the edits that"
    " cure them. It needs no torch, and runs none of your code."
)
_COMMANDS = (
    ("[check] [PATH ...]", "Check files, notebooks or folders; - is standard input."),
    ("init", "Set this repository up: settings, a commit hook and a baseline."),
    ("rule [NAME]", "List the rules, or explain one."),
    ("triage LOG", "Explain a Dynamo log or traceback."),
    ("confirm -- COMMAND", "Run a command, and compare its real breaks with the findings."),
    ("server", "Show findings in an editor, by the Language Server Protocol."),
)
_EXAMPLES = (
    (
        "Does my run compile as one graph, and if not, what do I change?",
        '--command "python train.py"',
    ),
    ("What does this branch break?", "--since main"),
    ("Write a page to share.", "--output-format html -o report.html"),
)
_CLOSING = (
    "A flag marked ... can be repeated. Each command has its own --help. The exit code is 1 if a"
    " finding is an error, 2 for a usage, settings or internal error, and otherwise 0."
)


def check(**values: Any) -> None:
    from dynlint.cli.checks.checking import carry_out

    raise typer.Exit(carry_out(values))


def _parameter(flag: Flag) -> Parameter:
    spelling = f"--{flag.name}/--no-{flag.name}" if flag.kind == "toggle" else f"--{flag.name}"
    option = typer.Option(
        flag.default,
        *filter(None, (spelling, flag.short)),
        metavar=flag.metavar,
        min=1 if flag.kind == "count" else None,
    )
    return Parameter(
        flag.parameter, Parameter.KEYWORD_ONLY, default=option, annotation=_TYPES[flag.kind]
    )


def _signature() -> Signature:
    argument = typer.Argument(None, metavar="PATH", hidden=True)
    paths = Parameter("paths", Parameter.KEYWORD_ONLY, default=argument, annotation=_TYPES["list"])
    return Signature([paths, *map(_parameter, FLAGS)])


class _Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        """The commands and examples, and then the flags in groups, which typer can't do."""
        formatter.write_usage("dynlint", "[COMMAND] [OPTIONS] [PATH ...]")
        formatter.write_paragraph()
        formatter.write_text(_ABOUT)
        with formatter.section("Commands"):
            formatter.write_dl(_COMMANDS)
        with formatter.section("Examples"):
            for purpose, flags in _EXAMPLES:
                formatter.write_text(f"# {purpose}")
                formatter.write_text(f"dynlint {flags}")
        margin = max(len(flag.usage) for flag in FLAGS)
        for heading, group in GROUPS.items():
            with formatter.section(heading):
                formatter.write_dl([(flag.usage.ljust(margin), flag.help) for flag in group])
        formatter.write_paragraph()
        formatter.write_text(_CLOSING)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Converts no value that is already of its type.

        Newer releases of typer import pydantic for that, which takes a fifth of a hook's time.
        """
        given, _, _ = self.make_parser(ctx).parse_args(list(args))
        values: dict[str, object] = {f.parameter: f.default for f in FLAGS if f.kind != "count"}
        paths = given.pop("paths", None)
        if not given.keys() <= values.keys():
            return super().parse_args(ctx, args)
        ctx.params = {**values, **given, "paths": paths if isinstance(paths, tuple) else None}
        return []


app = new_command()
check.__dict__["__signature__"] = _signature()
app.command(cls=_Command)(check)
