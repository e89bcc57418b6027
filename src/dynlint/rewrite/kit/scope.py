"""What the syntax of one function shows: where each node sits, and what binds each name."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dynlint.semantic.module import Module
from dynlint.semantic.syntax import FunctionNode, bound_name
from dynlint.source.syntax.nodes import children

_OWN_SCOPES = (ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Scope:
    """Bindings in nested functions and comprehensions count as its own, which only adds doubt."""

    def __init__(self, function: FunctionNode) -> None:
        self.function = function
        self.parents: dict[ast.AST, ast.AST] = {}
        self.reads: dict[str, list[ast.Name]] = {}
        self.bindings: dict[str, list[ast.AST]] = {}
        self.shared: set[str] = set()
        """Names declared global or nonlocal."""
        self._binders: dict[str, set[ast.AST]] = {}
        pending: list[ast.AST] = [function]
        while pending:
            node = pending.pop()
            if type(node) is ast.Name:
                if type(node.ctx) is ast.Load:
                    self.reads.setdefault(node.id, []).append(node)
                else:
                    self.bindings.setdefault(node.id, []).append(node)
                continue
            if not isinstance(node, ast.expr) and node is not function:
                self._note_binding(node)
            for child in children(node):
                self.parents[child] = node
                pending.append(child)

    def _note_binding(self, node: ast.AST) -> None:
        if isinstance(node, (ast.Global, ast.Nonlocal)):
            self.shared.update(node.names)
        elif name := _name_bound_by(node):
            self.bindings.setdefault(name, []).append(node)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def is_inside(self, node: ast.AST, outer: ast.AST) -> bool:
        return node is outer or outer in self.ancestors(node)

    def statement_of(self, node: ast.AST) -> ast.stmt | None:
        for each in (node, *self.ancestors(node)):
            if isinstance(each, ast.stmt) and each is not self.function:
                return each
        return None

    def block_of(self, statement: ast.AST) -> list[ast.stmt]:
        for field in ("body", "orelse", "finalbody"):
            block = getattr(self.parents[statement], field, None)
            if isinstance(block, list) and statement in block:
                return block
        return []

    def version(self, name: str, place: ast.AST) -> ast.AST:
        """The last thing before `place` that may bind `name`; the function itself if none does.

        Two reads with one version see one object.
        """
        binders = self._binders_of(name)
        node = place
        while binders and node is not self.function:
            parent = self.parents[node]
            if isinstance(node, ast.stmt):
                block = self.block_of(node)
                for earlier in reversed(block[: block.index(node)]):
                    if earlier in binders:
                        return earlier
            if parent is not self.function and self._rebinds(parent, binders):
                return parent
            node = parent
        return self.function

    def definition(self, read: ast.Name) -> ast.expr | None:
        """The expression that a name certainly holds where it is read."""
        version = self.version(read.id, read)
        if read.id in self.shared or any(isinstance(a, _OWN_SCOPES) for a in self._between(read)):
            return None
        match version:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if name == read.id:
                return value
            case ast.AnnAssign(target=ast.Name(id=name), value=given) if name == read.id:
                return given
        return None

    def is_bound(self, name: str, place: ast.AST) -> bool:
        """Whether a local certainly has a value at `place`."""
        bindings = self.bindings.get(name, [])
        if any(isinstance(getattr(each, "ctx", None), ast.Del) for each in bindings):
            return False
        if self.parameter(name):
            return True
        for node in (place, *self.ancestors(place)):
            if isinstance(node, ast.stmt) and node is not self.function:
                block = self.block_of(node)
                if _always_binds(block[: block.index(node)], name):
                    return True
        return False

    def reads_of(self, name: str, binder: ast.stmt) -> list[ast.Name]:
        """Every read that may see what `binder` binds to `name`."""
        found = []
        for read in [*self.reads.get(name, []), *self.updates(name)]:
            version = self.version(name, read)
            is_deferred = any(isinstance(each, _OWN_SCOPES) for each in self._between(read))
            is_other = version is self.function or (
                isinstance(version, ast.Assign)
                and version is not binder
                and _always_binds([version], name)
            )
            if is_deferred or not is_other:
                found.append(read)
        return found

    def updates(self, name: str) -> list[ast.Name]:
        """Where it is the target of an augmented assignment."""
        return [
            node
            for node in self.bindings.get(name, [])
            if isinstance(node, ast.Name) and isinstance(self.parents[node], ast.AugAssign)
        ]

    def parameter(self, name: str) -> ast.arg | None:
        for node in self.bindings.get(name, []):
            if isinstance(node, ast.arg) and self.parents[node] is self.function.args:
                return node
        return None

    def _between(self, node: ast.AST) -> Iterator[ast.AST]:
        return (each for each in self.ancestors(node) if each is not self.function)

    def _binders_of(self, name: str) -> set[ast.AST]:
        if name not in self._binders:
            nodes = self.bindings.get(name, [])
            self._binders[name] = {a for node in nodes for a in (node, *self.ancestors(node))}
        return self._binders[name]

    def _rebinds(self, outer: ast.AST, binders: set[ast.AST]) -> bool:
        """Whether an enclosing node may bind the name on the way in to its parts."""
        if isinstance(outer, ast.If):
            return outer.test in binders
        if isinstance(outer, ast.With):
            return any(item in binders for item in outer.items)
        if isinstance(outer, ast.Assign | ast.AnnAssign | ast.AugAssign):
            return False
        return outer in binders


def scope_of(module: Module, function: FunctionNode) -> Scope:
    found = module.facts.get(("scope", function))
    if not isinstance(found, Scope):
        found = module.facts["scope", function] = Scope(function)
    return found


def _name_bound_by(node: ast.AST) -> str | None:
    if isinstance(node, ast.arg):
        return node.arg
    if isinstance(node, ast.alias):
        return bound_name(node)
    if isinstance(node, (ast.stmt, ast.ExceptHandler, ast.pattern)):
        name = getattr(node, "name", None) or getattr(node, "rest", None)
        return name if isinstance(name, str) else None
    return None


def _always_binds(block: list[ast.stmt], name: str) -> bool:
    for statement in block:
        match statement:
            case ast.Assign(targets=targets):
                names = [each for target in targets for each in getattr(target, "elts", [target])]
                if any(isinstance(each, ast.Name) and each.id == name for each in names):
                    return True
            case ast.AnnAssign(target=ast.Name(id=bound), value=ast.expr()) if bound == name:
                return True
            case ast.If(body=body, orelse=orelse):
                if _always_binds(body, name) and _always_binds(orelse, name):
                    return True
    return False
