"""Torch releases, and the ones that a project targets."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

Release = tuple[int, int]

NEWEST: Release = (2, 16)
RELEASES: tuple[Release, ...] = tuple((2, minor) for minor in range(NEWEST[1] + 1))
OLDEST_VERIFIED: Release = (2, 4)


class Target(NamedTuple):
    releases: tuple[Release, ...] = RELEASES
    """Never empty; oldest first."""
    origin: str = "nothing declared"
    """Where it came from, in words: a flag or a file."""


def release_name(release: Release) -> str:
    return f"{release[0]}.{release[1]}"


def describe_releases(releases: Iterable[Release], open_ended: bool = False) -> str:
    """Runs of releases in words: "2.4 to 2.7, 2.13", or "2.4 to 2.7, 2.13 and later"."""
    runs: list[list[Release]] = []
    for release in sorted(releases):
        if runs and RELEASES.index(release) == RELEASES.index(runs[-1][-1]) + 1:
            runs[-1].append(release)
        else:
            runs.append([release])
    return ", ".join(
        f"{release_name(run[0])} and later"
        if open_ended and run[-1] == NEWEST
        else " to ".join(map(release_name, sorted({run[0], run[-1]})))
        for run in runs
    )
