"""Findings counted by rule, commonest first."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from dynlint.core.findings import Finding
from dynlint.report.colour import painter
from dynlint.report.json_text import dump
from dynlint.report.model import Report
from dynlint.report.tables.layout import layout_for, markdown_table, text_table

_HEADER = ("Count", "Code", "Rule", "Errors", "Warnings", "Files", "Safe fixes", "Unsafe fixes")


class _Tally(NamedTuple):
    total: int
    code: str
    name: str
    errors: int
    warnings: int
    files: int
    safe_fixes: int
    unsafe_fixes: int


def render_statistics(report: Report, output_format: str) -> str:
    layout = layout_for(output_format, "statistics")
    by_rule: dict[str, list[Finding]] = {}
    for finding in report.findings:
        by_rule.setdefault(finding.code, []).append(finding)
    rows = sorted(map(_tally, by_rule.values()), key=lambda row: (-row.total, row.code))
    if layout == "json":
        return dump([dict(zip(("count", *_Tally._fields[1:]), row, strict=True)) for row in rows])
    if layout == "markdown":
        return markdown_table(_HEADER, rows)
    return text_table(_HEADER, rows, painter(report.colour))


def _tally(findings: Sequence[Finding]) -> _Tally:
    errors = sum(finding.severity == "error" for finding in findings)
    grades = [finding.fix.grade for finding in findings if finding.fix]
    return _Tally(
        total=len(findings),
        code=findings[0].code,
        name=findings[0].name,
        errors=errors,
        warnings=len(findings) - errors,
        files=len({finding.location.path for finding in findings}),
        safe_fixes=grades.count("safe"),
        unsafe_fixes=grades.count("unsafe"),
    )
