"""What a program adds to a module after it is made, or overrides in one of torch's own layers."""

from __future__ import annotations

import ast

from dynlint.infer.domain.values import (
    TRUE,
    Arguments,
    External,
    Function,
    Instance,
    Partial,
    Tensor,
    Trait,
    Value,
    Wrapped,
    constant,
)
from dynlint.infer.eval.objects import exposure, members
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.torch.nn import submodules
from dynlint.torchdb.tables import names, prefixes

MODEL = LibraryModel(concrete_only=True)
RECOMPUTES = "a hook that sets its weight"
_PARAMETRIZATION = "parametrization of "


@MODEL.on_any(lambda name: name.startswith(prefixes("changes-modules")))
def _change(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> None:
    exposure.expose(frame, given, node, callee.name)


@MODEL.on("torch.nn.utils.parametrize.register_parametrization")
def _parametrize(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    layer, name = arguments.at(0, "module"), constant(arguments.get(1, "tensor_name"))
    if type(layer) is Instance:
        made = arguments.at(2, "parametrization")
        frame.state.heap.set(layer, f"{_PARAMETRIZATION}{name}", made)
    return layer


def run_within(frame: Frame, layer: Instance, given: Arguments, node: ast.AST) -> None:
    """Calls the user's code that torch's own `forward` would."""
    weight = Tensor(frame.origin(node), "float", traits=Trait.PARAMETER)
    alike = Arguments([given.first], more=given.first)
    for name, held in list(layer.attributes.items()):
        if name.startswith(_PARAMETRIZATION):
            frame.call(held, Arguments([weight]), node)
    if layer.cls:
        for name in sorted(names("layer-steps")):
            if method := members.special_method(frame, layer, name):
                frame.call(method, alike, node)
        for name in ("weight", "bias"):
            if type(members.member(frame, layer.cls.mro, name)) is Wrapped:
                frame.attribute(layer, name, node)
    if layer.external.startswith(tuple(names("composite-layers"))):
        run_parts(frame, layer, given, node)


def run_parts(frame: Frame, layer: Instance, given: Arguments, node: ast.AST) -> None:
    """Calls the parts of a composite layer that the user has replaced."""
    parts = {**layer.attributes, **submodules.table_of(layer).entries}
    for name in sorted(names("layer-parts").intersection(parts)):
        part = parts[name]
        if isinstance(part, (Function, Partial)) or (type(part) is Instance and part.cls):
            frame.call(part, Arguments([given.first], more=given.first), node)


@MODEL.on_any(lambda name: name.startswith(prefixes("recompute-weights")))
def _recompute(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> Value | None:
    layer = given.at(0, "module")
    if type(layer) is not Instance or not layer.is_module:
        return None
    frame.state.heap.set(layer, RECOMPUTES, None if "remove" in callee.name else TRUE)
    return layer
