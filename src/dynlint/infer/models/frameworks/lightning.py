"""Lightning, which compiles a module's steps and runs them from its trainer."""

from __future__ import annotations

import ast

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    INT,
    NONE,
    Arguments,
    Class,
    External,
    Instance,
    Partial,
    Value,
)
from dynlint.infer.eval.objects import members
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.frameworks import listed
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.torch import tensors
from dynlint.torchdb.tables import names

MODEL = LibraryModel(unread=["lightning", "pytorch_lightning"])
_MODULE = "lightning.LightningModule()"
_SETTINGS = "hparams"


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
    """It keeps the arguments of the constructor that calls it."""
    module, saved = arguments.first, Instance(None, "", frame.origin(node), False)
    saved.is_exact_class = False
    if type(module) is Instance and frame.function and len(arguments.positional) == 1:
        signature = frame.function.node.args
        for parameter in (*signature.args[1:], *signature.kwonlyargs):
            saved.attributes[parameter.arg] = frame.variables[parameter.arg]
        module.attributes[_SETTINGS] = saved
    return NONE
