"""Adds to each compile call's verdict the order of its blockers, and the settings that cure some.

The judge meets a site's events shortest path first. A plan needs them in the order in which they
run, which the timeline of each concrete trace gives. What no timeline holds, such as a recompile,
comes last.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple, TypeGuard

from dynlint.core.locations import Location
from dynlint.core.overview import FULLGRAPH, Overview, Setting, Stop
from dynlint.core.readiness import Readiness
from dynlint.infer.domain.conditions import TRAINING, switched_off
from dynlint.infer.domain.events import Event, GapEvent
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Traced
from dynlint.infer.domain.timeline import Timeline
from dynlint.judge import gaps
from dynlint.judge.module_tree import Mark, module_tree
from dynlint.judge.problems import Problems, RuleMatch, conditions_of
from dynlint.judge.reach import Called, Path
from dynlint.judge.verdicts import Verdicts

_SEVERAL = 2
_FLAGS = (
    ("capture_scalar_outputs",),
    ("capture_dynamic_output_shape_ops",),
    ("capture_scalar_outputs", "capture_dynamic_output_shape_ops"),
    ("trace_autograd_ops",),
    ("allow_unspec_int_on_nn_module",),
)
"""The switches of `torch._dynamo.config` that are worth offering, the narrowest first."""

Change = Callable[[Traced], Traced]


class _Visit(NamedTuple):
    root: Traced
    called: Called
    path: Path


class _Met(NamedTuple):
    """A rule's match, as one trace met it."""

    match: RuleMatch
    root: Traced
    stop: Stop
    is_optional: bool


class Overviews:
    def __init__(
        self,
        problems: Problems,
        verdicts: Verdicts,
        reported_at: Callable[[RuleMatch, Traced, Path], Location],
    ) -> None:
        self._problems = problems
        self._verdicts = verdicts
        self._reported_at = reported_at
        self._roots: dict[tuple[Location, str], list[Traced]] = {}
        self._visits: dict[tuple[Location, str], list[_Visit]] = {}

    def add(self, model: Readiness, root: Traced, ways: list[tuple[Called, Path]]) -> None:
        key = (model.location, model.name)
        self._roots.setdefault(key, []).append(root)
        self._visits.setdefault(key, []).extend(_Visit(root, *way) for way in ways)

    def attach(self, model: Readiness) -> Readiness:
        roots = self._roots.get((model.location, model.name))
        if model.kind != "site" or not roots:
            return model
        visits = self._visits.get((model.location, model.name), [])
        timelines = [root.timeline for root in roots if root.timeline]
        met = [] if model.verdict == "ready" else list(self._met(visits))
        failing = [each for each in met if self._verdicts.blocks(each.match, each.root)]
        blocking = _in_order(_behind_blockers(model, failing), timelines)
        stops = tuple(dict.fromkeys(each.stop for each in blocking))
        marks = [Mark(each.match.event, "conditional") for each in failing]
        marks += [Mark(each.match.event, "blocked", each.stop) for each in blocking]
        marks += self._gaps(visits) if model.verdict != "ready" else ()
        settings = tuple(self._settings(stops, blocking, met)) if stops else ()
        modules = module_tree(timelines, marks)
        nodes = {each.match.event.node for each in blocking}
        later_gaps = {gaps.describe(m.event).location for m in marks if _follows(m.event, nodes)}
        mode = roots[0].request.mode
        overview = Overview(mode, stops, settings, modules, tuple(sorted(later_gaps)))
        return model._replace(overview=overview)

    def _met(self, visits: list[_Visit]) -> Iterator[_Met]:
        for root, called, path in visits:
            for match in self._problems.within(called):
                place = self._reported_at(match, root, path)
                stop = Stop(match.rule.info.name, place, self._verdicts.breaks(match, root))
                yield _Met(match, root, stop, _is_optional(path, match.event))

    def _gaps(self, visits: list[_Visit]) -> Iterator[Mark]:
        for root, called, path in visits:
            for gap in called.events.values():
                if type(gap) is GapEvent and self._verdicts.may_hide_a_break(gap, root):
                    yield Mark(gap, "conditional" if _is_optional(path, gap) else "unknown")

    def _settings(
        self, stops: tuple[Stop, ...], blocking: list[_Met], met: list[_Met]
    ) -> Iterator[Setting]:
        """Each that traces several lines, or all, and more than the same kind of setting before."""
        lines = {stop.line for stop in stops}
        running = [*blocking, *(each for each in met if not each.is_optional)]
        offered: dict[bool, Setting] = {}
        for flags, change in _changes(blocking[0].root):
            after = [m.stop for m in running if self._verdicts.blocks(m.match, change(m.root))]
            left = {stop.line for stop in after}
            traced = tuple(stop for stop in stops if stop.line not in left)
            exposed = tuple(dict.fromkeys(stop for stop in after if stop.line not in lines))
            rival = offered.get(is_flag := flags != FULLGRAPH)
            is_worth_it = len(lines) - len(left) >= _SEVERAL or not left
            if is_worth_it and (rival is None or len(traced) > len(rival.traced)):
                offered[is_flag] = Setting(flags, traced, exposed)
        yield from offered.values()


def _changes(root: Traced) -> Iterator[tuple[tuple[str, ...], Change]]:
    def with_flags(flags: Iterable[str]) -> Change:
        return lambda each: each._replace(flags=each.flags.union(flags))

    if root.request.mode == "compile":
        request = root.request._replace(mode="fullgraph")
        yield FULLGRAPH, lambda each: each._replace(request=request)
    for flags in _FLAGS if root.request.mode != "export" else ():
        if unset := tuple(flag for flag in flags if flag not in root.flags):
            yield unset, with_flags(unset)


def _follows(event: Event, blocking: set[ast.AST]) -> TypeGuard[GapEvent]:
    if type(event) is not GapEvent or not blocking:
        return False
    origin = event.cause.origin
    return event.cause.why == Why.CAPTURED or (origin is not None and origin[1] in blocking)


def _is_optional(path: Path, event: Event) -> bool:
    return any(each.switch != TRAINING for each in switched_off(conditions_of(path, event)))


def _behind_blockers(model: Readiness, failing: list[_Met]) -> list[_Met]:
    """The ways to each of the verdict's blockers, without the optional ones if there are others."""
    ways: dict[tuple[str, Location], list[_Met]] = {
        (blocker.name, blocker.location): [] for blocker in model.blockers
    }
    for each in failing:
        ways.get((each.stop.name, each.match.location), []).append(each)
    return [way for each in ways.values() for way in [w for w in each if not w.is_optional] or each]


def _in_order(blocking: list[_Met], timelines: list[Timeline]) -> list[_Met]:
    places: dict[Hashable, int] = {}
    for timeline in timelines if blocking else ():
        for key in timeline.events_in_order():
            places.setdefault(key, len(places))
    return sorted(blocking, key=lambda each: places.get(each.match.event.identity, len(places)))
