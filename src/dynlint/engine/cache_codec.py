"""Rebuilds an `Analysis` from the nested lists that JSON makes of it."""

from __future__ import annotations

from typing import Any

from dynlint.core.findings import Analysis, Blocker, Finding, InternalError, Model, Note, Step
from dynlint.core.fixes import Edit, Fix
from dynlint.core.locations import Location, Position


def analysis_from(row: Any) -> Analysis:
    findings, hidden, models, errors = row
    return Analysis(
        tuple(map(_finding, findings)),
        tuple(map(_finding, hidden)),
        tuple(map(_model, models)),
        tuple(InternalError(*error) for error in errors),
    )


def _finding(row: Any) -> Finding:
    raw: Any = Finding(*row)
    finding: Finding = raw._replace(
        location=_location(raw.location),
        releases=tuple(map(tuple, raw.releases)),
        fix=raw.fix and _fix(raw.fix),
        evidence=tuple(Note(text, place and _location(place)) for text, place in raw.evidence),
        trace=tuple(Step(function, _location(place)) for function, place in raw.trace),
        roots=tuple(raw.roots),
    )
    return finding


def _fix(row: Any) -> Fix:
    grade, message, edits, condition = row
    return Fix(grade, message, tuple(Edit(_location(at), text) for at, text in edits), condition)


def _model(row: Any) -> Model:
    name, place, blockers = row
    return Model(name, _location(place), tuple(Blocker(n, _location(at)) for n, at in blockers))


def _location(row: Any) -> Location:
    path, cell, start, end = row
    return Location(path, cell, Position(*start), Position(*end))
