"""Sizes that vary, and what forces them."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from dynlint.infer.domain import sizes
from dynlint.infer.domain.events import Event
from dynlint.infer.domain.lattice import as_scalar
from dynlint.infer.domain.values import Const, Scalar, Tensor, Value
from dynlint.torchdb.sizes import PinKind, pin_kind, pin_verdict
from dynlint.torchdb.verdicts import Verdict


@dataclass
class Varying:
    """Held while a root is traced whose varying axes are known."""

    is_declared: bool
    """Its site names each axis, where a flag or `dynamic=True` only lets them vary."""
    branching: int
    """The undecided branches that were open when it began."""
    settled: set[sizes.Axis] = field(default_factory=set)
    """Axes that take one size in eager mode too, as a layer's channels do."""


class Pin(Event):
    """A size that varies is forced to one value, or branched on. sizes.toml lists each `kind`."""

    def __init__(self, node: ast.AST, kind: str, value: Scalar, varying: Varying) -> None:
        self.node = node
        self.kind = kind
        self.value = value
        self._varying = varying

    @property
    def listed(self) -> PinKind:
        return pin_kind(self.kind)

    @property
    def verdict(self) -> Verdict:
        return pin_verdict(self.kind, self.frame.tracer)

    @property
    def axes(self) -> list[sizes.Axis]:
        """Those of the inputs that it comes from. None are left if eager mode fixes them all."""
        return sorted(sizes.axes_of(self.value.size or 0) - self._varying.settled)

    @property
    def formula(self) -> str:
        """The size in terms of the inputs, unless it is long, or merely an axis."""
        text = sizes.spelled(self.value.size or 0)
        return text if " " in text else ""

    def value_of(self, node: ast.AST) -> Value:
        """Less what only this caller made it, since a rewrite must hold for them all."""
        value = super().value_of(node)
        if type(value) is Tensor:
            return Tensor(value.origin, traits=value.traits)
        if type(value) is Const and not isinstance(node, ast.Constant):
            return as_scalar(value) or value
        return value
