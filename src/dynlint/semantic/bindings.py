"""The statements that bind each name of a module or class."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from dynlint.semantic.syntax import DEFINITIONS, assigned_targets, bound_name, scope_statements
from dynlint.source.refusal import Unreadable
from dynlint.source.syntax.outline import Outlined
from dynlint.source.syntax.queries import NAMING

# Each new name costs a search of the scope, so in the end it is quicker to parse all of it.
_MANY_NAMES = 500


class Binding(NamedTuple):
    statement: ast.stmt
    conditional: bool


class Bindings:
    """The bindings of one scope, with star imports under "*". They are found on demand."""

    __slots__ = ("_found", "_is_whole", "_known", "_outline", "_queries", "_read", "_scope")

    def __init__(self, scope: ast.Module | ast.ClassDef) -> None:
        self._scope = scope
        self._outline = scope.outline if isinstance(scope, Outlined) else None
        self._known: dict[str, list[Binding]] = {}
        self._found: dict[str, list[Binding]] = {}
        """Unlike `_known`, each may lack the bindings in statements that are not yet `_read`."""
        self._queries: dict[str, str] = {}
        """What a look-up of each name logs."""
        self._read: set[ast.stmt] = set()
        self._is_whole = self._outline is None
        if self._is_whole:
            _add_bindings(self._known, scope.body)

    def of(self, name: str) -> Sequence[Binding]:
        found = self._known.get(name)
        if self._outline is None:
            return found or ()
        if found is not None or self._is_whole:
            if name in self._queries:
                self._outline.log.append(self._queries[name])
            else:
                self._outline.note(NAMING, name)
                self._queries[name] = self._outline.log[-1]
            return found or ()
        unread = [each for each in self._outline.naming(name) if each not in self._read]
        if unread:
            self._read.update(unread)
            _add_bindings(self._found, unread)
        found = self._known[name] = self._found.get(name, [])
        if len(found) > 1:
            found.sort(key=lambda binding: binding.statement.lineno)
        if len(self._known) == _MANY_NAMES:
            logged = len(self._outline.log)
            with contextlib.suppress(Unreadable):
                self.every()
            del self._outline.log[logged:]  # No answer changes by it.
        return found

    def __contains__(self, name: str) -> bool:
        return bool(self.of(name))

    def is_known_to_define(self, name: str) -> bool:
        """Whether an earlier look-up found a binding of `name` that is not an import."""
        found = self._known.get(name, ())
        return not all(isinstance(b.statement, (ast.Import, ast.ImportFrom)) for b in found)

    def imported(self) -> list[str]:
        """At least the names that an import binds, in source order."""
        if self._outline is None:
            return list(self._known)
        found: dict[str, list[Binding]] = {}
        _add_bindings(found, self._outline.naming("import"))
        return list(found)

    def import_statements(self) -> list[ast.stmt]:
        near = self._outline.naming("import") if self._outline else self._scope.body
        return [s for s, _ in scope_statements(near) if isinstance(s, (ast.Import, ast.ImportFrom))]

    def loose_statements(self) -> list[ast.stmt]:
        """The statements directly in the scope that are not functions or classes."""
        near = self._outline.naming("") if self._outline else self._scope.body
        return [statement for statement in near if not isinstance(statement, DEFINITIONS)]

    def decorated(self) -> list[str]:
        """The names of the definitions that have a decorator."""
        near = self._outline.naming("") if self._outline else self._scope.body
        found = [
            (s.lineno, s.name) for s in near if isinstance(s, DEFINITIONS) and s.decorator_list
        ]
        found += self._outline.decorated() if self._outline else ()
        return [name for _, name in sorted(found)]

    def every(self) -> dict[str, list[Binding]]:
        if self._outline:
            body = self._outline.body()
            if not self._is_whole:
                self._known, self._is_whole = {}, True
                _add_bindings(self._known, body)
        return self._known


def _add_bindings(found: dict[str, list[Binding]], body: list[ast.stmt]) -> None:
    for statement, nested in scope_statements(body):
        if isinstance(statement, DEFINITIONS):
            names = [statement.name]
        elif isinstance(statement, (ast.Import, ast.ImportFrom)):
            names = [bound_name(alias) for alias in statement.names]
        else:
            names = [t.id for t in assigned_targets(statement) if isinstance(t, ast.Name)]
        binding = Binding(statement, nested)
        for name in names:
            found.setdefault(name, []).append(binding)
