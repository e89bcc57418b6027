"""A plan as text. One that would not fit on a screen loses its evidence, then its longest diffs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Literal

from dynlint.core.findings import Finding
from dynlint.report.colour import painter
from dynlint.report.model import Report
from dynlint.report.plans import sentences
from dynlint.report.plans.plan import Plan, PlanStep, line_of
from dynlint.report.snippets import preview
from dynlint.report.snippets.excerpt import LineReader
from dynlint.report.snippets.frame import frame
from dynlint.report.tables import readiness
from dynlint.report.wording import Chains, advice, evidence, grade_note, harm, headline_label
from dynlint.report.wrapping import columns_of, wrap

_Detail = Literal["place", "diff", "evidence"]
"""How much of a step is shown. Each includes those before it."""

_MOST_ROWS = 51
"""With the closing lines of a run, that makes 60."""
_VERDICTS_SHOWN = 10
_GAPS_SHOWN = 2
_SHORTENED = "--show-all adds the evidence, and each diff that is left out here."


def render_plans(plans: Sequence[Plan], report: Report, read: LineReader) -> list[str]:
    """Blocks of text: each plan, and then the verdicts that need no edit."""
    writer = _Writer(report, read)
    blocks = ["\n".join(writer.plan(plan)) for plan in plans if plan.steps]
    notes = [sentences.HOW_IT_COUNTS] * any(s.blocks for plan in plans for s in plan.steps)
    notes += [_SHORTENED] * writer.has_shortened
    blocks += ["\n".join(row for note in notes for row in wrap(note, report.width))] * bool(notes)
    # The summary of a comparison names the verdicts that changed.
    rest = [plan for plan in plans if not (plan.steps or report.quiet or report.changes)]
    shown = rest if report.show_all else rest[:_VERDICTS_SHOWN]
    rows = [row for plan in shown for row in writer.verdict(plan)]
    if len(shown) < len(rest):
        tally = readiness.tally([plan.model for plan in plans])
        rows += wrap(f"{tally} --show-all lists them all.", report.width)
    return blocks + ["\n".join(rows)] * bool(rows)


class _Writer:
    def __init__(self, report: Report, read: LineReader) -> None:
        self._report = report
        self._read = read
        self._paint = painter(report.colour)
        self._hunks = cache(lambda fix: preview.dedented(preview.hunks(fix, read)))
        self._written: set[tuple[Finding, ...]] = set()
        self.has_shortened = False

    def verdict(self, plan: Plan) -> list[str]:
        """For a plan with no steps."""
        reasons = sentences.left_out(plan, self._report) or readiness.reasons(
            plan.model, self._report
        )
        return readiness.entry(plan.model, self._report, reasons, sentences.total(plan))

    def plan(self, plan: Plan) -> list[str]:
        report, chains = self._report, Chains(self._report.cwd)
        most = None if report.show_all else _GAPS_SHOWN
        reasons = [] if plan.lines else readiness.reasons(plan.model, report, most)
        opening = readiness.entry(plan.model, report, reasons, sentences.total(plan))
        closing = [*sentences.shortcuts(plan), *sentences.left_out(plan, report)]
        if plan.lines:
            closing += sentences.not_followed(plan, report.cwd, most)
        closing = [""] * bool(closing) + [x for each in closing for x in wrap(each, report.width)]
        room = _MOST_ROWS - self._height([*opening, *closing])
        steps = [["", *self._step(step, plan, "evidence", chains)] for step in plan.steps]
        if not report.show_all and sum(map(self._height, steps)) > room:
            steps, self.has_shortened = self._shortened(plan, room, chains), True
        self._written.update(step.findings for step in plan.steps)
        return [*opening, *(row for step in steps for row in step), *closing]

    def _shortened(self, plan: Plan, room: int, chains: Chains) -> list[list[str]]:
        """Each step with its place, and then the diffs that fit, shortest first, and source."""
        steps = [["", *self._step(step, plan, "place", chains)] for step in plan.steps]
        room -= sum(map(self._height, steps))
        if room < 0:
            return [steps[0], *(step[1:] for step in steps[1:])]
        longer = [["", *self._step(step, plan, "diff", chains)] for step in plan.steps]
        costs = [self._height(a) - self._height(b) for a, b in zip(longer, steps, strict=True)]
        lacks_diff = [not any(each.fix for each in step.findings) for step in plan.steps]
        for _, cost, index in sorted(zip(lacks_diff, costs, range(len(steps)), strict=True)):
            if cost <= room:
                steps[index], room = longer[index], room - cost
        return steps

    def _height(self, rows: Sequence[str]) -> int:
        """A line of source that is wider than the terminal takes several rows."""
        width = self._report.width
        return sum(max(columns_of(row) - 1, 0) // width + 1 if width else 1 for row in rows)

    def _step(self, step: PlanStep, plan: Plan, detail: _Detail, chains: Chains) -> list[str]:
        report, paint = self._report, self._paint
        is_repeat = step.findings in self._written
        indent = " " * (len(str(len(plan.steps))) + 2)
        gain = paint("gutter", f"[{sentences.progress(step, plan)}]")
        title = f"{paint('strong', sentences.title(step))}  {gain}"
        rows = wrap(title, report.width, f"{step.number}. ".rjust(len(indent)))
        by_rule: dict[str, list[Finding]] = {}
        first_of_line = {line_of(each): each for each in step.findings[::-1]}.values()
        for each in step.findings:
            if detail == "evidence" or each in first_of_line:
                by_rule.setdefault(each.code, []).append(each)
        for group in by_rule.values():
            where = sentences.places((each.location for each in group), report.cwd)
            label = paint(group[0].severity, headline_label(group[0]))
            said = "as above" if is_repeat else sentences.problem(group[0])
            rows += wrap(f"{where}  {label}: {said}", report.width, indent)
        if is_repeat or detail == "place":
            return rows
        fixes = [each.fix for each in step.remedies if each.fix]
        hunks = [hunk for fix in fixes for hunk in self._hunks(fix)]
        last = max(f.location.end.row for f in step.findings)
        margin = len(indent) + len(str(max([last, *(x.row for h in hunks for x in h.lines)])))
        bullet = paint("gutter", f"{'':{margin}} = ")
        is_whole = detail == "evidence"
        for finding in {f.location: f for f in step.findings[: None if is_whole else 1]}.values():
            if not (finding.fix and self._hunks(finding.fix)):
                lines = self._read(*finding.location[:2])
                rows += frame(finding, lines, margin, paint)[1:]
        notes = self._notes(step, chains) if is_whole else []
        rows += (row for note in notes for row in wrap(note, report.width, bullet))
        rows += preview.draw(hunks, step.findings[0].location.cell, margin, paint, bool(notes))
        for note in dict.fromkeys(map(grade_note, fixes)):
            rows += wrap(note, report.width, bullet)
        return rows

    def _notes(self, step: PlanStep, chains: Chains) -> list[str]:
        """The evidence, one chain, and the advice that the title doesn't give."""
        report, first = self._report, step.findings[0]
        notes = [note for each in step.findings for note in evidence(each, report.cwd)]
        notes.append(chains.describe(first.trace) if len(first.trace) > 1 else "")
        notes += (harm(f, report) for f in step.findings if f.releases != report.target.releases)
        title = sentences.title(step).lower()
        by_line = {line_of(each): each for each in step.findings[::-1]}.values()
        helped = [each for each in step.findings if each.fix or each in by_line]
        notes += (f"help: {x}" for f in helped for x in advice(f) if x.lower() != title)
        return list(dict.fromkeys(filter(None, notes)))
