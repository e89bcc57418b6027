"""GitHub Actions annotations: one workflow command for each finding."""

from __future__ import annotations

import re

from dynlint.core.findings import Finding
from dynlint.report.model import Report
from dynlint.report.places import cell_prefix, for_ci, relative_path
from dynlint.report.text import printable
from dynlint.report.wording import explanation, rule_label

_MESSAGE_ESCAPES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_MESSAGE = str.maketrans(_MESSAGE_ESCAPES)
_IN_PROPERTY = str.maketrans({**_MESSAGE_ESCAPES, ":": "%3A", ",": "%2C"})


def render(report: Report) -> str:
    return "".join(_command(finding, for_ci(report, finding)) for finding in report.findings)


def _command(finding: Finding, report: Report) -> str:
    path, cell, start, end = finding.location
    # Line ends have escapes here, so a name that holds one still finds its file.
    name = re.sub(r"[^\r\n]+", lambda part: printable(part[0]), relative_path(path, report.cwd))
    properties: dict[str, object] = {"title": rule_label(finding), "file": name}
    if not cell:
        properties |= {"line": start.row, "endLine": end.row}
        if start.row == end.row:  # GitHub takes columns only within one line.
            properties |= {"col": start.column, "endColumn": end.column}
    listed = ",".join(
        f"{k}={str(value).translate(_IN_PROPERTY)}" for k, value in properties.items()
    )
    headline = cell_prefix(finding.location) + printable(finding.message)
    message = "\n".join([headline, *explanation(finding, report)]).translate(_IN_MESSAGE)
    return f"::{finding.severity} {listed}::{message}\n"
