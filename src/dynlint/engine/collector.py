"""Keeps Python's cycle collector from scanning syntax trees again and again."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Iterator

# Parsing makes millions of long-lived objects, and every pass over them finds no garbage.
_THRESHOLDS = (200_000, 2, 2)


@contextlib.contextmanager
def rare_collections() -> Iterator[None]:
    usual = gc.get_threshold()
    gc.set_threshold(*_THRESHOLDS)
    try:
        yield
    finally:
        if usual != _THRESHOLDS:  # Otherwise an overlapping run will restore them.
            gc.set_threshold(*usual)
