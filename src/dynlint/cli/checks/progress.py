"""A progress bar that appears on a terminal once a run has taken a while."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from dynlint.cli.streams import is_terminal

_DELAY_SECONDS = 1.0

Update = Callable[[int, int], None]


@contextmanager
def progress_bar(
    enabled: bool = True, clock: Callable[[], float] = time.monotonic
) -> Iterator[Update | None]:
    """Gives a callback that takes the files done and their total; None off a terminal."""
    if not enabled or not is_terminal(sys.stderr):
        yield None
        return
    due = clock() + _DELAY_SECONDS
    draw: Update | None = None

    def update(done: int, total: int) -> None:
        nonlocal draw
        if draw is None and clock() >= due:
            draw = stack.enter_context(_drawn())
        if draw:
            draw(done, total)

    with ExitStack() as stack:
        yield update


@contextmanager
def _drawn() -> Iterator[Update]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    columns = (BarColumn(), "{task.completed:,} of {task.total:,} files")
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", visible=False)
        yield lambda done, total: bar.update(task, completed=done, total=total, visible=True)
