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
    return changes_as_text(report) + "".join(f"{line}\n" for line in lines)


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
    outcome = f"found {found}" if found else f"no {'new ' if has_old else ''}findings"
    others = (
        (report.fixed, "fixed"),
        (report.baselined, "in the baseline"),
        (report.suppressed, "suppressed"),
    )
    aside = ", ".join(f"{count:,} {what}" for count, what in others if count)
    if not (report.files or report.findings):
        return "No files were checked."
    files = counted(report.files, "file")
    if report.unchecked:
        files += f", {report.unchecked:,} of them not in full"
    return f"Checked {files}: {outcome}{f' ({aside})' if aside else ''}."


def _target(report: Report) -> str:
    releases, origin = report.target
    mode = f", in {report.mode} mode" if report.mode else ""
    line = f"Target: torch {describe_releases(releases)} ({printable(origin)}){mode}."
    if report.hidden:  # The two decide together: `.item()` passes fullgraph only from 2.10.
        line += f" It hides {counted(report.hidden, 'finding')} for other releases or modes."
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
    return ["Start with the costliest:", *lines] if lines else []
