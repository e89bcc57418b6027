"""Orders the findings that are in no plan, and folds into counts those outside compiled code."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from dynlint.core.findings import Finding
from dynlint.report.model import Report
from dynlint.report.text import counted
from dynlint.report.wording import rule_label
from dynlint.report.wrapping import paragraphs

_TIERS = {1: "in a loop or a repeated block", 0: "on every step", -1: "only with an option on"}
_UNREACHED = "that no compile call is seen to run into"
_WHY_ERRORS = (
    "Every module is checked as if it were compiled. To check only what your compile calls reach,"
    " pass --roots explicit."
)

Section = tuple[str, list[Finding]]


def sections(report: Report) -> Iterator[Section]:
    """The findings to show in full, under their headings."""
    if not report.sites:
        yield "", list(report.findings)
        return
    reached = [finding for finding in report.findings if finding.sites]
    for (is_warning, tier), group in groupby(sorted(reached, key=_tier), _tier):
        findings = _by_cause(list(group))
        count = counted(len(findings), "warning" if is_warning else "error")
        yield f"{count} in compiled code, {_TIERS[-tier]}:", findings
    # What could not be checked may be on a compiled path for all that is known.
    if unchecked := [f for f in report.findings if f.effect == "unchecked" and not f.sites]:
        yield "Problems with files, comments or commands:", unchecked
    if report.show_all and (others := _unreached(report)):
        yield f"{counted(len(others), 'finding')} {_UNREACHED}:", others


def folded(report: Report) -> str:
    others = _unreached(report) if report.sites and not report.show_all else []
    if not others:
        return ""
    counts = Counter((rule_label(finding), finding.severity) for finding in others)
    margin = len(f"{max(counts.values()):,}") + 2
    rows = [
        f"{count:{margin},}  {label}{' (warning)' * (severity == 'warning')}\n"
        for (label, severity), count in sorted(counts.items(), key=lambda c: (-c[1], c[0]))
    ]
    heading = f"{counted(len(others), 'finding')} {_UNREACHED}; --show-all shows each:"
    if any(finding.severity == "error" for finding in others):
        rows.append(f"{paragraphs(_WHY_ERRORS, report.width)}\n")
    return "".join([paragraphs(heading, report.width), "\n", *rows, "\n"])


def _unreached(report: Report) -> list[Finding]:
    return [f for f in report.findings if not f.sites and f.effect != "unchecked"]


def _tier(finding: Finding) -> tuple[bool, int]:
    return finding.severity != "error", -max(min(finding.cost, 1), -1)


def _by_cause(findings: Sequence[Finding]) -> list[Finding]:
    """Each rule's findings stay together, and the rule with the costliest comes first."""
    groups: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda f: (-f.cost, -len(f.sites), f.location)):
        groups.setdefault(finding.code, []).append(finding)
    return [finding for group in groups.values() for finding in group]
