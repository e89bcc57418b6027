"""Optimizers, learning-rate schedulers and gradient scalers.

Uncompiled, they matter for what they change: the parameters, and each group's `lr`. In compiled
code their attributes can be read, but Dynamo traces none of their methods, and the rule
`training-call` hears of each. A subclass's own `step` is traced like any other code.
"""

from __future__ import annotations

import ast
import math

from dynlint.infer.domain import measures
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    BOOL,
    NONE,
    STR,
    Arguments,
    Const,
    Dict,
    External,
    Instance,
    Partial,
    Scalar,
    Seq,
    Tensor,
    Value,
    constant,
    held_by,
    options_of,
)
from dynlint.infer.eval.expressions import operators
from dynlint.infer.eval.objects import containers, iteration, members
from dynlint.infer.eval.state import pinning
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import Handler, LibraryModel, modelled_object
from dynlint.infer.models.torch.compiled import backward
from dynlint.torchdb.tables import names

MODEL = LibraryModel()
_OWN = [f"torch.optim.{each}" for each in sorted(names("optimizers"))]
_OPTIMIZERS = (*_OWN, "torch.optim.Optimizer", "torch.optim.optimizer.Optimizer")
_SCHEDULERS = [f"torch.optim.lr_scheduler.{each}" for each in sorted(names("schedulers"))]
_SCALERS = (
    "torch.amp.GradScaler",
    "torch.GradScaler",
    "torch.cuda.amp.GradScaler",
    "torch.amp.grad_scaler.GradScaler",
)
_WRAPPED_STEP = "torch.optim.lr_scheduler.LRScheduler().wrapped_step"
_SETTINGS = "the scheduler's arguments"


def _methods(classes: tuple[str, ...] | list[str], *methods: str) -> list[str]:
    return [f"{cls}().{method}" for cls in classes for method in methods]


def _maker(cls: str, initialise: Handler) -> Handler:
    def make(frame: Frame, given: Arguments, node: ast.AST) -> Value:
        made = modelled_object(frame, cls, node)
        made.is_exact_class = False  # it has more attributes than are modelled
        initialise(frame, given.after(made), node)
        return made

    return make


def _groups(optimizer: Value) -> list[Dict]:
    listed = [
        o.attributes.get("param_groups") for o in options_of(optimizer) if type(o) is Instance
    ]
    return [group for each in listed if each for group in held_by(each) if type(group) is Dict]


@MODEL.on(*_methods(_OPTIMIZERS, "__init__"), traces=True)
def _initialise(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    optimizer, second = given.first, given.get(2, "defaults")
    if type(optimizer) is not Instance:
        return NONE
    defaults = containers.copy_of(second) if type(second) is Dict else _defaults(frame, given, node)
    state = frame.mapping({}, Tensor(frame.origin(node)), frame.mapping({}))  # one for them all
    optimizer.attributes.update(
        defaults=defaults, state=state, param_groups=frame.sequence("list", ())
    )
    listed = iteration.elements(frame, given.at(1, "params"), node)
    if any(type(each) is Dict for each in held_by(listed)):
        groups = listed.like([_group(frame, defaults, each, node) for each in listed.items])
        groups.rest = listed.rest and _group(frame, defaults, listed.rest, node)
    else:
        groups = frame.sequence(
            "list", [_group(frame, defaults, frame.mapping({"params": listed}), node)]
        )
    optimizer.attributes["param_groups"] = frame.sequence("list", groups.items, groups.rest)
    return NONE


def _defaults(frame: Frame, given: Arguments, node: ast.AST) -> Dict:
    rate = given.get(2, "lr") or (Scalar("float") if given.open else Const(1e-3))
    entries = {**given.keywords, "lr": rate}
    entries.pop("params", None)
    return frame.mapping(entries, STR, frame.unknown(Why.PLAIN, node, "a setting"))


def _group(frame: Frame, defaults: Value, given: Value, node: ast.AST) -> Value:
    if type(given) is not Dict or type(defaults) is not Dict:
        return given
    group = containers.updated(
        frame.mapping(dict(defaults.entries), defaults.keys, defaults.rest), given
    )
    if "params" in group.entries and type(listed := group.entries["params"]) is not Tensor:
        held = iteration.elements(frame, listed, node)
        group.entries["params"] = frame.sequence("list", held.items, held.rest)
    return group


@MODEL.on(*_methods(_OPTIMIZERS, "step"), traces=True)
def _step(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    optimizer, closure = given.first, given.get(1, "closure") or NONE
    result = closure if closure is NONE else frame.call(closure, Arguments(), node)
    if not frame.is_traced:
        backward.note_step(
            frame, [each.entries.get("params", NONE) for each in _groups(optimizer)], node
        )
    elif (reads := frame.state.compilation.reads) and type(optimizer) is Instance:
        listed = frame.attribute(optimizer, "param_groups", node)
        rates = [each.entries.get("lr", NONE) for each in _groups(optimizer)]
        reads.evaluated.update([optimizer, listed, *rates])
        is_free = optimizer.modelled[0].rpartition(".")[2] in names("takes-any-rate")
        for rate in filter(measures.varying_in, () if is_free else rates):
            pinning.pin(frame, node, "rate", rate)
    return result


@MODEL.on(*_methods(_OPTIMIZERS, "add_param_group"), traces=True)
def _add_group(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    if type(optimizer := given.first) is Instance and "param_groups" in optimizer.attributes:
        group = _group(frame, optimizer.attributes["defaults"], given.at(1, "param_group"), node)
        frame.call(
            frame.attribute(optimizer.attributes["param_groups"], "append", node),
            Arguments([group]),
            node,
        )
    return NONE


@MODEL.on(*_methods(_OPTIMIZERS, "zero_grad", "load_state_dict"), traces=True)
@MODEL.on(*_methods(_SCHEDULERS, "load_state_dict"), traces=True)
@MODEL.on(*_methods(_SCALERS, "unscale_", "update", "load_state_dict", "__init__"), traces=True)
def _nothing(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return NONE


@MODEL.on(*_methods([*_OPTIMIZERS, *_SCHEDULERS, *_SCALERS], "state_dict"), traces=True)
def _state_dict(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return frame.mapping({}, STR, frame.unknown(Why.ELEMENT, node))


@MODEL.on(*_methods(_SCHEDULERS, "__init__"), traces=True)
def _schedule(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    """A scheduler wraps its optimizer's `step`, in a function that Dynamo skips."""
    scheduler, optimizer = given.first, given.at(1, "optimizer")
    if type(scheduler) is not Instance:
        return NONE
    rates = frame.sequence("list", [each.entries.get("lr", NONE) for each in _groups(optimizer)])
    scheduler.attributes.update(optimizer=optimizer, base_lrs=rates, last_epoch=Const(-1))
    scheduler.attributes[_SETTINGS] = Partial(NONE, Arguments(given.positional[2:], given.keywords))
    if type(optimizer) is Instance and (step := members.special_method(frame, optimizer, "step")):
        frame.state.heap.set(optimizer, "step", Partial(External(_WRAPPED_STEP), Arguments([step])))
    return _advance(frame, Arguments([scheduler]), node)


@MODEL.on(_WRAPPED_STEP, traces=True)
def _wrapped_step(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return frame.call(given.first, given.without_first(), node)


@MODEL.on(*_methods(_SCHEDULERS, "step"), traces=True)
def _advance(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    scheduler = given.first
    if type(scheduler) is not Instance or _SETTINGS not in scheduler.attributes:
        return NONE
    epoch = operators.binary(frame, node, ast.Add(), scheduler.attributes["last_epoch"], Const(1))
    frame.state.heap.set(scheduler, "last_epoch", epoch)
    factor, bases = (
        _factor(frame, scheduler, epoch, node),
        held_by(scheduler.attributes["base_lrs"]),
    )
    for group, base in zip(_groups(scheduler.attributes["optimizer"]), bases, strict=False):
        if type(base) is not Tensor:  # a tensor is changed in place
            rate = operators.binary(frame, node, ast.Mult(), base, factor)
            rate = rate if type(rate) is Const else Scalar("float")
            frame.strategy.change(
                frame, node, group, containers.with_entry(group, Const("lr"), rate)
            )
    return NONE


def _factor(frame: Frame, scheduler: Instance, epoch: Value, node: ast.AST) -> Value:
    """By which the first rate is multiplied, for the schedules that are one formula."""
    settings = scheduler.attributes[_SETTINGS]
    assert type(settings) is Partial
    given, count = settings.arguments, constant(epoch)
    match scheduler.external.rpartition(".")[2] if count is not None else "":
        case "LambdaLR" if type(schedule := given.at(0, "lr_lambda")) is not Seq:
            return frame.call(schedule, Arguments([epoch]), node)
        case "ExponentialLR" if (
            type(gamma := constant(given.get(0, "gamma"))) is float and 0 < gamma <= 1
        ):
            return Const(gamma**count)
        case "StepLR" if type(size := constant(given.get(0, "step_size"))) is int and size > 0:
            gamma = constant(given.get(1, "gamma") or Const(0.1))
            return (
                Const(gamma ** (count // size))
                if type(gamma) is float and 0 < gamma <= 1
                else Scalar("float")
            )
        case "CosineAnnealingLR" if (
            type(last := constant(given.get(0, "T_max"))) is int and last > 0
        ):
            is_to_zero = given.get(1, "eta_min") is None
            return (
                Const((1 + math.cos(math.pi * count / last)) / 2) if is_to_zero else Scalar("float")
            )
    return Scalar("float")


@MODEL.on(*_methods(_SCHEDULERS, "get_last_lr"), traces=True)
def _last_rates(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    optimizer = (
        given.first.attributes.get("optimizer", NONE) if type(given.first) is Instance else NONE
    )
    rates = [each.entries.get("lr", Scalar("float")) for each in _groups(optimizer)]
    return frame.sequence("list", rates, None if rates else Scalar("float"))


@MODEL.on(*_methods(_SCALERS, "scale"), traces=True)
def _scale(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return given.at(1, "outputs")


@MODEL.on(*_methods(_SCALERS, "step"), traces=True)
def _scaled_step(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    if frame.is_traced:
        return NONE
    return frame.call(frame.attribute(given.at(1, "optimizer"), "step", node), Arguments(), node)


MODEL.on(*_methods(_SCALERS, "get_scale"), traces=True)(lambda *_: Scalar("float"))
MODEL.on(*_methods(_SCALERS, "is_enabled"), traces=True)(lambda *_: BOOL)
for _classes, _initialiser in ((_OWN, _initialise), (_SCHEDULERS, _schedule), (_SCALERS, _nothing)):
    for _cls in _classes:
        MODEL.on(_cls)(_maker(_cls, _initialiser))


@MODEL.on(
    *[f"torch.nn.utils.{each}" for each in ("get_total_norm", "parameters_to_vector")], traces=True
)
def _norm(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return Tensor(frame.origin(node), "float")


MODEL.on("torch.nn.utils.clip_grad_value_", "torch.nn.utils.clip_grads_with_norm_", traces=True)(
    _nothing
)
