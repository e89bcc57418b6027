"""Keeps Python's cycle collector from scanning syntax trees again and again.

Trees hold no cycles, and the interpreter undoes nearly all of its own. So collect only between
units, and only when memory has grown.
"""

from __future__ import annotations

import contextlib
import gc
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")

_THRESHOLDS = (5_000_000, 1000, 1000)
_UNITS_BETWEEN_LOOKS = 16
_BLOCKS_BEFORE_FULL = 3_500_000
_GROWTH_BEFORE_FULL = 1.4
_GROWTH_WHILE_BUSY = 2


def collect_rarely() -> None:
    gc.set_threshold(*_THRESHOLDS)


@contextlib.contextmanager
def rare_collections() -> Iterator[None]:
    usual = gc.get_threshold()
    _between_runs().sweep()
    collect_rarely()
    try:
        yield
    finally:
        if usual != _THRESHOLDS:  # Otherwise an overlapping run will restore them.
            # Moves everything to the oldest generation unscanned, or the next allocation scans it.
            gc.freeze()
            gc.unfreeze()
            gc.set_threshold(*usual)


def free_later(held: object) -> None:
    """Leaves an object to the next collection. A short run exits first, and never frees it."""
    cycle: list[object] = [held]
    cycle.append(cycle)


class Sweeper:
    """Collects when memory has grown. For a `resident` process it allows less growth."""

    def __init__(self, resident: bool = False) -> None:
        self._floor = 0 if resident else _BLOCKS_BEFORE_FULL
        self._limit: float = sys.getallocatedblocks() + self._floor
        self._units = 0

    def between_units(self) -> None:
        self._units += 1
        if self._units % _UNITS_BETWEEN_LOOKS == 0:
            self.sweep()

    def sweep(self, is_busy: bool = False) -> None:
        """Allows more growth while the user `is_busy` typing, as they would feel the pause."""
        if sys.getallocatedblocks() > self._limit * (_GROWTH_WHILE_BUSY if is_busy else 1):
            gc.collect()
            self._limit = max(sys.getallocatedblocks() * _GROWTH_BEFORE_FULL, self._floor)


@cache
def _between_runs() -> Sweeper:
    """Frees what earlier runs left in a process that calls `dynlint.check` again and again."""
    return Sweeper()


def swept(projects: Iterable[Item]) -> Iterator[Item]:
    """Frees what earlier projects left, as each may be too small to be swept by itself."""
    sweeper = Sweeper()
    for project in projects:
        sweeper.sweep()
        yield project
