"""Where a number that was read from a tensor, and captured in the graph, can't go."""

from __future__ import annotations

from functools import cache

from dynlint.torchdb.generated import releases_listing
from dynlint.torchdb.verdicts import Verdict, capability


@cache
def refuses_read_number(name: str, place: int | str) -> Verdict | None:
    """Whom it harms to pass one to a call, at a position or by a keyword."""
    releases = releases_listing("captured", f"{name}.{place}")
    usual = capability("captured-number-decides")
    found = usual._replace(fullgraph=usual.fullgraph & releases, capture=releases, export=releases)
    return found if releases else None


@cache
def since_listed(verdict: Verdict) -> Verdict:
    """For a number from `tolist`, which older releases capture without being asked to."""
    harmed = verdict.capture - capability("list-of-integers").compile
    return verdict._replace(
        compile=verdict.compile | harmed,
        fullgraph=verdict.fullgraph | harmed,
        dynamic=verdict.dynamic | harmed,
    )
