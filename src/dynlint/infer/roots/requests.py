"""Which code may lead to a request to compile something."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Sequence
from typing import cast

from dynlint.infer.domain.values import Class, Function, Namespace, Value, options_of
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.compiled import wrappers
from dynlint.infer.models.torch.nn import modules
from dynlint.semantic.bindings import Binding
from dynlint.semantic.module import Module
from dynlint.semantic.requests import requests_in as requests_in
from dynlint.semantic.syntax import DEFINITIONS
from dynlint.source.syntax.nodes import walk

_MAX_DEPTH = 4


def holds(holder: ast.stmt | ast.expr, nodes: list[tuple[ast.stmt, ast.AST]]) -> bool:
    first = min([holder.lineno, *(each.lineno for each in getattr(holder, "decorator_list", ()))])
    return any(first <= getattr(n, "lineno", 0) <= (holder.end_lineno or 0) for _, n in nodes)


def named_by(module: Module, node: ast.AST) -> list[ast.Name | ast.Attribute]:
    """The whole dotted names that the code reads."""
    key = ("names read", node)
    if key not in module.facts:
        found: dict[str, ast.Name | ast.Attribute] = {}
        for each in walk(node):
            if isinstance(each, (ast.Name, ast.Attribute)) and type(each.ctx) is ast.Load:
                base = each.value if isinstance(each, ast.Attribute) else each
                while isinstance(base, ast.Attribute):
                    base = base.value
                if isinstance(base, ast.Name) and _bindings_of(module, base.id):
                    found.setdefault(ast.unparse(each) if each is not base else base.id, each)
        module.facts[key] = list(found.values())
    return cast("list[ast.Name | ast.Attribute]", module.facts[key])


def _bindings_of(module: Module, name: str) -> Sequence[Binding]:
    return module.bindings.of(name) or (() if hasattr(builtins, name) else module.bindings.of("*"))


class Search:
    """Whether code may compile something, by itself or through the user's other code."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._answers: dict[ast.AST, bool] = {}

    def may_compile(self, module: Module, node: ast.stmt, depth: int = _MAX_DEPTH) -> bool:
        if node not in self._answers:
            self._answers[node] = holds(node, requests_in(module).compiles)
            if depth and not self._answers[node]:
                named = (self._meaning(module, each) for each in named_by(module, node))
                self._answers[node] = any(self._leads_on(each, depth - 1) for each in named)
        return self._answers[node]

    def _meaning(self, module: Module, node: ast.expr) -> Value | None:
        """Only definitions and imports are resolved, so that no code is run for it."""
        if isinstance(node, ast.Attribute):
            owner = self._meaning(module, node.value)
            is_own = type(owner) is Namespace and not self._is_library(owner.path)
            return self._frame.attribute(owner, node.attr, node) if owner and is_own else None
        assert isinstance(node, ast.Name)
        bindings = _bindings_of(module, node.id)
        if not all(
            isinstance(b.statement, (*DEFINITIONS, ast.Import, ast.ImportFrom)) for b in bindings
        ):
            return None
        if bindings and self._is_from_a_library(module, bindings[-1].statement):
            return None
        return self._frame.scope_of(module).look_up(node.id, node)

    def _is_library(self, path: str) -> bool:
        return self._frame.state.resolver.is_library(path)

    def _is_from_a_library(self, module: Module, statement: ast.stmt) -> bool:
        if not isinstance(statement, ast.ImportFrom) or statement.level:
            return False
        path = self._frame.state.resolver.resolve(module.path, statement.module or "")
        return path is not None and self._is_library(path)

    def _leads_on(self, value: Value | None, depth: int) -> bool:
        for option in options_of(value) if value else ():
            if isinstance(option, Class):
                if any(self._class_may_compile(each, option, depth) for each in option.mro):
                    return True
            elif getattr(option, "site", None):
                return True
            elif (function := wrappers.innermost(option)) and self._is_own(function):
                assert isinstance(function.node, ast.stmt)
                if self.may_compile(function.module, function.node, depth):
                    return True
        return False

    def _is_own(self, function: Function) -> bool:
        return isinstance(function.node, ast.stmt) and not self._is_library(function.module.path)

    def _class_may_compile(self, ancestor: Class, cls: Class, depth: int) -> bool:
        """A trainer may do it in any method. A module counts only if it does when it is built."""
        if self._is_library(ancestor.module.path):
            return False
        if not modules.is_module(self._frame, cls):
            return self.may_compile(ancestor.module, ancestor.node, min(depth, 2))
        wanted = ("__init__", "setup", "configure_model")
        methods = [each.statement for name in wanted for each in ancestor.bindings.of(name)]
        return any(self.may_compile(ancestor.module, method, 0) for method in methods)
