"""Withholds a rewrite that would leave its code breaking the graph all the same.

That is so if its statement has another break that no rewrite removes. An unsafe rewrite is also not
worth its risk if it works on a value that comes out of such a statement, as a check of what
`unique` returned does.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import NamedTuple

from dynlint.core.findings import Finding
from dynlint.core.fixes import Edit
from dynlint.rewrite.edits.review import as_suggestion
from dynlint.rewrite.kit import facts
from dynlint.rewrite.kit.changes import own_nodes
from dynlint.rewrite.kit.facts import Event
from dynlint.rewrite.kit.scope import Scope, scope_of


class _Break(NamedTuple):
    place: int
    """The index of the finding in the list of findings."""
    finding: Finding
    event: Event
    statement: ast.stmt


def as_suggestions(findings: Sequence[Finding], events: Sequence[Event]) -> list[Finding]:
    """The findings, with each such rewrite made a suggestion. `events` has one for each."""
    fixed = {facts.function_of(e) for f, e in zip(findings, events, strict=True) if _edits(f)}
    by_function: dict[Scope, list[_Break]] = {}
    for place, (finding, event) in enumerate(zip(findings, events, strict=True)):
        function = facts.function_of(event)
        if function and function in fixed and finding.effect == "break":
            scope = scope_of(facts.module_of(event), function)
            if statement := scope.statement_of(event.node):
                by_function.setdefault(scope, []).append(_Break(place, finding, event, statement))
    result = list(findings)
    for scope, breaks in by_function.items():
        edits = [edit for each in breaks for edit in _edits(each.finding)]
        broken = {each.statement for each in breaks if not _is_cured(each, edits)}
        for place, finding, _, statement in breaks if broken else ():
            fix = finding.fix
            if fix and fix.grade != "suggestion":
                sources = _feeding(scope, statement) if fix.grade == "unsafe" else {statement}
                if rows := [each.lineno for each in sources & broken]:
                    row = facts.module_of(events[place]).source.cell_row(min(rows))[1]
                    reason = f"line {row} would still break the graph"
                    result[place] = finding._replace(fix=as_suggestion(fix, reason))
    return result


def _edits(finding: Finding) -> tuple[Edit, ...]:
    return finding.fix.edits if finding.fix and finding.fix.grade != "suggestion" else ()


def _is_cured(found: _Break, edits: list[Edit]) -> bool:
    """Whether a break has a rewrite, or another rewrite deletes or guards its code."""
    if _edits(found.finding):
        return True
    _, _, start, end = found.finding.location
    code = facts.module_of(found.event).source.segment(found.event.node)
    return any(
        span.start <= start and end <= span.end and (code not in text or "is_compiling()" in text)
        for span, text in edits
    )


def _feeding(scope: Scope, statement: ast.stmt) -> set[ast.stmt]:
    """A statement, and the earlier ones that may have assigned the variables that it reads."""
    found, pending = {statement}, [statement]
    for reader in pending:
        for read in (each for each in own_nodes(reader) if isinstance(each, ast.Name)):
            version = scope.version(read.id, read)
            for binding in scope.bindings.get(read.id, []) if version is not scope.function else ():
                binder = scope.statement_of(binding)
                if binder and binder not in found and scope.is_inside(binder, version):
                    found.add(binder)
                    pending.append(binder)
    return found
