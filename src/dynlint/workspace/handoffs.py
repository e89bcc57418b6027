"""Functions that models reach through a table, such as one of losses, each analysed just once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from dynlint.core.findings import Analysis, Entry, Step
from dynlint.workspace.tasks import Result, Task


class Reached(NamedTuple):
    entry: Entry
    result: Result
    ways: dict[str, tuple[Step, ...]]
    """The call chain to the table, by the file whose root it starts from."""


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
