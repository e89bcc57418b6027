"""Functions that models reach through a table, such as one of losses, each analysed just once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from dynlint.core.findings import Analysis, Entry, Step
from dynlint.workspace.cache.ledger import Gist
from dynlint.workspace.tasks import Result, Task


class Reached(NamedTuple):
    entry: Entry
    result: Result
    ways: dict[str, tuple[Step, ...]]
    """The call chain to the table, by the file whose root it starts from."""


def places_reached(
    gists: Mapping[str, Gist],
    is_wanted: Callable[[str], bool],
    gists_of: Callable[[list[Task]], Mapping[Task, Gist]],
) -> dict[str, frozenset[str]]:
    """For each file that hands anything off, the files in which that has something to report."""
    starts = {gist.leads for gist in gists.values()}
    known: dict[Entry, Gist] = {}
    frontier = [entry for leads in starts for entry in leads]
    while new := sorted({e for e in frontier if e not in known and is_wanted(e.path)}, key=repr):
        found = gists_of([Task(entry.path, entry) for entry in new])
        known.update({task.entry: gist for task, gist in found.items() if task.entry})
        frontier = [entry for gist in found.values() for entry in gist.leads]

    def closure(leads: tuple[Entry, ...]) -> frozenset[str]:
        reached = [entry for entry in leads if entry in known]
        for entry in reached:
            reached += [e for e in known[entry].leads if e in known and e not in reached]
        return frozenset(place for entry in reached for place in known[entry].places)

    places = {leads: closure(leads) for leads in starts}
    return {unit: places[gist.leads] for unit, gist in gists.items() if gist.leads}


def follow(
    units: Mapping[str, Result],
    is_wanted: Callable[[str], bool],
    results_of: Callable[[list[Task]], Mapping[Task, Result]],
) -> Iterator[Reached]:
    ways: dict[Entry, dict[str, tuple[Step, ...]]] = {}
    results: dict[Entry, Result] = {}
    frontier: list[tuple[str, tuple[Step, ...], Result]]
    frontier = [(unit, (), result) for unit, result in units.items()]
    while frontier:
        new: list[tuple[str, Entry]] = []
        for unit, way, result in frontier:
            for entry, onward in result.analysis.handoffs:
                if is_wanted(entry.path) and unit not in ways.setdefault(entry, {}):
                    ways[entry][unit] = way + onward
                    new.append((unit, entry))
        missing = dict.fromkeys(entry for _, entry in new if entry not in results)
        done = results_of([Task(entry.path, entry) for entry in missing])
        results.update({task.entry: result for task, result in done.items() if task.entry})
        frontier = [(unit, ways[entry][unit], results[entry]) for unit, entry in new]
    return (Reached(entry, result, ways[entry]) for entry, result in results.items())


def reached_by(analysis: Analysis, way: tuple[Step, ...]) -> Analysis:
    """Whether a given model takes this entry of the table isn't known, so it isn't ranked up."""
    findings = [f._replace(trace=way + f.trace, cost=min(f.cost, 0)) for f in analysis.findings]
    return analysis._replace(findings=tuple(findings))
