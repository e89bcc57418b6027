"""Gives the result of each operator its place in the autograd graph."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from dynlint.infer.domain.conditions import UNLESS, Condition
from dynlint.infer.domain.flow import Flow, Storage
from dynlint.infer.domain.lattice import as_scalar, known_bool, truth
from dynlint.infer.domain.quoting import quote
from dynlint.infer.domain.roots import uncompiled
from dynlint.infer.domain.values import (
    CLOCK,
    TRUE,
    Arguments,
    Dict,
    Instance,
    OneOf,
    Seq,
    Slice,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    held_by,
    name_of,
    options_of,
)
from dynlint.infer.domain.whole_run import BackwardKind, Place
from dynlint.infer.eval.state.frame import Frame, Operator
from dynlint.infer.models.torch import modes
from dynlint.torchdb.gradients import Derivative, Operand, derivative_of
from dynlint.torchdb.sizes import shape_rule
from dynlint.torchdb.tables import kinds, names

_OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "div",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "remainder",
    ast.USub: "neg",
}
_STATE = Trait.PARAMETER | Trait.BUFFER
TRAINABLE = "weight.requires_grad"
"""An attribute of each module that `requires_grad_` has reached."""
_PASSES_ON = Derivative({}, frozenset(), False)


@dataclass
class Tracking:
    weights: dict[Instance, Flow] = field(default_factory=dict)
    """One flow for all the weights of each of torch's layers."""
    gradients: Flow | None = None
    """Of every `.grad`, if the last backward pass went through compiled code and made a graph."""
    changed: dict[Storage, None] = field(default_factory=dict)
    """What the trace under way has changed in place."""
    faults: list[tuple[BackwardKind, Place]] = field(default_factory=list)
    """What it did that the backend refuses, whatever it returns."""
    consumed: dict[Flow, Place] = field(default_factory=dict)
    """What a backward pass inside it has freed."""


def is_on(frame: Frame) -> bool:
    return not frame.is_for_any_user


def modules_in(module: Instance) -> Iterator[Instance]:
    pending, met = [module], {module}
    while pending:
        yield (module := pending.pop())
        held = module.contents.entries.values() if type(module.contents) is Dict else ()
        for child in (uncompiled(o) for each in held for o in options_of(each)):
            if type(child) is Instance and child not in met:
                met.add(child)
                pending.append(child)


def flow_of(tensor: Tensor) -> Flow:
    if tensor.flow is None:
        is_state = bool(tensor.traits & _STATE)
        needs_grad = bool(tensor.traits & Trait.PARAMETER) if is_state else None
        tensor.flow = flow = Flow(needs_grad, Storage(0, is_state=is_state), 0)
        if is_state and not needs_grad:
            flow.state, flow.is_only_state = frozenset([flow.storage]), True
    return tensor.flow


def gradient(frame: Frame, node: ast.AST) -> Tensor:
    """What a tensor's `.grad` is, if it has one."""
    flow = frame.state.of(Tracking).gradients if is_on(frame) else None
    return Tensor(frame.origin(node), "float", flow=flow)


def weights_of(frame: Frame, layer: Instance) -> Flow:
    tracking = frame.state.of(Tracking)
    if layer not in tracking.weights:
        tracking.weights[layer] = Flow(True, Storage(0, is_state=True, module=layer), 0)
    tracking.weights[layer].needs_grad = truth(layer.attributes.get(TRAINABLE, TRUE))
    return tracking.weights[layer]


def listed_from(frame: Frame, module: Instance, parameter: Tensor) -> None:
    """Marks a tensor as standing for any of a module's parameters."""
    if is_on(frame):
        parameter.flow = Flow(None, Storage(0, is_state=True, module=module), 0)


def set_requires_grad(frame: Frame, owner: Value, wanted: Value) -> None:
    """Of a tensor or a module. One listed parameter may be any or all of its module's."""
    answer = truth(wanted)
    if type(owner) is Tensor:
        flow = flow_of(owner)
        flow.needs_grad = answer
        layer = flow.storage.module
        is_its_own = layer is not None and frame.state.of(Tracking).weights.get(layer) is flow
        owner, answer = layer or owner, answer if is_its_own else None
    for module in modules_in(owner) if type(owner) is Instance else ():
        frame.state.heap.set(module, TRAINABLE, known_bool(answer))
        for held in module.attributes.values():
            if type(held) is Tensor and held.traits & Trait.PARAMETER:
                flow_of(held).needs_grad = answer


def note_change(frame: Frame, tensor: Tensor, node: ast.AST) -> None:
    storage, varying = flow_of(tensor).storage, frame.state.compilation.varying
    storage.version, storage.changed_when = storage.version + 1, next(CLOCK)
    storage.changed_at, storage.conditions = frame.place(node), frame.conditions
    if frame.is_traced and varying:
        frame.state.of(Tracking).changed[storage] = None
        if frame.state.branching > varying.branching and not frame.conditions:
            storage.conditions = (Condition(node, True, f"{UNLESS}`{quote(node)}` runs"),)


def set_item(frame: Frame, base: Tensor, value: Value, node: ast.AST) -> None:
    if is_on(frame):
        _apply(frame, "Tensor.copy_", {"0": base, "1": value}, base, node, is_in_place=True)


def of_call(frame: Frame, name: str, given: Arguments, result: Value, node: ast.AST) -> Value:
    """A method is named like "Tensor.view", and its receiver is the first argument."""
    short, subject = name.rpartition(".")[2], given.first
    if not is_on(frame) or name.startswith(("numpy.", "builtins.")):
        return result
    if short == "requires_grad_":
        set_requires_grad(frame, subject, given.get(1, "requires_grad") or TRUE)
        return _carrying(result, flow_of(subject)) if type(subject) is Tensor else result
    if type(out := given.keywords.get("out")) is Tensor:
        note_change(frame, out, node)
    operands = {str(place): value for place, value in enumerate(given.positional)}
    is_in_place = short.endswith("_") or given.keywords.get("inplace") is TRUE
    made = _apply(frame, name, operands, result, node, is_in_place and not short.endswith("__"))
    for flow in (each.flow for each in held_by(made) if type(each) is Tensor and each.flow):
        flow.dtype = _dtype_of(frame, short, given, flow)
        if "requires_grad" in given.keywords:
            flow.needs_grad = truth(given.keywords["requires_grad"])
        if short == "flex_attention" and frame.is_traced and _has_no_cpu_kernel(given, flow):
            frame.state.of(Tracking).faults.append(("flex-on-cpu", frame.place(node)))
        if given.keywords.get("sparse_grad") is TRUE:
            flow.refusal = "sparse-gradient"
        elif type(subject) is Tensor and subject.traits & Trait.UNBACKED:
            is_whole = len(given.positional) == 1 and "dim" not in given.keywords
            if short in names("backward-needs-size") and (is_whole or short.startswith("cum")):
                flow.refusal = "data-dependent-size"
    return made


def _has_no_cpu_kernel(given: Arguments, result: Flow) -> bool:
    is_double = type(given.first) is Tensor and flow_of(given.first).dtype == "float64"
    return is_double or given.keywords.get("return_lse") is TRUE or bool(result.needs_grad)


def of_custom_operator(
    frame: Frame, given: Arguments, result: Value, node: ast.AST, has_derivative: bool
) -> Value:
    """Autograd sees nothing of what the operator's body did."""
    operands = {str(n): v for n, v in enumerate([*given.positional, *given.keywords.values()])}
    made = _apply(frame, "custom operator", operands, result, node)
    for each in held_by(made) if not has_derivative else ():
        if type(each) is Tensor and each.flow:
            each.flow.refusal = "no-derivative"
    return made


def _dtype_of(frame: Frame, short: str, given: Arguments, flow: Flow) -> str:
    """Only the caller's tensors are followed, for the guards that their types fail."""
    if frame.is_traced or modes.may_autocast(frame):
        return ""
    asked = [
        given.keywords.get("dtype"),
        *(given.positional[1:] if short in ("to", "view") else ()),
    ]
    for value in filter(None, asked):
        if name_of(value).startswith("torch.") and name_of(value) != "torch.device()":
            spelt = kinds("precisions").get(name_of(value)) or name_of(value).removeprefix("torch.")
            return "" if value.origin else {"long": "int64", "int": "int32"}.get(spelt, spelt)
    if short in ("half", "bfloat16", "double", "float"):
        return kinds("precisions").get(short, "float32")
    if short in ("rand", "randn", "zeros", "ones") and "dtype" not in given.keywords:
        return "" if modes.has_other_default_dtype(frame) else "float32"
    return {"view_as_real": "float32", "view_as_complex": "complex64"}.get(short, flow.dtype)


def of_layer(
    frame: Frame, layer: Instance, given: Arguments, result: Value, node: ast.AST
) -> Value:
    if not is_on(frame):
        return result
    operands: dict[Operand, Value | Flow] = {str(n): v for n, v in enumerate(given.positional)}
    derivative = derivative_of(layer.external)
    if derivative and "weights" in derivative.saves:
        operands["weights"] = weights_of(frame, layer)
    is_in_place = layer.attributes.get("inplace") is TRUE
    is_idle = "Dropout" in layer.external and (
        layer.attributes.get("training", TRUE) is not TRUE
        or not constant(layer.attributes.get("p"))
    )
    return _apply(frame, layer.external, operands, result, node, is_in_place and not is_idle)


def of_operator(
    frame: Frame, op: Operator, left: Value, right: Value | None, result: Value, node: ast.AST
) -> Value:
    if not is_on(frame):
        return result
    operands = {"0": left, **({"1": right} if right else {})}
    is_in_place = type(node) is ast.AugAssign and type(left) is Tensor
    return _apply(
        frame, f"Tensor.{_OPERATORS.get(type(op), 'eq')}", operands, result, node, is_in_place
    )


def of_index(frame: Frame, base: Tensor, index: Value, result: Value, node: ast.AST) -> Value:
    if not is_on(frame):
        return result
    parts = index.items if type(index) is Seq and index.kind == "tuple" else (index,)
    is_view = all(
        type(each) is Slice or as_scalar(each) or constant(each, 0) in (None, ...) for each in parts
    )
    return _apply(frame, "Tensor.narrow" if is_view else "Tensor.clone", {"0": base}, result, node)


def of_attribute(frame: Frame, owner: Value, name: str, result: Value) -> Value:
    if not is_on(frame) or type(result) is not Tensor:
        return result
    if type(owner) is Instance:
        return _carrying(result, weights_of(frame, owner)) if name == "weight" else result
    if type(owner) is Tensor and name == "data":
        storage = Storage(next(CLOCK), alias_of=flow_of(owner).storage)
        return _carrying(result, Flow(False, storage, storage.born, is_detached=True))
    node = result.origin[1] if result.origin else frame.module.source.tree
    return _apply(frame, f"Tensor.attributes.{name}", {"0": owner}, result, node)


def _carrying(result: Value, flow: Flow) -> Value:
    if type(result) is Tensor:
        made = result.with_traits(result.traits)
        made.flow = flow
        return made
    if type(result) is Seq and result.kind != "shape":
        items = [_carrying(each, flow) if _is_real(each) else each for each in result.items]
        return result.like(items, result.rest and _carrying(result.rest, flow))
    return result


def _is_real(value: Value) -> bool:
    return type(value) is not Tensor or value.dtype not in ("int", "bool")


def _flows_in(value: Value | Flow) -> list[Flow | None]:
    """None stands for something unknown, which may be a tensor."""
    if type(value) is Tensor:
        return [value.flow or flow_of(value)]
    if isinstance(value, Flow):
        return [value]
    found: list[Flow | None] = []
    for each in held_by(value):
        if type(each) is Tensor and type(value) is not OneOf:
            found.append(flow_of(each))
        elif isinstance(each, (Tensor, Unknown)):
            found.append(None)
    return found


def _any_needs_grad(flows: Iterable[Flow | None]) -> bool | None:
    answer: bool | None = False
    for each in flows:
        if each and each.needs_grad:
            return True
        if each is None or each.needs_grad is None:
            answer = None
    return answer


class _Listed(NamedTuple):
    """What the tables say of an operator."""

    derivative: Derivative
    stops_gradients: bool
    reshapes: bool
    shares_memory: bool
    is_elementwise: bool
    is_made_afresh: bool


@cache
def _listed(name: str) -> _Listed:
    short, rule = name.rpartition(".")[2], shape_rule(name)
    return _Listed(
        derivative_of(name) or _PASSES_ON,
        short in names("stops-gradients") or short.endswith("_like"),
        short in names("reshapes"),
        short in names("shares-memory"),
        rule is not None and rule.kind in ("same", "broadcast") and "Norm" not in name,
        name == "torch.nn.Linear" or name in names("factories"),
    )


def _apply(
    frame: Frame,
    name: str,
    operands: Mapping[Operand, Value | Flow],
    result: Value,
    node: ast.AST,
    is_in_place: bool = False,
) -> Value:
    short, subject, listed = name.rpartition(".")[2], operands.get("0"), _listed(name)
    derivative = listed.derivative
    by_operand: dict[Operand, list[Flow | None]] = {}
    every: list[Flow | None] = []
    inputs: list[Flow | None] = []
    for who, value in operands.items():
        flows = by_operand[who] = _flows_in(value)
        every += flows
        if who in derivative.saves or not derivative.saves:
            inputs += flows
    first = subject.flow if type(subject) is Tensor else None
    is_stopped = listed.stops_gradients or not _is_real(result)
    now = next(CLOCK)
    is_view = derivative.is_view or bool(first and first.is_dense and listed.reshapes)
    is_alias = first and (is_view or is_in_place or listed.shares_memory)
    flow = Flow(False, first.storage if first and is_alias else Storage(now), now)
    flow.place, flow.is_detached = frame.place(node), short == "detach"
    if not is_stopped and (has_gradients := modes.has_gradients(frame)) is not False:
        flow.needs_grad = _any_needs_grad(inputs) and has_gradients
        flow.parents = tuple([each for each in inputs if each and each.needs_grad is not False])
    _note_kind(frame, listed, flow, every)
    if first and is_alias:
        flow.dtype, flow.is_inference = first.dtype, first.is_inference
        flow.is_dense = first.is_dense and (is_in_place or listed.reshapes)
        flow.is_expanded = short in ("expand", "expand_as", "broadcast_to")
        if derivative.is_view and not first.is_inference and modes.entered_inference_mode(frame):
            frame.state.of(Tracking).faults.append(("inference-view", flow.place))
    if is_in_place and type(subject) is Tensor:
        note_change(frame, subject, node)
        if flow.needs_grad is not False:
            subject.flow = flow
    if flow.needs_grad:
        _save(flow, derivative, by_operand, is_in_place)
    return _carrying(result, flow)


def _note_kind(frame: Frame, listed: _Listed, flow: Flow, inputs: list[Flow | None]) -> None:
    flow.is_inference = modes.entered_inference_mode(frame)
    flow.is_dense = flow.is_cheap = listed.is_elementwise
    if listed.is_elementwise:
        flow.is_only_state = frame.is_traced and bool(inputs)
        for each in inputs:
            if each is None:
                flow.is_dense = flow.is_cheap = flow.is_only_state = False
                continue
            flow.is_dense &= each.is_dense
            flow.is_cheap &= each.is_cheap
            flow.is_only_state &= each.is_only_state
            if each.state and frame.is_traced:
                flow.state |= each.state
    flow.is_dense |= listed.is_made_afresh


def _save(
    flow: Flow, derivative: Derivative, inputs: dict[Operand, list[Flow | None]], is_in_place: bool
) -> None:
    for who, kept in derivative.saves.items():
        if not _any_needs_grad(inputs.get(who, ())):
            continue
        if who in derivative.lacks:
            flow.refusal = "no-derivative"
        for what in kept:
            if what == "own" or (what == "0" and is_in_place):
                held: list[Flow | None] = [
                    Flow(False, Storage(flow.born), flow.born, is_cheap=False)
                ]
            else:
                held = [flow] if what == "result" else inputs.get(what, [])
            flow.saved += [(each, each.storage.version) for each in held if each]
