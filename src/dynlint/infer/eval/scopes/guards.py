"""Which of a module's conditional statements run, in a concrete run."""

from __future__ import annotations

import ast
import sys
from collections.abc import Sequence

from dynlint.infer.eval.state.frame import Frame
from dynlint.semantic.bindings import Binding
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import DEFINITIONS, inner_statements, scope_statements
from dynlint.source.syntax.nodes import walk
from dynlint.source.syntax.outline import statements_at
from dynlint.torchdb.tables import names

EXTENSION = "_C"
"""Stands for a compiled module that was found in the project."""


def is_available(frame: Frame, package: str) -> bool | None:
    """None if there is no environment to ask. A package with a model is taken to be there."""
    if package in sys.stdlib_module_names or package in (EXTENSION, *names("always-installed")):
        return True
    resolver = frame.state.resolver
    if resolver.is_installed(frame.module.path, package):
        return True
    return False if resolver.project.search_paths else None


def runs(frame: Frame, module: Module, statement: ast.stmt) -> bool | None:
    outcome: bool | None = True
    holders = statements_at(module.source.tree, statement.lineno)
    while holders and statement not in holders and not isinstance(holders[-1], DEFINITIONS):
        holder = holders[-1]
        holders = [each for each in inner_statements(holder) if _holds(each, statement)]
        answer = _enters(frame, module, holder, holders[-1]) if holders else None
        if answer is False:
            return False
        outcome = outcome and answer
    return outcome


def _holds(holder: ast.stmt, statement: ast.stmt) -> bool:
    return holder.lineno <= statement.lineno <= (holder.end_lineno or 0)


def _enters(frame: Frame, module: Module, holder: ast.stmt, inner: ast.stmt) -> bool | None:
    if not isinstance(holder, (ast.If, ast.Try)):
        return True if isinstance(holder, ast.With) else None
    known = frame.state.imports.conditions
    if holder not in known:
        known[holder] = None
        scope = frame.enter(module)
        scope.before = holder.lineno
        with frame.state.at_import():
            known[holder] = _decide(scope, holder)
    answer = known[holder]
    is_first_way = inner in holder.body or (isinstance(holder, ast.Try) and inner in holder.orelse)
    return answer if is_first_way or answer is None else not answer


def _decide(scope: Frame, holder: ast.If | ast.Try) -> bool | None:
    """Whether the test holds, or the `try` ends without an exception."""
    if isinstance(holder, ast.If):
        # A lazy package states what it offers only for type checkers.
        is_for_types = any(
            getattr(node, "id", getattr(node, "attr", "")) == "TYPE_CHECKING"
            for node in walk(holder.test)
        )
        if is_for_types and isinstance(holder.test, ast.BoolOp) and type(holder.test.op) is ast.Or:
            return any(scope.decide(each, "if") for each in holder.test.values) or None
        return None if is_for_types else scope.decide(holder.test, "if")
    for statement, _ in scope_statements(holder.body):
        match statement:
            case (
                ast.Import(names=[ast.alias(name=name), *_])
                | ast.ImportFrom(module=str(name), level=0)
            ):
                if is_available(scope, name.partition(".")[0]) is False:
                    return False
    return True


def bindings_that_run(
    frame: Frame, module: Module, bindings: Sequence[Binding]
) -> Sequence[Binding]:
    if len(bindings) < 2:
        return bindings
    answers = [not each.conditional or runs(frame, module, each.statement) for each in bindings]
    pairs = zip(bindings, answers, strict=True)
    return [Binding(b.statement, not sure) for b, sure in pairs if sure is not False] or bindings
