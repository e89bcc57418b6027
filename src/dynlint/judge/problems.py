"""Asks the rules what they make of a call's events, and the tables whom that harms."""

from __future__ import annotations

import ast
from typing import NamedTuple

from dynlint.api.rule import Problem, Rule
from dynlint.core.findings import InternalError
from dynlint.core.locations import Location
from dynlint.infer.domain import measures
from dynlint.infer.domain.conditions import Conditions, switched_off
from dynlint.infer.domain.events import Call, Event, GapEvent
from dynlint.infer.domain.pins import Pin
from dynlint.infer.domain.roots import Traced
from dynlint.infer.domain.summary import WITH_DYNAMO
from dynlint.infer.domain.values import Tensor, Trait
from dynlint.judge.dispatch import Dispatcher
from dynlint.judge.reach import Called, Path
from dynlint.source.file import Unreadable
from dynlint.torchdb.verdicts import Impact, Situation, Verdict, capability, harms, on_real_data


class RuleMatch(NamedTuple):
    rule: Rule
    event: Event
    problem: Problem
    verdict: Verdict
    location: Location


class Occurrence(NamedTuple):
    match: RuleMatch
    harm: Impact
    root: Traced
    path: Path


def conditions_of(path: Path, event: Event) -> Conditions:
    return (*(each for edge in path for each in edge.conditions), *event.conditions)


class Problems:
    def __init__(self, dispatcher: Dispatcher, flags: frozenset[str]) -> None:
        self._dispatcher = dispatcher
        self._flags = flags
        self._found: dict[Called, list[RuleMatch]] = {}
        self.errors: dict[InternalError, None] = {}

    def within(self, called: Called) -> list[RuleMatch]:
        if called not in self._found:
            found = self._found[called] = []
            for event in called.events.values():
                for rule, check in self._dispatcher.listeners(event):
                    try:
                        if problem := check(event):
                            found.append(_located(rule, event, problem))
                    except Exception as error:
                        self.note_error(rule, event, error)
        return self._found[called]

    def note_error(self, rule: Rule, event: Event, error: Exception) -> None:
        if isinstance(error, Unreadable):  # The file's fault, and not the rule's.
            raise error
        row = getattr(event.node, "lineno", 1)
        message = f"rule {rule.info.name} failed at line {row}: {error!r}"
        self.errors[InternalError(event.frame.module.path, message)] = None

    def situation(self, event: Event, root: Traced, problem: Problem | None = None) -> Situation:
        request, flags = root.request, self._flags | root.flags
        if flags and isinstance(event, Call):
            # A flag that lists functions, as in "name=print", is set for calls of just those.
            called = event.name.rpartition(".")[2]
            listing = [flag.partition("=") for flag in flags]
            flags |= {flag for flag, _, f in listing if f.rpartition(".")[2] == called}
        uses_dynamo = event.frame.tracer in WITH_DYNAMO
        is_dynamic = request.dynamic and (root.is_concrete or not root.sized)
        if root.calls and problem and problem.because:  # a size that became a symbol by varying
            is_dynamic |= measures.varying_in(problem.because[1]) is not None
        return Situation(request.mode, is_dynamic, flags, uses_dynamo, request.assumed)


def harms_of(
    match: RuleMatch, root: Traced, path: Path, situation: Situation
) -> tuple[Impact, ...]:
    """Where sizes were followed, a rule's guess that one varies stands only where they weren't."""
    found, event = harms(match.verdict, situation), match.event
    if not is_a_guess(match, root):
        return found
    if root.is_concrete:
        is_unfollowed = (GapEvent, event.node, "size") in event.frame.events
    else:
        is_unfollowed = bool(switched_off(conditions_of(path, event)))
    return found if is_unfollowed else tuple(h for h in found if h.effect != "dynamic-shape")


def is_a_guess(match: RuleMatch, root: Traced) -> bool:
    """Whether the rule can only guess that a size varies, where this root's pins know."""
    return root.sized and type(match.event) is not Pin


def _located(rule: Rule, event: Event, problem: Problem) -> RuleMatch:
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
    return RuleMatch(rule, event, problem, verdict, location)
