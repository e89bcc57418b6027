"""The few callers that an editor analyses on each keystroke, in place of them all."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from dynlint.core.findings import Analysis


def covering_callers(path: str, found: Mapping[str, Sequence[Analysis]]) -> tuple[str, ...]:
    """A few other files that, with this one, give every result in it. `found` is by unit."""
    own = _results_in(path, found.get(path, ()))
    others = {unit: new for unit, parts in found.items() if (new := _results_in(path, parts) - own)}
    chosen = []
    while others:
        chosen.append(max(others, key=lambda unit: len(others[unit])))
        given = others[chosen[-1]]
        others = {unit: each - given for unit, each in others.items() if each - given}
    return tuple(chosen)


def _results_in(path: str, analyses: Sequence[Analysis]) -> set[object]:
    findings = [each for one in analyses for each in (*one.findings, *one.hidden)]
    given = [(each.location, each.name, each.severity, bool(each.sites)) for each in findings]
    sites = [(each.location, each.name) for one in analyses for each in one.models]
    return {*(x for x in given if x[0].path == path), *(x for x in sites if x[0].path == path)}
