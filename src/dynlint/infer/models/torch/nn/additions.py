"""What a program adds to a module after it is made, or overrides in one of torch's own layers.

Only an exact run follows these, since they decide whether it may vouch for the module.
"""

from __future__ import annotations

import ast

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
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
from dynlint.infer.eval.objects import members
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import Model
from dynlint.infer.models.torch.nn import submodules
from dynlint.torchdb.tables import names

MODEL = Model()
_PARAMETRIZATION = "parametrization of "


def note_exposure(frame: Frame, name: str, given: Arguments, node: ast.AST) -> None:
    """Code that isn't read may hook or replace anything in a module that it is given."""
    for value in (*given.positional, *given.keywords.values()):
        if type(value) is Instance and value.is_module:
            frame.world.exposed[value] = frame.unknown(Why.EXPOSED, node, name)


@MODEL.on_any(lambda name: name.startswith(tuple(names("changes-modules"))))
def _change(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> None:
    if frame.exact and not frame.recording:
        note_exposure(frame, callee.name, given, node)


@MODEL.on("torch.nn.utils.parametrize.register_parametrization", exact=True)
def _parametrize(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    layer, name = arguments.at(0, "module"), constant(arguments.get(1, "tensor_name"))
    if type(layer) is Instance:
        made = arguments.at(2, "parametrization")
        frame.world.heap.set(layer, f"{_PARAMETRIZATION}{name}", made)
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
        parts = {**layer.attributes, **submodules.table_of(layer).entries}
        for name in sorted(names("layer-parts").intersection(parts)):
            part = parts[name]
            if isinstance(part, (Function, Partial)) or getattr(part, "cls", None):
                frame.call(part, alike, node)
