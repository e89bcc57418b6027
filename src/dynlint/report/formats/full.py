"""The default format: what is wrong, why here, and what to do."""

from __future__ import annotations

from dynlint.core.findings import Finding
from dynlint.report.colour import painter
from dynlint.report.leading import folded, sections
from dynlint.report.model import Report
from dynlint.report.places import show_position
from dynlint.report.snippets import preview
from dynlint.report.snippets.excerpt import LineReader, line_reader
from dynlint.report.snippets.frame import frame
from dynlint.report.text import printable
from dynlint.report.wording import advice, grade_note, headline_label, notes


def render(report: Report) -> str:
    read = line_reader(report.overrides)
    paint = painter(report.colour)
    blocks = []
    for heading, findings in sections(report):
        blocks += [paint("strong", heading)] if heading else []
        blocks += ["\n".join(describe(finding, report, read)) for finding in findings]
    return "".join(f"{block}\n\n" for block in blocks) + folded(report)


def describe(finding: Finding, report: Report, read: LineReader) -> list[str]:
    paint = painter(report.colour)
    location, fix = finding.location, finding.fix
    hunks = preview.hunks(fix, read) if fix else []
    rows = [location.end.row, *(line.row for hunk in hunks for line in hunk.lines)]
    margin = len(str(max(rows)))
    blank = " " * margin
    bullet, bar = paint("gutter", f"{blank} ="), paint("gutter", f"{blank} |")

    label = paint(finding.severity, headline_label(finding))
    output = [
        f"{label}: {paint('strong', printable(finding.message))}",
        f"{blank}{paint('gutter', '-->')} {show_position(location, report.cwd)}",
        *frame(finding, read(location.path, location.cell), margin, paint),
        *(f"{bullet} {note}" for note in notes(finding, report)),
    ]
    if steps := advice(finding):
        output.append(f"{paint('help', 'help')}: {steps[0]}")
        output += [f"{bar} {step}".rstrip(" ") for step in steps[1:]]
    if fix:
        output += preview.draw(hunks, location.cell, margin, paint)
        output.append(f"{bullet} {grade_note(fix)}")
    return output
