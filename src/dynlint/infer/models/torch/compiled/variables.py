"""The environment variables that Dynamo reads, which it does once, when it is first imported."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from dynlint.infer.domain.values import Dict, constant
from dynlint.infer.eval.state.frame import Frame
from dynlint.semantic.module import Module
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.tables import prefixes

_MAX_DEPTH = 3


@dataclass
class _Imported:
    variables: frozenset[str] | None = None
    """Those that were "1" when the program first used Dynamo."""


def note_use(frame: Frame, environment: Dict) -> None:
    imported = frame.state.of(_Imported)
    if imported.variables is None and not frame.state.imports.depth:
        imported.variables = frozenset(
            n for n, v in environment.entries.items() if constant(v) == "1"
        )


def is_on(frame: Frame, environment: Dict, name: str) -> bool:
    seen = frame.state.of(_Imported).variables
    is_set = constant(environment.entries.get(name)) == "1" if seen is None else name in seen
    script = frame.state.imports.script
    return is_set and not (script and _is_set_after_import(frame, script, name))


def _is_set_after_import(frame: Frame, script: Module, name: str) -> bool:
    """A script's imports aren't run in their turn, so their order is read from its lines."""
    rows = [
        n.lineno for n in walk(script.source.tree) if type(n) is ast.Constant and n.value == name
    ]
    earlier = [
        each for each in script.bindings.loose_statements() if each.lineno < min(rows, default=0)
    ]
    return any(_imports_dynamo(frame, script, each, 0) for each in earlier)


def _imports_dynamo(frame: Frame, module: Module, statement: ast.stmt, depth: int) -> bool:
    if isinstance(statement, ast.Import):
        wanted = [(alias.name, 0) for alias in statement.names]
    elif isinstance(statement, ast.ImportFrom):
        source = statement.module or ""
        wanted = [
            (f"{source}.{alias.name}".strip("."), statement.level) for alias in statement.names
        ]
        wanted.append((source, statement.level))
    else:
        return False
    for name, level in wanted:
        if not level and f"{name}.".startswith(prefixes("imports-dynamo")):
            return True
        path = frame.state.resolver.resolve(module.path, name, level)
        is_own = path and path.endswith(".py") and not frame.state.resolver.is_library(path)
        if path and is_own and depth < _MAX_DEPTH and (own := frame.state.module(path)):
            statements = own.bindings.loose_statements()
            if any(_imports_dynamo(frame, own, each, depth + 1) for each in statements):
                return True
    return False
