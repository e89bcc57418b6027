"""The closing lines of a run."""

from __future__ import annotations

from collections.abc import Iterable

from dynlint.core.findings import Finding
from dynlint.core.targets import describe_releases
from dynlint.report.changes import changes_as_text
from dynlint.report.colour import painter
from dynlint.report.model import Report
from dynlint.report.places import show_position
from dynlint.report.text import counted, printable
from dynlint.report.wording import rule_label
from dynlint.report.wrapping import paragraphs

_MANY = 10
_COSTLIEST = 5
_COSTS = {2: "in a loop", 1: "in a repeated block"}


def summary(report: Report) -> str:
    """Ends in a newline."""
    paint = painter(report.colour)
    severities = {finding.severity for finding in report.findings}
    verdict, *rest = totals(report)
    is_whole = report.files and not report.unchecked
    verdict = paint(min(severities, default="good" if is_whole else "warning"), verdict)
    lines = (*_where_to_start(report), verdict, *rest)
    return _as_text(lines, report)


def summary_of_verdicts(report: Report, has_failed: bool) -> str:
    """For --readiness, where the verdicts stand in for the findings about compiled code."""
    lines = [
        f"{show_position(each.location, report.cwd)}: {rule_label(each)}: {printable(each.message)}"
        for each in report.findings
        if each.effect == "unchecked"
    ]
    lines.append(f"Checked {_files(report)}." if report.files else "No files were checked.")
    if not has_failed and any(model.blockers for model in report.models):
        old = "not new, " * bool(report.changes)
        why = f"each is {old}in the baseline, suppressed or not selected"
        lines.append(f"No blocker fails the run, as {why}.")
    return _as_text([*lines, _target(report._replace(hidden=0))], report)


def _as_text(lines: Iterable[str], report: Report) -> str:
    return paragraphs(changes_as_text(report) + "".join(f"{x}\n" for x in lines), report.width)


def totals(report: Report) -> list[str]:
    """A printable sentence or two on each line, the verdict first."""
    return [line for line in (_verdict(report), _target(report), _fixable(report)) if line]


def costliest_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(
        findings, key=lambda f: (f.severity != "error", not f.sites, -f.cost, -len(f.roots))
    )


def _verdict(report: Report) -> str:
    errors = sum(finding.severity == "error" for finding in report.findings)
    kinds = ((errors, "error"), (len(report.findings) - errors, "warning"))
    found = " and ".join(counted(count, noun) for count, noun in kinds if count)
    has_old = report.baselined or report.changes
    is_blocked = any(model.blockers for model in report.models)
    nothing = "no new findings" if has_old else "nothing to report" if is_blocked else "no findings"
    outcome = f"found {found}" if found else nothing
    others = (
        (report.fixed, "fixed"),
        (report.baselined, "in the baseline"),
        (report.suppressed, "suppressed"),
    )
    aside = ", ".join(f"{count:,} {what}" for count, what in others if count)
    if not (report.files or report.findings):
        return "No files were checked."
    return f"Checked {_files(report)}: {outcome}{f' ({aside})' if aside else ''}."


def _files(report: Report) -> str:
    partly = f", {report.unchecked:,} of them not in full" * bool(report.unchecked)
    return counted(report.files, "file") + partly


def _target(report: Report) -> str:
    releases, origin = report.target
    mode = f", in {report.mode} mode" if report.mode else ""
    line = f"Target: torch {describe_releases(releases)} ({printable(origin)}){mode}."
    if report.hidden:  # The two decide together: `.item()` passes fullgraph only from 2.10.
        line += f" Other releases or modes would add {counted(report.hidden, 'finding')}."
    return line


def _fixable(report: Report) -> str:
    grades = [finding.fix.grade for finding in report.findings if finding.fix]
    safe, unsafe = grades.count("safe"), grades.count("unsafe")
    if safe and unsafe:
        return f"{safe:,} fixable with --fix, and {unsafe:,} more with --fix --unsafe-fixes."
    if safe or unsafe:
        return f"{safe or unsafe:,} fixable with --fix{' --unsafe-fixes' if unsafe else ''}."
    return ""


def _where_to_start(report: Report) -> list[str]:
    if len(report.findings) < _MANY or report.sites:  # Then they were shown in that order.
        return []
    ranked = costliest_first(f for f in report.findings if f.effect != "unchecked")
    lines = []
    for finding in ranked[:_COSTLIEST]:
        reasons = [_COSTS[finding.cost]] if finding.cost in _COSTS else []
        if len(finding.roots) > 1:
            reasons.append(f"reached from {len(finding.roots):,} roots")
        why = f" ({', '.join(reasons)})" if reasons else ""
        lines.append(f"  {show_position(finding.location, report.cwd)} {rule_label(finding)}{why}")
    return ["Start with these, which cost the most:", *lines] if lines else []
