"""Executes statements. Each handler says whether control can reach the next one."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from dynlint.infer.domain.events import Construct
from dynlint.infer.domain.lattice import join, kept
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    FALSE,
    NONE,
    TRUE,
    UNTRACKED,
    External,
    Unknown,
    Value,
    name_of,
)
from dynlint.infer.eval.flow import assignments, branches, contexts, exceptions, loops, matching
from dynlint.infer.eval.functions import definitions
from dynlint.infer.eval.objects import classes, declarations
from dynlint.infer.eval.scopes import names
from dynlint.infer.eval.state import raising
from dynlint.infer.eval.state.frame import Frame
from dynlint.semantic.syntax import bound_name

_EXITS = ("sys.exit", "builtins.exit", "builtins.quit", "os._exit")


def execute(frame: Frame, body: list[ast.stmt]) -> bool:
    for statement in body:
        handler = _HANDLERS.get(type(statement), _unknown)
        if not handler(frame, statement):
            return False
    return True


def bind_name(frame: Frame, statement: ast.stmt, name: str) -> Value:
    if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return definitions.define_function(frame, statement)
    if isinstance(statement, ast.ClassDef):
        cls = classes.define_class(frame, statement)
        frame.state.imports.bound[statement, name] = cls  # its decorators may name it
        return frame.strategy.complete_class(frame, cls)
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        return names.imported_as(frame, frame.module, statement, name)
    if isinstance(statement, ast.AnnAssign) and statement.value is None:
        return declarations.declared(frame, statement.annotation)
    if isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value:
        value = frame.evaluate(statement.value)
        if type(value) is Unknown and declarations.is_union_alias(statement.value):
            return declarations.Alias(frame.module, statement.value)
        for target in (
            statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        ):
            assignments.assign(frame, target, value)
    elif isinstance(statement, ast.AugAssign):
        assignments.execute_augmented(frame, statement)
        return kept(frame.evaluate(statement.target))
    return kept(frame.variables.get(name, UNTRACKED))


def _unknown(frame: Frame, node: ast.stmt) -> bool:
    frame.leave_gap(node, "statement", frame.unknown(Why.FORM, node))
    return True


def _expression(frame: Frame, node: ast.Expr) -> bool:
    if type(node.value) is ast.Constant:
        return True
    frame.evaluate_for(node.value, "statement")
    # An exit that seems certain was likelier misread, as a program is taken to get to compiling.
    if type(node.value) is ast.Call and frame.state.branching > frame.branching:
        return frame.is_traced or name_of(frame.value_of(node.value.func)) not in _EXITS
    return True


def _return(frame: Frame, node: ast.Return) -> bool:
    asked = frame.state.calls.guards_asked
    value = frame.evaluate(node.value) if node.value else NONE
    if frame.state.calls.guards_asked > asked and value in (TRUE, FALSE):
        frame.guard_answer = value
    if frame.is_outermost:
        frame.library.check_leaving(frame, value, node.value or node)
    frame.result = join(frame.result, value) if frame.result else value
    frame.returns += 1
    frame.exits += 1
    return False


def _function(frame: Frame, node: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    frame.set(node.name, definitions.define_function(frame, node))
    return True


def _class(frame: Frame, node: ast.ClassDef) -> bool:
    frame.emit(Construct(node, "class"))
    cls = classes.define_class(frame, node)
    frame.set(node.name, frame.strategy.complete_class(frame, cls))
    return True


def _import(frame: Frame, node: ast.Import | ast.ImportFrom) -> bool:
    for alias in node.names:
        value = names.imported(frame, frame.module, node, alias)
        if (
            type(value) is External
            and frame.strategy.is_available(frame, value.name.partition(".")[0]) is False
        ):
            raising.fail(frame, "ModuleNotFoundError", node)
        frame.set(bound_name(alias), value)
    return True


def _declare(frame: Frame, node: ast.Global | ast.Nonlocal) -> bool:
    frame.outer.update(dict.fromkeys(node.names, type(node).__name__.lower()))
    return True


_HANDLERS: dict[type, Callable[[Frame, Any], bool]] = {
    ast.Expr: _expression,
    ast.Assign: assignments.execute_assignment,
    ast.AnnAssign: assignments.execute_annotated,
    ast.AugAssign: assignments.execute_augmented,
    ast.Delete: assignments.execute_deletion,
    ast.Return: _return,
    ast.Raise: exceptions.execute_raise,
    ast.Assert: exceptions.execute_assert,
    ast.If: branches.execute_if,
    ast.For: loops.execute_for,
    ast.While: loops.execute_while,
    ast.Break: loops.leave_body,
    ast.Continue: loops.leave_body,
    ast.Try: exceptions.execute_try,
    getattr(ast, "TryStar", ast.Try): exceptions.execute_try,
    ast.With: contexts.execute_with,
    ast.Match: matching.execute_match,
    ast.FunctionDef: _function,
    ast.AsyncFunctionDef: _function,
    ast.ClassDef: _class,
    ast.Import: _import,
    ast.ImportFrom: _import,
    ast.Pass: lambda frame, node: True,
    ast.Global: _declare,
    ast.Nonlocal: _declare,
}
