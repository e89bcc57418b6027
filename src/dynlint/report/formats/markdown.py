"""Markdown for a job summary: the totals, the plans, a table by rule, and each finding."""

from __future__ import annotations

import html

from dynlint.core.findings import Finding
from dynlint.report.changes import changes_as_markdown
from dynlint.report.formats.full import describe
from dynlint.report.markup import code, escape, prose
from dynlint.report.model import Report
from dynlint.report.places import checkout_root, for_ci, show_line, show_position
from dynlint.report.plans import sentences
from dynlint.report.plans.plan import Plan, plans_of
from dynlint.report.snippets.excerpt import LineReader, line_reader
from dynlint.report.summary import costliest_first, totals
from dynlint.report.tables.readiness import reasons
from dynlint.report.tables.statistics import render_statistics
from dynlint.report.text import counted
from dynlint.report.wording import headline_label

# GitHub drops a step's whole summary if it is over 1 MiB.
_MOST_BYTES = 900_000
_MOST_PLANS = 20
_MOST_STEPS = 50
_MOST_GAPS = 3


def render(report: Report) -> str:
    report = report._replace(colour=False, width=0)
    blocks = ["## dynlint", *changes_as_markdown(report)]
    blocks.append("\n".join(f"- {escape(line)}" for line in totals(report)))
    blocks += _plans(report)
    if report.findings:
        blocks.append(render_statistics(report, "markdown").rstrip("\n"))
    read = line_reader(report.overrides)
    room = _MOST_BYTES - sum(len(block.encode()) for block in blocks)
    for shown, finding in enumerate(costliest_first(report.findings)):
        block = _details(finding, for_ci(report, finding), read)
        room -= len(block.encode()) + 2
        if room < 0:
            blocks.append(f"{counted(len(report.findings) - shown, 'more finding')} did not fit.")
            break
        blocks.append(block)
    return "\n\n".join(blocks) + "\n"


def _plans(report: Report) -> list[str]:
    plans = [plan for plan in plans_of(report) if plan.steps or not report.changes]
    blocks = [block for plan in plans[:_MOST_PLANS] for block in _plan(plan, report)]
    if len(plans) > _MOST_PLANS:
        blocks.append(f"And {counted(len(plans) - _MOST_PLANS, 'more compile call')}.")
    has_counts = any(plan.lines for plan in plans)
    return [*blocks, prose(sentences.HOW_IT_COUNTS)] if has_counts else blocks


def _plan(plan: Plan, report: Report) -> list[str]:
    model = plan.model
    cwd = checkout_root(model.location.path, report.cwd)
    name = f"{code(model.name)} at {code(show_line(model.location, cwd))}"
    total = f", {sentences.total(plan)}" * bool(plan.lines)
    blocks = [f"### {model.verdict}: {name}{total}", *[code(model.command)] * bool(model.command)]
    rows = [
        f"| {step.number} | {prose(sentences.title(step))}"
        f" | {escape(sentences.places((each.location for each in step.findings), cwd))}"
        f" | {escape(sentences.progress(step, plan))} |"
        for step in plan.steps[:_MOST_STEPS]
    ]
    if rows:
        blocks.append(
            "\n".join(["| Step | Edit | Where | Effect |", "| --: | --- | --- | --- |", *rows])
        )
    notes = [f"And {counted(len(plan.steps) - len(rows), 'more step')}."] * (
        len(plan.steps) > len(rows)
    )
    notes += sentences.shortcuts(plan) + sentences.left_out(plan, report._replace(cwd=cwd))
    if plan.lines:
        notes += sentences.not_followed(plan, cwd, _MOST_GAPS)
    else:
        notes += reasons(model, report._replace(cwd=cwd))
    return blocks + ["\n".join(f"- {prose(note)}" for note in notes)] * bool(notes)


def _details(finding: Finding, report: Report, read: LineReader) -> str:
    """One block of HTML. It has no blank line, so nothing in it is read as Markdown."""
    place = code(show_position(finding.location, report.cwd))
    title = f"{place} <b>{escape(headline_label(finding))}</b>: {prose(finding.message)}"
    body = html.escape("\n".join(describe(finding, report, read)[1:]), quote=False)
    return f"<details><summary>{title}</summary>\n<pre>\n{body}\n</pre>\n</details>"
