"""What is said of a notebook's cells, beside what analysis finds in them."""

from __future__ import annotations

from dynlint.core.findings import Analysis, Finding
from dynlint.core.rule_info import UNREADABLE
from dynlint.source.file import Unreadable, read_source


def with_cells_checked(analysis: Analysis, path: str) -> Analysis:
    """Adds an error for each cell that was left out, as it does not parse."""
    try:
        source = read_source(path)
    except Unreadable:
        return analysis
    findings = analysis.findings
    if source.has_own_programs:
        # The cells are analysed as one module, so a rewrite could lean on another one's imports.
        findings = tuple(f._replace(fix=None) if f.location.path == path else f for f in findings)
    advice = "repair the cell, or make it a raw one; the other cells were checked"
    faults = (
        Finding(*UNREADABLE, "unchecked", "error", each.message, each.location, suggestion=advice)
        for each in source.faults
    )
    return analysis._replace(findings=(*findings, *faults))
