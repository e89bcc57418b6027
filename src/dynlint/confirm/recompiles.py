"""The functions that a run compiled again, from the probe's records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from dynlint.triage.entries import read_entries
from dynlint.triage.frames import Frame
from dynlint.triage.sightings import Sighting, read_sighting


class Logged(NamedTuple):
    process: str
    text: str
    is_limit: bool


class Recompiled(NamedTuple):
    function: Frame
    times: int
    """The most in any one process."""
    failures: list[Sighting]
    """The first guard that failed each time, without repeats."""
    limit: Sighting | None
    """Dynamo's warning, if the function hit the limit."""


def read_recompiles(records: Iterable[Logged]) -> list[Recompiled]:
    counts: dict[Frame, Counter[str]] = {}
    failures: dict[Frame, dict[str, Sighting]] = {}
    limits: dict[Frame, Sighting] = {}
    for process, text, is_limit in records:
        for entry in read_entries(text.split("\n")):
            if not entry.place or not (sighting := read_sighting(entry)):
                continue
            # The call that hits the limit is logged as a recompile, but compiles nothing.
            counts.setdefault(entry.place, Counter())[process] += -1 if is_limit else 1
            if is_limit:
                limits[entry.place] = sighting
            else:
                failures.setdefault(entry.place, {}).setdefault(sighting.said, sighting)
    return [
        Recompiled(f, max(0, *times.values()), [*failures.get(f, {}).values()], limits.get(f))
        for f, times in counts.items()
    ]
