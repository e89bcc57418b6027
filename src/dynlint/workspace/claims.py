"""Which units may report in which files.

A unit counts for a file only if a run on that file alone would have found it as a caller.
"""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Mapping

from dynlint.core.findings import Analysis
from dynlint.core.rule_info import UNREADABLE
from dynlint.semantic.search.callers import Callers
from dynlint.source.file import Unreadable, read_source
from dynlint.workspace.handoffs import Reached
from dynlint.workspace.tasks import Result

Claims = dict[str, dict[str, frozenset[str]]]
"""For each file, the units with findings in it, and the files that each consulted."""


def places_in(analysis: Analysis) -> set[str]:
    findings = (*analysis.findings, *analysis.hidden)
    return {item.location.path for item in findings} | {m.location.path for m in analysis.models}


def claims_on(
    files: Collection[str], results: Mapping[str, Result], tables: list[Reached]
) -> Claims:
    claims: Claims = {}
    for path, result in results.items():
        for place in places_in(result.analysis):
            claims.setdefault(place, {})[path] = result.consulted
    for entry, result, ways in tables:
        for place in places_in(result.analysis):
            routes = claims.setdefault(place, {})
            for unit in ways:
                routes.setdefault(unit, results[unit].consulted | result.consulted)
            routes.setdefault(entry.path, result.consulted)
    # A caller may follow the sound parts of a file that has a syntax error elsewhere.
    return {
        place: {} if _is_refused(results[place].analysis) else routes
        for place, routes in claims.items()
        if place in files
    }


def _is_refused(analysis: Analysis) -> bool:
    return any(finding.code == UNREADABLE[0] for finding in analysis.findings)


def readable_places(
    analyses: list[Analysis], files: set[str], overrides: Mapping[str, bytes]
) -> set[str]:
    """The other files that hold findings. No unit has read them whole, so that is done here."""
    readable = set()
    for place in set().union(*map(places_in, analyses)) - files:
        with contextlib.suppress(Unreadable):
            readable.add(read_source(place, overrides.get(place)).path)
    return readable


def confirmed(claims: Claims, callers: Callers) -> dict[str, set[str]]:
    return {
        place: {place, *callers.among(place, {u: r for u, r in routes.items() if u != place})}
        for place, routes in claims.items()
    }
