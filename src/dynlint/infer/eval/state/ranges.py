"""The guards that torch adds on sizes, where one graph must serve the whole range of a named `Dim`.

Torch's operators ask questions of their sizes: is this index within the axis, is this size 1? With
`Dim.AUTO` the answers narrow the range. With a named `Dim`, export is refused unless every size in
the range gives the same answer. There is no solver here, so a few sizes are tried: two different
answers prove a refusal, and a question that can't be worked out is a gap.
"""

from __future__ import annotations

import ast
import math
from collections.abc import Iterable, Iterator, Mapping

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.events import GapEvent
from dynlint.infer.domain.pins import Pin, RangeGuard
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.sizes import Axis, Dim
from dynlint.infer.domain.values import Scalar
from dynlint.infer.eval.state.frame import Frame

_LOWEST_TRIED = 17
_LARGE = (4096, 1_000_003)


def note(frame: Frame, node: ast.AST, guard: RangeGuard) -> None:
    varying, (kind, size, how, other) = frame.state.compilation.varying, guard
    if varying is None or not frame.is_traced:
        return
    if how == "%":
        size, other = size % other, 0
    axes = sizes.axes_of(size - other)
    low, high = sizes.bounds_of_difference(size, other)
    is_proved = high <= 0 or low > 0 if how == "<=" else high < 0 or low > 0
    if is_proved or axes.isdisjoint(varying.ranges):
        return
    differences = [sizes.evaluated(size - other, point) for point in _points(axes, varying.ranges)]
    answers = {d <= 0 if how == "<=" else d == 0 for d in differences if d is not None}
    # Torch bounds an index by ranges alone, so it fails to prove even that `n // 2 <= n`.
    is_refused = len(answers) > 1 or (bool(answers) and kind in ("sliced", "indexed"))
    if is_refused and kind != "whole":
        shown = guard.size if sizes.varies(guard.size) else guard.other
        number = measures.number_for(shown, frame.origin(node))
        assert type(number) is Scalar
        frame.emit(Pin(node, kind, number, varying), "range")
    elif is_refused or None in differences:
        _leave_gap(frame, node)


def note_unfollowed(frame: Frame, node: ast.AST, dims: Iterable[Dim]) -> None:
    """A call with no shape rule may ask anything of these sizes."""
    varying = frame.state.compilation.varying
    if varying and frame.is_traced and any(sizes.axes_of(d) & varying.ranges.keys() for d in dims):
        _leave_gap(frame, node)


def _leave_gap(frame: Frame, node: ast.AST) -> None:
    frame.emit(GapEvent(node, "range", frame.unknown(Why.RANGE, node)), "range")


def _points(
    axes: frozenset[Axis], ranges: Mapping[Axis, tuple[float, float]]
) -> Iterator[dict[Axis, float]]:
    """Sizes within the ranges: for all the axes together, and for each while the rest are least."""
    known = {axis: ranges[axis] for axis in axes if axis in ranges}
    least = {axis: low for axis, (low, _) in known.items()}
    for step in (*range(_LOWEST_TRIED), *_LARGE):
        moved = {axis: min(low + step, high) for axis, (low, high) in known.items()}
        yield moved
        yield from ({**least, axis: size} for axis, size in moved.items())
    yield {axis: high if high < math.inf else low for axis, (low, high) in known.items()}


def note_sizes(frame: Frame, node: ast.AST, dims: tuple[Dim, ...]) -> None:
    """Torch asks whether each size of a new tensor is 1, to know if the tensor is contiguous."""
    for dim in filter(sizes.varies, dims):
        plain = sizes.Size(dim.terms) if isinstance(dim, sizes.Size) else dim
        note(frame, node, RangeGuard("one", plain, "<=", 1))
