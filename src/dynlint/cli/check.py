"""The flags of `dynlint [check]`."""

from typing import Annotated, Any

import typer

from dynlint import __version__

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

_COMMANDS = """\b
Other commands:
  dynlint rule [NAME]   List the rules, or explain one.
  dynlint triage LOG    Explain a Dynamo log or traceback.
  dynlint confirm ...   Check findings against real Dynamo.

Exit code: 1 if a finding is an error, 2 for a usage, settings or internal error, else 0.
"""


def _flag(name: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(*name.split(), help=text, metavar=metavar, show_default=False)


@app.command(epilog=_COMMANDS)
def check(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH", help="Files or folders; - is standard input. Default: ."),
    ] = None,
    target_torch: Annotated[
        str | None,
        _flag("--target-torch", "A release (2.13) or a specifier ('>=2.6').", "VERSION"),
    ] = None,
    mode: Annotated[str | None, _flag("--mode", "compile, fullgraph or export.", "MODE")] = None,
    dynamic: Annotated[
        bool | None, _flag("--dynamic/--no-dynamic", "Whether input sizes vary.")
    ] = None,
    dynamo_flag: Annotated[
        list[str] | None, _flag("--dynamo-flag", "A torch._dynamo.config flag that is on.", "NAME")
    ] = None,
    roots: Annotated[
        str | None, _flag("--roots", "modules (every forward) or explicit.", "KIND")
    ] = None,
    entry_point: Annotated[
        list[str] | None, _flag("--entry-point", "Another function that is compiled.", "NAME")
    ] = None,
    select: Annotated[
        list[str] | None, _flag("--select", "Report only these codes, prefixes or names.", "RULES")
    ] = None,
    extend_select: Annotated[
        list[str] | None, _flag("--extend-select", "Also report these.", "RULES")
    ] = None,
    ignore: Annotated[list[str] | None, _flag("--ignore", "Do not report these.", "RULES")] = None,
    plugin: Annotated[
        list[str] | None, _flag("--plugin", "Load rules from a folder or an entry point.", "PLUGIN")
    ] = None,
    exclude: Annotated[
        list[str] | None, _flag("--exclude", "Skip paths, written as in .gitignore.", "PATTERN")
    ] = None,
    force_exclude: Annotated[
        bool | None,
        _flag("--force-exclude/--no-force-exclude", "Exclude even the paths named here."),
    ] = None,
    follow_calls: Annotated[
        bool | None,
        _flag("--follow-calls/--no-follow-calls", "Also report what the files reach elsewhere."),
    ] = None,
    stdin_filename: Annotated[
        str | None, _flag("--stdin-filename", "The file that standard input stands for.", "PATH")
    ] = None,
    fix: Annotated[bool, _flag("--fix", "Apply the safe rewrites.")] = False,
    diff: Annotated[bool, _flag("--diff", "Print the rewrites as a patch instead.")] = False,
    unsafe_fixes: Annotated[
        bool, _flag("--unsafe-fixes", "Include rewrites that hold under a stated condition.")
    ] = False,
    add_ignores: Annotated[
        bool, _flag("--add-ignores", "Add a suppression comment for each finding.")
    ] = False,
    baseline: Annotated[
        str | None, _flag("--baseline", "The file of accepted findings.", "PATH")
    ] = None,
    no_baseline: Annotated[bool, _flag("--no-baseline", "Report accepted findings too.")] = False,
    write_baseline: Annotated[bool, _flag("--write-baseline", "Accept today's findings.")] = False,
    prune_baseline: Annotated[
        bool, _flag("--prune-baseline", "Drop accepted findings that are gone.")
    ] = False,
    output_format: Annotated[
        str | None,
        _flag(
            "--output-format",
            "full, concise, json, github, sarif, gitlab, junit or markdown.",
            "FORMAT",
        ),
    ] = None,
    output_file: Annotated[
        str | None, _flag("--output-file -o", "Write the output here.", "PATH")
    ] = None,
    statistics: Annotated[bool, _flag("--statistics", "Count the findings by rule.")] = False,
    readiness: Annotated[
        bool, _flag("--readiness", "Show what stops each model class under fullgraph=True.")
    ] = False,
    quiet: Annotated[bool, _flag("--quiet -q", "Leave out the summary and progress.")] = False,
    fail_on: Annotated[
        str | None, _flag("--fail-on", "error or warning: what makes the exit code 1.", "LEVEL")
    ] = None,
    exit_zero: Annotated[bool, _flag("--exit-zero", "Exit 0 whatever is found.")] = False,
    config: Annotated[str | None, _flag("--config", "Use this settings file.", "PATH")] = None,
    isolated: Annotated[bool, _flag("--isolated", "Use no settings file.")] = False,
    show_settings: Annotated[
        bool, _flag("--show-settings", "Print the settings for the first path.")
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", min=1, metavar="N", help="The most processes to use."),
    ] = None,
    cache_dir: Annotated[str | None, _flag("--cache-dir", "Keep the cache here.", "PATH")] = None,
    no_cache: Annotated[bool, _flag("--no-cache", "Neither read nor write a cache.")] = False,
    version: Annotated[bool, _flag("--version -V", "Print the version.")] = False,
) -> None:
    """Find the lines that break torch.compile, torch.export and ONNX export."""
    if version:
        typer.echo(f"dynlint {__version__}")
        return
    from dynlint.cli.checking import carry_out
    from dynlint.cli.request import Request

    settings = {
        "select": select,
        "extend-select": extend_select,
        "ignore": ignore,
        "exclude": exclude,
        "force-exclude": force_exclude,
        "follow-calls": follow_calls,
        "target-torch": target_torch,
        "mode": mode,
        "dynamic": dynamic,
        "dynamo-flags": dynamo_flag,
        "roots": roots,
        "entry-points": entry_point,
        "plugins": plugin,
        "baseline": baseline,
        "fail-on": fail_on,
        "output-format": output_format,
        "cache-dir": cache_dir,
    }
    request = Request(
        paths=paths or [],
        settings={key: value for key, value in settings.items() if value not in (None, [])},
        stdin_filename=stdin_filename,
        config=config,
        isolated=isolated,
        fix=fix,
        diff=diff,
        unsafe_fixes=unsafe_fixes,
        add_ignores=add_ignores,
        no_baseline=no_baseline,
        write_baseline=write_baseline,
        prune_baseline=prune_baseline,
        output_file=output_file,
        statistics=statistics,
        readiness=readiness,
        quiet=quiet,
        exit_zero=exit_zero,
        show_settings=show_settings,
        jobs=jobs,
        no_cache=no_cache,
    )
    raise typer.Exit(carry_out(request))
