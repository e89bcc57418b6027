"""Follows calls through tables, such as a dict of loss functions that many models share.

A unit's analysis does not enter the functions of a table. It only notes each as a *callee*, with
the call chain that leads to the table. Each callee is then analysed once, as a task of its own, and
its findings are reported with the shortest chain of any unit.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from dynlint.core.findings import Analysis, IndirectCall, IndirectCallee, Step
from dynlint.workspace.cache.index import IndexEntry
from dynlint.workspace.tasks import Task

Chain = tuple[Step, ...]


class Reached(NamedTuple):
    analysis: Analysis
    """That of one callee."""
    chains: dict[str, Chain]
    """The call chain to it from each unit that reaches it."""


def files_reached(
    entries: Mapping[str, IndexEntry],
    is_wanted: Callable[[str], bool],
    entries_of: Callable[[list[Task]], Mapping[Task, IndexEntry]],
) -> dict[str, frozenset[str]]:
    """For each unit that calls through a table, the files in which its callees report anything."""
    starts = {entry.callees for entry in entries.values()}
    known: dict[IndirectCallee, IndexEntry] = {}
    frontier = [callee for callees in starts for callee in callees]
    while new := sorted({c for c in frontier if c not in known and is_wanted(c.path)}, key=repr):
        found = entries_of([Task(callee.path, callee) for callee in new])
        known.update({task.callee: entry for task, entry in found.items() if task.callee})
        frontier = [callee for entry in found.values() for callee in entry.callees]

    def closure(callees: tuple[IndirectCallee, ...]) -> frozenset[str]:
        reached = [callee for callee in callees if callee in known]
        for callee in reached:
            reached += [c for c in known[callee].callees if c in known and c not in reached]
        return frozenset(path for callee in reached for path in known[callee].reported)

    files = {callees: closure(callees) for callees in starts}
    return {unit: files[entry.callees] for unit, entry in entries.items() if entry.callees}


def follow(
    calls: Mapping[str, tuple[IndirectCall, ...]],
    is_wanted: Callable[[str], bool],
    analyses_of: Callable[[list[Task]], Mapping[Task, Analysis]],
) -> Iterator[Reached]:
    """Every callee that the units' `calls` lead to, directly or through further tables."""
    chains: dict[IndirectCallee, dict[str, Chain]] = {}
    analyses: dict[IndirectCallee, Analysis] = {}
    frontier: list[tuple[str, Chain, tuple[IndirectCall, ...]]]
    frontier = [(unit, (), onward) for unit, onward in calls.items()]
    while frontier:
        new: list[tuple[str, IndirectCallee]] = []
        for unit, chain, onward in frontier:
            for callee, more in onward:
                if is_wanted(callee.path) and unit not in chains.setdefault(callee, {}):
                    chains[callee][unit] = chain + more
                    new.append((unit, callee))
        missing = dict.fromkeys(callee for _, callee in new if callee not in analyses)
        done = analyses_of([Task(callee.path, callee) for callee in missing])
        analyses.update({task.callee: analysis for task, analysis in done.items() if task.callee})
        frontier = [(unit, chains[c][unit], analyses[c].indirect_calls) for unit, c in new]
    return (Reached(analysis, chains[callee]) for callee, analysis in analyses.items())


def reached_by(analysis: Analysis, chain: Chain) -> Analysis:
    """Puts `chain` before each trace. No finding ranks as costly, as the model may not use it."""
    findings = [f._replace(trace=chain + f.trace, cost=min(f.cost, 0)) for f in analysis.findings]
    return analysis._replace(findings=tuple(findings))
