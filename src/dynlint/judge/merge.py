"""Joins the results of several units into one, whatever their order."""

from __future__ import annotations

from collections.abc import Container, Iterable

from dynlint.core.findings import Analysis, Effect, Finding
from dynlint.core.locations import Location
from dynlint.core.overview import Overview
from dynlint.core.readiness import Blocker, Gap, Readiness

_WORST_FIRST: tuple[Effect, ...] = ("unchecked", "break", "recompile", "dynamic-shape", "set-up")

_Key = tuple[Location, str]


def merge(analyses: Iterable[Analysis]) -> Analysis:
    """One finding for each location and code, sorted by path, cell and position."""
    units = list(analyses)
    shown = _group(finding for unit in units for finding in unit.findings)
    hidden = _group(finding for unit in units for finding in unit.hidden)
    for key, copies in list(shown.items()):
        shown[key] = _as_compiled(copies, hidden.get(key, []))
        if not shown[key]:
            del shown[key]
    return Analysis(
        findings=tuple(_combine(shown[key]) for key in sorted(shown)),
        hidden=tuple(_combine(hidden[key]) for key in sorted(hidden.keys() - shown.keys())),
        models=_merge_models(model for unit in units for model in unit.models),
        errors=tuple(sorted({error for unit in units for error in unit.errors})),
        has_roots=any(unit.has_roots for unit in units),
        sites=tuple(sorted({site for unit in units for site in unit.sites})),
        missing=tuple(sorted({name for unit in units for name in unit.missing})),
    )


def located_in(analysis: Analysis, paths: Container[str]) -> Analysis:
    return analysis._replace(
        findings=tuple(item for item in analysis.findings if item.location.path in paths),
        hidden=tuple(item for item in analysis.hidden if item.location.path in paths),
        models=tuple(item for item in analysis.models if item.location.path in paths),
    )


def own_or_compiled(analysis: Analysis, paths: Container[str]) -> Analysis:
    """Of what lies outside `paths`, only what a program's compile calls reach is kept."""

    def kept(findings: Iterable[Finding]) -> tuple[Finding, ...]:
        return tuple(item for item in findings if item.location.path in paths or item.sites)

    return analysis._replace(
        findings=kept(analysis.findings),
        hidden=kept(analysis.hidden),
        models=tuple(m for m in analysis.models if m.location.path in paths or m.kind == "site"),
    )


def _group(findings: Iterable[Finding]) -> dict[_Key, list[Finding]]:
    groups: dict[_Key, list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.location, finding.code), []).append(finding)
    return groups


def _as_compiled(shown: list[Finding], hidden: list[Finding]) -> list[Finding]:
    """A line that compile calls reach is judged with their modes and flags, not as any class is."""
    compiled = [each for each in shown if each.sites]
    if not compiled:
        return [] if any(each.sites for each in hidden) else shown
    if any(each.severity == "error" for each in compiled):
        return shown
    return [each for each in shown if each.severity != "error"]


def _combine(copies: list[Finding]) -> Finding:
    """The worst copy speaks for all. Its trace goes with it, since its evidence refers to it."""
    if len(copies) == 1:
        return copies[0]
    best_rank = min(map(_rank, copies))
    leaders = {copy._replace(roots=(), sites=()) for copy in copies if _rank(copy) == best_rank}
    leader = leaders.pop() if len(leaders) == 1 else min(leaders, key=repr)
    return leader._replace(
        releases=tuple(sorted({release for copy in copies for release in copy.releases})),
        roots=tuple(sorted({root for copy in copies for root in copy.roots})),
        fix=leader.fix if all(_allows(copy, leader) for copy in copies) else None,
        sites=tuple(sorted({site for copy in copies for site in copy.sites})),
        cost=max(copy.cost for copy in copies if copy.sites or not leader.sites),
    )


def _allows(copy: Finding, leader: Finding) -> bool:
    """A unit that only doubted an assumption yields to one that saw it hold."""
    if copy.fix and leader.fix and (copy.fix.grade, leader.fix.grade) == ("suggestion", "unsafe"):
        return copy.fix._replace(grade="unsafe") == leader.fix
    return copy.fix == leader.fix


def _rank(finding: Finding) -> tuple[object, ...]:
    return (
        finding.severity != "error",
        _WORST_FIRST.index(finding.effect),
        not finding.sites,
        -finding.cost if finding.sites else 0,
        len(finding.trace),
        -finding.cost,
        finding.trace,
    )


def _merge_models(models: Iterable[Readiness]) -> tuple[Readiness, ...]:
    merged: dict[tuple[Location, str, str], Readiness] = {}
    # The programs that share a compile call may come in any order.
    for model in sorted(models, key=lambda each: each.overview):
        key = (model.location, model.name, model.command)
        old = merged.get(key, model)
        merged[key] = model._replace(
            blockers=tuple(sorted({*model.blockers, *old.blockers}, key=_by_place)),
            conditions=tuple(sorted({*model.conditions, *old.conditions})),
            programs=tuple(sorted({*model.programs, *old.programs})),
            gaps=tuple(sorted({*model.gaps, *old.gaps}, key=_by_place)),
            overview=_join_overviews(model.overview, old.overview),
        )
    followed = {model.location for model in merged.values() if not _is_lost(model)}
    kept = [
        key
        for key, model in merged.items()
        if model.command or not (_is_lost(model) and key[0] in followed)
    ]
    return tuple(merged[key] for key in sorted(kept))


def _join_overviews(one: Overview, other: Overview) -> Overview:
    """A setting that was judged for one program's stops says nothing of another's."""
    first, second = sorted((one, other), key=lambda each: -len(each.stops))
    return first._replace(
        stops=tuple(dict.fromkeys((*first.stops, *second.stops))),
        settings=tuple(each for each in first.settings if each in second.settings),
        modules=tuple(dict.fromkeys((*first.modules, *second.modules))),
        later_gaps=tuple(sorted({*first.later_gaps, *second.later_gaps})),
    )


def _by_place(item: Blocker | Gap) -> tuple[object, ...]:
    return (item.location, item)


def _is_lost(model: Readiness) -> bool:
    """A helper that compiles what it is given says nothing by itself, but its callers may."""
    return model.verdict == "unknown" and all(gap.location == model.location for gap in model.gaps)
