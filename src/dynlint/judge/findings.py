"""Turns what the rules make of events into findings, for each root's mode and releases."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from typing import NamedTuple

from dynlint.api.rule import Problem, Rule
from dynlint.core.findings import Analysis, Entry, Finding, Handoff, InternalError, Note
from dynlint.core.fixes import Fix
from dynlint.core.locations import Location
from dynlint.core.options import AnalysisOptions
from dynlint.core.readiness import Blocker, Model
from dynlint.core.targets import describe_releases
from dynlint.infer.domain.events import Call, Dispatch, Event, unparsed
from dynlint.infer.domain.values import Class, Tensor, Trait
from dynlint.infer.frame import Frame
from dynlint.infer.roots import Traced
from dynlint.judge import evidence
from dynlint.judge.dispatch import Dispatcher
from dynlint.judge.reach import Path, Reach
from dynlint.source.file import Unreadable
from dynlint.torchdb.verdicts import Harm, Situation, Verdict, capability, harms, on_real_data

_MAX_EXPRESSION = 400
# A hook on an unseen module may be a profiler's, so only its removing itself is reported.
_HARMS_ANY_COMPILE = "hook-handle"


class Seen(NamedTuple):
    rule: Rule
    event: Event
    problem: Problem
    verdict: Verdict
    location: Location


class Sighting(NamedTuple):
    seen: Seen
    harm: Harm
    root: Traced
    path: Path


class Judge:
    def __init__(self, dispatcher: Dispatcher, options: AnalysisOptions) -> None:
        self._dispatcher = dispatcher
        self._options = options
        self._flags = frozenset(options.dynamo_flags)
        self._problems: dict[Frame, list[Seen]] = {}
        self._reach = Reach()
        self._handoffs: dict[Entry, Handoff] = {}
        self._shown: dict[Hashable, list[Sighting]] = {}
        self._hidden: dict[Hashable, list[Sighting]] = {}
        self._models: dict[Class, dict[Blocker, None]] = {}
        self._errors: dict[InternalError, None] = {}

    def add(self, root: Traced) -> None:
        blockers = self._models.setdefault(root.model, {}) if root.model else {}
        for frame, path in self._reach.paths_from(root.entry, self._is_wanted):
            self._hand_off(frame, path, root)
            for seen in self._problems_in(frame):
                if root.speculative and seen.rule.info.name != _HARMS_ANY_COMPILE:
                    continue
                situation = self._situation(seen.event, root)
                self._record(seen, situation, root, path)
                if root.model and self._blocks_whole_graph(seen, situation, root, path):
                    blockers[Blocker(seen.rule.info.name, seen.location)] = None

    def _hand_off(self, frame: Frame, path: Path, root: Traced) -> None:
        for dispatch in _dispatches(frame):
            entries = [Entry(f.module.path, f.name, root.request) for f in dispatch.functions]
            if new := [entry for entry in entries if entry not in self._handoffs]:
                way = evidence.trace(path, dispatch, frame.module.source.locate(dispatch.node))
                self._handoffs.update({entry: Handoff(entry, way) for entry in new})

    def _situation(self, event: Event, root: Traced) -> Situation:
        uses_dynamo = event.frame.tracer in ("dynamo", "strict-export")
        request, flags = root.request, self._flags_for(event)
        return Situation(request.mode, request.dynamic, flags, uses_dynamo, request.assumed)

    def _record(self, seen: Seen, situation: Situation, root: Traced, path: Path) -> None:
        key = (seen.location.path, seen.location.cell, seen.location.start, seen.rule)
        for effect, releases in harms(seen.verdict, situation):
            if affected := releases & root.releases:
                harm = Harm(effect, affected.intersection(self._options.releases))
                found = self._shown if harm.releases else self._hidden
                found.setdefault(key, []).append(Sighting(seen, harm, root, path))

    def _blocks_whole_graph(
        self, seen: Seen, situation: Situation, root: Traced, path: Path
    ) -> bool:
        newest = self._options.releases[-1]
        if newest not in root.releases or not evidence.runs_by_default(path, seen.event):
            return False
        whole = situation if situation.mode == "export" else situation._replace(mode="fullgraph")
        return any(h.effect == "break" and newest in h.releases for h in harms(seen.verdict, whole))

    def _flags_for(self, event: Event) -> frozenset[str]:
        """A flag that lists functions, as in "name=print", is set for calls of just those."""
        if not self._flags or not isinstance(event, Call):
            return self._flags
        called = event.name.rpartition(".")[2]
        listing = [flag.partition("=") for flag in self._flags]
        return self._flags | {flag for flag, _, f in listing if f.rpartition(".")[2] == called}

    def _is_wanted(self, frame: Frame) -> bool:
        return bool(frame.events) and bool(self._problems_in(frame) or _dispatches(frame))

    def _problems_in(self, frame: Frame) -> list[Seen]:
        if frame not in self._problems:
            found = self._problems[frame] = []
            for event in frame.events.values():
                for rule, check in self._dispatcher.listeners(event):
                    try:
                        if problem := check(event):
                            found.append(_located(rule, event, problem))
                    except Exception as error:
                        self._note_error(rule, event, error)
        return self._problems[frame]

    def _note_error(self, rule: Rule, event: Event, error: Exception) -> None:
        if isinstance(error, Unreadable):  # The file's fault, and not the rule's.
            raise error
        row = getattr(event.node, "lineno", 1)
        message = f"rule {rule.info.name} failed at line {row}: {error!r}"
        self._errors[InternalError(event.frame.module.path, message)] = None

    def analysis(self) -> Analysis:
        findings = [self._finding(sightings) for sightings in self._shown.values()]
        hidden = [_outline(each[0]) for key, each in self._hidden.items() if key not in self._shown]
        models = [
            Model(cls.name, _heading(cls), tuple(sorted(blockers)))
            for cls, blockers in self._models.items()
        ]
        errors, handoffs = tuple(self._errors), tuple(self._handoffs.values())
        return Analysis(tuple(findings), tuple(hidden), tuple(models), errors, handoffs)

    def _is_error(self, sighting: Sighting) -> bool:
        request, harm = sighting.root.request, sighting.harm
        if self._options.releases[-1] not in harm.releases:
            return False
        if harm.effect == "break":
            return request.mode != "compile" or not sighting.seen.verdict.deliberate
        return harm.effect == "dynamic-shape" and request.dynamic

    def _rank(self, sighting: Sighting) -> tuple[object, ...]:
        """The sighting that is told is the worst, then the one that costs most."""
        path, harm = sighting.path, sighting.harm
        return (
            not self._is_error(sighting),
            self._options.releases[-1] not in harm.releases,
            harm.effect != "break",
            sighting.root.request.mode == "compile",
            sighting.root.speculative,
            any(edge.gates for edge in path),
            not any(edge.in_loop for edge in path),
            len(path),
        )

    def _finding(self, sightings: list[Sighting]) -> Finding:
        told = min(sightings, key=self._rank)
        (rule, event, problem, _, location), effect = told.seen, told.harm.effect
        releases = {release for sighting in sightings for release in sighting.harm.releases}
        certain = [sighting for sighting in sightings if not sighting.root.speculative]
        cost, notes = evidence.cost(told.path, event, effect)
        if problem.because:
            notes = [*evidence.why(*problem.because, event), *notes]
        return _outline(told)._replace(
            severity="error" if self._is_error(told) else "warning",
            releases=tuple(sorted(releases)),
            fix=self._fix(rule, [sighting.seen.event for sighting in sightings]),
            evidence=(*notes, *_older_harm(told, sightings)),
            trace=evidence.trace(told.path, event, location),
            roots=tuple(sorted({sighting.root.name for sighting in certain or sightings})),
            cost=cost,
        )

    def _fix(self, rule: Rule, events: list[Event]) -> Fix | None:
        try:
            return rule.fix_for(list(dict.fromkeys(events)), self._options.releases)
        except Exception as error:
            self._note_error(rule, events[0], error)
            return None


def _dispatches(frame: Frame) -> list[Dispatch]:
    return [event for event in frame.events.values() if type(event) is Dispatch]


def _older_harm(told: Sighting, sightings: list[Sighting]) -> list[Note]:
    """Where releases differ in what goes wrong, the finding's effect is the newest one's."""
    breaks = {r for each in sightings if each.harm.effect == "break" for r in each.harm.releases}
    if told.harm.effect == "break" or not breaks:
        return []
    return [Note(f"on torch {describe_releases(breaks)} it is a break")]


def _located(rule: Rule, event: Event, problem: Problem) -> Seen:
    nodes = (problem.node or event.node, problem.because[0] if problem.because else event.node)
    if not isinstance(problem.needs, str | Verdict):
        raise TypeError("`needs` must be a capability's name, or a result of parse_verdict")
    if not all(isinstance(node, ast.AST) for node in nodes):
        raise TypeError("`node` and the first of `because` must be ast nodes")
    verdict = capability(problem.needs) if isinstance(problem.needs, str) else problem.needs
    known = problem.because and problem.because[1]
    if isinstance(known, Tensor) and known.traits & (Trait.NUMPY | Trait.CONSTANT):
        verdict = on_real_data(verdict)
    location = event.frame.module.source.locate(problem.node or event.node)
    return Seen(rule, event, problem, verdict, location)


def _outline(sighting: Sighting) -> Finding:
    rule, event, problem, _, location = sighting.seen
    effect = sighting.harm.effect
    return Finding(
        rule.info.code,
        rule.info.name,
        effect,
        "warning",
        f"{problem.message}, which {evidence.consequence(effect, sighting.root.request.mode)}",
        location,
        suggestion=problem.suggestion,
        scope=event.frame.name,
        expression=_normal_form(problem.node or event.node),
    )


def _normal_form(node: ast.AST) -> str:
    text = unparsed(node)
    return (text.partition("\n")[0] if isinstance(node, ast.stmt) else text)[:_MAX_EXPRESSION]


def _heading(cls: Class) -> Location:
    node = cls.node
    end = node.col_offset + len(f"class {node.name}".encode())
    return cls.module.source.location(node.lineno, node.col_offset, node.lineno, end)
