"""Chooses fixes that can be applied together."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence

from dynlint.core.fixes import Edit, Fix
from dynlint.core.locations import Position

_Point = tuple[int, Position]
_Span = tuple[_Point, _Point]


def compatible(fixes: Iterable[Fix]) -> list[Fix]:
    """Takes fixes in order, leaving out each that touches one already taken.

    Touching is enough: two insertions at one place were each written unaware of the other.
    """
    chosen = []
    edits: set[Edit] = set()
    taken: list[_Span] = []
    for fix in fixes:
        spans = [_span(edit) for edit in fix.edits if edit not in edits]
        if not any(_touches(span, taken) for span in spans):
            chosen.append(fix)
            edits.update(fix.edits)
            for span in spans:
                insort(taken, span)
    return chosen


def _span(edit: Edit) -> _Span:
    _, cell, start, end = edit.location
    return (cell, start), (cell, end)


def _touches(span: _Span, taken: Sequence[_Span]) -> bool:
    at = bisect_left(taken, span)
    return any(start <= span[1] and span[0] <= end for start, end in taken[max(at - 1, 0) : at + 1])
