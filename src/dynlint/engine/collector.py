"""Keeps Python's cycle collector from scanning syntax trees again and again.

Trees hold no cycles and live long. The interpreter's values are all cycles, and die with their
unit. So collect between units, and look at old objects only when memory has grown.
"""

from __future__ import annotations

import contextlib
import gc
import sys
from collections.abc import Iterator

_THRESHOLDS = (1_000_000, 1000, 1000)
_YOUNG_OBJECTS = 150_000
_BLOCKS_BEFORE_FULL = 2_500_000
_GROWTH_BEFORE_FULL = 1.4


@contextlib.contextmanager
def rare_collections() -> Iterator[None]:
    usual = gc.get_threshold()
    gc.set_threshold(*_THRESHOLDS)
    try:
        yield
    finally:
        if usual != _THRESHOLDS:  # Otherwise an overlapping run will restore them.
            # Moves everything to the oldest generation unscanned, or the next allocation scans it.
            gc.freeze()
            gc.unfreeze()
            gc.set_threshold(*usual)


class Sweeper:
    def __init__(self) -> None:
        self._limit: float = sys.getallocatedblocks() + _BLOCKS_BEFORE_FULL

    def between_units(self) -> None:
        if gc.get_count()[0] < _YOUNG_OBJECTS:
            return
        gc.collect(0)
        if sys.getallocatedblocks() > self._limit:
            gc.collect()
            self._limit = max(sys.getallocatedblocks() * _GROWTH_BEFORE_FULL, _BLOCKS_BEFORE_FULL)
