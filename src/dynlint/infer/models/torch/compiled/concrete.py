"""One trace in a concrete run, with the arguments and in the state that the program has."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from dynlint.infer.domain import measures
from dynlint.infer.domain.events import Event, GapEvent
from dynlint.infer.domain.pins import Pin, Varying
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Root, Traced
from dynlint.infer.domain.summary import Summary
from dynlint.infer.domain.timeline import Timeline
from dynlint.infer.domain.values import (
    Arguments,
    Dict,
    OneOf,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
)
from dynlint.infer.eval.state import pinning
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.eval.state.reads import Reads
from dynlint.infer.models.torch.compiled import tracing
from dynlint.infer.models.torch.shapes import boundary, seeding

_MAX_NESTING = 3


def trace(frame: Frame, root: Root) -> Iterator[Traced]:
    """Of an export, or of a class by itself. The axes that vary are those that someone names."""
    for subject in tracing.subjects(frame, root):
        given, varying = _with_named_axes(frame, subject.callee, _as_inputs(subject.arguments, {}))
        yield from _trace(frame, subject, given, varying)


def _with_named_axes(
    frame: Frame, callee: Value, given: Arguments
) -> tuple[Arguments, Varying | None]:
    branching, axes = frame.state.branching, frame.state.options.varying_axes
    if seeding.has_marks(given):
        varying = Varying("declared", branching)
        return seeding.as_marked(frame, callee, given, varying), varying
    if axes:
        return seeding.as_set(frame, callee, given, axes), Varying("allowed", branching)
    return seeding.without_shapes(frame, callee, given), None


def prepare(
    frame: Frame, callee: Value, arguments: Arguments, varying: Varying, copies: dict[Value, Value]
) -> Arguments:
    """A compiled call's arguments as Dynamo sees them. `copies` gains each container's original."""
    given = _as_inputs(seeding.with_marks(frame, arguments), copies)
    is_named = frame.state.options.varying_axes or seeding.has_marks(given, unplaced=True)
    if is_named and not varying.opens_data:
        given, named = _with_named_axes(frame, callee, given)
        varying.basis = named.basis if named else varying.basis
    elif not (varying.hints or varying.floats or varying.opens_data or seeding.are_known(given)):
        varying.follows_shapes = False
        given = seeding.without_shapes(frame, callee, given)
    return given


def trace_prepared(
    frame: Frame, root: Root, given: Arguments, varying: Varying
) -> Iterator[Traced]:
    for subject in tracing.subjects(frame, root):
        yield from _trace(frame, subject, given, varying)


def pass_changes_on(frame: Frame, reads: Reads, copies: dict[Value, Value]) -> None:
    """What a trace did to its copy of a list or a dict, Dynamo does to the caller's."""
    for copy in [each for each in reads.contents if each in copies]:
        original = copies[copy]
        assert isinstance(original, (Seq, Dict))
        frame.state.compilation.reads = reads
        frame.strategy.change(frame, None, original, copy)
        frame.state.compilation.reads = None


def _trace(
    frame: Frame, subject: tracing.Subject, given: Arguments, varying: Varying | None
) -> Iterator[Traced]:
    state, site, model = frame.state, subject.root.site, subject.model
    request = tracing.as_asked(frame, subject.root.request)
    if varying and (varying.is_declared or varying.marked):
        request = request._replace(dynamic=True)
    module, node = subject.module, subject.node
    if has_base := bool(model and not site and model.node.bases):
        assert model  # what it inherits happens on entry, and is placed at its base
        module, node = model.module, model.node.bases[0]
    for tracer, releases in tracing.tracers(request):
        if releases.isdisjoint(state.options.releases):
            continue
        entry = frame.enter(module, tracer)
        outer = state.compilation.timeline
        timeline = state.compilation.timeline = Timeline() if site else None
        for cause in state.compilation.set_up_gaps:
            entry.emit(GapEvent(node, "set-up", cause), cause)
        entry.library.begin_trace(entry, node)
        if request.mode == "export" and site:
            boundary.note_inputs(entry, given, node)
        entry.result = _run(entry, subject.callee, given, node, varying)
        if request.mode == "export":
            boundary.note_outputs(entry, entry.result, node)
        if not site and not has_base:
            entry.events.clear()  # what happens on entry has no line of its own
        state.compilation.timeline = outer
        has_symbols = varying is not None and (
            varying.is_asked_of_known_sizes
            or not varying.is_counted
            or (varying.basis == "observed" and bool(varying.hints))
        )
        yield subject.traced(entry, request, releases)._replace(
            is_concrete=True,
            timeline=timeline,
            sized=has_symbols,
            knows_sizes=bool(varying and varying.follows_shapes),
        )


def _run(
    entry: Frame, callee: Value, given: Arguments, node: ast.AST, varying: Varying | None
) -> Value:
    """Export works on a copy of the model, so what it changes is undone."""
    state = entry.state
    is_copy = entry.tracer != "dynamo" or state.by_default
    steps, catchers, outer = state.budget.steps, state.calls.catchers, state.compilation.varying
    state.budget.steps, state.calls.catchers, state.compilation.varying = 0, [], varying
    depth = state.fork() if is_copy else state.branching
    if varying:
        varying.branching = state.branching
    state.compilation.traced = callee
    for kind, size in varying.misfits if varying else ():
        pinning.pin(entry, node, kind, measures.number_for(size, None))
    result = entry.call(callee, given, node)
    state.rejoin(depth, keep=not is_copy)
    state.budget.steps = steps + state.budget.steps // 2
    state.calls.catchers, state.compilation.varying = catchers, outer
    return result


def pins_of(traced: Traced) -> Traced:
    """The trace with no events but its pins."""

    def narrowed(called: Summary[Event]) -> Summary[Event]:
        events = {key: each for key, each in called.events.items() if type(each) is Pin}
        edges = tuple(edge._replace(callee=narrowed(edge.callee)) for edge in called.edges)
        return replace(called, events=events, edges=edges)

    return traced._replace(entry=narrowed(traced.entry))


def _as_inputs(arguments: Arguments, copies: dict[Value, Value]) -> Arguments:
    return Arguments(
        [_as_input(value, copies) for value in arguments.positional],
        {name: _as_input(value, copies) for name, value in arguments.keywords.items()},
        arguments.more and _as_input(arguments.more, copies),
        arguments.open,
    )


def _as_input(value: Value, copies: dict[Value, Value], depth: int = 0) -> Value:
    """What the tracer sees of an argument: no longer a constant, nor a size that data decided."""
    made: Seq | Dict
    if type(value) is Tensor:
        return value.with_traits(value.traits & ~(Trait.CONSTANT | Trait.UNBACKED) | Trait.INPUT)
    if type(value) is Scalar:
        is_kept = measures.varying_in(value) or (value.size is not None and not value.traits)
        return value if is_kept else Scalar(value.type, switch=value.switch)
    if type(value) is Unknown:
        why = Why.INPUT if value.why == Why.PLAIN else value.why
        return Unknown(why, value.origin, value.subject, "input", value.kind)
    if type(value) is OneOf:
        return OneOf([_as_input(option, copies, depth) for option in value.options], value.switch)
    if type(value) is Seq and depth < _MAX_NESTING:
        items = [_as_input(item, copies, depth + 1) for item in value.items]
        made = value.like(items, value.rest and _as_input(value.rest, copies, depth + 1))
    elif type(value) is Dict and depth < _MAX_NESTING:
        entries = {key: _as_input(held, copies, depth + 1) for key, held in value.entries.items()}
        rest = value.rest and _as_input(value.rest, copies, depth + 1)
        made = Dict(entries, value.keys, rest, live=True)
        made.maybe = value.maybe
    else:
        return value
    copies[made] = value
    return made
