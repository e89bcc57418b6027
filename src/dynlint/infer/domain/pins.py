"""Sizes and numbers that are symbols to a tracer, and the code that needs their actual values.

To *pin* a symbol is what torch calls specialising it: the graph then holds for one value only.
"""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from dynlint.infer.domain import sizes
from dynlint.infer.domain.events import Event
from dynlint.infer.domain.lattice import as_scalar
from dynlint.infer.domain.values import Const, Scalar, Tensor, Value, constant
from dynlint.infer.domain.whole_run import Place
from dynlint.torchdb.sizes import PinKind, pin_kind, pin_verdict
from dynlint.torchdb.verdicts import Verdict

Basis = Literal["declared", "allowed", "asked", "observed"]
"""Why axes are symbols. The site names each ("declared"), the settings do ("allowed"), the site
passes `dynamic=True` ("asked"), or the program's calls differ in them ("observed")."""


class SizeGuard(NamedTuple):
    """A graph holds only for the calls in which `size` comes to `value`."""

    size: sizes.Dim
    value: float | None
    """None if the call's own value isn't known."""
    place: Place
    pin: str
    """The kind of pin, or "" for a branch."""


class RangeGuard(NamedTuple):
    """What torch asks of a size: `size <= other`, `size == other`, or `size % other == 0`."""

    kind: str
    """The kind of pin, if the answer differs within a declared range."""
    size: sizes.Dim
    how: Literal["<=", "==", "%"]
    other: sizes.Dim


@dataclass
class Varying:
    """The symbols of the trace that is under way."""

    basis: Basis
    branching: int
    """The undecided branches that were open when the trace began."""
    hints: dict[sizes.Axis, float] = field(default_factory=dict)
    """The value of each symbol in the call that is traced. Dynamo decides branches by these."""
    marked: frozenset[sizes.Axis] = frozenset()
    """Axes given to `mark_dynamic`, which it is an error to pin."""
    bounded: frozenset[sizes.Axis] = frozenset()
    """Those that were also given a range, all of which one graph must serve."""
    ranges: dict[sizes.Axis, tuple[float, float]] = field(default_factory=dict)
    """The least and the most of each named `Dim`, all of which an export must serve."""
    misfits: list[tuple[str, sizes.Dim]] = field(default_factory=list)
    """Sizes that an export declares and its example doesn't suit, each with the kind of pin."""
    floats: set[sizes.Axis] = field(default_factory=set)
    """The symbols that stand for floats, which far fewer operations take."""
    backend: Value | None = None
    follows_shapes: bool = True
    opens_data: bool = False
    """The length of any input that isn't known is taken to be a symbol."""
    settled: set[sizes.Axis] = field(default_factory=set)
    """Axes that take one size in eager mode too, as a layer's channels do."""
    guards: list[SizeGuard] = field(default_factory=list)
    unsure: Place | None = None
    """The first use that may pin a symbol, though no table or shape says that it does."""

    @property
    def is_declared(self) -> bool:
        return self.basis == "declared"

    @property
    def is_counted(self) -> bool:
        """Whether the program's own calls are followed, so that recompiles can be counted."""
        return self.basis in ("asked", "observed")

    @property
    def uses_inductor(self) -> bool:
        return self.backend is None or constant(self.backend) == "inductor"

    @property
    def is_asked_of_known_sizes(self) -> bool:
        return self.basis == "asked" and any(axis.place is not None for axis in self.hints)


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
    def is_refused(self) -> bool:
        """Whether Dynamo can't trace it on a symbol, and so breaks the graph."""
        return self._varying.is_counted and self.listed.breaks

    @property
    def is_marked(self) -> bool:
        return not self._varying.marked.isdisjoint(self.axes)

    @property
    def verdict(self) -> Verdict:
        return pin_verdict(self.kind, self.frame.tracer, self.is_refused)

    @property
    def axes(self) -> list[sizes.Axis]:
        """The inputs' axes that the size depends on, less those that eager mode fixes too."""
        return sorted(sizes.axes_of(self.value.size or 0) - self._varying.settled, key=str)

    @property
    def formula(self) -> str:
        """The size in terms of the inputs, unless it is long, or merely an axis."""
        text = sizes.spelled(self.value.size or 0)
        return text if " " in text else ""

    def value_of(self, node: ast.AST) -> Value:
        """The value without this caller's shapes and constants, as a rewrite must suit them all."""
        value = super().value_of(node)
        if type(value) is Tensor:
            return Tensor(value.origin, traits=value.traits)
        if type(value) is Const and not isinstance(node, ast.Constant):
            return as_scalar(value) or value
        return value
