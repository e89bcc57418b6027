"""The guards that torch adds on sizes, where one graph must serve the whole range of a named `Dim`.

Torch's operators ask questions of their sizes: is this index within the axis, is this size 1? With
`Dim.AUTO` the answers narrow the range. With a named `Dim`, export is refused unless every size in
the range gives the same answer. There is no solver here, so a few sizes are tried: two different
answers prove a refusal, and a question that can't be worked out is a gap.

A guard on several `Dim`s is only checked when the program runs, unless it narrows one of them.
"""

from __future__ import annotations

import ast
import itertools
import math
from collections.abc import Iterable, Mapping

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.events import GapEvent
from dynlint.infer.domain.pins import Pin, RangeGuard
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.sizes import Axis, Dim
from dynlint.infer.domain.values import Scalar
from dynlint.infer.eval.state.frame import Frame
from dynlint.torchdb.sizes import pin_kind

_LOWEST_TRIED = 17
_LARGE = (4096, 1_000_003)
_MAX_AXES = 6
_Ranges = Mapping[Axis, tuple[float, float]]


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
    judge = _refuses_one if len(axes) == 1 else _refuses_several
    is_refused = judge(guard, size - other, varying.ranges)
    if is_refused and kind != "whole":
        shown = guard.size if sizes.varies(guard.size) else guard.other
        number = measures.number_for(shown, frame.origin(node))
        assert type(number) is Scalar
        frame.emit(Pin(node, kind, number, varying), "range")
    elif is_refused is not False:
        _leave_gap(frame, node)


def _refuses_one(guard: RangeGuard, difference: Dim, ranges: _Ranges) -> bool | None:
    [axis] = sizes.axes_of(difference)
    low, high = ranges[axis]
    tried = [min(low + step, high) for step in (*range(_LOWEST_TRIED), *_LARGE)]
    found = [sizes.evaluated(difference, {axis: each}) for each in (*tried, _finite(low, high))]
    answers = {d <= 0 if guard.how == "<=" else d == 0 for d in found if d is not None}
    # Torch bounds an index by ranges alone, so it fails to prove even that `n // 2 <= n`.
    if len(answers) > 1 or (answers and pin_kind(guard.kind).unproved):
        return True
    return None if None in found or (guard.how != "<=" and True in answers) else False


def _refuses_several(guard: RangeGuard, difference: Dim, ranges: _Ranges) -> bool | None:
    """Torch narrows a range only by a guard that it can solve for that `Dim`."""
    axes = sorted(sizes.axes_of(difference), key=str)
    if guard.how == "%" or guard.kind in ("one", "whole"):
        return False
    if not ranges.keys() >= set(axes) or len(axes) > _MAX_AXES:
        return None
    if guard.how == "==":
        return sizes.is_linear(difference) or None
    corners = list(itertools.product(*((ranges[a][0], _finite(*ranges[a])) for a in axes)))
    found = [sizes.evaluated(difference, dict(zip(axes, each, strict=True))) for each in corners]
    passing = [each for each, d in zip(corners, found, strict=True) if d is not None and d <= 0]
    # An end of one range is ruled out if it fails at each end of the others.
    ends, kept = ({end for c in each for end in enumerate(c)} for each in (corners, passing))
    if None in found or not passing:
        return None
    return kept != ends and (sizes.is_linear(difference) or None)


def _finite(low: float, high: float) -> float:
    return high if high < math.inf else low + _LARGE[-1]


def note_unfollowed(frame: Frame, node: ast.AST, dims: Iterable[Dim]) -> None:
    """A call with no shape rule may ask anything of these sizes."""
    varying = frame.state.compilation.varying
    if varying and frame.is_traced and any(sizes.axes_of(d) & varying.ranges.keys() for d in dims):
        _leave_gap(frame, node)


def _leave_gap(frame: Frame, node: ast.AST) -> None:
    frame.emit(GapEvent(node, "range", frame.unknown(Why.RANGE, node)), "range")


def note_sizes(frame: Frame, node: ast.AST, dims: tuple[Dim, ...]) -> None:
    """Torch asks whether each size of a new tensor is 1, to know if the tensor is contiguous."""
    for dim in filter(sizes.varies, dims):
        plain = sizes.Size(dim.terms) if isinstance(dim, sizes.Size) else dim
        note(frame, node, RangeGuard("one", plain, "<=", 1))
