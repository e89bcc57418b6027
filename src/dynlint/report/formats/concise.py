"""One line for each finding, in the form that editors jump to."""

from __future__ import annotations

from dynlint.report.colour import painter
from dynlint.report.model import Report
from dynlint.report.places import show_position
from dynlint.report.text import printable
from dynlint.report.wording import headline_label


def render(report: Report) -> str:
    paint = painter(report.colour)
    return "".join(
        f"{paint('strong', show_position(finding.location, report.cwd))}: "
        f"{paint(finding.severity, headline_label(finding))}: {printable(finding.message)}\n"
        for finding in report.findings
    )
