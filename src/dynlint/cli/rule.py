"""`dynlint rule`: lists the rules, or explains one."""

import json
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from dynlint.cli.streams import write
from dynlint.core.errors import UsageError
from dynlint.core.rule_info import RuleInfo
from dynlint.core.targets import release_name
from dynlint.filter.selection import names_rule, unknown_rule
from dynlint.project.settings import SettingsFinder

if TYPE_CHECKING:
    from dynlint.cli.rule_modes import Reported

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command()
def rule(
    name: Annotated[str | None, typer.Argument(metavar="NAME", hidden=True)] = None,
    output_format: Annotated[
        str, typer.Option("--output-format", metavar="FORMAT", help="full or json.")
    ] = "full",
    plugin: Annotated[
        list[str] | None,
        typer.Option(
            "--plugin", metavar="PLUGIN", help="Include a folder's or entry point's rules."
        ),
    ] = None,
    isolated: Annotated[bool, typer.Option("--isolated", help="Use no settings file.")] = False,
) -> None:
    """List the rules, or explain one. NAME is a code, a name, or a prefix to list."""
    from dynlint.cli.rule_modes import describe_modes, modes_of
    from dynlint.judge.registry import rule_infos

    if output_format not in ("full", "json"):
        raise UsageError(f"--output-format: {output_format!r} is not one of full, json")
    finder = SettingsFinder({"plugins": plugin or []}, isolated=isolated)
    plugins = finder.for_folder(os.getcwd()).gather("plugins")
    rules = rule_infos(plugins)
    if name and (problem := unknown_rule(name, rules)):
        raise UsageError(problem)
    chosen = [each for each in rules if names_rule(name or "ALL", each.code, each.name)]
    if output_format == "json":
        modes = modes_of(chosen, plugins)
        entries = [_entry(each, modes.get(each.code, ())) for each in chosen]
        write(sys.stdout, json.dumps(entries, indent=2) + "\n")
    elif len(chosen) == 1:
        rows = modes_of(chosen, plugins).get(chosen[0].code)
        write(sys.stdout, _page(chosen[0], describe_modes(rows) if rows else ""))
    else:
        write(sys.stdout, _listing(chosen))


def _entry(info: RuleInfo, rows: Sequence["Reported"]) -> dict[str, object]:
    modes = [
        {
            "mode": setting.mode,
            "dynamic": setting.dynamic,
            "torch": [release_name(release) for release in releases],
            "effects": effects,
        }
        for setting, releases, effects in rows
    ]
    return {**info._asdict(), "modes": modes}


def _listing(rules: Sequence[RuleInfo]) -> str:
    width = max((len(each.name) for each in rules), default=0)
    return "".join(f"{each.code}  {each.name:{width}}  {each.summary}\n" for each in rules)


def _page(info: RuleInfo, modes: str) -> str:
    parts = [f"# {info.name} ({info.code})", info.summary, info.explanation.strip()]
    for title, example, note in (("Example", info.bad, modes), ("Use instead", info.good, "")):
        if example:
            parts += [f"## {title}", f"```python\n{example.strip()}\n```", note]
    return "\n\n".join(filter(None, parts)) + "\n"
