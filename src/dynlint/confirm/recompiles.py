"""The functions that a run compiled again, from the probe's records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from dynlint.triage.entries import read_entries
from dynlint.triage.frames import Frame
from dynlint.triage.occurrences import LoggedEvent, read_event


class Logged(NamedTuple):
    process: str
    text: str
    is_limit: bool


class Recompiled(NamedTuple):
    function: Frame
    times: int
    """The most in any one process."""
    failures: list[LoggedEvent]
    """The first guard that failed each time, without repeats."""
    limit: LoggedEvent | None
    """Dynamo's warning, if the function hit the limit."""


def read_recompiles(records: Iterable[Logged]) -> list[Recompiled]:
    counts: dict[Frame, Counter[str]] = {}
    failures: dict[Frame, dict[str, LoggedEvent]] = {}
    limits: dict[Frame, LoggedEvent] = {}
    for process, text, is_limit in records:
        for entry in read_entries(text.split("\n")):
            if not entry.place or not (event := read_event(entry)):
                continue
            # The call that hits the limit is logged as a recompile, but compiles nothing.
            counts.setdefault(entry.place, Counter())[process] += -1 if is_limit else 1
            if is_limit:
                limits[entry.place] = event
            else:
                failures.setdefault(entry.place, {}).setdefault(event.said, event)
    return [
        Recompiled(f, max(0, *times.values()), [*failures.get(f, {}).values()], limits.get(f))
        for f, times in counts.items()
    ]
