"""From a log to its distinct problems."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dynlint.core.errors import UsageError
from dynlint.core.findings import Finding
from dynlint.project.root import holds_everything
from dynlint.triage.entries import read_entries
from dynlint.triage.frames import Frame
from dynlint.triage.grouping import Group, group
from dynlint.triage.occurrences import LoggedEvent, read_event
from dynlint.triage.signatures import Advice, Kind, advice_for, choose_rule
from dynlint.triage.sources import Sources
from dynlint.triage.statics import Statics


class Problem(NamedTuple):
    kind: Kind
    rule: str | None
    advice: Advice
    event: LoggedEvent
    """Its frames have local paths where the source is at hand."""
    times: int
    finding: Finding | None = None
    others: tuple[str, ...] = ()
    """Further rules that the log shows at the same line."""

    @property
    def place(self) -> Frame | None:
        return self.event.stack[-1] if self.event.stack else None


class Triage(NamedTuple):
    problems: list[Problem]
    warnings: list[str]


def triage(lines: Iterable[str], source_folder: str | None = None) -> Triage:
    return triage_all([lines], source_folder)


def triage_all(logs: Iterable[Iterable[str]], source_folder: str | None) -> Triage:
    """With `source_folder`, the files that the logs name are looked for and linted."""
    groups, warnings = gather(logs)
    statics = Statics()
    if source_folder is not None and (paths := localise(groups, Sources(source_folder))):
        occurrences = [event for each in groups for event in each.occurrences]
        if any(_needs_its_site(each) for each in occurrences) and not holds_everything(
            source_folder
        ):
            paths = [*paths, source_folder]
        try:
            statics = Statics(_lint(paths))
        except UsageError as error:
            warnings.append(f"the source was not checked: {error}")
    return Triage(explain(groups, statics), warnings)


def _needs_its_site(event: LoggedEvent) -> bool:
    """Whether the log stops at a local call of export, and only the source can go further."""
    stops_there = bool(event.stack) and not event.exact
    return stops_there and bool(event.signature.by_site)


def gather(logs: Iterable[Iterable[str]]) -> tuple[list[Group], list[str]]:
    """The groups in some logs, each given as its lines, and warnings."""
    entries = (entry for lines in logs for entry in read_entries(lines))
    groups, dropped = group(filter(None, map(read_event, entries)))
    warning = f"too many distinct problems: {dropped:,} further entries were left out"
    return groups, [warning] if dropped else []


def localise(groups: Sequence[Group], sources: Sources) -> list[str]:
    """Points frames at local files, and returns those that hold a problem."""
    paths = set()
    for each in groups:
        for index, event in enumerate(each.occurrences):
            if event.stack and (local := sources.find(event.stack[-1])):
                callers = (sources.find(frame) or frame for frame in event.stack[:-1])
                each.occurrences[index] = event._replace(stack=(*callers, local))
                paths.add(local.path)
    return sorted(paths)


def explain(groups: Sequence[Group], statics: Statics) -> list[Problem]:
    problems: dict[object, Problem] = {}
    found = (problem for each in groups for problem in _from_source(_best(each, statics), statics))
    for index, problem in enumerate(found):
        # Two machines may log one local line under two prefixes.
        place = problem.place
        key = (problem.kind, problem.rule, place[:2]) if place and problem.rule else index
        known = problems.get(key)
        problems[key] = known._replace(times=known.times + problem.times) if known else problem
    return list(problems.values())


def _best(repeats: Group, statics: Statics) -> Problem:
    readings = [_read(event, repeats.count, statics) for event in repeats.occurrences]
    best = min(readings, key=_vagueness)
    others = dict.fromkeys(r.rule for r in readings if r.rule not in (None, best.rule))
    return best._replace(others=tuple(filter(None, others)))


def _from_source(problem: Problem, statics: Statics) -> list[Problem]:
    """Where the log names only the call of export: the findings of its kind that it reaches."""
    event = problem.event
    if not _needs_its_site(event):
        return [problem]
    found = statics.reached_from(event.stack[-1], event.signature.by_site, event.said)
    return [
        problem._replace(
            rule=finding.name,
            advice=advice_for(finding.name) or problem.advice,
            event=_moved_to(finding, event),
            finding=finding,
        )
        for finding in found
    ] or [problem]


def _moved_to(finding: Finding, event: LoggedEvent) -> LoggedEvent:
    where = Frame(finding.location.path, finding.location.start.row, finding.scope)
    return event._replace(stack=(*event.stack, where), exact=True)


def _vagueness(problem: Problem) -> tuple[bool, ...]:
    return (
        not problem.event.exact,
        problem.kind != "user-error",  # a break that only precedes the crash is beside the point
        problem.rule is None,
        problem.kind == "unknown",
    )


def _read(event: LoggedEvent, count: int, statics: Statics) -> Problem:
    signature = event.signature
    found: list[Finding] = []
    line = ""
    if event.stack and event.exact:
        line = event.stack[-1].code
        recompiled = signature.kind == "recompile"
        found = [
            finding
            for finding in statics.at(event.stack[-1])
            if finding.effect != ("break" if recompiled else "recompile")
            or finding.name in (signature.rule, *signature.by_line)
        ]
    elif event.stack and signature.form == "recompile":
        guard = event.said.split("): ")[-1]
        found = statics.behind_guard(event.stack[-1], guard)
    rule = choose_rule(signature, line, [finding.name for finding in found])
    finding = next((finding for finding in found if finding.name == rule), None)
    if finding and not event.exact:
        event = _moved_to(finding, event)
    kind = signature.kind
    if finding and kind == "unknown" and finding.effect not in ("unchecked", "set-up"):
        kind = finding.effect
    advice = (advice_for(rule) if rule else None) or signature.advice
    if rule == signature.rule and signature.has_own_words:
        advice = signature.advice
    return Problem(kind, rule, advice, event, count, finding)


def _lint(paths: Sequence[str]) -> list[Finding]:
    """Every finding, even one that is suppressed or held for another release: it happened."""
    from dynlint.workspace.linting import lint

    sifted = lint(paths, {"force-exclude": False}, cache=False, use_baseline=False).sifted
    return [*sifted.findings, *sifted.suppressed, *sifted.hidden]
