"""Sorts a report's findings into a plan for each compile call. Every format shows these plans.

A plan counts lines of source, not graphs. How many graphs Dynamo makes of a break depends on the
loops and calls around it, and one break can hide the next, so only a real run can count those.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from dynlint.core.findings import Finding
from dynlint.core.overview import VERDICTS, Stop
from dynlint.core.readiness import Gap, Readiness
from dynlint.report.model import Report


class PlanStep(NamedTuple):
    """Findings with one cause, or that take the same edit."""

    number: int
    findings: tuple[Finding, ...]
    before: int
    after: int
    """How many lines still block the call. It equals `before` if these findings don't block it."""

    @property
    def blocks(self) -> bool:
        return self.after < self.before

    @property
    def remedies(self) -> list[Finding]:
        """One finding for each different rewrite, or piece of advice."""
        return list({each.fix or each.suggestion: each for each in self.findings}.values())


class Plan(NamedTuple):
    model: Readiness
    lines: int
    """How many lines block the call."""
    steps: tuple[PlanStep, ...]
    """Those that block it, in the order in which they run, and then the others that it reaches."""
    accepted: tuple[Stop, ...]
    """The blocking lines that are in the baseline, suppressed, or unchanged since a revision."""
    unreported: tuple[Stop, ...]
    """Those whose rule is not selected, or whose file was not asked for."""
    gaps: tuple[Gap, ...]
    """Where more could hide, once the steps are taken."""

    def steps_within(self, stops: Sequence[Stop]) -> list[PlanStep]:
        """The blocking steps that hold nothing but some of these stops."""
        lines = {stop.line for stop in stops}
        return [s for s in self.steps if s.blocks and lines.issuperset(map(line_of, s.findings))]


def plans_of(report: Report) -> list[Plan]:
    """The worst verdict first, and of those that are blocked, the nearest to compiling."""
    sites = [model for model in report.models if model.kind == "site"]
    sites.sort(key=lambda m: (VERDICTS.index(m.verdict), len(m.overview.stops), m.location))
    shown = {_key(finding): finding for finding in report.findings} if sites else {}
    accepted = {_key(finding) for finding in report.accepted} if sites else set()
    # One compile call can have several verdicts, as for several commands.
    blocking = {(m.location, _key(stop)) for m in sites for stop in m.overview.stops}
    others: dict[Hashable, list[Finding]] = {}
    for finding in report.findings if sites else ():
        for site in finding.sites:
            if (site, _key(finding)) not in blocking:
                others.setdefault(site, []).append(finding)
    return [_plan(model, shown, accepted, others.pop(model.location, [])) for model in sites]


def outside(plans: Sequence[Plan], findings: Sequence[Finding]) -> list[Finding]:
    """The findings that are in no plan."""
    planned = {id(each) for plan in plans for step in plan.steps for each in step.findings}
    return [each for each in findings if id(each) not in planned]


def line_of(finding: Finding) -> tuple[str, int, int]:
    return finding.location.path, finding.location.cell, finding.location.start.row


def _key(item: Finding | Stop) -> Hashable:
    return item.name, item.location[:3]


def _plan(
    model: Readiness,
    shown: dict[Hashable, Finding],
    accepted: set[Hashable],
    others: list[Finding],
) -> Plan:
    stops = model.overview.stops
    blocking = list({_key(s): shown[_key(s)] for s in stops if _key(s) in shown}.values())
    count = left = len({stop.line for stop in stops})
    steps: list[PlanStep] = []
    for group in _by_cause(blocking):
        cured = len(set(map(line_of, group)))
        steps.append(PlanStep(len(steps) + 1, group, left, left - cured))
        left -= cured
    others.sort(key=lambda each: (each.severity != "error", each.cost < 0, each.location))
    for group in _by_cause(others):
        steps.append(PlanStep(len(steps) + 1, group, left, left))
    planned = set(map(line_of, blocking))
    rest = {stop.line: stop for stop in stops if stop.line not in planned}.values()
    passing = model.overview.later_gaps if blocking else ()
    return Plan(
        model,
        count,
        tuple(steps),
        tuple(stop for stop in rest if _key(stop) in accepted),
        tuple(stop for stop in rest if _key(stop) not in accepted),
        tuple(gap for gap in model.gaps if gap.location not in passing),
    )


def _by_cause(findings: Sequence[Finding]) -> list[tuple[Finding, ...]]:
    """Joins the findings that share any cause. A group stands where its first finding did."""
    leaders = list(range(len(findings)))

    def leader_of(index: int) -> int:
        while leaders[index] != index:
            index = leaders[index] = leaders[leaders[index]]
        return index

    first_with: dict[Hashable, int] = {}
    for index, finding in enumerate(findings):
        for cause in _causes(finding):
            first, second = sorted(map(leader_of, (first_with.setdefault(cause, index), index)))
            leaders[second] = first
    groups: dict[int, list[Finding]] = {}
    for index, finding in enumerate(findings):
        groups.setdefault(leader_of(index), []).append(finding)
    return [tuple(group) for group in groups.values()]


def _causes(finding: Finding) -> Iterator[Hashable]:
    """Its line, its rewrite, the same advice in its function, and the value that it blames."""
    yield line_of(finding)
    function = (finding.location.path, finding.scope, finding.code)
    if finding.fix:
        yield finding.fix.edits or line_of(finding)
        yield function, finding.fix.message
    elif finding.is_in_library:
        yield finding.location.path, finding.suggestion.partition("\n")[0]
    else:
        yield function, finding.suggestion
        yield from ((function, note.location) for note in finding.evidence[:1] if note.location)
