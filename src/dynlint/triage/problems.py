"""From a log to its distinct problems."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dynlint.core.errors import UsageError
from dynlint.core.findings import Finding
from dynlint.triage.entries import read_entries
from dynlint.triage.frames import Frame
from dynlint.triage.grouping import Group, group
from dynlint.triage.sightings import Sighting, read_sighting
from dynlint.triage.signatures import Advice, Kind, advice_for, choose_rule
from dynlint.triage.sources import Sources
from dynlint.triage.statics import Statics


class Problem(NamedTuple):
    kind: Kind
    rule: str | None
    advice: Advice
    sighting: Sighting
    """Its frames have local paths where the source is at hand."""
    times: int
    finding: Finding | None = None
    others: tuple[str, ...] = ()
    """Further rules that the log shows at the same line."""

    @property
    def place(self) -> Frame | None:
        return self.sighting.stack[-1] if self.sighting.stack else None


class Triage(NamedTuple):
    problems: list[Problem]
    warnings: list[str]


def triage(lines: Iterable[str], source_folder: str | None = None) -> Triage:
    """With `source_folder`, the files that the log names are looked for and linted."""
    groups, warnings = gather([lines])
    statics = Statics()
    if source_folder is not None and (paths := localise(groups, Sources(source_folder))):
        try:
            statics = Statics(_lint(paths))
        except UsageError as error:
            warnings.append(f"the source was not checked: {error}")
    return Triage(explain(groups, statics), warnings)


def gather(logs: Iterable[Iterable[str]]) -> tuple[list[Group], list[str]]:
    """The groups in some logs, each given as its lines, and warnings."""
    entries = (entry for lines in logs for entry in read_entries(lines))
    groups, dropped = group(filter(None, map(read_sighting, entries)))
    warning = f"too many distinct problems: {dropped:,} further entries were left out"
    return groups, [warning] if dropped else []


def localise(groups: Sequence[Group], sources: Sources) -> list[str]:
    """Points frames at local files, and returns those that hold a problem."""
    paths = set()
    for each in groups:
        for index, sighting in enumerate(each.sightings):
            if sighting.stack and (local := sources.find(sighting.stack[-1])):
                callers = (sources.find(frame) or frame for frame in sighting.stack[:-1])
                each.sightings[index] = sighting._replace(stack=(*callers, local))
                paths.add(local.path)
    return sorted(paths)


def explain(groups: Sequence[Group], statics: Statics) -> list[Problem]:
    problems: dict[object, Problem] = {}
    for index, each in enumerate(groups):
        readings = [_read(sighting, each.count, statics) for sighting in each.sightings]
        best = min(readings, key=_vagueness)
        others = dict.fromkeys(r.rule for r in readings if r.rule not in (None, best.rule))
        best = best._replace(others=tuple(filter(None, others)))
        # Two machines may log one local line under two prefixes.
        key = (best.kind, best.rule, best.place[:2]) if best.place and best.rule else index
        if known := problems.get(key):
            best = known._replace(times=known.times + best.times)
        problems[key] = best
    return list(problems.values())


def _vagueness(problem: Problem) -> tuple[bool, ...]:
    return (
        not problem.sighting.exact,
        problem.kind != "user-error",  # a break that only precedes the crash is beside the point
        problem.rule is None,
        problem.kind == "unknown",
    )


def _read(sighting: Sighting, count: int, statics: Statics) -> Problem:
    signature = sighting.signature
    found: list[Finding] = []
    line = ""
    if sighting.stack and sighting.exact:
        line = sighting.stack[-1].code
        recompiled = signature.kind == "recompile"
        found = [
            finding
            for finding in statics.at(sighting.stack[-1])
            if finding.effect != ("break" if recompiled else "recompile")
            or finding.name in (signature.rule, *signature.by_line)
        ]
    elif sighting.stack and signature.form == "recompile":
        guard = sighting.said.split("): ")[-1]
        found = statics.behind_guard(sighting.stack[-1], guard)
    rule = choose_rule(signature, line, [finding.name for finding in found])
    finding = next((finding for finding in found if finding.name == rule), None)
    if finding and not sighting.exact:
        where = Frame(finding.location.path, finding.location.start.row, finding.scope)
        sighting = sighting._replace(stack=(*sighting.stack, where), exact=True)
    kind = signature.kind
    if finding and kind == "unknown" and finding.effect != "unchecked":
        kind = finding.effect
    advice = (advice_for(rule) if rule else None) or signature.advice
    return Problem(kind, rule, advice, sighting, count, finding)


def _lint(paths: Sequence[str]) -> list[Finding]:
    """Every finding, even one that is suppressed or held for another release: it happened."""
    from dynlint.workspace.linting import lint

    sifted = lint(paths, {"force-exclude": False}, cache=False, use_baseline=False).sifted
    return [*sifted.findings, *sifted.suppressed, *sifted.hidden]
