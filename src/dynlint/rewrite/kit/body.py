"""One function's syntax, with what is known of the values in it."""

from __future__ import annotations

import ast
from collections.abc import Callable
from itertools import pairwise
from typing import cast

from dynlint.rewrite.kit import facts, imports
from dynlint.rewrite.kit.facts import (
    UNMODELLED,
    Const,
    Memo,
    NumberType,
    Tensor,
    Trait,
    Value,
)
from dynlint.rewrite.kit.refusal import refuse
from dynlint.rewrite.kit.scope import scope_of
from dynlint.rewrite.kit.syntax import name_of
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import DEFINITIONS, FunctionNode, inner_statements
from dynlint.source.syntax.outline import statements_at

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def literal_value(node: ast.AST) -> Value:
    return Const(node.value) if isinstance(node, ast.Constant) else UNMODELLED


class Body:
    def __init__(
        self,
        module: Module,
        function: FunctionNode,
        value: Callable[[ast.AST], Value] = literal_value,
        memo: Memo | None = None,
    ) -> None:
        self.module = module
        self.source = module.source
        self.function = function
        self.scope = scope_of(module, function)
        self.value = value
        self.memo = {} if memo is None else memo

    def parent(self, node: ast.AST) -> ast.AST:
        return self.scope.parents.get(node) or refuse()

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return self.scope.statement_of(node) or refuse()

    def tensor(self, node: ast.AST) -> Tensor | None:
        """The value of an expression, if that is a dense torch tensor on every path."""
        value = self.value(node)
        is_dense = isinstance(value, Tensor) and not value.traits & (Trait.NUMPY | Trait.SPARSE)
        return value if is_dense and isinstance(value, Tensor) else None

    def number_type(self, node: ast.AST) -> NumberType:
        """The type of a Python number; "" if the expression may be something else."""
        return facts.number_type(self.value(node))

    def dtype(self, node: ast.AST) -> NumberType:
        return facts.dtype_of(self.value(node)) if self.tensor(node) else ""

    def rank(self, node: ast.AST) -> int | None:
        tensor = self.tensor(node)
        return tensor.rank if tensor else None

    @property
    def name(self) -> str:
        return "" if isinstance(self.function, ast.Lambda) else self.function.name

    def meaning(self, node: ast.AST) -> str:
        """The dotted name of the import or builtin that an expression spells, or ""."""
        if isinstance(node, ast.Attribute):
            owner = self.meaning(node.value)
            return owner and f"{owner}.{node.attr}"
        if not isinstance(node, ast.Name):
            return ""
        if local := self.scope.bindings.get(node.id):
            if not isinstance(local[0], ast.alias):
                return ""
            meanings = {imports.imported_as(self.parent(each), node.id) for each in local}
            return meanings.pop() if len(meanings) == 1 else ""
        return "" if self.is_captured(node.id) else imports.global_meaning(self.module, node.id)

    def callee(self, node: ast.AST) -> str:
        return self.meaning(node.func) if isinstance(node, ast.Call) else ""

    def has_builtins(self, *names: str) -> bool:
        return all(self.meaning(ast.Name(name)) == f"builtins.{name}" for name in names)

    def is_self(self, node: ast.AST) -> bool:
        """Whether a node names the object of a method."""
        return isinstance(node, ast.Name) and node.id == self.self_name

    @property
    def self_name(self) -> str:
        around = [*self.enclosing, self.function]
        for outer, inner in reversed([*pairwise(around)]):
            if isinstance(outer, ast.ClassDef) and isinstance(inner, ast.FunctionDef):
                marks = {name_of(each) for each in inner.decorator_list}
                given = [*inner.args.posonlyargs, *inner.args.args]
                return given[0].arg if given and not marks & {"staticmethod", "classmethod"} else ""
        return ""

    @property
    def enclosing(self) -> list[Definition]:
        """The classes and functions around this function, outermost first."""
        key = ("enclosing", self.function)
        if key not in self.module.facts:
            around = definitions_at(self.module, self.function.lineno)
            self.module.facts[key] = [each for each in around if each is not self.function]
        return cast("list[Definition]", self.module.facts[key])

    def is_global(self, name: str) -> bool:
        return name not in self.scope.bindings and not self.is_captured(name)

    def is_captured(self, name: str) -> bool:
        """Whether an enclosing function binds the name."""
        return any(
            name in scope_of(self.module, outer).bindings
            for outer in self.enclosing
            if not isinstance(outer, ast.ClassDef)
        )


def body_at(module: Module, node: ast.expr | ast.stmt) -> Body | None:
    """The function that holds a node, with no values."""
    around = definitions_at(module, node.lineno)
    if not around or isinstance(around[-1], ast.ClassDef):
        return None
    body = Body(module, around[-1])
    return body if node in body.scope.parents else None


def definitions_at(module: Module, row: int) -> list[Definition]:
    """The classes and functions that hold a line, outermost first."""
    found: list[Definition] = []
    pending = statements_at(module.source.tree, row)
    while pending:
        statement = pending[-1]
        if isinstance(statement, DEFINITIONS):
            found.append(statement)
            pending = statements_at(statement, row)
        else:
            inner = inner_statements(statement)
            pending = [each for each in inner if each.lineno <= row <= (each.end_lineno or 0)]
    return found
