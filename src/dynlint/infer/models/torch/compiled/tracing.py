"""Traces what is compiled, once for each way in which the releases would."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dynlint.core.options import AnalysisOptions, Request
from dynlint.core.targets import RELEASES, Release
from dynlint.infer.domain.events import GapEvent
from dynlint.infer.domain.pins import Varying
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Root, Traced, uncompiled
from dynlint.infer.domain.summary import Tracer
from dynlint.infer.domain.values import (
    ANY_INPUT,
    Arguments,
    Class,
    Dict,
    Function,
    Instance,
    OneOf,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    options_of,
)
from dynlint.infer.eval.objects import classes
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.compiled import settings
from dynlint.infer.models.torch.shapes import boundary, seeding
from dynlint.torchdb.verdicts import FIRST_NON_STRICT

_MAX_NESTING = 3


def as_asked(request: Request, options: AnalysisOptions) -> Request:
    """The settings win over the call site."""
    request = request._replace(dynamic=request.dynamic or options.dynamic)
    if options.mode:
        return request._replace(mode=options.mode, onnx=request.onnx or options.onnx, assumed=False)
    return request


def tracers(request: Request) -> list[tuple[Tracer, frozenset[Release]]]:
    everything = frozenset(RELEASES)
    if request.mode != "export":
        return [("dynamo", everything)]
    lenient: Tracer = "onnx" if request.onnx else "export"
    if request.strict is not None:
        return [("strict-export" if request.strict else lenient, everything)]
    later = frozenset(release for release in RELEASES if release >= FIRST_NON_STRICT)
    return [("strict-export", everything - later), (lenient, later)]


def trace(frame: Frame, root: Root) -> Iterator[Traced]:
    """Each trace is left for the caller to take before the next begins."""
    state = frame.state
    request = as_asked(root.request, state.options)
    if request.mode == "compile" and settings.errors_on_break(frame):
        request = request._replace(mode="fullgraph")
    module, node = root.site or (frame.module, frame.module.source.tree)
    for option in options_of(root.target):
        target = uncompiled(option)
        arguments = root.arguments or unseen_call(frame, target)
        callee = classes.default_instance(frame, target) if type(target) is Class else target
        model = target.cls if isinstance(target, Instance) and not target.origin else None
        if has_base := bool(frame.is_concrete and model and not root.site and model.node.bases):
            assert model  # what it inherits happens on entry, and is placed at its base
            module, node = model.module, model.node.bases[0]
        for tracer, releases in tracers(request):
            if frame.is_concrete and releases.isdisjoint(state.options.releases):
                continue
            entry, asked, is_sized = frame.enter(module, tracer), request, False
            if frame.is_concrete:
                given = _as_inputs(arguments)
                is_marked = seeding.has_marks(given)
                asked = request._replace(dynamic=request.dynamic or is_marked)
                given, is_sized = _with_sizes(frame, callee, given, root)
                for cause in state.compilation.set_up_gaps:
                    entry.emit(GapEvent(node, "set-up", cause), cause)
                if request.mode == "export" and root.site:
                    boundary.note_inputs(entry, given, node)
                entry.result = _run(entry, callee, given, node, is_marked if is_sized else None)
            else:
                entry.result = entry.call(callee, arguments, node)
            if request.mode == "export":
                boundary.note_outputs(entry, entry.result)
            if not (frame.is_concrete and root.site) and not has_base:
                entry.events.clear()  # what happens on entry has no line of its own
            if entry.edges or frame.is_concrete:
                name = _name_of(target) or (entry.edges[0].callee.name if entry.edges else "")
                flags = settings.flags(frame)
                yield Traced(
                    name,
                    entry.summarise(),
                    asked,
                    releases,
                    root.speculative,
                    model,
                    root.site,
                    frame.is_concrete,
                    flags,
                    is_sized,
                )


def _with_sizes(
    frame: Frame, callee: Value, given: Arguments, root: Root
) -> tuple[Arguments, bool]:
    """The inputs with their varying axes, and whether those are known."""
    options = frame.state.options
    if seeding.has_marks(given):
        return seeding.as_marked(frame, callee, given), True
    if options.varying_axes:
        return seeding.as_set(frame, callee, given, options.varying_axes), True
    is_all = root.request.dynamic and root.request.mode != "export"
    if is_all and (seeded := seeding.all_varying(frame, callee, given)):
        return seeded, True
    return seeding.without_shapes(frame, callee, given), False


def _run(
    entry: Frame, callee: Value, given: Arguments, node: ast.AST, is_declared: bool | None
) -> Value:
    """Export works on a copy, so what it changes is undone. None says that no axes are known."""
    state = entry.state
    is_copy = entry.tracer != "dynamo" or state.by_default
    saved = state.budget.steps, state.calls.catchers, state.compilation.varying
    state.budget.steps, state.calls.catchers = 0, []
    depth = state.fork() if is_copy else state.branching
    state.compilation.varying = (
        None if is_declared is None else Varying(is_declared, state.branching)
    )
    result = entry.call(callee, given, node)
    state.rejoin(depth, keep=not is_copy)
    state.budget.steps, state.calls.catchers, state.compilation.varying = (
        saved[0] + state.budget.steps // 2,
        *saved[1:],
    )
    return result


def _as_inputs(arguments: Arguments) -> Arguments:
    return Arguments(
        [_as_input(value) for value in arguments.positional],
        {name: _as_input(value) for name, value in arguments.keywords.items()},
        arguments.more and _as_input(arguments.more),
        arguments.open,
    )


def _as_input(value: Value, depth: int = 0) -> Value:
    """What the tracer sees of an argument: no longer a constant, nor a size that data decided."""
    if type(value) is Tensor:
        return value.with_traits(value.traits & ~(Trait.CONSTANT | Trait.RAGGED) | Trait.INPUT)
    if type(value) is Scalar:
        return Scalar(value.type, switch=value.switch)
    if type(value) is Unknown:
        why = Why.INPUT if value.why == Why.PLAIN else value.why
        return Unknown(why, value.origin, value.subject, "input")
    if type(value) is OneOf:
        return OneOf([_as_input(option, depth) for option in value.options], value.switch)
    if type(value) is Seq and depth < _MAX_NESTING:
        items = [_as_input(item, depth + 1) for item in value.items]
        return value.like(items, value.rest and _as_input(value.rest, depth + 1))
    if type(value) is Dict and depth < _MAX_NESTING:
        entries = {key: _as_input(held, depth + 1) for key, held in value.entries.items()}
        made = Dict(entries, value.keys, value.rest and _as_input(value.rest, depth + 1), live=True)
        made.maybe = value.maybe
        return made
    return value


def unseen_call(frame: Frame, target: Value) -> Arguments:
    """Arguments for a root that nobody was seen to call. A method gets its receiver."""
    if isinstance(target, Function) and target.owner:
        parameters = target.node.args.args
        if parameters and parameters[0].arg == "self":
            return Arguments([classes.default_instance(frame, target.owner)], {}, ANY_INPUT, True)
    return Arguments([], {}, ANY_INPUT, True)


def _name_of(target: Value) -> str:
    if isinstance(target, Instance) and target.cls:
        return f"{target.cls.name}.forward" if target.is_module else target.cls.name
    return ""
