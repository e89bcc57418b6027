"""What the backend refuses in one trace, and what later backward passes need to know of it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from dynlint.infer.domain.conditions import Conditions
from dynlint.infer.domain.flow import Flow, Storage
from dynlint.infer.domain.quoting import quote
from dynlint.infer.domain.roots import Root
from dynlint.infer.domain.values import (
    CLOCK,
    Dict,
    Instance,
    OneOf,
    Seq,
    Tensor,
    Value,
)
from dynlint.infer.domain.whole_run import BackwardKind, Place
from dynlint.infer.eval.objects import containers
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.gradients import tracking
from dynlint.infer.models.torch.gradients.tracking import Tracking

_MAX_NESTING = 4
_MAX_NODES = 20_000


class Fault(NamedTuple):
    kind: BackwardKind
    place: Place
    related: tuple[tuple[str, Place], ...] = ()
    conditions: Conditions = ()
    is_certain: bool = True


@dataclass(eq=False)
class Graph:
    """A compiled graph, with its backward pass."""

    is_dynamic: bool
    """With symbols, the backward pass is compiled at once, and not when it is first called."""
    reuses_buffers: bool = False
    """It saves tensors of its own making, whose memory the backward pass may write into."""
    saved: set[Storage] = field(default_factory=set)
    """The parameters and buffers that it saves."""
    may_save: set[Storage] = field(default_factory=set)
    changed: list[Storage] = field(default_factory=list)
    inner_outputs: set[int] = field(default_factory=set)
    """The results, by the time of their making, that other results are computed from."""
    first_backward: Place | None = None
    keeps_buffers: bool = False
    """Its first backward pass retained the graph, so none reuses the saved tensors."""
    state: Dict = field(default_factory=lambda: Dict({}, live=True))
    """The heap follows it through branches. It has a key once a backward pass has run."""

    def is_surely_compiled(self) -> bool:
        return len(self.state.entries) > len(self.state.maybe)


@dataclass(eq=False)
class CompiledCall:
    root: Root
    graph: Graph
    place: Place
    versions: dict[Storage, int]
    state: Dict = field(default_factory=lambda: Dict({}, live=True))
    """The heap follows it through branches. It has a key once its saved tensors are freed."""
    freed_at: Place | None = None
    inner: set[Flow] = field(default_factory=set)


def tensors_in(value: Value, depth: int = 0) -> Iterator[Tensor]:
    held: Iterable[Value] = ()
    if type(value) is Tensor:
        yield value
    elif isinstance(value, (Seq, Dict)):
        held = containers.values_in(value)
    elif type(value) is OneOf:
        held = value.options
    elif type(value) is Instance and value.is_temporary:
        held = value.attributes.values()
    for each in held if depth < _MAX_NESTING else ():
        yield from tensors_in(each, depth + 1)


def upstream(
    start: Iterable[Flow], since: int = 0, stops: frozenset[Flow] = frozenset()
) -> list[Flow]:
    """The flows that a gradient reaches from `start`, among those made after `since`."""
    found = dict.fromkeys(start)
    pending = list(found)
    while pending and len(found) < _MAX_NODES:
        flow = pending.pop()
        for parent in flow.parents if flow.born > since and flow not in stops else ():
            if parent not in found:
                found[parent] = None
                pending.append(parent)
    return list(found)


def begin(frame: Frame) -> None:
    state = frame.state.of(Tracking)
    state.changed, state.faults, state.consumed = {}, [], {}


def finish(
    frame: Frame, began: int, given: list[Value], result: Value, is_dynamic: bool
) -> tuple[Graph, list[Fault]]:
    state = frame.state.of(Tracking)
    outputs = [each.flow for each in tensors_in(result) if each.flow]
    flows = [f for f in upstream((f for f in outputs if f.needs_grad), began) if f.born > began]
    graph = Graph(is_dynamic, changed=[each for each in state.changed if each.born < began])
    faults = [Fault(kind, place) for kind, place in state.faults]
    returned = {each.storage for each in outputs}
    for flow in flows:
        assert flow.place
        if flow.refusal and flow.needs_grad:
            faults.append(Fault(cast("BackwardKind", flow.refusal), flow.place))
        for saved, version in flow.saved:
            _note_saved(graph, saved, began, returned)
            if saved.storage.version != version and (change := saved.storage.changed_at):
                needs = (
                    f"the gradient of `{quote(flow.place.node)}` needs the old value",
                    flow.place,
                )
                faults.append(Fault("overwritten", change, (needs,), saved.storage.conditions))
    read = {parent for flow in flows for parent in flow.parents}
    graph.inner_outputs = {each.born for each in outputs if each in read and each.born > began}
    freed = [state.consumed[each] for each in flows if each in state.consumed]
    faults += [Fault("consumed-graph", place) for place in freed[:1]]
    return graph, [*faults, *_aliasing(given, state.changed)]


def _note_saved(graph: Graph, saved: Flow, began: int, returned: set[Storage]) -> None:
    """A value that is cheap to compute from a buffer isn't saved: the buffer is."""
    storage = saved.storage
    if storage.is_state:
        graph.saved.add(storage)
    elif storage.born > began:
        graph.reuses_buffers |= not saved.is_cheap and storage not in returned
        unchanged = {each for each in saved.state if not _was_changed_before(each, saved, began)}
        (graph.saved if saved.is_only_state else graph.may_save).update(unchanged)


def _was_changed_before(storage: Storage, read: Flow, began: int) -> bool:
    return began < storage.changed_when < read.born


def _aliasing(given: list[Value], changed: dict[Storage, None]) -> Iterator[Fault]:
    """Inputs that share memory are passed as views of one base, which must stand for them all."""
    by_memory: dict[Storage, list[Flow]] = {}
    for flow in {t.flow for value in given for t in tensors_in(value) if t.flow}:
        by_memory.setdefault(flow.storage.alias_of or flow.storage, []).append(flow)
    for flows in by_memory.values():
        change = next((f.storage.changed_at for f in flows if f.storage in changed), None)
        are_of_two_types = len({each.dtype for each in flows} - {""}) > 1
        is_cut = any(each.is_detached for each in flows) and any(each.needs_grad for each in flows)
        if change and (are_of_two_types or is_cut or any(each.is_expanded for each in flows)):
            yield Fault("aliased-inputs", change)


def note_call(
    frame: Frame, root: Root, graph: Graph, place: Place, is_reused: bool
) -> CompiledCall:
    for storage in graph.changed if is_reused else ():
        storage.version += storage.is_state
    versions = {each: each.version for each in graph.saved | graph.may_save}
    return CompiledCall(root, graph, place, versions)


def as_result(call: CompiledCall, given: list[Value], tensor: Tensor) -> Tensor:
    """To autograd, each result of a compiled call comes straight from all its inputs."""
    if tensor.flow:
        now, inner = next(CLOCK), tensor.flow
        inputs = tuple(tracking.flow_of(each) for value in given for each in tensors_in(value))
        tensor.flow = Flow(inner.needs_grad, Storage(now), now, inputs, call.place, is_cheap=False)
        tensor.flow.call = call if inner.needs_grad else None
        if inner.born in call.graph.inner_outputs:
            call.inner.add(tensor.flow)
    return tensor
