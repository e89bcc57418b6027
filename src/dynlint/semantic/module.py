"""A parsed file and what can be said of it without evaluating anything."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Iterator

from dynlint.semantic.bindings import Binding, Bindings
from dynlint.semantic.facts import LoggedFacts
from dynlint.semantic.stores import (
    Builders,
    Stores,
    attribute_builders,
    attribute_stores,
    declared_global,
)
from dynlint.semantic.syntax import first_line, is_name
from dynlint.source.file import SourceFile
from dynlint.source.syntax import queries
from dynlint.source.syntax.nodes import walk


class Module:
    """A parsed file. It holds no values, so that one parse can serve many analyses."""

    def __init__(self, source: SourceFile) -> None:
        self.source = source
        self.path = source.path
        self.bindings = Bindings(source.tree)
        self._class_bindings: dict[ast.ClassDef, Bindings] = {}
        self._stores: dict[str, Stores] = {}
        self._builders: dict[str, Builders] = {}
        self.answers: object = None
        """The answers that fingerprints.py has worked out."""
        self._globals: set[str] | None = None
        self.facts: dict[tuple[str, ast.AST], object] = (
            LoggedFacts(source.outline.log) if source.outline else {}
        )
        """Answers about its nodes that were costly to work out."""

    def class_bindings(self, node: ast.ClassDef) -> Bindings:
        if node not in self._class_bindings:
            self._class_bindings[node] = Bindings(node)
        return self._class_bindings[node]

    def exports(self, name: str) -> bool:
        """Whether a star import may bring `name`. Only a literal `__all__` can rule it out."""
        match self.bindings.of("__all__"):
            case [Binding(ast.Assign(value=ast.List(elts=listed) | ast.Tuple(elts=listed)), False)]:
                names = [each.value if isinstance(each, ast.Constant) else name for each in listed]
                return name in names or self._extends_all()
        return True

    def text_of(self, node: ast.stmt | ast.expr) -> str:
        """The whole lines of a node, its decorators included."""
        return "\n".join(self.source.lines[first_line(node) - 1 : node.end_lineno])

    def stores_of(self, attribute: str) -> Stores:
        found = self._stores.get(attribute)
        if found is None:
            with self.as_one_query(queries.STORES, attribute):
                found = self._stores[attribute] = attribute_stores(self.source, attribute)
        elif self.source.outline:
            self.source.outline.note(queries.STORES, attribute)
        return found

    def builders_of(self, attribute: str) -> Builders:
        found = self._builders.get(attribute)
        if found is None:
            with self.as_one_query(queries.BUILDERS, attribute):
                found = self._builders[attribute] = attribute_builders(self.source, attribute)
        elif self.source.outline:
            self.source.outline.note(queries.BUILDERS, attribute)
        return found

    @property
    def rebound_globals(self) -> set[str]:
        if self._globals is None:
            with self.as_one_query(queries.GLOBALS):
                self._globals = declared_global(self.source)
        elif self.source.outline:
            self.source.outline.note(queries.GLOBALS)
        return self._globals

    @contextlib.contextmanager
    def as_one_query(self, kind: str, subject: str = "") -> Iterator[None]:
        """Logs one query in place of all those that are asked in working out its answer."""
        outline = self.source.outline
        logged = len(outline.log) if outline else 0
        try:
            yield
        finally:
            if outline:
                del outline.log[logged:]
                outline.note(kind, subject)

    def _extends_all(self) -> bool:
        key = ("extends __all__", self.source.tree)
        if key not in self.facts:
            self.facts[key] = self._calls_on_all()
        return self.facts[key] is True

    def _calls_on_all(self) -> bool:
        return any(
            isinstance(node, ast.Attribute) and is_name(node.value, "__all__")
            for statement in self.bindings.loose_statements()
            if not isinstance(statement, (ast.Import, ast.ImportFrom))
            for node in walk(statement)
        )
