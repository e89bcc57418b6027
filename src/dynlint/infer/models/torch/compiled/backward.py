"""Backward passes that reach a compiled call, and those that compiled code makes itself."""

from __future__ import annotations

import ast

from dynlint.infer.domain.flow import Flow, Storage
from dynlint.infer.domain.lattice import truth
from dynlint.infer.domain.quoting import quote
from dynlint.infer.domain.roots import Compiler, Root
from dynlint.infer.domain.values import (
    CLOCK,
    FALSE,
    NONE,
    TRUE,
    Arguments,
    Instance,
    Seq,
    Tensor,
    Value,
    held_by,
)
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.torch.compiled import backends, settings
from dynlint.infer.models.torch.gradients import graphs, tracking
from dynlint.infer.models.torch.gradients.graphs import CompiledCall, Fault
from dynlint.torchdb.tables import names

MODEL = LibraryModel(concrete_only=True)
_FREED = "freed"


@MODEL.on("torch.autograd.backward")
def backward(frame: Frame, given: Arguments, node: ast.AST) -> None:
    """`Tensor.backward` has the same arguments, with its receiver first."""
    wanted = given.keywords.get("inputs", NONE)
    reached = _run(
        frame, given.at(0, "tensors"), None if wanted is NONE else wanted, given, 2, node
    )
    is_graph = reached and given.get(3, "create_graph") is TRUE
    frame.state.of(tracking.Tracking).gradients = (
        _slope(frame, reached, True, node) if is_graph else None
    )


def _slope(
    frame: Frame, reached: list[CompiledCall], makes_graph: bool | None, node: ast.AST
) -> Flow:
    now = next(CLOCK)
    flow = Flow(makes_graph, Storage(now), now, place=frame.place(node), is_cheap=False)
    flow.slope_of = reached[0] if reached and makes_graph else None
    return flow


@MODEL.on("torch.vmap", *[f"torch.func.{each}" for each in sorted(names("transforms"))])
def _transform(frame: Frame, given: Arguments, node: ast.AST) -> None:
    if type(wrapper := given.first) is Compiler and wrapper.target and not frame.is_traced:
        root = Root(wrapper.target, wrapper.request, site=wrapper.site, compiler=wrapper)
        backends.report(frame, root, Fault("under-transform", frame.place(node)))


@MODEL.on("torch.autograd.grad")
def _grad(frame: Frame, given: Arguments, node: ast.AST) -> Value | None:
    wanted = given.at(1, "inputs")
    reached = _run(frame, given.at(0, "outputs"), wanted, given, 3, node)
    if not tracking.is_on(frame) or given.keywords.get("allow_unused", FALSE) is not FALSE:
        return None
    flow = _slope(frame, reached, truth(given.get(4, "create_graph") or FALSE), node)
    slope = Tensor(frame.origin(node), "float", flow=flow)
    if type(wanted) is Tensor or (type(wanted) is Seq and wanted.is_complete):
        return frame.sequence("tuple", [slope] * len(held_by(wanted)))
    return frame.sequence("tuple", (), slope)


def _run(
    frame: Frame, outputs: Value, wanted: Value | None, given: Arguments, place: int, node: ast.AST
) -> list[CompiledCall]:
    """`place` is the position of `retain_graph`. Gives the compiled calls that the pass reaches."""
    if not tracking.is_on(frame):
        return []
    retains = given.get(place, "retain_graph") or NONE
    is_kept = truth((given.get(place + 1, "create_graph") or FALSE) if retains is NONE else retains)
    start = [each.flow for each in graphs.tensors_in(outputs) if each.flow]
    targets = [tracking.flow_of(each) for each in graphs.tensors_in(wanted or NONE)]
    if frame.is_traced:
        _inside(frame, start, targets, is_kept, node)
        return []
    flows = graphs.upstream(start, stops=frozenset(targets))
    for flow in flows:
        if isinstance(call := flow.slope_of, CompiledCall) and flow.place:
            again = (f"`{quote(node)}` then differentiates that gradient", frame.place(node))
            backends.report(frame, call.root, Fault("double-backward", flow.place, (again,)))
    for call in {each.call for each in start if isinstance(each.call, CompiledCall)}:
        if len(targets) == 1 and targets[0] in call.inner and targets[0] not in flows:
            backends.report(frame, call.root, Fault("inner-gradient", frame.place(node)))
    reached = {
        flow.call: None
        for flow in flows
        if isinstance(flow.call, CompiledCall)
        and flow not in targets
        and (not targets or _leads_to(flow, flow.call, targets))
    }
    for call in reached:
        _pass_through(frame, call, is_kept, node)
    return list(reached)


def _leads_to(flow: Flow, call: CompiledCall, targets: list[Flow]) -> bool:
    """Whether a gradient for one of `targets` goes through the call."""
    if not set(graphs.upstream([flow])).isdisjoint(targets):
        return True
    owners = {each.storage.module for each in targets if each.storage.module}
    inside = {module for owner in owners for module in tracking.modules_in(owner)}
    target = call.root.target
    return type(target) is Instance and not inside.isdisjoint(tracking.modules_in(target))


def _pass_through(frame: Frame, call: CompiledCall, is_kept: bool | None, node: ast.AST) -> None:
    graph, here = call.graph, frame.place(node)
    made = (f"`{quote(call.place.node)}` is one node for autograd", call.place)
    faults = []
    if _FREED in call.state.entries and _FREED not in call.state.maybe and call.freed_at:
        freed = (f"`{quote(call.freed_at.node)}` has freed what it saved", call.freed_at)
        faults.append(Fault("backward-twice", here, (made, freed)))
    is_compiled = graph.is_dynamic or (graph.first_backward and not graph.keeps_buffers)
    if is_kept and is_compiled and graph.reuses_buffers and settings.donates_buffers(frame):
        first = graph.first_backward
        earlier = [(f"`{quote(first.node)}` compiled the backward pass", first)] if first else []
        is_sure = graph.is_dynamic or graph.is_surely_compiled()
        faults.append(Fault("donated-buffers", here, tuple(earlier), is_certain=is_sure))
    for storage, version in call.versions.items():
        if storage.version != version and (change := storage.changed_at):
            changed = (f"`{quote(change.node)}` changes it after the forward pass", change)
            is_sure = storage in graph.saved
            faults.append(
                Fault("changed-before-backward", here, (changed, made), is_certain=is_sure)
            )
    for fault in faults[:1]:
        backends.report(frame, call.root, fault)
    if graph.first_backward is None:
        graph.first_backward, graph.keeps_buffers = here, is_kept is not False
    frame.state.heap.set(graph.state, _FREED, TRUE)
    if is_kept is False:
        call.freed_at = here
        frame.state.heap.set(call.state, _FREED, TRUE)


def _inside(
    frame: Frame, start: list[Flow], targets: list[Flow], is_kept: bool | None, node: ast.AST
) -> None:
    """Under `trace_autograd_ops`, the whole of the pass must lie within the graph."""
    reads = frame.state.compilation.reads
    if reads is None or not settings.is_set(frame, "trace_autograd_ops", True):
        return
    flows, state = (
        graphs.upstream(start, reads.began, frozenset(targets)),
        frame.state.of(tracking.Tracking),
    )
    if any(f.born < reads.began and f.needs_grad and f.parents and f not in targets for f in flows):
        state.faults.append(("outside-graph", frame.place(node)))
    elif is_kept is False:
        state.consumed.update(dict.fromkeys(flows, frame.place(node)))


def note_step(frame: Frame, parameters: list[Value], node: ast.AST) -> None:
    """An optimizer changes its parameters in place."""
    storages = [tracking.flow_of(t).storage for each in parameters for t in graphs.tensors_in(each)]
    layers = frame.state.of(tracking.Tracking).weights
    for owner in {each.module for each in storages if each.module}:
        storages += [layers[each].storage for each in tracking.modules_in(owner) if each in layers]
    for storage in storages:
        storage.version += 1
        storage.changed_at = frame.place(node)
