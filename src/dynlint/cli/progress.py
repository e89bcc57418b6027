"""A progress bar that appears on a terminal once a run has taken a while."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dynlint.cli.streams import is_terminal, write

_DELAY_SECONDS = 1.0
_REDRAW_SECONDS = 0.1
_WIDTH = 24


@contextmanager
def progress_bar(
    enabled: bool = True, clock: Callable[[], float] = time.monotonic
) -> Iterator[Callable[[int, int], None] | None]:
    """Gives a callback that takes the files done and their total; None off a terminal."""
    if not enabled or not is_terminal(sys.stderr):
        yield None
        return
    next_draw = clock() + _DELAY_SECONDS
    drawn = 0

    def update(done: int, total: int) -> None:
        nonlocal next_draw, drawn
        if clock() >= next_draw:
            next_draw = clock() + _REDRAW_SECONDS
            bar = "#" * (_WIDTH * done // max(total, 1))
            line = f"[{bar:-<{_WIDTH}}] {done:,} of {total:,} files"
            drawn = max(drawn, len(line))
            write(sys.stderr, f"\r{line}")

    try:
        yield update
    finally:
        if drawn:
            write(sys.stderr, f"\r{' ' * drawn}\r")
