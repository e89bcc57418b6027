"""Prints the findings and the summary of a run."""

from __future__ import annotations

import os
import sys
from typing import TextIO

from dynlint.cli.checks.invocation import Invocation
from dynlint.cli.streams import columns, say, wants_colour, write
from dynlint.report.model import Report
from dynlint.report.places import show_path
from dynlint.report.render import render
from dynlint.report.summary import summary, summary_of_verdicts
from dynlint.report.text import counted, printable
from dynlint.report.wrapping import paragraphs
from dynlint.workspace.batch import Batch, Outcome

_FOR_PEOPLE = ("full", "concise")
_MANY_FINDINGS = 10
_STALE_LISTED = 5
_UNREADY_LISTED = 5


def show_outcome(outcome: Outcome, fixed: int, batch: Batch, invocation: Invocation) -> None:
    """Prints the report. The summary goes to standard error unless the format is for people."""
    output_format = batch.settings.get("output-format", "full")
    # When standard input is edited, standard output carries the new source.
    stream = sys.stderr if invocation.reads_stdin and invocation.edits else sys.stdout
    for_people = output_format in _FOR_PEOPLE and invocation.output_file is None
    is_table = invocation.statistics or invocation.readiness
    sifted, changes = outcome.sifted, outcome.changes
    report = Report(
        findings=outcome.findings,
        rules=batch.rules() if output_format == "sarif" else (),
        cwd=batch.finder.cwd,
        colour=for_people and wants_colour(stream),
        width=columns(stream) if for_people else 0,
        quiet=invocation.quiet,
        target=outcome.target,
        mode=batch.settings.get("mode", ""),
        files=len(outcome.files),
        unchecked=outcome.unchecked,
        hidden=len(sifted.hidden),
        baselined=len(sifted.baselined),
        suppressed=len(sifted.suppressed),
        accepted=(*sifted.baselined, *sifted.suppressed, *(changes.unchanged if changes else ())),
        fixed=fixed,
        models=outcome.models,
        sites=outcome.sites if output_format in ("full", "html") and not is_table else (),
        show_all=batch.settings.get("show-all", changes is not None),
        overrides=batch.overrides,
        changes=changes,
    )
    body = _body(report, output_format, invocation)
    deliver(body if for_people else body.encode(errors="backslashreplace"), invocation, stream)
    if output_format == "sarif":
        from dynlint.report.formats.sarif import overflow

        if notice := overflow(report):
            say(f"warning: {notice}")
    if not invocation.quiet:
        aside = stream if for_people else sys.stderr
        gap = "\n" if for_people and body and not body.endswith("\n\n") else ""
        report = report._replace(colour=wants_colour(aside), width=columns(aside))
        if invocation.readiness:
            closing = summary_of_verdicts(report, outcome.blocked)
        else:
            closing = summary(report)
        if invocation.require_ready:
            has_plans = for_people and output_format == "full" and not (is_table or changes)
            closing += _about_readiness(report, invocation, has_plans)
        closing += paragraphs(_about_baselines(outcome, report.cwd, invocation), report.width)
        write(aside, gap + closing)


def deliver(content: str | bytes, invocation: Invocation, stream: TextIO | None) -> None:
    if invocation.output_file in (None, "-"):
        write(stream, content)
    else:
        from dynlint.source.atomic import write_whole

        data = content if isinstance(content, bytes) else content.encode()
        write_whole(os.path.abspath(invocation.output_file or ""), data)


def _body(report: Report, output_format: str, invocation: Invocation) -> str:
    if invocation.statistics:
        from dynlint.report.tables.statistics import render_statistics

        return render_statistics(report, output_format)
    if invocation.readiness and output_format != "html":
        from dynlint.report.tables.readiness import render_readiness

        return render_readiness(report, output_format)
    return render(output_format, report)


def _about_readiness(report: Report, invocation: Invocation, has_plans: bool) -> str:
    """Why --require-ready fails, where the output has not shown it."""
    from dynlint.report.tables.readiness import describe, in_order, tally

    if not report.models:
        why = "--require-ready fails: there is no compile call or model class to judge.\n"
        return paragraphs(why, report.width)
    if invocation.readiness:
        return ""
    unready = [model for model in in_order(report.models) if model.verdict != "ready"]
    unready = [model for model in unready if not (has_plans and model.kind == "site")]
    shown = "".join(describe(model, report) for model in unready[:_UNREADY_LISTED])
    more = " --readiness shows them all." if len(unready) > _UNREADY_LISTED else ""
    return shown + paragraphs(f"{tally(report.models)}{more}\n", report.width)


def _about_baselines(outcome: Outcome, cwd: str, invocation: Invocation) -> str:
    lines = []
    baselines = outcome.sifted.baselines
    for each in baselines:
        if each.stale:
            count = counted(len(each.stale), "stale entry", "stale entries")
            lines.append(f"{show_path(each.path, cwd)} has {count}; run --prune-baseline:")
            for path, code, scope, expression in sorted(each.stale)[:_STALE_LISTED]:
                lines.append(
                    f"  {show_path(path, cwd)} {printable(f'{code} {scope}: {expression}')}"
                )
            if len(each.stale) > _STALE_LISTED:
                lines.append(f"  and {len(each.stale) - _STALE_LISTED:,} more")
    has_baseline = invocation.no_baseline or any(os.path.exists(each.path) for each in baselines)
    is_many = len(outcome.findings) >= _MANY_FINDINGS and not invocation.readiness
    if outcome.failed and is_many and not has_baseline:
        lines.append("To accept these and fail only on new ones, run dynlint --write-baseline.")
    return "".join(f"{line}\n" for line in lines)
