"""torchvision's registry, which is filled by importing every model."""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import switch_of
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import Arguments, Namespace, Value, constant
from dynlint.infer.eval.scopes import names
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel

MODEL = LibraryModel()
_FAMILIES = ("", ".detection", ".segmentation", ".video", ".optical_flow")


@MODEL.on("torchvision.get_model_builder")
def _builder(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """Each is registered under its function's name."""
    given = arguments.at(0, "name")
    switch = switch_of(given)
    name = switch.default if switch else constant(given)
    for family in _FAMILIES if type(name) is str else ():
        package = names.module_named(frame, frame.module, f"torchvision.models{family}", 0)
        found = names.member_of(frame, package, name) if type(package) is Namespace else None
        if found and type(found) is not Namespace:
            return found
    return frame.unknown(Why.CHOICE, node, "get_model")
