"""The default format: a plan for each compile call, and then the other findings."""

from __future__ import annotations

from dynlint.core.findings import Finding
from dynlint.report.colour import painter
from dynlint.report.leading import folded, sections
from dynlint.report.model import Report
from dynlint.report.places import show_position
from dynlint.report.plans.plan import outside, plans_of
from dynlint.report.plans.terminal import render_plans
from dynlint.report.snippets import preview
from dynlint.report.snippets.excerpt import LineReader, line_reader
from dynlint.report.snippets.frame import frame
from dynlint.report.text import printable
from dynlint.report.wording import Chains, advice, grade_note, headline_label, notes
from dynlint.report.wrapping import wrap


def render(report: Report) -> str:
    read = line_reader(report.overrides)
    paint = painter(report.colour)
    plans = plans_of(report)
    blocks = render_plans(plans, report, read)
    rest, chains = report._replace(findings=outside(plans, report.findings)), Chains(report.cwd)
    for heading, findings in sections(rest):
        blocks += ["\n".join(wrap(paint("strong", heading), report.width))] if heading else []
        blocks += ["\n".join(describe(finding, report, read, chains)) for finding in findings]
    return "".join(f"{block}\n\n" for block in blocks) + folded(rest)


def describe(
    finding: Finding, report: Report, read: LineReader, chains: Chains | None = None
) -> list[str]:
    paint, width = painter(report.colour), report.width
    location, fix = finding.location, finding.fix
    hunks = preview.hunks(fix, read) if fix else []
    rows = [location.end.row, *(line.row for hunk in hunks for line in hunk.lines)]
    margin = len(str(max(rows)))
    blank = " " * margin
    bullet, bar = (f"{paint('gutter', f'{blank} {sign}')} " for sign in "=|")

    label = paint(finding.severity, headline_label(finding))
    output = [
        *wrap(f"{label}: {paint('strong', printable(finding.message))}", width, "", "    "),
        f"{blank}{paint('gutter', '-->')} {show_position(location, report.cwd)}",
        *frame(finding, read(location.path, location.cell), margin, paint),
        *(row for note in notes(finding, report, chains) for row in wrap(note, width, bullet)),
    ]
    if steps := advice(finding):
        output += wrap(steps[0], width, f"{paint('help', 'help')}: ")
        output += [row for step in steps[1:] for row in wrap(step, width, bar, bar)]
    if fix:
        output += preview.draw(hunks, location.cell, margin, paint)
        output += wrap(grade_note(fix), width, bullet)
    return output
