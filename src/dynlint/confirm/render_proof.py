"""What `confirm --fix` found, as text and as JSON."""

from __future__ import annotations

from collections.abc import Sequence

from dynlint.confirm.comparison import Result
from dynlint.confirm.proving import Outcome, OutcomeStatus, Proof
from dynlint.confirm.render import result_as_json
from dynlint.report.colour import Role, painter
from dynlint.report.json_text import dump
from dynlint.report.model import Report
from dynlint.report.places import relative_path
from dynlint.report.text import counted, printable
from dynlint.report.wrapping import paragraphs

_SECTIONS: dict[OutcomeStatus, tuple[Role, str]] = {
    "kept": ("good", "Applied, as they changed no number"),
    "harmful": ("error", "Not applied, as they changed the run"),
    "untested": ("warning", "Not applied, as the run could not test them"),
}
_UNTESTED_SHOWN = 20


def render_text(
    proof: Proof, before: Sequence[Result], after: Sequence[Result], report: Report
) -> str:
    paint = painter(report.colour)
    lines = [""]
    for status, (role, heading) in _SECTIONS.items():
        if section := [each for each in proof.outcomes if each.status == status]:
            shown = section[:_UNTESTED_SHOWN] if status == "untested" else section
            lines.append(paint(role, f"{heading}:"))
            lines += [printable(line) for each in shown for line in _describe(each, report.cwd)]
            if len(shown) < len(section):
                lines.append(f"  and {len(section) - len(shown):,} more")
            lines.append("")
    for heading, breaks in (("Breaks before:", before), ("Breaks after:", after)):
        if breaks:
            lines += [paint("warning", heading), *(_break(b, report.cwd) for b in breaks), ""]
    kept = sum(each.status == "kept" for each in proof.outcomes)
    total = (
        f"{counted(len(before), 'break')} before, {len(after):,} after."
        f" Applied {kept:,} of {counted(len(proof.outcomes), 'rewrite')}"
        f" under torch {printable(proof.run.torch)}."
    )
    return paragraphs("\n".join([*lines, total, ""]), report.width)


def _describe(outcome: Outcome, cwd: str) -> list[str]:
    finding = outcome.finding
    assert finding.fix
    where = f"{relative_path(finding.location.path, cwd)}:{outcome.row}"
    # Other inputs may take other paths, so the condition still matters.
    note = finding.fix.condition if outcome.status == "kept" else outcome.reason
    return [f"  {where}: {finding.name}: {finding.fix.message}", *[f"    {note}"] * bool(note)]


def _break(result: Result, cwd: str) -> str:
    fields = result_as_json(result, cwd)
    where = f"{fields['filename']}:{fields['row']}" if fields["filename"] else "(no line)"
    return printable(f"  {where}: {fields['rule'] or fields['message']}")


def render_json(proof: Proof, before: Sequence[Result], after: Sequence[Result], cwd: str) -> str:
    rewrites = [
        {
            "status": each.status,
            "rule": each.finding.name,
            "filename": relative_path(each.finding.location.path, cwd),
            "row": each.row,
            "message": fix.message,
            "grade": fix.grade,
            "condition": fix.condition,
            "reason": each.reason or None,
        }
        for each in proof.outcomes
        if (fix := each.finding.fix)
    ]
    return dump(
        {
            "rewrites": rewrites,
            "breaks_before": [result_as_json(each, cwd) for each in before],
            "breaks_after": [result_as_json(each, cwd) for each in after],
        }
    )
