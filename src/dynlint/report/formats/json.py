"""An array with an object for each finding. docs/output.md lists the fields."""

from __future__ import annotations

from dynlint.core.findings import Finding
from dynlint.core.fixes import Fix
from dynlint.core.locations import Location
from dynlint.core.targets import release_name
from dynlint.report.json_text import dump
from dynlint.report.model import Report
from dynlint.report.plans.plan import Plan, PlanStep, plans_of
from dynlint.report.plans.sentences import title


def render(report: Report) -> str:
    steps: dict[int, list[dict[str, object]]] = {}  # By `id`, as hashing a finding is slow.
    for plan in plans_of(report):
        for step in plan.steps:
            item = _step(step, plan)
            for finding in step.findings:
                steps.setdefault(id(finding), []).append(item)
    return dump([{**_item(each), "steps": steps.get(id(each), [])} for each in report.findings])


def place(location: Location | None) -> dict[str, object]:
    if location is None:
        return dict.fromkeys(("filename", "location", "end_location", "cell"))
    return {"filename": location.path, **_span(location)}


def _span(location: Location) -> dict[str, object]:
    return {
        "location": location.start._asdict(),
        "end_location": location.end._asdict(),
        "cell": location.cell or None,
    }


def _item(finding: Finding) -> dict[str, object]:
    return {
        "code": finding.code,
        "name": finding.name,
        "effect": finding.effect,
        "severity": finding.severity,
        "message": finding.message,
        **place(finding.location),
        "torch": [release_name(release) for release in finding.releases],
        "suggestion": finding.suggestion,
        "fix": _fix(finding.fix) if finding.fix else None,
        "trace": [{"function": step.function, **place(step.location)} for step in finding.trace],
        "evidence": [{"message": note.text, **place(note.location)} for note in finding.evidence],
        "roots": finding.roots,
        "reached_by_site": bool(finding.sites),
        "sites": [place(site) for site in finding.sites],
    }


def _step(step: PlanStep, plan: Plan) -> dict[str, object]:
    model = plan.model
    site = {"name": model.name, "command": model.command or None, "verdict": model.verdict}
    return {
        "site": {**site, **place(model.location)},
        "number": step.number,
        "title": title(step),
        "breaks_before": step.before,
        "breaks_after": step.after,
    }


def _fix(fix: Fix) -> dict[str, object]:
    return {
        "grade": fix.grade,
        "message": fix.message,
        "condition": fix.condition or None,
        "edits": [{"content": edit.content, **_span(edit.location)} for edit in fix.edits],
    }
