"""DDP, FSDP and the other wrappers of a model, device meshes, and collectives.

A wrapper is harmless around compiled code. Inside it, Dynamo meets the wrapper's own Python, and
the rule `training-call` hears of that. `fully_shard` wraps nothing: it hooks the module, and the
hooks of the compiled module itself run outside the graph.
"""

from __future__ import annotations

import ast

from dynlint.infer.domain.conditions import HOOKED, Condition
from dynlint.infer.domain.lattice import truth
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import uncompiled
from dynlint.infer.domain.values import (
    FALSE,
    NONE,
    TRUE,
    Arguments,
    Const,
    External,
    Instance,
    Method,
    Partial,
    Tensor,
    Value,
    constant,
    held_by,
)
from dynlint.infer.eval.objects import exposure
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import Handler, LibraryModel, modelled_object, note
from dynlint.infer.models.torch.compiled import settings
from dynlint.infer.models.torch.nn import submodules
from dynlint.infer.models.torch.nn.modules import Hooks
from dynlint.torchdb.tables import kinds, names

MODEL = LibraryModel(concrete_only=True)
_DISTRIBUTED = "torch.distributed"
_HOOK = f"{_DISTRIBUTED}.hook"
_MESH, _GROUP = f"{_DISTRIBUTED}.device_mesh.DeviceMesh", f"{_DISTRIBUTED}.ProcessGroup"
_SHARDED = f"{_DISTRIBUTED}.fsdp.FSDPModule"
"""The class that `fully_shard` adds to a module's own."""
_FSDP = [
    (cls, made)
    for cls, kind in kinds("model-wrappers").items()
    if kind == "FSDP"
    for made in ("", "()")
]


def _wrapper(cls: str) -> Handler:
    def wrap(frame: Frame, given: Arguments, node: ast.AST) -> Value:
        inner, kind = given.at(0, "module"), kinds("model-wrappers")[cls]
        made = modelled_object(frame, cls, node)
        made.is_module = True
        submodules.put(frame, made, Const("module"), inner)
        frame.state.heap.set(frame.state.of(Hooks).registered, (made, node), TRUE)
        if kind == "FSDP" and given.keywords.get("auto_wrap_policy", NONE) is not NONE:
            if uncompiled(inner) is not inner:  # it wraps some of the compiled module's own layers
                exposure.expose(frame, Arguments([inner]), node, cls)
        elif kind == "FSDP" and truth(given.keywords.get("use_orig_params", FALSE)) is False:
            _add_hook(frame, uncompiled(inner), "flattened parameters", node)
        return made

    return wrap


def _forward(frame: Frame, given: Arguments, node: ast.AST) -> Value | None:
    wrapper, held = given.first, frame.conditions
    if type(wrapper) is not Instance or "module" not in submodules.table_of(wrapper).entries:
        return None
    kind, inner = (
        kinds("model-wrappers")[wrapper.modelled[0]],
        frame.attribute(wrapper, "module", node),
    )
    if kind == "checkpoint":
        return frame.call(
            External("torch.utils.checkpoint.checkpoint"), given.without_first().after(inner), node
        )
    is_traceable = (
        kind == "DDP" and constant(settings.given_flag(frame, "optimize_ddp")) == "python_reducer"
    )
    if kind != "plain" and not is_traceable:
        made = wrapper.origin[1] if wrapper.origin else node
        if (wrapper, made) in frame.state.of(Hooks).registered.maybe:
            frame.conditions += (Condition(made, True, HOOKED),)
        note(frame, f"wrapper {kind}", Arguments(), node, wrapper)
        frame.conditions = held
    return frame.call(inner, given.without_first(), node)


for _cls in kinds("model-wrappers"):
    MODEL.on(_cls)(_wrapper(_cls))
    MODEL.on(f"{_cls}().forward", traces=True)(_forward)
    MODEL.on(f"{_cls}().no_sync")(
        lambda frame, given, node: frame.unknown(Why.OPAQUE, node, "no_sync")
    )


MODEL.on("torch.optim.swa_utils.AveragedModel().update_parameters")(lambda *_: NONE)


def _add_hook(frame: Frame, module: Value, kind: str, node: ast.AST) -> None:
    if type(module) is Instance and module.is_module:
        hook = Partial(External(_HOOK), Arguments([Const(kind)]))
        frame.call(Method(module, "register_forward_pre_hook"), Arguments([hook]), node)


def _is_entered_at_forward(module: Value) -> bool:
    """`torch.compile` wraps torch's own layers in a function that calls them, hooks and all."""
    return type(module) is Instance and (
        bool(module.cls or module.compiled)
        or kinds("model-wrappers").get(module.external) == "checkpoint"
    )


@MODEL.on(_HOOK, traces=True)
def _run_hook(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    kind, module = constant(given.first), given.at(1)
    is_outside = module is frame.state.compilation.traced and _is_entered_at_forward(module)
    if kind != "fully_shard" or not is_outside:
        note(frame, f"wrapper {kind}", Arguments(), node, module)
    return NONE


@MODEL.on(
    *[
        f"{_DISTRIBUTED}.{home}.fully_shard"
        for home in ("fsdp", "_composable.fsdp", "fsdp._fully_shard")
    ]
)
def _fully_shard(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    for module in held_by(given.at(0, "module")):
        _add_hook(frame, module, "fully_shard", node)
        if type(module) is Instance and _SHARDED not in module.modelled:
            module.modelled += (_SHARDED,)
    return given.at(0, "module")


@MODEL.on(
    *[f"{_SHARDED}().{each}" for each in sorted(names("sharded-module-methods"))],
    *[f"{cls}{made}.{each}" for cls, made in _FSDP for each in sorted(names("fsdp-methods"))],
)
def _leave_alone(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return frame.unknown(Why.PLAIN, node)


@MODEL.on(
    f"{_DISTRIBUTED}._composable.replicate", f"{_DISTRIBUTED}._composable.replicate.replicate"
)
def _replicate(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    if constant(settings.given_flag(frame, "optimize_ddp")) != "python_reducer":
        _add_hook(frame, given.at(0, "module"), "DDP", node)
    return given.at(0, "module")


@MODEL.on("torch.nn.SyncBatchNorm.convert_sync_batchnorm")
def _convert(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return given.at(0, "module")


def _object(cls: str) -> Handler:
    def make(frame: Frame, given: Arguments, node: ast.AST) -> Value:
        made = modelled_object(frame, cls, node)
        made.is_exact_class = False
        return made

    return make


MODEL.on(*[f"{_DISTRIBUTED}{home}.init_device_mesh" for home in ("", ".device_mesh")], _MESH)(
    _object(_MESH)
)
MODEL.on(f"{_MESH}().__getitem__")(_object(_MESH))
MODEL.on(f"{_DISTRIBUTED}.new_group")(_object(_GROUP))
MODEL.on(f"{_MESH}().get_group", traces=True)(_object(_GROUP))


@MODEL.on(f"{_MESH}().size", f"{_MESH}().get_local_rank", traces=True)
@MODEL.on(
    *[
        f"{_DISTRIBUTED}.get_{each}"
        for each in ("global_rank", "group_rank", "process_group_ranks")
    ],
    traces=True,
)
def _number(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return frame.unknown(Why.PLAIN, node)


@MODEL.on(
    *[
        f"{_DISTRIBUTED}._functional_collectives.{each}"
        for each in sorted(names("functional-collectives"))
    ],
    traces=True,
)
def _functional(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return Tensor(frame.origin(node))
