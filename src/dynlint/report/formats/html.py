"""One page that loads nothing, for a teammate or a CI artifact."""

from __future__ import annotations

from dynlint.report.model import Report
from dynlint.report.page.building import build


def render(report: Report) -> str:
    return build(report._replace(colour=False, width=0))
