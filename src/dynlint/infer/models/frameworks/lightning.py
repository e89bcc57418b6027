"""Lightning: its modules, its `Trainer`, which runs their steps, and `Fabric`."""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import known_bool
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Compiler, uncompiled
from dynlint.infer.domain.values import (
    INT,
    NONE,
    Arguments,
    Class,
    Const,
    Dict,
    External,
    Instance,
    Partial,
    Seq,
    Value,
    attributes_of,
    constant,
)
from dynlint.infer.eval.objects import exposure, iteration, members
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.config import omegaconf
from dynlint.infer.models.frameworks import data_loading, listed
from dynlint.infer.models.handlers import Handler, LibraryModel, modelled_object
from dynlint.infer.models.torch import tensors
from dynlint.infer.models.torch.compiled import settings
from dynlint.torchdb.tables import names

MODEL = LibraryModel(unread=["lightning", "lightning_fabric", "pytorch_lightning"])
_MODULE = "lightning.LightningModule()"
_SETTINGS, _SAVED = "hparams", "lightning.AttributeDict"
_PACKAGES = ("lightning", "lightning.pytorch", "pytorch_lightning", "lightning.pytorch.trainer")
_TRAINER, _FABRIC = "lightning.Trainer", "lightning.Fabric"
_STRATEGY = "its strategy"
_STEPS = {
    "fit": ("training_step", "validation_step"),
    "validate": ("validation_step",),
    "test": ("test_step",),
    "predict": ("predict_step",),
}


def is_lightning(value: Value) -> bool:
    cls = value.cls if type(value) is Instance else None
    return cls is not None and not names("step-bases").isdisjoint(cls.externals)


@MODEL.on_compiled
def _steps(frame: Frame, module: Value) -> list[Value]:
    if type(module) is not Instance or not module.cls or not is_lightning(module):
        return []
    found = [members.member(frame, module.cls.mro, step) for step in sorted(names("steps"))]
    return [Partial(method, Arguments([module])) for method in found if method]


@MODEL.on_inherited
def _attribute(frame: Frame, module: Instance | Class, name: str, node: ast.AST) -> Value | None:
    if not is_lightning(module):
        return None
    if name == "save_hyperparameters":
        return Partial(External(f"{_MODULE}.{name}"), Arguments([module]))
    if name in listed.names("lightning-idle"):
        return External(f"{_MODULE}.{name}")
    if name in listed.names("lightning-numbers"):
        return INT
    if name in (_SETTINGS, "dtype", "automatic_optimization"):
        return frame.unknown(Why.PLAIN, node, name)
    return tensors.DEVICE if name == "device" else None


@MODEL.on(*[f"{_MODULE}.{name}" for name in listed.names("lightning-idle")])
def _idle(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return NONE


@MODEL.on(f"{_MODULE}.save_hyperparameters")
def _save(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """It keeps the arguments of the constructor that calls it, or else those that it is given."""
    module, *given = arguments.positional
    saved = modelled_object(frame, _SAVED, node)
    saved.is_exact_class = False
    if type(module) is not Instance or not frame.function:
        return NONE
    signature = frame.function.node.args
    named = [each.arg for each in (*signature.args[1:], *signature.kwonlyargs)]
    passed = {name: frame.variables[name] for name in named}
    spread = signature.kwarg and frame.variables[signature.kwarg.arg]
    if len(given) == 1 and type(given[0]) is not Const:
        passed, spread = (
            dict(attributes_of(given[0]) if not omegaconf.is_config(given[0]) else {}),
            iteration.as_mapping(frame, given[0], node),
        )
    saved.attributes.update(passed | (spread.entries if type(spread) is Dict else {}))
    module.attributes[_SETTINGS] = saved
    return NONE


@MODEL.on(f"{_SAVED}().__getitem__", f"{_SAVED}().get", traces=True)
def _saved_item(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return frame.call(External("builtins.getattr"), arguments, node)


def _open_object(frame: Frame, cls: str, node: ast.AST) -> Instance:
    """What isn't modelled of it is plain data, and changes no module."""
    settings.note_call(frame, cls, Arguments())
    settings.leave_cpu(frame)
    made = modelled_object(frame, cls, node, device=tensors.DEVICE)
    made.is_exact_class = False
    return made


@MODEL.on(
    *[f"{package}.Trainer" for package in _PACKAGES], "lightning.pytorch.trainer.trainer.Trainer"
)
def _trainer(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return _open_object(frame, _TRAINER, node)


def _stage(name: str) -> Handler:
    def run(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
        given = arguments.at(1, "model")
        module = uncompiled(given)
        if type(module) is not Instance or not module.cls:
            return frame.unknown(Why.PLAIN, node)
        for hook, passed in (("setup", [Const(name)]), ("configure_model", [])):
            if method := members.special_method(frame, module, hook):
                frame.call(method, Arguments([*passed]), node)
        for step in _STEPS[name]:
            if method := members.special_method(frame, module, step):
                mode = known_bool(step == "training_step")
                frame.call(frame.attribute(module, "train", node), Arguments([mode]), node)
                if type(given) is Compiler:
                    given.was_called = True
                    method = Compiler(given.request, method, given.site)
                frame.call(method, Arguments([data_loading.batch(frame, node), INT]), node)
        return frame.unknown(Why.PLAIN, node)

    return run


@MODEL.on(
    _FABRIC, "lightning.fabric.Fabric", "lightning.fabric.fabric.Fabric", "lightning_fabric.Fabric"
)
def _fabric(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    made = _open_object(frame, _FABRIC, node)
    made.attributes[_STRATEGY] = arguments.keywords.get("strategy", NONE)
    return made


@MODEL.on_any(
    lambda name: name.startswith(("lightning", "pytorch_lightning")) and name.endswith("Strategy")
)
def _strategy(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    return _open_object(frame, callee.name, node)


def _shards(strategy: Value) -> bool:
    """One that the machine decides is taken to be the one for a single device."""
    name = strategy.external if type(strategy) is Instance else str(constant(strategy, ""))
    return any(word in name.lower() for word in ("fsdp", "deepspeed", "modelparallel"))


@MODEL.on(
    *[
        f"{_FABRIC}().{name}"
        for name in (
            "setup",
            "setup_module",
            "setup_optimizers",
            "setup_dataloaders",
            "to_device",
            "broadcast",
        )
    ]
)
def _set_up(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    given = arguments.positional[1:]
    if _shards(attributes_of(arguments.first)[_STRATEGY]):
        exposure.expose(frame, arguments, node, "Fabric.setup")
    return given[0] if len(given) == 1 else Seq("tuple", given, arguments.more)


@MODEL.on(f"{_FABRIC}().launch")
def _launch(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    if function := arguments.get(1, "function"):
        return frame.call(
            function,
            Arguments([arguments.first, *arguments.positional[2:]], arguments.keywords),
            node,
        )
    return NONE


for _name in _STEPS:
    MODEL.on(f"{_TRAINER}().{_name}")(_stage(_name))
