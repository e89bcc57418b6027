"""What real torch did with one operation on one subject, under `fullgraph=True`.

tests/conformance/matrix has the program behind each cell, and writes the tables.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, NamedTuple

from dynlint.torchdb.tables import table
from dynlint.torchdb.verdicts import Releases, Verdict, parse_releases

TableName = Literal["operations", "forms", "numpy", "numbers"]
Result = Literal["plain", "tensor", "same"]
_NONE: Releases = frozenset()


class Cell(NamedTuple):
    table: TableName
    subject: str
    """A kind of value, or the name of a call."""
    operation: str


class Outcome(NamedTuple):
    """A release that is in neither set is unknown."""

    traces: Releases
    fails: Releases
    result: Result | None
    """What the operation gives: plain data, a tensor, or a value of the subject's own kind."""


def _rows(name: TableName, section: str, subject: str) -> Iterator[tuple[Any, str]]:
    for group, subjects in table(f"recorded/{name}").get(section, {}).items():
        yield from ((group, operation) for operation in subjects.get(subject, "").split())


@cache
def outcomes_of(name: TableName, subject: str) -> dict[str, Outcome]:
    """By operation. Nothing is said to fail on a release that is older than every recording."""
    traces, fails = (
        {operation: parse_releases(text) for text, operation in _rows(name, section, subject)}
        for section in ("traces", "fails")
    )
    results = {operation: sort for sort, operation in _rows(name, "results", subject)}
    recorded = parse_releases(">=" + table(f"recorded/{name}")["recorded"].split()[0])
    return {
        each: Outcome(traces.get(each, _NONE), fails.get(each, _NONE) & recorded, results.get(each))
        for each in (*traces, *fails)
    }


def outcome_of(cell: Cell) -> Outcome | None:
    return outcomes_of(cell.table, cell.subject).get(cell.operation)


def verdict_of(cell: Cell) -> Verdict:
    """What fails whole breaks in every mode, but a number is read differently in each."""
    outcome = outcome_of(cell)
    fails = outcome.fails if outcome else _NONE
    otherwise = _NONE if cell.table == "numbers" else fails
    return Verdict(
        otherwise, fails, fails, otherwise, _NONE, captured_by=("capture_scalar_outputs",)
    )


def numpy_parameters(name: str) -> list[str]:
    """Those that can be given by position. One that takes any number of them starts with `*`."""
    listed: str = table("recorded/numpy")["parameters"].get(name, "")
    return listed.split()
