"""Sets a run's breaks and recompiles against the static findings."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from dynlint.confirm.recompiles import Recompiled
from dynlint.confirm.running import Guard, Run
from dynlint.core.findings import Finding
from dynlint.core.locations import Location, Position
from dynlint.core.rule_info import RuleInfo
from dynlint.filter.sift import Sifted
from dynlint.filter.suppress import FileSuppressions
from dynlint.source.file import Unreadable, read_bytes
from dynlint.triage.frames import Frame
from dynlint.triage.grouping import group
from dynlint.triage.occurrences import LoggedEvent
from dynlint.triage.problems import Problem, explain, localise
from dynlint.triage.sources import Sources
from dynlint.triage.statics import Statics

Status = Literal["confirmed", "traced", "unreached", "missed", "pinned", "recompiled"]

_COVER_CALLEES = ("deep-copy", "hook-handle", "module-in-forward", "logging-call", "progress-bar")


class Result(NamedTuple):
    status: Status
    finding: Finding | None
    """The finding, or None for a missed break, which has a `problem` instead."""
    problem: Problem | None
    accepted: bool
    """Whether the baseline or a suppression comment covers it."""
    pin: Guard | None = None
    """The guard on a size that no finding predicted. Such a row has no `problem`."""
    recompiled: Recompiled | None = None
    """The function that was compiled again. Only one that hit the limit has more than this."""

    @property
    def place(self) -> tuple[str, int] | None:
        if self.finding:
            return self.finding.location.path, self.finding.location.start.row
        frame = self.pin.stack[-1] if self.pin else self.problem and self.problem.place
        frame = frame or (self.recompiled and self.recompiled.function)
        return frame[:2] if frame else None

    @property
    def is_new_break(self) -> bool:
        return self.status in ("confirmed", "missed") and not self.accepted


def compare(run: Run, sifted: Sifted, rules: Sequence[RuleInfo], folder: str) -> list[Result]:
    held = [*sifted.baselined, *sifted.suppressed]
    findings = sorted([*sifted.findings, *held], key=lambda f: (f.location, f.code))
    statics, sources = Statics(findings), Sources(folder)
    localise(run.breaks, sources)
    for repeats in run.breaks:
        # The probe also sees errors that Dynamo recovers from, and then logs as breaks.
        breaks = [each for each in repeats.occurrences if each.signature.kind != "user-error"]
        repeats.occurrences = breaks or repeats.occurrences

    confirmed, missed, is_placed = _pins(run.guards, statics, sources)
    for problem in explain(run.breaks, statics):
        if predictions := _predictions(problem, statics):
            confirmed.update(predictions)
        elif is_placed and "Constraints violated" in problem.event.said:
            continue  # The guards say which line it was.
        elif problem.kind in ("break", "dynamic-shape"):
            # The probe drops repeats, so its count says nothing.
            once = problem._replace(times=1)
            is_accepted = _is_suppressed(problem.place, problem.rule, rules)
            missed.append(Result("missed", None, once, is_accepted))

    at_limit: dict[Finding, Recompiled] = {}
    for recompiled in run.recompiles:
        function = sources.find(recompiled.function) or recompiled.function
        recompiled = recompiled._replace(function=function)
        if recompiled.limit is None:
            missed.append(Result("recompiled", None, None, False, recompiled=recompiled))
            continue
        problem = _explained(recompiled.limit, statics, sources)
        if predictions := [problem.finding] if problem.finding else statics.recompiling(function):
            at_limit |= dict.fromkeys(predictions, recompiled)
        else:
            is_accepted = _is_suppressed(problem.place, problem.rule, rules)
            missed.append(Result("missed", None, problem, is_accepted, recompiled=recompiled))

    traced = _traced(run.traced | run.exported, findings, statics, sources)
    accepted = set(held)
    results = []
    for finding in findings:
        if finding in confirmed or finding in at_limit:
            hit = at_limit.get(finding)
            results.append(Result("confirmed", finding, None, finding in accepted, recompiled=hit))
        elif finding.effect == "break":  # a log of breaks cannot refute the other effects
            status: Status = "traced" if finding in traced else "unreached"
            results.append(Result(status, finding, None, finding in accepted))
    return results + missed


def real_breaks(results: Sequence[Result]) -> list[Result]:
    """One for each line at which the run broke."""
    lines: dict[object, Result] = {}
    for result in results:
        effect = result.finding.effect if result.finding else result.problem and result.problem.kind
        if result.status in ("confirmed", "missed") and effect == "break":
            lines.setdefault(result.place or len(lines), result)
    return sorted(lines.values(), key=lambda each: each.place or ("", 0))


def _explained(event: LoggedEvent, statics: Statics, sources: Sources) -> Problem:
    groups, _ = group([event])
    localise(groups, sources)
    return explain(groups, statics)[0]


def _pins(
    guards: Iterable[Guard], statics: Statics, sources: Sources
) -> tuple[set[Finding], list[Result], bool]:
    """The findings that guards confirm, the other pins, and whether a refusal got its line."""
    confirmed: set[Finding] = set()
    others: dict[tuple[str, int], Result] = {}
    is_placed = False
    for guard in sorted(guards, key=lambda each: not each.failed):
        place = sources.find(guard.stack[-1]) or guard.stack[-1]
        found = [each for each in statics.at(place) if each.effect == "dynamic-shape"]
        confirmed.update(found)
        is_placed |= guard.failed and (guard.pins or bool(found))
        if guard.pins and not found:
            status: Status = "missed" if guard.failed else "pinned"
            pin = guard._replace(stack=(place,))
            result = Result(status, None, None, _is_suppressed(place, None, ()), pin)
            others.setdefault(place[:2], result)
    return confirmed, [others[place] for place in sorted(others)], is_placed


def _predictions(problem: Problem, statics: Statics) -> list[Finding]:
    """The findings that predicted this break."""
    if problem.place is None or not problem.event.exact:
        return []
    if problem.kind in ("backend", "user-error", "recompile"):
        return []
    rules = (problem.rule, *problem.others)
    here = statics.at(problem.place)
    if named := [finding for finding in here if finding.name in rules]:
        on_row = [f for f in named if f.location.start.row == problem.place.row]
        return on_row or named
    if breaking := [finding for finding in here if finding.effect == "break"]:
        return breaking[:1]
    # A finding on a call, of deepcopy or into a library, covers the breaks in what that runs.
    callers = (finding for frame in problem.event.stack[:-1] for finding in statics.at(frame))
    return [each for each in callers if each.name in _COVER_CALLEES or each.is_in_library]


def _traced(
    frames: Iterable[Frame], findings: Sequence[Finding], statics: Statics, sources: Sources
) -> set[Finding]:
    names = {os.path.basename(finding.location.path) for finding in findings}
    local = (sources.find(frame) for frame in frames if os.path.basename(frame.path) in names)
    return {
        finding
        for frame in local
        if frame
        for finding in statics.at(frame)
        if finding.location.start.row <= frame.row <= finding.location.end.row
    }


def _is_suppressed(place: Frame | None, name: str | None, rules: Sequence[RuleInfo]) -> bool:
    if place is None:
        return False
    path, start = place.path, Position(place.row, 1)
    try:
        comments = FileSuppressions(path, read_bytes(path))
    except Unreadable:
        return False
    code = next((rule.code for rule in rules if rule.name == name), "")
    where = Location(path, 0, start, start)
    return comments.suppresses(Finding(code, name or "", "break", "error", "", where))
