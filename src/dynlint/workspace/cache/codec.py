"""An `Analysis` as text, of which the part for one file can be read alone."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from typing import Any

from dynlint.core.findings import (
    Analysis,
    Finding,
    IndirectCall,
    IndirectCallee,
    InternalError,
    Note,
    Step,
)
from dynlint.core.fixes import Edit, Fix
from dynlint.core.locations import Location, Position
from dynlint.core.options import Request
from dynlint.core.overview import ModuleVerdict, Overview, Setting, Stop
from dynlint.core.readiness import Blocker, Caveat, Gap, Readiness


def encode(analysis: Analysis) -> str:
    """Lines of JSON: what is in no one file, the calls through tables, and one for each file."""
    by_file: dict[str, tuple[list[object], ...]] = {}
    kinds: list[Iterable[Finding | Readiness]] = [
        analysis.findings,
        analysis.hidden,
        analysis.models,
    ]
    for kind, items in enumerate(kinds):
        for item in items:
            by_file.setdefault(item.location.path, ([], [], []))[kind].append(item)
    rest = analysis.errors, analysis.has_roots, analysis.sites, analysis.missing
    # A table's functions come in a run, and share the chain that leads to the table.
    runs = groupby(analysis.indirect_calls, key=lambda call: call.way)
    calls = [(chain, [call.entry for call in run]) for chain, run in runs]
    return "\n".join(map(json.dumps, [rest, calls, *by_file.items()]))


def part_of(encoded: str, paths: Iterable[str]) -> str:
    """Leaves out the calls through tables, and what is located in other files."""
    rest, _, *lines = encoded.split("\n")
    starts = tuple(f"[{json.dumps(path)}," for path in paths)
    return "\n".join([rest, "[]", *(line for line in lines if line.startswith(starts))])


def decode(encoded: str) -> Analysis:
    (errors, has_roots, sites, missing), calls, *files = map(json.loads, encoded.split("\n"))
    findings, hidden, models = ([x for _, kinds in files for x in kinds[n]] for n in range(3))
    return Analysis(
        tuple(map(_finding, findings)),
        tuple(map(_finding, hidden)),
        tuple(map(_model, models)),
        tuple(InternalError(*error) for error in errors),
        _indirect_calls(calls),
        has_roots,
        tuple(map(_location, sites)),
        tuple(missing),
    )


def indirect_calls_in(encoded: str) -> tuple[IndirectCall, ...]:
    start = encoded.index("\n") + 1
    return _indirect_calls(json.JSONDecoder().raw_decode(encoded, start)[0])


def _indirect_calls(rows: Any) -> tuple[IndirectCall, ...]:
    runs = [(_steps(chain), callees) for chain, callees in rows]
    return tuple(
        IndirectCall(_callee(path, function, *request), chain)
        for chain, callees in runs
        for path, function, request in callees
    )


@lru_cache(maxsize=1024)
def _callee(path: str, function: str, *request: Any) -> IndirectCallee:
    return IndirectCallee(path, function, Request(*request))


def _steps(rows: Any) -> tuple[Step, ...]:
    return tuple([Step(function, _location(place)) for function, place in rows])


def _finding(row: Any) -> Finding:
    raw: Any = Finding(*row)
    finding: Finding = raw._replace(
        location=_location(raw.location),
        releases=tuple(map(tuple, raw.releases)),
        fix=raw.fix and _fix(raw.fix),
        evidence=tuple([Note(text, place and _location(place)) for text, place in raw.evidence]),
        trace=_steps(raw.trace),
        roots=tuple(raw.roots),
        sites=tuple(map(_location, raw.sites)),
    )
    return finding


def _fix(row: Any) -> Fix:
    grade, message, edits, condition = row
    edits = tuple(Edit(_location(at), text) for at, text in edits)
    return Fix(grade, message, edits, condition)


def _model(row: Any) -> Readiness:
    name, place, blockers, kind, conditions, gaps, command, programs, overview = row
    return Readiness(
        name,
        _location(place),
        _blockers(blockers),
        kind,
        tuple(Caveat(text, _blockers(held)) for text, held in conditions),
        tuple(Gap(reason, _location(at), remedy) for reason, at, remedy in gaps),
        command,
        tuple(programs),
        _overview(*overview),
    )


def _overview(mode: Any, stops: Any, settings: Any, modules: Any, later_gaps: Any) -> Overview:
    offers = [Setting(tuple(flags), *map(_stops, rest)) for flags, *rest in settings]
    gaps = tuple(map(_location, later_gaps))
    return Overview(mode, _stops(stops), tuple(offers), _modules(modules), gaps)


def _stops(rows: Any) -> tuple[Stop, ...]:
    return tuple(Stop(name, _location(at), is_break) for name, at, is_break in rows)


def _modules(rows: Any) -> tuple[ModuleVerdict, ...]:
    return tuple(
        ModuleVerdict(name, class_name, verdict, _stops(stops), _modules(children), copies)
        for name, class_name, verdict, stops, children, copies in rows
    )


def _blockers(rows: Any) -> tuple[Blocker, ...]:
    return tuple(Blocker(name, _location(at), note) for name, at, note in rows)


def _location(row: Any) -> Location:
    path, cell, start, end = row
    return _shared_location(path, cell, *start, *end)


@lru_cache(maxsize=4096)
def _shared_location(
    path: str, cell: int, row: int, column: int, end_row: int, end_column: int
) -> Location:
    """Every model that reaches a common helper repeats the same places."""
    return Location(path, cell, Position(row, column), Position(end_row, end_column))
