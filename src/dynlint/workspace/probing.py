"""Analyses a file again, keeping what each of its expressions gave."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from dynlint.core.locations import Location
from dynlint.core.options import AnalysisOptions
from dynlint.infer.domain.values import Value
from dynlint.infer.eval.interpreter import Interpreter
from dynlint.judge.descriptions import describe
from dynlint.judge.unit import Analyser
from dynlint.project.root import Project
from dynlint.source.syntax.nodes import walk

View = Literal["program", "defaults", "anyone"]
"""As a program runs it, as its class is built with the defaults, or for whoever calls it."""

_Seen = Mapping[ast.AST, Value]


class Known(NamedTuple):
    view: View
    text: str


def values_in(
    path: str,
    units: Sequence[tuple[str, Project]],
    options: AnalysisOptions,
) -> dict[Location, list[Known]]:
    """What the analyses of `units` know of each expression, parameter and target in `path`."""
    watched: list[tuple[Interpreter, View, _Seen]] = []

    class Watched(Interpreter):
        __slots__ = ()

        def __init__(self, *arguments: Any, **keywords: Any) -> None:
            super().__init__(*arguments, **keywords)
            if self.module.path == path:
                view: View = "defaults" if self.state.by_default else "program"
                watched.append((self, view if self.is_concrete else "anyone", self.seen))

    for unit, project in units:
        Analyser(project, options._replace(verdicts=True), Watched).analyse(unit)
    found: dict[Location, dict[Known, None]] = {}
    for frame, view, seen in watched:
        source = frame.module.source
        scope = frame.function.node if frame.function else None
        for node, value in (*seen.items(), *_bound(scope, frame, seen)):
            if not isinstance(node, ast.Constant) and (text := describe(value)):
                found.setdefault(source.locate(node), {})[Known(view, text)] = None
    watched.clear()
    return {location: list(known) for location, known in found.items()}


def _bound(
    scope: ast.AST | None, frame: Interpreter, seen: _Seen
) -> Iterator[tuple[ast.AST, Value]]:
    """Nothing evaluates a parameter or a target, so each has the value that it is seen with."""
    if not seen:
        return
    parts = [scope] if scope else frame.module.bindings.loose_statements()
    nodes = [node for part in parts for node in walk(part)]
    for node in nodes:
        match node:
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                if value in seen:
                    yield target, seen[value]
            case ast.arg(name):
                uses = [each for each in nodes if type(each) is ast.Name and each.id == name]
                rebound = [each for each in uses if type(each.ctx) is ast.Store]
                last = min((each.lineno for each in rebound), default=1 << 30)
                reads = [each for each in uses if each in seen and each.lineno <= last]
                if reads:
                    yield node, seen[min(reads, key=lambda each: (each.lineno, each.col_offset))]
