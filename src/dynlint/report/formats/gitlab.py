"""A GitLab Code Quality report."""

from __future__ import annotations

from dynlint.core.findings import Finding
from dynlint.report.fingerprints import fingerprints
from dynlint.report.json_text import dump
from dynlint.report.model import Report
from dynlint.report.places import cell_prefix, checkout_root, relative_path
from dynlint.report.text import printable
from dynlint.report.wording import rule_label

_SEVERITIES = {"error": "major", "warning": "minor"}


def render(report: Report) -> str:
    pairs = zip(report.findings, fingerprints(report.findings, report.cwd), strict=True)
    return dump([_issue(finding, fingerprint, report.cwd) for finding, fingerprint in pairs])


def _issue(finding: Finding, fingerprint: str, cwd: str) -> dict[str, object]:
    path, cell, start, end = finding.location
    root = checkout_root(path, cwd)
    message = cell_prefix(finding.location) + printable(finding.message)
    return {
        "check_name": finding.name,
        "description": f"{rule_label(finding)}: {message}",
        "severity": _SEVERITIES[finding.severity],
        "fingerprint": fingerprint,
        "location": {
            # One lone surrogate would make a strict parser refuse the whole report.
            "path": relative_path(path, root).encode(errors="backslashreplace").decode(),
            "lines": {"begin": 1, "end": 1} if cell else {"begin": start.row, "end": end.row},
        },
    }
