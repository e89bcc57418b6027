"""The parameters of a small model, one by one, as a loop over `parameters()` meets them."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from dynlint.infer.domain.sizes import Shape
from dynlint.infer.domain.values import NONE, Instance, Tensor, Trait, Value
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.gradients import tracking
from dynlint.infer.models.torch.shapes import following
from dynlint.torchdb.gradients import derivative_of
from dynlint.torchdb.tables import names

_MAX_LISTED = 32
_TRAITS = Trait.STATE | Trait.PARAMETER


def listed(
    frame: Frame, modules: Iterable[tuple[str, Value]], node: ast.AST
) -> dict[str, Value] | None:
    """By name. None if there are many, or some layer's aren't known."""
    found: dict[str, Value] = {}
    for path, module in modules:
        own = _own(frame, module, node) if type(module) is Instance and "*" not in path else None
        if own is None or len(found) > _MAX_LISTED:
            return None
        found.update({f"{path}.{name}".lstrip("."): value for name, value in own.items()})
    return found or None


def _own(frame: Frame, module: Instance, node: ast.AST) -> dict[str, Value] | None:
    if (
        module.maybe
        or not module.is_exact_class
        or module.external.endswith(("ParameterList", "ParameterDict"))
    ):
        return None
    if dims := following.weight_shape(module):
        flow = tracking.weights_of(frame, module)
        own: dict[str, Value] = {
            "weight": Tensor(frame.origin(node), "float", len(dims), _TRAITS, Shape(dims), flow)
        }
        bias = module.attributes.get("bias", NONE)
        if type(bias) is Tensor:
            own["bias"] = Tensor(frame.origin(node), "float", 1, _TRAITS, Shape(dims[:1]), flow)
        return own if bias is NONE or type(bias) is Tensor else None
    derivative = derivative_of(module.external)
    is_plain = module.external in (
        "torch.nn.Module",
        *names("module-lists"),
        *names("module-dicts"),
    )
    if not is_plain and (derivative is None or "weights" in derivative.saves):
        return None
    held = module.attributes.items()
    return {name: v for name, v in held if type(v) is Tensor and v.traits & Trait.PARAMETER}
