"""Markdown for a job summary: the totals, a table by rule, and each finding folded up."""

from __future__ import annotations

import html

from dynlint.core.findings import Finding
from dynlint.report.changes import changes_as_markdown
from dynlint.report.formats.full import describe
from dynlint.report.markup import code, escape, prose
from dynlint.report.model import Report
from dynlint.report.places import for_ci, show_position
from dynlint.report.snippets.excerpt import LineReader, line_reader
from dynlint.report.statistics import render_statistics
from dynlint.report.summary import costliest_first, totals
from dynlint.report.text import counted
from dynlint.report.wording import headline_label

# GitHub drops a step's whole summary if it is over 1 MiB.
_MOST_BYTES = 900_000


def render(report: Report) -> str:
    report = report._replace(colour=False)
    blocks = ["## dynlint", *changes_as_markdown(report)]
    blocks.append("\n".join(f"- {escape(line)}" for line in totals(report)))
    if report.findings:
        blocks.append(render_statistics(report, "markdown").rstrip("\n"))
    read = line_reader(report.overrides)
    room = _MOST_BYTES
    for shown, finding in enumerate(costliest_first(report.findings)):
        block = _details(finding, for_ci(report, finding), read)
        room -= len(block.encode()) + 2
        if room < 0:
            blocks.append(f"{counted(len(report.findings) - shown, 'more finding')} did not fit.")
            break
        blocks.append(block)
    return "\n\n".join(blocks) + "\n"


def _details(finding: Finding, report: Report, read: LineReader) -> str:
    """One block of HTML. It has no blank line, so nothing in it is read as Markdown."""
    place = code(show_position(finding.location, report.cwd))
    title = f"{place} <b>{escape(headline_label(finding))}</b>: {prose(finding.message)}"
    body = html.escape("\n".join(describe(finding, report, read)[1:]), quote=False)
    return f"<details><summary>{title}</summary>\n<pre>\n{body}\n</pre>\n</details>"
