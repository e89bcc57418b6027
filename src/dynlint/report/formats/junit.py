"""JUnit XML: a suite for each file, a failed case for each error, a skipped one for a warning."""

from __future__ import annotations

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from dynlint.core.findings import Finding
from dynlint.report.model import Report
from dynlint.report.places import for_ci, show_path, show_position
from dynlint.report.text import printable
from dynlint.report.wording import explanation, rule_label


def render(report: Report) -> str:
    by_file: dict[str, list[Finding]] = {}
    for finding in report.findings:
        name = show_path(finding.location.path, for_ci(report, finding).cwd)
        by_file.setdefault(name, []).append(finding)

    root = Element("testsuites", _totals("dynlint", report.findings))
    for name, findings in by_file.items():
        suite = SubElement(root, "testsuite", _totals(name, findings))
        suite.extend([_case(finding, name, for_ci(report, finding)) for finding in findings])
    if not by_file:  # Some services fail a report that holds no test.
        suite = SubElement(root, "testsuite", _totals("dynlint", ()))
        SubElement(suite, "testcase", name="no findings", classname="dynlint")
    indent(root)
    body = tostring(root, encoding="us-ascii").decode()
    # Text may span lines, and a line of the log that starts with "::" is a workflow command.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body.replace("::", "&#58;:")}\n'


def _totals(name: str, findings: Sequence[Finding]) -> dict[str, str]:
    errors = sum(finding.severity == "error" for finding in findings)
    return {
        "name": name,
        "tests": str(len(findings) or 1),
        "failures": str(errors),
        "errors": "0",
        "skipped": str(len(findings) - errors),
    }


def _case(finding: Finding, file: str, report: Report) -> Element:
    place = show_position(finding.location, report.cwd)
    message = printable(finding.message)
    case = Element("testcase", name=f"{rule_label(finding)} at {place}", classname=file, file=file)
    if not finding.location.cell:
        case.set("line", str(finding.location.start.row))
    if finding.severity == "error":
        outcome = SubElement(case, "failure", message=message, type=printable(finding.code))
    else:
        outcome = SubElement(case, "skipped", message=message)
    outcome.text = "\n".join([f"{place}: {message}", *explanation(finding, report)])
    return case
